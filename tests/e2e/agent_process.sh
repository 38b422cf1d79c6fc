# shellcheck shell=bash
# Samples of the whole process: the JVM's own threads, short ones, and native frames.
# The programs go by CPU clocks, so a busy machine changes no count.
on_each_jdk

# expect_collector_sampled: WholeProcess has said how much time was not its own thread's.
expect_collector_sampled() {
    local process_ms own_ms
    read -r process_ms own_ms <"$1"
    expect_covered
    expect_between $(($(property process_cpu_ns) / 1000000)) $((process_ms - 30)) $((process_ms + 500))
    expect_between "$(samples_in '<gc>')" "$(samples_for $(((process_ms - own_ms) * 7 / 10)))" \
        "$(samples_for $((process_ms - own_ms + 100)))"
    expect_between "$(native_samples '*::*' '<gc>')" $(($(samples_in '<gc>') / 2)) 100000
    expect_between "$(property failed_native_walks)" 0 5
}

test_collectors() {
    local name
    for name in SerialGC $(collectors); do
        # shellcheck disable=SC2046 # several words
        record_java cpu=samples,interval=4 $(collector "$name") WholeProcess collect 1000
        expect_collector_sampled "$OUT"
    done
}

test_collector_after_attaching_and_on_request() {
    start_remote -XX:+UseParallelGC
    tell WholeProcess collect 300
    attach start --cpu samples --interval 4 --recompile n
    tell WholeProcess collect 1000
    attach dump
    load java.hprof
    expect_collector_sampled said
    attach disable '<gc>'
    attach dump
    load java.hprof
    local before
    before=$(samples_in '<gc>')
    tell WholeProcess collect 300
    attach stop
    load java.hprof
    expect_equal "$(samples_in '<gc>')" "$before"
}

# The JVM tells how long it compiled by the clock only, so the rest of the process is the measure.
test_compiler() {
    record_java 'cpu=samples,interval=4,threads=<jit>' -Xcomp WholeProcess deflate 1
    local process_ms own_ms
    read -r process_ms own_ms <"$OUT"
    expect_between "$(samples_in '<jit>')" "$(samples_for $((process_ms - own_ms - 30)))" 100000
    expect_equal "$(samples_in '*')" "$(samples_in '<jit>')"
    expect_between "$(native_samples '*' 'CompileBroker::compiler_thread_loop')" \
        $(($(samples_in '<jit>') * 8 / 10)) 100000
}

test_time_in_zlib_has_a_name() {
    record_java cpu=samples WholeProcess deflate 600
    expect_near "$(samples_in WholeProcess.deflate)" 60 15
    expect_between "$(native_samples deflate WholeProcess.deflate)" 45 70
    expect_equal "$(samples_in deflate)" 0
}

test_threads_shorter_than_a_tick() {
    record_java cpu=samples WholeProcess short 1000
    expect_between "$(samples_in WholeProcess.brief)" 80 125
    expect_covered
}

# There are more threads than have their names read in one turn.
test_thread_is_picked_once_it_is_renamed() {
    start_remote "$(agent cpu=samples,threads=renamed,flush=0.5)"
    tell WholeProcess rename 300
    wait_until has_flushed WholeProcess.spin
    end_remote
}
