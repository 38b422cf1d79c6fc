# shellcheck shell=bash disable=SC2016,SC2046 # classes have $ in their names; flags are words
# Monitors, classes and threads, and all of them at once under stress.
on_each_jdk

# expect_monitors THREAD
expect_monitors() {
    local least most
    record_java monitor=y,thread=y Contention "$1" 5
    read -r least most <"$OUT"
    report --monitors --class 'Contention$Gate'
    expect_json '.monitors.rows | [(map(.waits) | add), (map([.method, .thread]) | unique)]' \
        "[5, [[\"Contention.enter\", \"$1\"]]]"
    expect_between "$(jq '.monitors.rows | map(.waited_ns) | add' "$OUT")" \
        $((least * 9 / 10)) $((most + 5000))
}

test_monitors() {
    expect_monitors waiter
}

test_monitors_of_virtual_threads_since_21() {
    expect_monitors virtual
}

test_a_deadlock_is_timed() {
    record_java monitor=y Doomed deadlock
    expect_rows 'SELECT sum(waits) FROM monitor WHERE class_name = '"'Doomed\$Lock'" 2
    expect_between "$(query 'SELECT sum(waited_ns) / 1000000 FROM monitor WHERE class_name = '"'Doomed\$Lock'")" 1000 30000
}

test_unloaded_classes() {
    record_java cpu=samples,interval=1 Unloading 200
    expect_rows "SELECT count(*), sum(unloaded) FROM class WHERE name = 'Unloading\$Guest'" '200|200'
    expect_rows "SELECT count(*), sum(unloaded) FROM class WHERE name = 'Unloading'" '1|0'
    expect_between "$(samples_in 'Unloading$Guest.run')" 10 100000
}

test_redefined_classes() {
    local cpu
    printf '%s\n' 'Premain-Class: Redefining' 'Can-Redefine-Classes: true' >manifest
    "$JDK/bin/jar" -J-XX:TieredStopAtLevel=1 cfm redefining.jar manifest
    for cpu in samples wall; do
        record_java "cpu=$cpu,heap=sites,interval=1,threads=main|burner" -javaagent:redefining.jar Redefining
        expect_between "$(query "SELECT sum(samples) FROM sample JOIN stack USING (trace_serial)
            WHERE method = 'Burn.work' AND trace_serial IN
              (SELECT trace_serial FROM stack WHERE method = 'Redefining.afterwards')")" "$(samples_for 350)" 1000000
        expect_rows "SELECT count(*) FROM class WHERE name = 'Burn'" 1
    done
}

test_threads_have_groups_and_times() {
    local before=${EPOCHREALTIME/./}
    start_remote "$(agent monitor=y)"
    tell Waiters
    tell Naps napper 1 3 50
    end_remote
    load java.hprof
    expect_rows "SELECT group_name, parent_group_name, ended FROM thread WHERE name = 'sleeper'" \
        'inner|outer|0'
    expect_rows "SELECT count(*), group_name, parent_group_name FROM thread WHERE name = 'napper'
                 AND ended AND NOT is_virtual AND started_ms >= $before / 1000
                 AND ended_ms BETWEEN started_ms + 49 AND ${EPOCHREALTIME/./} / 1000" '3|main|system'
    expect_rows "SELECT count(*) FROM thread WHERE name = 'hprof'" 0
}

test_program_finds_its_surroundings_unchanged() {
    run_java Surroundings >plain
    record_java cpu=samples,heap=all,monitor=y,oom=y Surroundings
    expect_same "$OUT" plain
}

# stress COLLECTOR: the last recording is still on at exit.
stress() {
    local flags
    start_remote -Xcheck:jni $(collector "$1") -XX:TieredStopAtLevel=4 -XX:+IgnoreUnrecognizedVMOptions \
        -XX:+EnableDynamicAgentLoading "$(agent cpu=samples,interval=1,heap=sites,monitor=y)"
    tell Churn
    attach stop
    for flags in '--cpu samples --heap all --oom' '--cpu wall --heap sites' \
        '--cpu samples --sampler jvmti' '--cpu samples --heap sites --allocinterval 1024'; do
        # shellcheck disable=SC2086 # several words
        attach -d 0.3 --interval 1 --monitor --thread --flush 0.1 $flags
        load java.hprof
        expect_rows 'SELECT count(*) > 100 FROM class' 1
    done
    for flags in {1..6}; do attach -d 0.001 --cpu samples --heap sites --monitor; done
    attach start --cpu samples --heap all --monitor
    end_remote
    expect_empty said # where -Xcheck:jni writes
    expect_no_match errors '^([^h]|$)'
    load java.hprof
}

test_stress_with_g1() {
    stress G1GC
}

test_stress_with_parallel() {
    stress ParallelGC
}

test_stress_with_zgc_since_11() {
    stress ZGC
}
