# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# cpu=times and cpu=old. The counts follow from Calls.java.
on_each_jdk

# planted_calls ROUNDS: all but main, which may have begun before the recording.
planted_calls() {
    local rare=$(($1 / 100))
    printf '%s\n' "Calls.twice $1" "Calls.leaf $((2 * $1))" "Calls.locked $1" 'Calls.fib 21891' \
        "Calls.catcher $rare" "Calls.fall $((4 * rare))" "Calls.afterCatch $rare" \
        "Calls.construct $rare" "Calls.afterConstructor $((2 * rare))" \
        "Calls\$Top.<init> $((3 * rare))" "Calls\$Middle.<init> $((2 * rare))" \
        "Calls\$Base.<init> $((2 * rare))" "Calls\$Refused.<init> $rare" \
        "Calls\$CalledBack.<init> $rare" "Calls\$CalledBack.add $((4 * rare))" \
        'Calls.slowOuter 4' 'Calls.slowInner 1' 'Calls.spin 1' 'Calls.runThreads 1' \
        "Calls.inThread $((20 * $1))" 'Calls.parked 500' 'Calls.inVirtual 1000' | sort
}

own_calls() {
    report --times --class 'Calls*'
    jq -r '.times.rows[] | "\(.method) \(.calls)"' "$OUT" | grep -Ev 'lambda|clinit|\.main' | sort
}

expect_planted_calls() {
    own_calls >"$OUTPUT/calls"
    planted_calls "$1" >"$OUTPUT/planted"
    expect_same "$OUTPUT/calls" "$OUTPUT/planted"
}

# expect_callers METHOD 'CALLER CALLS...'
expect_callers() {
    report --callers "*$1"
    expect_equal "$(jq -r '.callers.rows[] | "\(.caller) \(.calls)"' "$OUT" | sort | paste -sd ' ')" "$2"
}

# milliseconds_of METHOD KEY
milliseconds_of() {
    report --times
    jq --arg method "$1" ".times.rows[] | select(.method == \$method) | .$2 / 1e6 | floor" "$OUT"
}

test_calls_and_their_contexts_are_exact() {
    record_java cpu=times Calls 20000
    expect_empty "$OUT"
    expect_planted_calls 20000
    expect_callers .afterCatch 'Calls.catcher 200'
    expect_callers .afterConstructor 'Calls.construct 400'
    expect_callers 'CalledBack.add' 'Calls$CalledBack.<init> 400 Calls$CalledBack.add 400' # a bridge
    expect_callers .inVirtual 'Calls.parked 1000'
    expect_callers .fib 'Calls.fib 21890 Calls.main 1'
    expect_rows "SELECT count(*) FROM stack WHERE method NOT LIKE 'Calls%'
                 AND trace_serial IN (SELECT trace_serial FROM timing)" 0
}

test_times_add_up_and_count_recursion_once() {
    local spin
    record_java cpu=times Calls 100 exit
    spin=$(milliseconds_of Calls.spin self_ns)
    expect_between "$spin" 99 5000
    expect_between "$(milliseconds_of Calls.slowOuter total_ns)" "$spin" $((spin * 3 / 2))
    expect_between "$(milliseconds_of Calls.main total_ns)" "$spin" 100000 # it never returned
    expect_rows "SELECT sum(self_ns) = sum(total_ns * (frames = 1)) FROM timing JOIN
        (SELECT trace_serial, count(*) AS frames FROM trace_frame GROUP BY 1) USING (trace_serial)" 1
    run 0 hprof-report --times "$OUTPUT/db"
    expect_match "$OUT" 'less the [1-9][0-9]* ns that probes'
}

test_text_and_java_prof_hold_the_same_calls() {
    run 0 run_java "$(agent cpu=times,format=a,depth=2)" Calls 1000
    expect_match java.hprof.txt '^ +[0-9]+ +[0-9.]+% +[0-9.]+% +2000 [0-9]+ Calls.leaf$'
    load java.hprof.txt && expect_planted_calls 1000
    grep -v ^HPROF-TOOLKIT java.hprof.txt >classic.txt
    load classic.txt && expect_planted_calls 1000
    run 0 hprof-record --cpu old -- "$JDK/bin/java" -cp "$(java_classes)" Calls 1000
    expect_equal "$(head -n 1 java.prof)" 'count callee caller time'
    expect_match java.prof '^2000 Calls.leaf\(\)V Calls.twice\(\)V [0-9]+$'
    expect_match java.prof '^1 Calls.main\(\[Ljava/lang/String;\)V <unknown caller> [0-9]{3,}$'
    load java.prof && expect_planted_calls 1000
}

test_patterns_choose_the_classes_and_threads() {
    record_java 'cpu=times,include=Calls$*,include=java.util.HashSet,exclude=*Middle' Calls 100
    report --times
    expect_json '[.times.rows[].method | select(startswith("Calls") or . == "java.util.HashSet.<init>")] | sort' \
        '["Calls$Base.<init>", "Calls$CalledBack.<init>", "Calls$CalledBack.add", "Calls$Refused.<init>", "Calls$Top.<init>", "java.util.HashSet.<init>"]'
    record_java 'cpu=times,thread=y,threads=worker-*' Calls 100
    report --times --thread worker-1
    expect_json '[.times.rows[].calls] | sort' '[10, 1000]'
    record_java cpu=times,include=com.misspelt Calls 0
    expect_match "$ERR" 'no class got probes'
}

test_stop_restores_the_classes() {
    start_remote -Xint
    attach start --cpu times --include Probed
    tell Probed
    expect_match said '^true$'
    attach stop
    tell Probed
    expect_match said '^false$'
}

test_each_attach_counts_its_own_calls() {
    start_remote
    tell Calls 100
    attach start --cpu times --include Calls
    tell Calls 1000
    attach stop
    load java.hprof && expect_planted_calls 1000
    attach start --cpu times
    tell Calls 300
    attach stop
    load java.hprof && expect_planted_calls 300
}

# Its CPU TIME leaves out the methods that took under a millisecond, and cpu=old does not.
test_calls_equal_the_original_agents_until_8() {
    run 0 run_java -agentlib:hprof=cpu=old,cutoff=0,file=original.txt Calls 200
    load original.txt && own_calls >original
    record_java cpu=times Calls 200
    own_calls >ours
    expect_same ours original
}

test_javac_does_the_same_with_probes_in_every_class() {
    local sources=(-nowarn -encoding UTF-8 "$TESTDATA/Tiny.java")
    mkdir plain probed
    run 0 "$JDK/bin/javac" -d plain "${sources[@]}"
    run 0 "$JDK/bin/javac" -J-Xverify:all -J-XX:TieredStopAtLevel=1 \
        "-J$(agent 'cpu=times,exact=y,depth=4,include=*')" -d probed "${sources[@]}"
    run 0 diff -r plain probed
    load java.hprof
    expect_between "$(property probed_methods)" 10000 100000
    expect_equal "$(property unprobed_methods)" 0
    report --times --method com.sun.tools.javac.main.JavaCompiler.close
    expect_between "$(jq '.times.rows[0].calls' "$OUT")" 1 9
}

test_a_method_that_would_grow_too_large_is_left_alone_and_counted() {
    {
        echo 'public class Huge { static Object o; public static void main(String[] a) { huge(); }'
        echo "static void huge() { $(printf 'o = new int[1]; %.0s' {1..10000}) } }"
    } >Huge.java
    run 0 "$JDK/bin/javac" Huge.java
    run 0 "$JDK/bin/java" "$(agent cpu=times,exact=y)" -cp . Huge
    load java.hprof
    report --summary
    expect_json 'summary | [.calls, .unprobed_methods]' '[1, 1]'
    run 0 hprof-report --times "$OUTPUT/db"
    expect_match "$OUT" 'Left without probes: Huge.huge'
}
