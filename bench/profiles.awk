# Compares two files of folded stacks. A stack counts if it is whole and has `program`, for its innermost Java
# method, since profilers differ in the native frames that they show. Prints the percentage that the
# shares have in common, how many of the 10 hottest methods are the same, and the largest gap in points.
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
}
