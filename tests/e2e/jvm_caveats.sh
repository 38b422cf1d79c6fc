# shellcheck shell=bash
# What a dump does not show: see testdata/HiddenHolders.java.
on_each_jdk

# shellcheck disable=SC2016 # a nested class
PAYLOAD='HiddenHolders$Payload'
PAYLOADS=20
MIB=1048576

dump_hidden() {
    run_java -XX:+UseSerialGC -Xmn100m HiddenHolders "$1"
}

expect_gates() {
    run "$1" hprof-report --fail-on-class "$PAYLOAD" after.hprof
    run "$1" hprof-diff --fail-on-growth 10M before.hprof after.hprof
}

expect_payloads_found() {
    expect_gates 1
    run 0 hprof-report --json --leaks --histogram --top 0 after.hprof
    expect_json "class(\"$PAYLOAD\").reachable_objects" $PAYLOADS
    expect_near "$(jq '.leaks.rows[0].retained_bytes' "$OUT")" $((PAYLOADS * MIB)) 5
}

test_class_values_are_live() {
    dump_hidden values
    expect_payloads_found
    expect_json '[.source.caveats[].code]' '["inferred-holders"]'
    run 0 hprof-report --paths "$PAYLOAD" after.hprof
    expect_match "$OUT" 'root \(class value\)'
    run 0 hprof-report --json --summary before.hprof
    expect_json '.source.caveats' '[]'
}

test_class_values_that_pin_a_loader_are_live() {
    dump_hidden plugin
    expect_gates 1
}

test_locals_of_parked_threads_are_live_since_21() {
    dump_hidden parked
    expect_payloads_found
}

test_garbage_is_no_alarm_and_can_be_browsed() {
    dump_hidden garbage
    expect_gates 0
    run 0 hprof-report --json --problems --unreachable after.hprof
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
