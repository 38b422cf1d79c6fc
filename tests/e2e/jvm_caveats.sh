# shellcheck shell=bash
# What a dump does not show: see testdata/HiddenHolders.java.
on_each_jdk

# shellcheck disable=SC2016 # a nested class
PAYLOAD='HiddenHolders$Payload'
PAYLOADS=20
PAYLOAD_BYTES=1048576

# dump_hidden WAY [JAVA_OPTION...]
dump_hidden() {
    # shellcheck disable=SC2086 # there may be several ways
    run_java -XX:+UseSerialGC -Xmn100m "${@:2}" HiddenHolders $1
}

# expect_gates STATUS [FILE [LIMIT]]
expect_gates() {
    run "$1" hprof-report --fail-on-class "$PAYLOAD" "${2:-after.hprof}"
    run "$1" hprof-diff --fail-on-growth "${3:-10M}" before.hprof "${2:-after.hprof}"
}

expect_payloads_found() {
    expect_gates 1
    run 0 hprof-report --json --leaks --histogram --top 0 after.hprof
    expect_json "class(\"$PAYLOAD\").reachable_objects" $PAYLOADS
    expect_near "$(jq '.leaks.rows[0].retained_bytes' "$OUT")" $((PAYLOADS * PAYLOAD_BYTES)) 5
}

test_class_values_are_live() {
    dump_hidden values
    expect_payloads_found
    expect_json '[.source.caveats[].code]' '["inferred-holders"]'
    expect_json '.source.caveats[0].message | [test("ClassValue"), test("thread")]' '[true, false]'
    expect_gates 1 all.hprof
    run 0 hprof-report --paths "$PAYLOAD" after.hprof
    expect_match "$OUT" 'root \(class value\)'
    run 0 hprof-report --json --summary before.hprof
    expect_json '.source.caveats' '[]'
}

test_class_values_that_pin_a_loader_are_live() {
    dump_hidden plugin
    expect_gates 1
    expect_gates 3 all.hprof # there, they may as well be those of the loader's own dead class
    expect_match "$ERR" 'cannot decide.*ClassValue'
    run 0 hprof-report --json --problems all.hprof
    expect_json '[.source.caveats[].code, .problems.rows]' '["unexplained-objects", []]'
}

expect_small_leak_found() {
    dump_hidden "$1" -Dbytes=30000
    expect_gates 1 after.hprof 500K
    run 0 hprof-report --json --histogram --top 0 after.hprof
    expect_json "[class(\"$PAYLOAD\").reachable_objects, .source.caveats]" "[$PAYLOADS, []]"
}

test_small_class_values_are_live_or_in_doubt() {
    expect_small_leak_found plugin
    expect_gates 3 all.hprof 500K
    run 0 hprof-diff --fail-on-growth 5M before.hprof all.hprof
    run 0 hprof-report --paths "$PAYLOAD" all.hprof
    expect_match "$OUT" 'may be alive'
}

test_small_locals_in_circles_are_live_since_21() {
    expect_small_leak_found circles
}

test_locals_of_parked_threads_are_live_since_21() {
    PAYLOADS=200 PAYLOAD_BYTES=100000
    dump_hidden parked -Dpayloads=$PAYLOADS -Dbytes=$PAYLOAD_BYTES
    expect_payloads_found
    expect_json '[.source.caveats[].message | test("ClassValue")] | any' false
    run 0 hprof-report --problems after.hprof
    if grep -q virtual_frame "$OUT"; then # later releases write the frames
        expect_match "$OUT" '^ *200 objects of'
        expect_no_match "$OUT" 'other references'
    fi
    hprof-report --fail-on-class "$PAYLOAD" all.hprof &>/dev/null && fail 'the gate passed'
    run 0 hprof-report --json --problems all.hprof
    expect_json '.source.caveats + .problems.rows | length > 0' true
}

test_garbage_beside_a_parked_thread_is_no_alarm_since_21() {
    dump_hidden 'idle garbage'
    expect_gates 0
    run 0 hprof-report --json --problems all.hprof
    expect_json '[.source.caveats, .problems.rows]' '[[], []]'
}

test_garbage_is_no_alarm_and_can_be_browsed() {
    dump_hidden garbage
    expect_gates 0 all.hprof
    run 0 hprof-report --json --problems --unreachable all.hprof
    expect_json '[.source.caveats, .problems.rows]' '[[], []]'
    expect_json "row(\"unreachable\"; \"class\"; \"$PAYLOAD\").objects" $PAYLOADS
}

# --like-mat restores no holder, as release 1.0.0 did not.
test_what_stays_unexplained_is_a_problem_and_passes_no_gate() {
    dump_hidden values
    hprof-import --like-mat -o after.db after.hprof
    run 3 hprof-report --fail-on-class "$PAYLOAD" after.db
    expect_match "$ERR" 'cannot decide'
    run 3 hprof-diff --fail-on-growth 10M before.hprof after.db
    expect_match "$OUT" '^In the new file: No root leads to 20'
    run 0 hprof-report --json --problems after.db
    expect_json '[.source.caveats[].code, .problems.rows[0].kind]' '["unexplained-objects", "unexplained"]'
    expect_json '.problems.rows[0].class | endswith("ClassValueMap")' true
    run 0 hprof-report --problems after.db
    expect_equal "$(grep -c 'not counted as live' "$OUT")" 1
    expect_no_match "$OUT" 'the JVM itself'
    run 0 hprof-report --leaks after.db
    expect_no_match "$OUT" 'No suspects'
    local format
    for format in csv ndjson; do
        run 0 hprof-report --histogram --format $format after.db
        expect_match "$OUT" unexplained-objects
    done
    run 0 hprof-report --html after.db
    expect_match "$OUT" 'class="partial">No root leads to'
}
