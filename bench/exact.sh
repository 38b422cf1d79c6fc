# What probes cost, beside the original agent on JDK 8. The timed code calls nothing in the JDK, so
# both agents have probes in the same classes.
# shellcheck disable=SC2154 # bench/run sets these

jdk8=$("$bench/../scripts/find-jdks" 8)
ours=-agentpath:$build/lib/libhprof.so=verbose=n,file=exact.hprof
original=-agentlib:hprof=verbose=n,file=exact.txt
mkdir -p classes8
"$jdk8/bin/javac" -d classes8 "$testdata/Costs.java"

# JVM_FLAG KIND COUNT [JVM_FLAG...]: the median nanoseconds.
cost_ns() {
    for ((run = 0; run < 5; run++)); do
        "$jdk8/bin/java" "$1" "${@:4}" -cp classes8 Costs "$2" "$3"
    done | median
}

heading "Probes on JDK 8"
theirs=$(cost_ns "$original,cpu=times" calls 1000000) mine=$(cost_ns "$ours,cpu=times" calls 20000000)
figure "a call with the original" "$theirs" ns
figure "a call with cpu=times" "$mine" ns
target "the original against cpu=times" "$theirs / $mine" times '>=' 10

theirs=$(cost_ns "$original,heap=sites,depth=4" objects 2000000) mine=$(cost_ns "$ours,exact=y,depth=4" objects 2000000)
figure "an object with the original" "$theirs" ns
figure "an object with exact=y" "$mine" ns
target "the original against exact=y" "$theirs / $mine" times '>=' 2
figure "an object with heap=sites" "$(cost_ns "$ours,heap=sites" objects 20000000)" ns

# At this speed, the first touch of each page would be most of the time.
outside_ns() {
    "$jdk8/bin/java" "$1" -Xms256m -Xmx256m -XX:+AlwaysPreTouch -cp classes8 Costs outside 300000000
}

ratio=$(for ((run = 0; run < 11; run++)); do # in turns, since the machine's speed drifts
    calc "$(outside_ns "$ours,cpu=times,exact=y,include=Costs") / $(outside_ns -server)"
done | median)
target "code outside include=, against no agent" "$ratio" times '<=' 1.1
