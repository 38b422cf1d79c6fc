# shellcheck shell=bash
# Waits for every kind of lock, and who owns what.
on_each_jdk

# expect_waits FILE: each of its five lines is a method, a class and the program's own nanoseconds.
expect_waits() {
    local method class nanos
    expect_equal "$(grep -c '^LockWaits\.via' "$1")" 5
    report --monitors
    while read -r method class nanos; do
        expect_between "$(jq --arg method "$method" --arg class "$class" \
            '[.monitors.rows[] | select(.method == $method and .class == $class).waited_ns] | add' "$OUT")" \
            $((nanos * 9 / 10)) $((nanos * 11 / 10))
    done <"$1"
    expect_json '[.monitors.rows[].class | select(test("Latch|Condition"))]' '[]'
    expect_json '[.monitors.rows[] | select(.waited_ns > 5e8 and (.method | startswith("LockWaits.via") | not))]' '[]'
}

test_waits_match_the_clock_of_the_program() {
    record_java monitor=y LockWaits waiter
    cp "$OUT" clocked
    expect_waits clocked
}

test_waits_of_virtual_threads_since_21() {
    record_java monitor=y LockWaits virtual
    cp "$OUT" clocked
    expect_waits clocked
}

test_waits_after_an_attach_and_beside_other_probes() {
    start_remote
    attach start --monitor --cpu times --include 'java.util.concurrent.locks|LockWaits'
    tell LockWaits waiter
    cp said clocked
    attach stop
    end_remote
    load java.hprof
    expect_waits clocked
}

test_a_recording_without_lock_waits_says_so() {
    start_remote
    attach -d 0.01 --monitor --recompile n
    end_remote
    run 0 hprof-report --monitors java.hprof
    expect_equal "$(grep -c 'Only waits for synchronized' "$OUT" || true)" $((JDK_RELEASE < 20))
}

# shellcheck disable=SC2016 # the name of a nested class
expect_tangle() {
    report --locks
    expect_json '[.locks.rows[] | select(.owner // "" | test("^(left|right|patient|stuck)$"))
                  | [.owner, .class, (.waiter_names | sort), .deadlock]] | sort' \
        '[["left", "LockWaits$Gate", ["behind", "right"], true],
          ["patient", "java.util.concurrent.locks.ReentrantLock", ["stuck"], false],
          ["right", "java.util.concurrent.locks.ReentrantLock", ["left"], true],
          ["stuck", "java.util.concurrent.locks.ReentrantLock", ["patient"], false]]'
    expect_json '.locks.rows[] | select(.owner == "left").waiting_at | startswith("LockWaits.viaSynchronized")' true
    run 0 hprof-validate "$1"
    run 0 hprof-report --top "$OUTPUT/db"
    expect_match "$OUT" '[Dd]eadlock'
}

test_a_dump_tells_who_owns_each_monitor() {
    start_remote
    tell LockWaits tangle
    attach --monitor dump -o heap.hprof
    load heap.hprof
    expect_tangle heap.hprof
    report --problems
    expect_json '.problems.rows[0].kind' '"deadlock"'
    for file in locks.hprof locks.txt; do
        attach start --monitor -o $file
        attach dump
        attach stop
        load $file
        expect_tangle $file
    done
    end_remote
}

test_an_exit_asks_about_monitors_only_if_a_thread_waits() {
    local options
    for options in monitor=y monitor=y,threads=main; do
        record_java $options Doomed deadlock
        report --locks
        expect_json '[.locks.rows[].deadlock]' '[true, true]'
    done
    record_java monitor=y Doomed notified
    run 0 hprof-report --locks java.hprof
    expect_match "$OUT" waiter
    record_java monitor=y Mixed 1
    expect_nothing property monitor_dump_ms
}

agent_has_left() {
    ! grep -sqx hprof "/proc/$JAVA_PID"/task/*/comm
}

test_a_recording_ends_with_a_killed_recorder() {
    start_remote
    hprof-record -p "$JAVA_PID" --cpu samples 2>waiting &
    local recorder=$!
    wait_until grep -q Ctrl-C waiting
    kill -9 $recorder
    wait $recorder || true
    wait_until has_said 'wrote .*java.hprof'
    wait_until agent_has_left
    load java.hprof
    expect_equal "$(property reported)" y
    attach -d 0.01 --cpu samples
    end_remote
}
