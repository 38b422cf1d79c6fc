# shellcheck shell=bash
# Samples of the whole process: the JVM's own threads, those of libraries, short ones, and native
# frames. The programs go by CPU clocks, so a busy machine changes no count.
on_each_jdk

build_foreign() {
    cc -O2 -fomit-frame-pointer -shared -fPIC -D_GNU_SOURCE -I"$JDK/include" -I"$JDK/include/linux" \
        "$TESTDATA/native/foreign.c" -o libforeign.so -pthread -ldl
}

# copy_foreign FILE...: the library of Foreign.
copy_foreign() {
    local folder name
    folder=$(once foreign build_foreign)
    for name; do cp "$folder/libforeign.so" "$name"; done
}

# native_samples CALLEE [CALLER]: those with both on the stack in that order. They are globs.
native_samples() {
    query "SELECT coalesce(sum(samples), 0) FROM (
           SELECT DISTINCT activity_id, a.samples FROM sample_frame AS a JOIN sample_frame AS b USING (activity_id)
           WHERE a.method GLOB '$1' AND b.method GLOB '${2:-$1}' AND b.depth >= a.depth)"
}

expect_covered() {
    expect_near "$(samples_in '*')" $(($(property process_cpu_ns) / $(property interval_ns))) 5
    expect_equal "$(property sampled_cpu_ns)" $(($(samples_in '*') * $(property interval_ns)))
}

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

test_interval_is_what_the_timer_delivers() {
    record_java cpu=samples,interval=0.1,threads=burner Burn spin 500 burner
    expect_match "$ERR" 'only every [0-9.]+ ms here.*not 0.1$'
    expect_equal "$(property asked_interval_ns)" 100000
    expect_between "$(property interval_ns)" 1000000 10000000
    expect_near "$(samples_in Burn.spin)" "$(samples_for 500)" 15
}

test_thread_of_a_library() {
    copy_foreign libforeign.so
    record_java cpu=samples Foreign libforeign.so 800 burn
    expect_between "$(samples_in '<vm>')" 75 100
    expect_equal "$(native_samples hidden_work '<vm>')" "$(native_samples hidden_work exported_work)"
    expect_near $(($(native_samples hidden_work burn) + $(property stackless_samples))) 82 15
    timers_interrupt || expect_between "$(native_samples hidden_work)" 40 85
}

test_threads_of_a_library_that_come_and_go() {
    copy_foreign libforeign.so
    record_java cpu=samples Foreign libforeign.so 800 many
    expect_covered
    expect_between "$(samples_in '<vm>')" 78 120
    expect_equal "$(native_samples '<no stack>')" "$(property stackless_samples)"
}

# Where they can, a library's threads get no signal.
timers_interrupt() {
    printf '%s\n' 5.16 "$(uname -r)" | sort --version-sort --check=quiet && return 1 || return 0
}

test_library_that_was_deleted() {
    copy_foreign libforeign.so
    record_java cpu=samples Foreign libforeign.so 400 delete here
    expect_between "$(native_samples exported_work Foreign.run)" 30 45
    expect_between "$(native_samples 'libforeign.so+0x*' exported_work)" 30 45
}

test_signals_disturb_no_thread() {
    copy_foreign libforeign.so
    record_java cpu=samples,interval=4 Foreign libforeign.so 200 poll sigwait unblock
    expect_equal "$(<"$OUT")" 0
    expect_between "$(samples_in '<vm>')" "$(samples_for 350)" "$(samples_for 800)"
    record_java cpu=samples,interval=4 Foreign libforeign.so 100 attached
    expect_equal "$(<"$OUT") $(property unsampled_threads)" '0 1'
}

test_thread_that_attaches_again_and_again_counts_once() {
    copy_foreign libforeign.so
    record_java cpu=samples,interval=4 Foreign libforeign.so 800 callbacks
    expect_covered
}

test_libraries_that_come_and_go() {
    copy_foreign libforeign.so libone.so libtwo.so
    record_java cpu=samples,interval=1 Foreign libforeign.so 1000 unload
    expect_covered
}

test_jvm_that_is_killed_young_leaves_samples() {
    start_remote "$(agent cpu=samples,flush=1h)"
    tell Burn spin 100
    wait_until has_flushed Burn.spin
    kill -KILL "$JAVA_PID"
    await_remote 137
}
