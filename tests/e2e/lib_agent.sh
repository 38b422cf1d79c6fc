# shellcheck shell=bash
# For the tests of the agent and hprof-record.

agent() {
    echo "-agentpath:$BUILD/lib/libhprof.so=$1"
}

# The collectors to try, by their names in -XX:+UseNAME.
collectors() {
    echo G1GC ParallelGC
    ((JDK_RELEASE < 11)) || echo ZGC
}

# collector NAME: its flags, on a line each.
collector() {
    printf '%s\n' -XX:+UnlockExperimentalVMOptions "-XX:+Use$1"
}

# record_java OPTIONS [JVM_FLAG...] CLASS [ARGUMENT...]: with the agent. Loads java.hprof.
record_java() {
    run 0 run_java "$(agent "$1")" "${@:2}"
    load java.hprof
}

# load FILE: imports it for `query`, and fails if it is damaged.
load() {
    rm -f "$OUTPUT/db"
    hprof-import -o "$OUTPUT/db" "$1" >"$OUTPUT/import" 2>&1 || fail "$(excerpt "$OUTPUT/import")"
}

query() {
    sqlite3 "$OUTPUT/db" "$1" | paste -sd ' '
}

# expect_rows SQL EXPECTED: columns are parted by |, and rows by a space.
expect_rows() {
    expect_equal "$(query "$1")" "$2"
}

# report FLAG...: on what was loaded, as JSON in OUT.
report() {
    run 0 hprof-report --json --top 0 "$@" "$OUTPUT/db"
}

property() {
    query "SELECT value FROM property WHERE name = '$1'"
}

# samples_in METHOD: those that have it anywhere on the stack. It may be a glob.
samples_in() {
    query "SELECT coalesce(sum(samples), 0) FROM sample
           WHERE trace_serial IN (SELECT trace_serial FROM stack WHERE method GLOB '$1')"
}

# samples_for MILLISECONDS: how many stand for that much time. The interval depends on the kernel.
samples_for() {
    echo $(($1 * 1000000 / $(property interval_ns)))
}

# samples_of THREAD: needs thread=y.
samples_of() {
    query "SELECT coalesce(sum(samples), 0) FROM sample AS s JOIN trace ON trace.serial = s.trace_serial
           JOIN thread ON thread.serial = thread_serial WHERE name GLOB '$1'"
}

# native_samples CALLEE [CALLER]: those with both on the stack in that order. They are globs.
native_samples() {
    query "SELECT coalesce(sum(samples), 0) FROM (
           SELECT DISTINCT activity_id, a.samples FROM sample_frame AS a JOIN sample_frame AS b USING (activity_id)
           WHERE a.method GLOB '$1' AND b.method GLOB '${2:-$1}' AND b.depth >= a.depth)"
}

# The samples add up to the process's CPU time.
expect_covered() {
    expect_near "$(samples_in '*')" $(($(property process_cpu_ns) / $(property interval_ns))) 5
    expect_equal "$(property sampled_cpu_ns)" $(($(samples_in '*') * $(property interval_ns)))
}

# leaf_percent METHOD: its share of all samples.
leaf_percent() {
    query "SELECT 100 * sum(samples * (method IS '$1')) / sum(samples)
           FROM sample LEFT JOIN (SELECT * FROM stack WHERE depth = 0) USING (trace_serial)"
}

# site_sum COLUMN METHOD: over the sites where that method allocates.
site_sum() {
    query "SELECT coalesce(sum($1), 0) FROM site JOIN stack USING (trace_serial)
           WHERE depth = 0 AND method = '$2'"
}

objects_of() {
    query "SELECT coalesce(sum(reachable_objects), 0) FROM class WHERE name = '$1'"
}

# line_of CLASS COMMENT: the number of the line of its source that ends in that comment.
line_of() {
    grep -n "// $2\$" "$TESTDATA/$1.java" | cut -d : -f 1
}

# --- A JVM that runs what it is told to. Its output is in the files `said` and `errors`. ---

# start_remote [JVM_FLAG...]: sets JAVA_PID.
start_remote() {
    start_remote_by run_java "$@" Remote
}

# start_remote_by COMMAND...: the same for any command that runs Remote.
start_remote_by() {
    coproc REMOTE { trap - ERR && set +e && "$@" 2>errors; }
    # Bash takes these away as soon as the process ends.
    exec {remote_out}<&"${REMOTE[0]}"
    remote_in=${REMOTE[1]} remote_job=$REMOTE_PID
    await_word ready
    # shellcheck disable=SC2034 # for the tests
    JAVA_PID=${remote_line#* }
}

await_word() {
    : >said
    while read -r remote_line <&"$remote_out"; do
        [[ ${remote_line%% *} != "$1" ]] || return 0
        echo "$remote_line" >>said
    done
    fail "the JVM ended before it said $1:" "$(excerpt said)" "$(excerpt errors)"
}

# tell CLASS [ARGUMENT...]: runs its main method, and waits for that.
tell() {
    echo "$*" >&"$remote_in"
    await_word 'done'
}

# await_remote STATUS: waits for it to end.
await_remote() {
    local status=0
    cat <&"$remote_out" >said
    wait "$remote_job" || status=$?
    ((status == $1)) || fail "the JVM ended with $status:" "$(excerpt said)" "$(excerpt errors)"
}

# Lets it return from main.
end_remote() {
    exec {remote_in}>&-
    await_remote 0
}

# attach WORD...: hprof-record on that JVM, which must succeed.
attach() {
    run 0 hprof-record -p "$JAVA_PID" "$@"
}

has_said() {
    grep -aEq -- "$1" errors
}

# has_flushed METHOD: java.hprof has a sample of it by now.
has_flushed() {
    cp java.hprof copy.hprof
    hprof-report --methods --top 0 copy.hprof 2>&1 | grep "$1" >/dev/null
}
