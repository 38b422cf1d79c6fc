# shellcheck shell=bash
# The timeline and its bursts, on recordings that are written here.

OURS='HPROF-TOOLKIT 1'

# samples TRACE FROM_MS UNTIL_MS EVERY_MS
samples() {
    seq -f "%g $1" "$2" "$4" $(($3 - 1))
}

# Makes timed.txt, of 15 s, from the samples on stdin.
write_recording() {
    local stack frame trace=0
    sort -n >samples
    {
        printf '%s\n' 'JAVA PROFILE 1.0.1, created Thu Jan  1 10:00:00 2026' '' \
            "$OURS property;cpu,samples;reported,y" "$OURS steps;1767261600000,10,0,15000"
        for stack in 'App.serve' 'App.zip' 'Map.put App.reindex' 'Map.get App.reindex' \
            'Text.format App.reindex' 'Loader.load' '<gc>.<gc>'; do
            echo "TRACE $((++trace)):"
            [[ $stack == '<'* ]] || stack+=' App.main'
            for frame in $stack; do printf '\t%s(App.java:1)\n' "$frame"; done
            echo "$OURS activity;$((trace - 1)),sample,$trace,"
        done
        awk -v ours="$OURS" '{ print ours " at;" $1 "," $2 - 1 }' samples
        echo "CPU SAMPLES BEGIN (total = $(wc -l <samples)) Thu Jan  1 10:00:15 2026"
        awk '{ n[$2]++ } END { for (t in n) print ++rank, "1% 1%", n[t], t, "App.main" }' samples
        echo 'CPU SAMPLES END'
    } >timed.txt
}

reindex_samples() {
    samples 3 9300 9540 30
    samples 4 9310 9540 30
    samples 5 9320 9540 30
}

test_a_spike_that_is_spread_over_callees_is_named_by_its_method() {
    { samples 1 0 15000 40 && reindex_samples; } | write_recording
    run 0 hprof-report --timeline timed.txt
    expect_match "$OUT" 'largest burst is of App.reindex, with 24 of its 24 samples in --from 9.3s --until 9.6s'
    expect_no_match "$OUT" Another
}

test_chance_is_no_burst() {
    { samples 1 0 15000 40 && samples 2 1500 15000 350 && samples 2 700 1100 50; } | write_recording
    run 0 hprof-report --timeline timed.txt
    expect_no_match "$OUT" burst
}

test_the_collection_at_exit_is_no_burst() {
    { samples 1 0 15000 40 && samples 7 14700 15000 10; } | write_recording
    run 0 hprof-report --timeline timed.txt
    expect_no_match "$OUT" burst
}

test_what_was_not_recorded_is_not_blamed_on_the_range() {
    samples 1 0 5000 40 | write_recording
    run 0 hprof-report --monitors --from 1s timed.txt
    expect_match "$OUT" 'records them with monitor=y'
    expect_no_match "$OUT" 'were timed'
    run 0 hprof-report --methods --from 6s timed.txt
    expect_match "$OUT" 'Nothing of this kind was recorded in that range'
}

test_neither_the_start_nor_the_collector_hides_a_spike() {
    { samples 1 0 15000 40 && samples 6 0 1000 10 && reindex_samples && samples 7 9300 9600 10; } | write_recording
    run 0 hprof-report --timeline timed.txt
    expect_match "$OUT" 'largest burst is of Loader.load, .* Another is of <gc>, .* Another is of App.reindex, '
}
