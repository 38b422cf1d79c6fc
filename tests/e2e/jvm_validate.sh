# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# What real writers write is healthy, and says the same as text and as binary.
on_each_jdk

# expect_healthy FILE: it has notes at most.
expect_healthy() {
    run 0 hprof-validate --json "$1"
    expect_json '[.findings.rows[] | select(.severity != "note")]' '[]'
}

test_fresh_dumps() {
    start_java NamedThreads
    run_jcmd "GC.heap_dump -all $PWD/all.hprof" "GC.heap_dump $PWD/live.hprof" >/dev/null
    expect_healthy all.hprof
    expect_healthy live.hprof
}

test_jhsdb_since_17() {
    start_remote
    tell Leak 2000
    "$JDK/bin/jhsdb" jmap --binaryheap --dumpfile dump.hprof --pid "$JAVA_PID" >jhsdb 2>&1 || true
    ! grep -q 'ptrace.*not permitted' jhsdb || skip 'jhsdb may not attach here'
    expect_healthy dump.hprof
    load dump.hprof
    expect_equal "$(objects_of 'Leak$Entry')" 2000
}

# facts_of FILE SITE_COLUMNS: the heap and the sites of the program Sites.
facts_of() {
    expect_healthy "$1"
    load "$1"
    query "SELECT name, objects, bytes, retained_bytes FROM class WHERE name GLOB 'Sites\$*' ORDER BY 1"
    query "SELECT site.class_name, $2 FROM site JOIN stack USING (trace_serial)
           WHERE method = 'Sites.pair' ORDER BY 1, 2"
}

# expect_text_like_binary AGENT_FLAG SITE_COLUMNS
expect_text_like_binary() {
    run 0 run_java "$1,format=a,file=text" Sites
    run 0 run_java "$1,format=b,file=binary" Sites
    facts_of text "$2" >text.facts
    facts_of binary "$2" >binary.facts
    expect_same text.facts binary.facts
    expect_match text.facts '^Sites\$Pair\|400\|9600\|28800 Sites\$Pair\[\]\|1\|1216\|30016$'
}

test_original_agent_until_8() {
    expect_text_like_binary -agentlib:hprof=heap=all,cutoff=0,cpu=samples,thread=y \
        'line, live_objects, allocated_objects, allocated_bytes'
    expect_match text.facts \
        '^Sites\$Pair\|10\|300\|300\|7200 Sites\$Pair\|12\|100\|100\|2400 long\[\]\|11\|300\|300\|19200$'
}

test_original_agent_times_until_8() {
    local mode
    for mode in times old; do
        run 0 run_java "-agentlib:hprof=cpu=$mode,cutoff=0,file=$mode" Sites
        expect_healthy "$mode"
        run 0 hprof-report --times --json --top 0 "$mode"
        # cpu=times leaves out whatever took under a millisecond, so only its own rows can be expected.
        [[ $mode == old ]] || expect_json '[.times.rows[].calls] | add' \
            "$(awk '$2 ~ /%$/ && $3 ~ /%$/ { calls += $4 } END { print calls }' times)"
    done
    expect_json 'row("times"; "method"; "Sites.pair").calls' 300
}

test_original_agent_monitors_until_8() {
    run 0 run_java -agentlib:hprof=monitor=y,thread=y Contention waiter 1
    expect_healthy java.hprof.txt
    run 0 hprof-report --threads --json java.hprof.txt
    expect_json 'row("threads"; "name"; "waiter").state' '"ended"'
}

# Its counts of sites are estimates, which differ between runs.
test_our_agent() {
    expect_text_like_binary "$(agent heap=all,allocinterval=1,cpu=samples,monitor=y,thread=y)" line
    ((JDK_RELEASE < 11)) || expect_match text.facts 'long\[\]\|11$'
}
