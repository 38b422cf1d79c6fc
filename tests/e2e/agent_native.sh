# shellcheck shell=bash
# Native libraries, their threads, and the kernel's timers. These do not depend on the JDK.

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

# On such a kernel, a library's threads get no signal.
timers_interrupt() {
    [[ $(printf '%s\n' 5.16 "$(uname -r)" | sort --version-sort | sed -n 1p) != 5.16 ]]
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

test_library_that_was_deleted() {
    copy_foreign libforeign.so
    record_java cpu=samples Foreign libforeign.so 400 delete here
    expect_between "$(native_samples exported_work Foreign.run)" 30 45
    expect_between "$(native_samples 'libforeign.so+0x*' exported_work)" 30 45
}

test_native_callers_that_are_lost_leave_a_mark() {
    copy_foreign libforeign.so
    record_java cpu=samples Foreign libforeign.so 400 astray
    expect_between "$(native_samples astray Foreign.main)" 30 45
    expect_equal "$(native_samples astray '<unknown code>')" "$(native_samples astray)"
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

test_interval_is_what_the_timer_delivers() {
    record_java cpu=samples,interval=0.1,threads=burner Burn spin 500 burner
    expect_match "$ERR" 'only every [0-9.]+ ms here.*not 0.1$'
    expect_equal "$(property asked_interval_ns)" 100000
    expect_between "$(property interval_ns)" 1000000 10000000
    expect_near "$(samples_in Burn.spin)" "$(samples_for 500)" 15
}

test_jvm_that_is_killed_young_leaves_samples() {
    start_remote "$(agent cpu=samples,flush=1h)"
    tell Burn spin 100
    wait_until has_flushed Burn.spin
    kill -KILL "$JAVA_PID"
    await_remote 137
}
