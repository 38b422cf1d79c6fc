# Measures how far our results are from a peer's.

# JVMS OURS: jcmd's GC.class_histogram, and lines of "OBJECTS BYTES CLASS". Prints the classes, those
# on which both agree, the JVM's bytes, and the bytes by which the classes differ.
compare_histograms() {
    awk '
        BEGIN {
            split("Z boolean B byte C char S short I int J long F float D double", words)
            for (i = 1; i < 16; i += 2) primitive[words[i]] = words[i + 1]
        }

        function add(name, objects, bytes) {
            sub(/[\/+]0x[0-9a-f]+/, "", name) # the address of a hidden class
            if (name == "java.lang.Class") return
            objects_apart[name] += objects
            bytes_apart[name] += bytes
            if (bytes > 0) total += bytes
        }

        function as_in_source(name,    brackets) {
            while (sub(/^\[/, "", name)) brackets = brackets "[]"
            if (brackets) name = name in primitive ? primitive[name] : substr(name, 2, length(name) - 2)
            return name brackets
        }

        NR == FNR && $1 ~ /^[0-9]+:$/ && NF > 3 { add(as_in_source($4), $2, $3) }
        NR != FNR { add($3, -$1, -$2) }

        END {
            for (name in bytes_apart) {
                classes++
                same += !bytes_apart[name] && !objects_apart[name]
                apart += bytes_apart[name] < 0 ? -bytes_apart[name] : bytes_apart[name]
            }
            print classes, same, total, apart
        }' "$1" "$2"
}

# PACKAGE FOLDED FOLDED. A stack counts if it is whole and has the package, and for its innermost Java
# method, since profilers differ in the native frames that they show. Prints the percentage that the
# shares have in common, how many of the 10 hottest methods are the same, and the largest gap in points.
compare_stacks() {
    awk -v program="$1" '
        FNR == 1 { side++ }

        index($0, program) && !/^<failed walk>/ {
            samples = $NF
            sub(/ [0-9]+$/, "")
            depth = split($0, frames, ";")
            while (depth > 1 && frames[depth] !~ /^(java|javax|jakarta|jdk|sun|com|org)\./) depth--
            method = frames[depth]
            sub(/\$\$Lambda.*\./, "$$Lambda.", method)
            methods[method]
            self[side, method] += samples
            whole[side] += samples
        }

        function is_hot(side, method,    other, above) {
            for (other in methods)
                above += self[side, other] > self[side, method] || (self[side, other] == self[side, method] && other < method)
            return above < 10
        }

        END {
            for (method in methods) {
                a = 100 * self[1, method] / whole[1]
                b = 100 * self[2, method] / whole[2]
                overlap += a < b ? a : b
                shared += is_hot(1, method) && is_hot(2, method)
                if (a - b > gap) gap = a - b
                if (b - a > gap) gap = b - a
            }
            print overlap, shared, gap + 0
        }' "$2" "$3"
}

# FOLDED: the percentage of Java threads' samples that begin with a profiler's mark of a failed walk.
lost_percent() {
    awk '{ has_java = /(^|;)(java|jdk|sun|com|org)\./ }
         /^(<failed walk>|\[(break|not_walkable|unknown_))/ || (has_java && /^\[/) { lost += $NF; all += $NF; next }
         has_java { all += $NF }
         END { print 100 * lost / all }' "$1"
}
