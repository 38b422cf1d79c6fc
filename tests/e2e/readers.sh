# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# Other tools must open the agent's dumps, and find what they find in the JVM's own.
on_each_jdk

# The first of our two dumps is followed by a flush, and the second ends its file.
make_dumps() {
    start_remote "$(agent heap=all,allocinterval=4096,cpu=samples,monitor=y,thread=y,flush=0.05)"
    tell Leak 2000
    tell Unloading 3
    attach dump
    local size
    size=$(size_of java.hprof)
    tell Contention waiter 1
    wait_until has_grown java.hprof "$size"
    run_jcmd "GC.heap_dump $PWD/own.hprof" >/dev/null
    end_remote
}

has_grown() {
    (($(size_of "$1") > $2))
}

copy_dumps() {
    local folder
    folder=$(once reader-dumps make_dumps)
    cp "$folder"/{own,java.1,java}.hprof .
}

test_visualvm() {
    local own dump
    copy_dumps
    own=$(run_visualvm own.hprof 'Leak$Entry')
    expect_equal "${own% *}" 2000
    for dump in java.1.hprof java.hprof; do
        run 0 run_visualvm "$dump" 'Leak$Entry'
        expect_equal "$(<"$OUT")" "$own"
        expect_empty "$ERR"
    done
}

# jhat_warnings DUMP: their kinds. With -parseonly it starts no server.
jhat_warnings() {
    run 0 "$JHAT" -J-XX:TieredStopAtLevel=1 -parseonly true "$1"
    expect_match "$OUT" '^Snapshot resolved'
    cat "$OUT" "$ERR" | sed -nE '/WARNING/ { s/(0x)?[0-9a-f]*[0-9][0-9a-f]*//g; s/ for field .*//; p }' | sort -u
}

test_jhat() {
    local dump
    JHAT=$("$TESTDATA/../scripts/find-jdks" 8)/bin/jhat
    copy_dumps
    jhat_warnings own.hprof >own
    for dump in java.1.hprof java.hprof; do
        jhat_warnings "$dump" >ours
        comm -13 own ours >added
        expect_empty added
    done
}
