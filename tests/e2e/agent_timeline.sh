# shellcheck shell=bash
# Times on a real JVM, against the program's own clock.

record_spike() {
    run_java "$(agent cpu=samples,heap=sites,monitor=y,flush=1)" Spike 15000 >events 2>errors
}

use_spike() {
    cp "$(once spike record_spike)"/{java.hprof,events} .
    load java.hprof
}

# began EVENT, ended EVENT: in milliseconds from the start of the recording.
began() {
    echo $(($(awk -v name="$1" '$1 == name { print $2 }' events) - $(query 'SELECT started_ms FROM recording')))
}

ended() {
    echo $(($(awk -v name="$1" '$1 == name { print $3 }' events) - $(query 'SELECT started_ms FROM recording')))
}

# during EVENT: sets `range` to its flags. A sample comes up to an interval and a tick late.
during() {
    range=(--from "$(($(began "$1") - 20))ms" --until "$(($(ended "$1") + 30))ms")
}

test_a_spike_is_found_and_explained_from_the_command_line() {
    use_spike
    run 0 hprof-report --timeline java.hprof
    expect_no_match "$OUT" 'more rows'
    expect_match "$OUT" '%  Spike.rehash$'
    local burst='is of Spike.re(hash|buildIndex), [^-]*' # On a slow machine, the start is a larger one.
    expect_match "$OUT" "$burst"
    read -ra range < <(grep -Eo -- "$burst--from [0-9.]+s --until [0-9.]+s" "$OUT" | grep -o -- '--from.*')
    report --summary --methods --sites "${range[@]}"
    expect_between "$(jq .source.range.from_ms "$OUT")" $(($(began spike) - 250)) "$(ended spike)"
    expect_between "$(jq .source.range.until_ms "$OUT")" "$(began spike)" $(($(ended spike) + 250))
    expect_json '[.methods.rows[].method | select(startswith("<") | not)][0]' '"Spike.rehash"'
    run 0 hprof-report --callers Spike.rehash "${range[@]}" java.hprof
    expect_match "$OUT" 'Spike.rehash +Spike.rebuildIndex$'
    expect_match "$OUT" '^This is only [0-9.]+s to [0-9.]+s of the recording'
}

test_a_range_holds_what_the_program_did_then() {
    use_spike
    during spike
    report --methods --sites "${range[@]}"
    expect_near "$(jq '.methods.rows[] | select(.method == "Spike.rebuildIndex") | .total' "$OUT")" 25 25
    expect_json 'row("methods"; "method"; "Spike.rehash").total' "$(samples_in Spike.rehash)"
    expect_near "$(jq '[.sites.rows[] | select(.class == "long[]") | .live_bytes] | add' "$OUT")" 16032000 35
    report --methods --sites --monitors --until "$(($(began spike) - 20))ms"
    expect_json '[.methods.rows[], .sites.rows[], .monitors.rows[] | .method | select(. == "Spike.rebuildIndex")]' '[]'
    during wait
    report --monitors "${range[@]}"
    expect_between "$(jq '[.monitors.rows[] | select(.method == "Spike.awaitLock") | .waited_ns] | add / 1e6 | floor' "$OUT")" \
        290 $(($(ended wait) - $(began wait) + 1))
    during collect
    report --timeline "${range[@]}"
    expect_between "$(jq '[.timeline.rows[].gc_pause_ns] | add / 1e3 | floor' "$OUT")" 100 \
        $((1000 * ($(ended collect) - $(began collect) + 50)))
}

test_the_intervals_add_up_to_the_whole() {
    use_spike
    report --timeline --summary --monitors --step 250ms
    expect_json '[.timeline.rows[].samples] | add' summary.samples
    expect_json '[.timeline.rows[].allocated_bytes] | add' summary.allocated_bytes
    expect_json '[.timeline.rows[].waited_ns] | add' '[.monitors.rows[].waited_ns] | add'
    expect_json '[.timeline.rows[].duration_ms] | add' summary.recorded_ms
    expect_json '.timeline.rows[:-1] | map(.duration_ms) | unique' '[250]'
}

test_clock_times_exports_and_comparisons_take_the_range() {
    use_spike
    during spike
    local from until
    read -r from until < <(awk '$1 == "spike" { printf "%.3f %.3f\n", ($2 - 20) / 1000, ($3 + 30) / 1000 }' events)
    hprof-export --to collapsed "${range[@]}" java.hprof >by-start
    TZ=IST-5:30 hprof-export --to collapsed --from "$(TZ=IST-5:30 date -d "@$from" +%T,%3N)" \
        --until "$(date -ud "@$until" +%FT%T.%3NZ)" java.hprof >by-clock
    expect_same by-clock by-start
    expect_no_match by-start Spike.compress
    hprof-export --to sqlite "${range[@]}" -o part.db java.hprof
    expect_equal "$(sqlite3 part.db 'SELECT sum(samples) FROM sample')" "$(awk '{ n += $NF } END { print n }' by-start)"
    hprof-export --to hprof --redact -o redacted.hprof java.hprof
    hprof-export --to collapsed "${range[@]}" redacted.hprof >redacted
    expect_same redacted by-start
    run 0 hprof-diff --json --old-until "$(began compress)ms" "${range[@]}" java.hprof java.hprof
    expect_json '.methods.rows | max_by(.self_growth_points).method' '"Spike.rehash"'
    expect_json '.sites.rows[0].method' '"Spike.rebuildIndex"'
    run 0 hprof-diff --html --native "${range[@]}" java.hprof redacted.hprof
    refused 'gives back the file as it was' hprof-export --to hprof -o again.hprof --from 1s java.hprof
    refused 'takes no range' hprof-diff --fail-on-growth 1M --from 1s java.hprof java.hprof
}

test_native_frames_show_only_when_asked_for() {
    use_spike
    during compress
    report --methods --summary "${range[@]}"
    expect_json '[.methods.rows[].method | select(test("^(deflate|longest_match)"))]' '[]'
    local samples
    samples=$(jq '.summary.rows[0].samples' "$OUT")
    report --cpu --summary --native "${range[@]}"
    expect_json summary.samples "$samples"
    expect_json '[.cpu.rows[] | select(.frames | any(test("Deflater.deflate"))) | select(.frames[0] | test("[(]libz"))
                  | .frame_kinds[0]] | unique' '["native"]'
}

test_files_without_times_refuse_a_range() {
    refused 'does not say when things happened' hprof-report --methods --from 1s "$TESTDATA/version-1/shop.db"
    refused 'the old file cannot be narrowed' hprof-diff --from 1s "$TESTDATA"/version-1/shop.{db,db}
    run 0 hprof-report --timeline "$TESTDATA/version-1/shop.db"
    expect_match "$OUT" 'does not say when things happened'
    record_java cpu=times Burn count 3
    refused 'cpu=times counts calls without' hprof-report --until 1s "$OUTPUT/db"
    refused 'cpu=times counts calls without' hprof-export --to collapsed --until 1s "$OUTPUT/db"
}
