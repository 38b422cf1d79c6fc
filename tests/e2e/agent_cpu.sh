# shellcheck shell=bash
# CPU and wall-clock samples. Burn goes by its thread's CPU clock, so a busy machine changes no count.
on_each_jdk

# Once the optimising compiler has inlined Bias.hot, it has no safepoint.
BIASING=(-XX:+UseParallelGC -XX:TieredStopAtLevel=4 -Xbatch)

test_no_safepoint_bias() {
    record_java cpu=samples,interval=2,threads=main "${BIASING[@]}" Burn bias 3000
    expect_between "$(leaf_percent Bias.hot)" 90 100
    expect_equal "$(property sampler)" async
    record_java cpu=samples,sampler=jvmti "${BIASING[@]}" Burn bias 500 # to show that the trap works
    expect_between "$(leaf_percent Bias.hot)" 0 50
}

test_no_safepoint_bias_after_attaching_until_17() {
    start_remote "${BIASING[@]}"
    tell Burn bias 400
    attach start --cpu samples --interval 2 --threads main
    tell Burn bias 1200
    attach stop
    load java.hprof
    expect_between "$(leaf_percent Bias.hot)" 90 100
    attach start --cpu samples
    expect_match "$ERR" DebugNonSafepoints
}

test_attaching_warns_of_bias_since_21() {
    start_remote
    attach start --cpu samples
    expect_match "$ERR" DebugNonSafepoints
}

# expect_split SAMPLER
expect_split() {
    start_remote
    tell Waiters
    attach start --cpu samples --thread --sampler "$1"
    tell Burn split 1500
    attach stop
    load java.hprof
    expect_equal "$(property sampler)" "$1"
    local seventy thirty
    seventy=$(samples_in Burn.seventy) thirty=$(samples_in Burn.thirty)
    expect_near $((seventy + thirty)) 150 15
    expect_between $((100 * seventy / (seventy + thirty))) 65 74
    expect_rows "SELECT name FROM thread WHERE group_name = 'inner' ORDER BY 1" \
        'acceptor blocked parked sleeper'
    expect_equal "$(samples_of sleeper) $(samples_of acceptor) $(samples_of blocked)" '0 0 0'
}

test_split_and_idle_threads() {
    expect_split async
}

test_split_and_idle_threads_at_safepoints() {
    expect_split jvmti
}

# The interval is below the kernel's tick.
test_threads_lines_and_short_intervals() {
    record_java 'cpu=samples,interval=0.5,thread=y,threads=one|t?o' Burn spin 300 one two three
    expect_near "$(samples_of one)" "$(samples_for 300)" 25
    expect_near "$(samples_of two)" "$(samples_for 300)" 25
    expect_equal "$(samples_of three) $(samples_of main)" '0 0'
    expect_rows "SELECT text FROM sample JOIN stack USING (trace_serial) WHERE depth = 0
                 ORDER BY samples DESC LIMIT 1" "Burn.work(Burn.java:$(line_of Burn 'hot line'))"
}

test_calls_keep_their_callers() {
    record_java cpu=samples,interval=1,threads=caller Burn calls 600 caller
    expect_near "$(samples_in '*')" "$(samples_for 600)" 20
    expect_near "$(samples_in Burn.calls)" "$(samples_in '*')" 7
    expect_between "$(leaf_percent Burn.fibonacci)" 85 100
    expect_equal "$(property failed_walks)" "$(samples_in '<failed walk>.*')"
}

test_automatic_interval_keeps_the_weights() {
    record_java cpu=samples,interval=auto,depth=4000,threads=diver -Xss16m Burn deep 1000 diver
    expect_near "$(samples_in '*')" 100 20
    expect_rows 'SELECT max(depth) > 3000 FROM stack' 1
}

# states_of THREAD: its usual state, and whether it is the event thread.
states_of() {
    query "SELECT s.state, is_event_thread FROM sample_state AS s
           JOIN trace ON trace.serial = s.trace_serial JOIN thread ON thread.serial = thread_serial
           WHERE name = '$1' GROUP BY 1, 2 ORDER BY sum(samples) DESC LIMIT 1"
}

test_wall_states() {
    local state
    start_remote
    tell Waiters
    tell Burn spin 1
    attach start --cpu wall --thread --eventthread 'ui*'
    tell Burn spin 400 ui other
    attach stop
    load java.hprof
    for state in sleeper:sleeping blocked:blocked parked:waiting acceptor:native other:running; do
        expect_equal "$(states_of "${state%:*}")" "${state#*:}|0"
    done
    expect_equal "$(states_of ui)" 'running|1'
    expect_between "$(samples_of sleeper)" 70 100000
    expect_near "$(samples_of acceptor)" "$(samples_of sleeper)" 3
    report --states
    local columns='[to_entries[] | select((.key | test("^(event|other)_")) and .value > 9).key] | sort'
    expect_json "row(\"states\"; \"method\"; \"Burn.work\") | $columns" \
        '["event_running_leaf", "other_running_leaf"]'
    expect_json "row(\"states\"; \"method\"; \"Burn.spin\") | $columns | map(select(test(\"caller\")))" \
        '["event_running_caller", "other_running_caller"]'
    expect_json "row(\"states\"; \"method\"; \"Waiters.block\") | $columns" '["other_suspended_leaf"]'
    expect_json "row(\"states\"; \"method\"; \"Waiters.park\") | $columns" '["other_suspended_caller"]'
}

# To JVMTI, reading /dev/urandom looks the same as waiting in accept.
test_wall_tells_running_native_code() {
    record_java cpu=wall,thread=y Burn native 400
    expect_equal "$(states_of main)" 'running|1'
    expect_rows "SELECT state FROM sample_state JOIN stack USING (trace_serial)
                 WHERE depth = 0 AND text LIKE '%read%(Native Method)'
                 GROUP BY 1 ORDER BY sum(samples) DESC LIMIT 1" running
}

# So many threads make a round costly, and most then live for less than the time between two.
test_wall_weights_with_an_automatic_interval() {
    record_java cpu=wall,interval=auto,thread=y Naps napper 20 100 60
    expect_near "$(samples_in Naps.nap)" $(($(<"$OUT") / 10)) 50
}

test_wall_sees_virtual_threads_since_21() {
    record_java cpu=wall,thread=y Naps virtual 1 300 1000
    expect_near "$(samples_in Naps.nap)" $(($(<"$OUT") / 10)) 25
    expect_rows "SELECT count(*), sum(ended) FROM thread WHERE name = 'virtual' AND is_virtual" '300|300'
    expect_match <(states_of virtual) '^(sleeping|waiting)'
}

test_virtual_threads_use_their_carriers_time_since_21() {
    record_java cpu=samples,interval=1,thread=y Burn count 100 virtual
    expect_between "$(samples_in Burn.work)" "$(samples_for 50)" 100000
    expect_between "$(samples_of 'ForkJoinPool*')" "$(samples_in Burn.work)" 100000
}
