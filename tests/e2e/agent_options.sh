# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# The options that no other suite needs, and launching. These do not depend on the JDK.

test_wrong_option_is_named() {
    run 1 run_java "$(agent cpu=samples,dept=4)" Tiny 1
    expect_match "$ERR" "unknown option 'dept'; the options are cpu, heap, .*depth"
    refused "cpu takes samples.wall.times.old, not 'fast'" hprof-record --cpu fast -- true
    refused 'unknown flag --dept; .*--depth' hprof-record --dept 4 -- true
    refused 'give a command' hprof-record
    refused "'main' is no flag's value" hprof-record --thread main -- java
    expect_files
}

test_threads_that_match_nothing_are_told_of() {
    record_java cpu=samples,threads=mai Tiny 1
    expect_match "$ERR" "no thread's whole name matched threads=mai"
    record_java 'cpu=samples,threads=mai*' Tiny 1
    expect_no_match "$ERR" 'no thread'
}

test_help_lists_the_documented_options() {
    local name
    run 0 run_java "$(agent help)" Surroundings
    expect_no_match "$OUT" OwnManager
    hprof-record --help >"$OUTPUT/flags"
    sed -nE 's/^\| `([a-z]+)=.*/\1/p' "$TESTDATA/../docs/agent.md" >"$OUTPUT/names"
    expect_match "$OUTPUT/names" '^cpu$'
    while read -r name; do
        expect_match "$OUT" "^  $name="
        expect_match "$OUTPUT/flags" "--$name "
    done <"$OUTPUT/names"
    expect_files
}

test_default_is_a_binary_dump_since_11() {
    LD_LIBRARY_PATH=$BUILD/lib run 0 run_java -agentlib:hprof Leak 1000
    expect_message "^hprof: wrote $PWD/java.hprof, with a heap dump"
    expect_equal "$(stat -c %a java.hprof)" 600
    load java.hprof
    expect_rows 'SELECT snapshots, EXISTS (SELECT 1 FROM site), EXISTS (SELECT 1 FROM sample)
                 FROM source' '1|1|0'
}

test_depth_lineno_and_quiet() {
    record_java cpu=samples Burn deep 100
    expect_rows 'SELECT max(depth) + 1, count(line) > 0 FROM stack JOIN sample USING (trace_serial)' \
        '513|1' # with the marker of the cut
    expect_equal "$(property cut_stacks)" "$(samples_in '<limit>.depth')"
    expect_rows 'SELECT count(thread_serial) FROM trace' 0
    record_java cpu=samples,depth=3,lineno=n,verbose=n,msa=y Burn deep 100
    expect_rows 'SELECT max(depth) + 1, count(line) FROM stack JOIN sample USING (trace_serial)' '4|0'
    expect_empty "$ERR"
}

test_cutoff() {
    record_java cpu=samples,cutoff=0.4,lineno=n,threads=splitter Burn split 600 splitter
    expect_near "$(samples_in Burn.seventy)" 42 30
    expect_equal "$(samples_in Burn.thirty)" 0
}

test_file_names() {
    local today
    today=$(date +%Y-)
    start_remote "$(agent 'monitor=y,file=a%,b-%p-%t-100%%.hprof')"
    end_remote
    load a,b-"$JAVA_PID-$today"??-??_??-??-??-100%.hprof
}

test_force() {
    echo precious >java.hprof
    start_remote "$(agent monitor=y,force=n)"
    end_remote
    expect_equal "$(<java.hprof)" precious
    load "java.$JAVA_PID.hprof"
    record_java monitor=y Tiny 1
}

test_two_jvms_do_not_share_a_file() {
    start_remote "$(agent monitor=y)"
    run 0 run_java "$(agent monitor=y)" Tiny 1
    expect_message 'wrote .*/java\.[0-9]+\.hprof'
    end_remote
    load java.hprof
    expect_equal "$(property pid)" "$JAVA_PID"
}

test_no_results_at_exit() {
    record_java cpu=samples,heap=dump,doe=n Burn spin 100
    expect_rows 'SELECT snapshots, (SELECT count(*) FROM sample) FROM source' '0|0'
}

test_duration() {
    start_remote "$(agent cpu=samples,duration=0.05)"
    wait_until has_said wrote
    tell Burn spin 100
    end_remote
    load java.hprof
    expect_equal "$(samples_in Burn.spin)" 0
}

test_limit() {
    record_java monitor=y,maxsize=1 Tiny 1 1500
    expect_between "$(size_of java.hprof)" 1 1000000
    expect_between "$(property unrecorded_threads)" 1 1500
    expect_between "$(query "SELECT count(*) + $(property unrecorded_threads) FROM thread")" 1500 1520
}

test_recompiling_can_be_declined() {
    start_remote
    attach start --cpu samples --recompile n
    expect_match "$ERR" DebugNonSafepoints
}

test_samples_at_safepoints_where_no_signal_is_free() {
    # shellcheck disable=SC2046 # several words
    trap '' $(seq 34 61)
    record_java cpu=samples Burn spin 300
    expect_match "$ERR" 'so samples are taken at safepoints'
    expect_near "$(samples_in Burn.spin)" 30 35
}

test_launch_gives_the_exit_status() {
    run 7 hprof-record -- "$JDK/bin/java" -cp "$(java_classes)" Leak 1000 exit
    load java.hprof
    expect_equal "$(property cpu)" samples
    run 127 hprof-record -- ./missing
    run 126 hprof-record -- "$PWD"
    HPROF_AGENT=missing.so refused 'agent is not at missing.so' hprof-record -- true
}

test_launch_passes_on_signals() {
    local signal
    for signal in HUP:129 INT:130 TERM:143; do
        start_remote_by env --default-signal hprof-record --heap dump -o 'a b,c.hprof' -- \
            "$JDK/bin/java" -cp "$(java_classes)" Remote
        tell Leak 100
        kill "-${signal%:*}" "$JAVA_PID"
        await_remote "${signal#*:}"
        load 'a b,c.hprof'
        expect_equal "$(objects_of 'Leak$Entry')" 100
        rm ./*.hprof
    done
}

test_launch_of_a_script_records_each_jvm() {
    mkdir 'odd %p, "name"'
    cd odd* || return
    run 3 hprof-record --monitor -- sh -c '"$@"; "$@"; exit 3' sh "$JDK/bin/java" -cp "$(java_classes)" Tiny 1
    local files=(java-[0-9]*.hprof)
    expect_equal "${#files[@]}" 2
    load "${files[0]}"
}

test_launch_of_javac() {
    run 0 hprof-record --cpu samples -- "$JDK/bin/javac" -d . "$TESTDATA/Tiny.java"
    load java.hprof
    expect_between "$(samples_in 'com.sun.tools.javac.*')" 1 100000
}

test_attach_sends_no_signal_to_what_is_no_jvm() {
    refused 'is not a JVM' hprof-record -p $$ start
    refused 'say start, dump' hprof-record -p $$ begin
}
