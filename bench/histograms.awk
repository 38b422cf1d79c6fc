# Reads jcmd's GC.class_histogram, and then lines of "OBJECTS BYTES CLASS". Prints the classes, those
# on which both agree, the JVM's bytes, and the bytes by which the classes differ.
BEGIN {
    split("Z boolean B byte C char S short I int J long F float D double", words)
    for (i = 1; i < 16; i += 2) primitive[words[i]] = words[i + 1]
}

function add(name, objects, bytes) {
    sub(/[\/+]0x[0-9a-f]+/, "", name) # a hidden class's address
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
}
