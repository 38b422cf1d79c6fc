# shellcheck shell=bash
# Our own stack walker. The stacks of Chains are checked against its source.
on_each_jdk

# shellcheck source=tests/e2e/lib_stacks.sh
source "$TESTDATA/../tests/e2e/lib_stacks.sh"

MAIN_THREAD=cpu=samples,interval=1,threads=main
OPTIMISING=-XX:TieredStopAtLevel=4

# A rare one may be lost.
expect_whole_stacks() {
    expect_equal "$(property walker)" hotspot
    expect_equal "$(property failed_walks)" "$(samples_in '<failed walk>.*')"
    expect_between "$(property failed_walks)" 0 $((2 + $(samples_in '*') / 100))
    expect_nothing wrong_calls "$OUTPUT/db" "$TESTDATA/Chains.java"
}

# expect_parts FILE COUNT: so many parts have the time that Chains printed there, by its thread's clock.
expect_parts() {
    local part ms due
    expect_equal "$(grep -c '^took ' "$1")" "$2"
    while read -r _ part ms; do
        due=$(samples_for "$ms")
        expect_between "$(samples_in "Chains.$part")" $((due * 2 / 3)) $((due * 4 / 3))
    done < <(grep '^took ' "$1")
}

# kinds_of METHOD: the ways in which it was seen to run.
kinds_of() {
    query "SELECT DISTINCT kind FROM sample_frame WHERE method GLOB '$1' ORDER BY 1"
}

test_stubs_intrinsics_and_half_built_frames() {
    record_java "$MAIN_THREAD" "$OPTIMISING" Chains 200
    expect_whole_stacks
    expect_parts "$OUT" 11
    expect_rows "SELECT line FROM sample JOIN stack USING (trace_serial) WHERE method = 'Chains.copy'
                 GROUP BY 1 ORDER BY sum(samples) DESC LIMIT 1" "$(line_of Chains 'in a stub')"
    expect_equal "$(kinds_of '*.Deflater.deflateBytes*')" native
    # The check does find lines that are wrong.
    sed 1d "$TESTDATA/Chains.java" >Shifted.java
    expect_match <(wrong_calls "$OUTPUT/db" Shifted.java) Chains.part
}

# Every call between the two methods of a pair goes through an adapter.
test_between_interpreted_and_compiled_code() {
    record_java "$MAIN_THREAD" -Xbatch -XX:CompileCommand=quiet \
        -XX:CompileCommand=exclude,Chains::{odd,wide,pass} Chains 300 tiny arguments exceptions
    expect_whole_stacks
    expect_parts "$OUT" 3
    expect_equal "$(kinds_of Chains.odd)" interpreted
    expect_match <(kinds_of Chains.even) compiled
}

test_kinds_of_frames() {
    record_java "$MAIN_THREAD" "$OPTIMISING" -Xbatch -XX:CompileCommand=quiet \
        -XX:CompileCommand=dontinline,Bias::batch Burn bias 500
    expect_match <(kinds_of Bias.hot) inlined
    expect_match <(kinds_of Bias.batch) compiled
    expect_equal "$(kinds_of Burn.main)" interpreted
}

# Code from before the attach does not tell what was inlined into it.
test_after_attaching() {
    start_remote "$OPTIMISING" -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Chains::{tiny,copy}
    tell Chains 150 tiny copy
    attach start --cpu samples --interval 1 --threads main --recompile=n
    tell Chains 300 tiny copy
    mv said times
    attach stop
    load java.hprof
    expect_whole_stacks
    expect_parts times 2
}

test_beside_flight_recorder_since_17() {
    record_java "$MAIN_THREAD" -XX:StartFlightRecording=settings=profile Chains 400 tiny copy
    expect_whole_stacks
    expect_parts "$OUT" 2
}

# The frames of both callers are in the heap all the while.
test_virtual_threads_keep_their_callers_since_21() {
    local flags checkout search
    for flags in +UseG1GC +UseZGC -UseCompressedOops; do
        record_java cpu=samples,interval=1 "-XX:$flags" Splice 15
        checkout=$(samples_in Splice.checkout) search=$(samples_in Splice.search)
        expect_between $((100 * checkout / (checkout + search))) 35 65
        expect_near $((checkout + search)) "$(samples_in Splice.layer)" 10
        # What has the work and is not marked has all 41 layers, and then the carrier's frames.
        expect_rows "SELECT DISTINCT layers, carrier FROM (
            SELECT sum(method = 'Splice.layer') AS layers, sum(method GLOB '*.ForkJoinWorkerThread.run') AS carrier
            FROM stack GROUP BY trace_serial HAVING sum(method = 'Burn.work') AND NOT sum(method GLOB '<failed*'))" '41|1'
    done
}

# AsyncGetCallTrace mostly fails in this stub, but nothing here needs it to.
expect_fallback() {
    expect_equal "$(property walker)" async
    expect_equal "$(property failed_walks)" "$(samples_in '<failed walk>.*')"
    expect_between "$(samples_in Chains.zip)" "$(samples_for 100)" "$(samples_for 400)"
    if (($(property failed_walks) > 0)); then
        run 0 hprof-report --methods java.hprof
        expect_match <(cat "$OUT" "$ERR") 'lack their callers'
        run 0 hprof-report --top java.hprof
        expect_no_match "$OUT" '<failed walk>'
    fi
}

test_fallback_by_choice() {
    record_java "$MAIN_THREAD,walker=async" Chains 200 copy zip
    expect_fallback
}

test_fallback_for_a_jvm_that_lacks_a_field() {
    cc -shared -fPIC -D_GNU_SOURCE -I"$JDK/include" -I"$JDK/include/linux" \
        "$TESTDATA/native/forgetful.c" -o libforgetful.so -ldl
    record_java "$MAIN_THREAD" "-agentpath:$PWD/libforgetful.so=_orig_pc_offset" Chains 200 copy zip
    expect_match "$ERR" 'does not describe nmethod::_orig_pc_offset, so AsyncGetCallTrace'
    expect_fallback
}

test_short_soak() {
    JDKS=$JDK COLLECTORS='ParallelGC ZGC ShenandoahGC' run 0 "$TESTDATA/../tests/soak/run" "$BUILD" 4
    expect_match "$OUT" '^In all: [1-9][0-9]+ samples'
}
