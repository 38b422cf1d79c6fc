# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# Where the profile goes, in which form, and what happens when it cannot.

# start_peer ARGUMENT...: sets PORT and PEER_PID. The peer's stdin is ours.
start_peer() {
    mkfifo "$OUTPUT/to-peer" "$OUTPUT/from-peer"
    run_java Peer "$@" <"$OUTPUT/to-peer" >"$OUTPUT/from-peer" &
    PEER_PID=$!
    exec {to_peer}>"$OUTPUT/to-peer"
    read -r PORT <"$OUTPUT/from-peer"
}

# First, since it mostly waits.
test_stalled_socket() {
    start_peer stall
    TMPDIR=$PWD run 7 run_java "$(agent "heap=dump,net=127.0.0.1:$PORT")" Leak 30000 exit
    expect_match "$ERR" 'timed out'
}

test_socket() {
    start_peer save sent.hprof
    TMPDIR=$PWD run 0 run_java "$(agent "heap=dump,cpu=samples,net=127.0.0.1:$PORT")" Leak 1000
    wait "$PEER_PID"
    expect_files sent.hprof
    load sent.hprof
    expect_equal "$(objects_of 'Leak$Entry')" 1000
}

test_lost_socket() {
    start_peer stall
    start_remote "$(agent "cpu=samples,flush=0.05,net=127.0.0.1:$PORT")"
    echo >&"$to_peer"
    wait_until has_said 'the recording ends here'
    tell Burn spin 50
    end_remote
}

test_kill_loses_only_what_came_after_the_last_flush() {
    start_remote "$(agent cpu=samples,interval=2,heap=sites,monitor=y,flush=0.1)"
    tell Contention waiter 2
    tell Tiny 100000
    tell Burn split 600
    tell Burn deep 100
    wait_until has_flushed Burn.deep
    kill -KILL "$JAVA_PID"
    await_remote 137
    load_even_if_cut
    expect_rows "SELECT value FROM property WHERE name = 'reported'" n
    expect_near "$(samples_in Burn.split)" "$(samples_for 600)" 20
    expect_rows "SELECT sum(waits) FROM monitor WHERE class_name = 'Contention\$Gate'" 2
    ((JDK_RELEASE < 11)) || expect_near "$(site_sum allocated_bytes Tiny.allocate)" 12800000 50
}

# The kill may come in the middle of a write.
load_even_if_cut() {
    hprof-import -o "$OUTPUT/db" java.hprof >/dev/null 2>&1 || (($? == 3))
}

test_full_device() {
    run 7 run_java "$(agent heap=all,file=/dev/full)" Leak 100 exit
    expect_message 'No space left on device'
}

test_disk_too_full_for_a_dump() {
    java_classes >/dev/null
    ulimit -f 1000
    run 7 run_java "$(agent heap=dump,cpu=samples)" Leak 5000 exit
    expect_match "$ERR" 'cannot dump the heap'
    expect_files java.hprof
    run 0 hprof-report --threads java.hprof
}

test_disk_fills_and_then_has_room_again() {
    start_remote "$(agent cpu=samples,interval=2,flush=0.05)"
    prlimit --pid "$JAVA_PID" --fsize=4000:
    tell Burn spin 300
    wait_until has_said 'File too large; will keep trying'
    prlimit --pid "$JAVA_PID" --fsize=unlimited:
    wait_until has_flushed Burn.spin
    end_remote
    load java.hprof
    expect_near "$(samples_in Burn.spin)" "$(samples_for 300)" 25
}

# While the agent's thread waits for the pipe, nothing empties the slots for samples.
test_dropped_samples_are_counted() {
    local pipe
    mkfifo pipe
    exec {pipe}<>pipe
    TMPDIR=$PWD start_remote "$(agent cpu=samples,interval=1,heap=dump,depth=65536,threads=burner,file=pipe)"
    exec 8<pipe {pipe}>&-
    kill -QUIT "$JAVA_PID"
    tell Burn spin 1500 burner
    cat <&8 >piped.hprof &
    local reader=$!
    end_remote
    wait "$reader"
    load piped.hprof
    expect_near "$(samples_in '*')" "$(samples_for 1500)" 10
    expect_equal "$(property dropped_samples)" "$(samples_in '<dropped>.*')"
    expect_between "$(property dropped_samples)" 1 1500
}

test_system() {
    local collections ticks resident
    start_remote -XX:+UseSerialGC -Xmn128m "$(agent monitor=y,processes=y)"
    tell Burn spin 1000
    tell Load
    collections=$(<said)
    attach stop
    ticks=$(awk '{ print $14 + $15 }' "/proc/$JAVA_PID/stat")
    resident=$(awk '/^VmRSS/ { print $2 }' "/proc/$JAVA_PID/status")
    load java.hprof
    report --system
    local rows='.system.rows' threads
    threads=$(getconf _NPROCESSORS_ONLN)
    expect_between "$(jq "$rows | map((.jvm_user_percent + .jvm_system_percent) * .duration_ms) |
        add * $threads / 100 | floor" "$OUT")" 980 $((ticks * 1000 / $(getconf CLK_TCK) + 50))
    expect_between "$(jq "$rows | map(.machine_percent * .duration_ms)? // 0 | add * $threads / 100 |
        floor" "$OUT")" 800 100000000
    expect_near "$(jq "${rows}[-1].resident_bytes" "$OUT")" $((resident * 1024)) 20
    expect_json "$rows | [(map(.gc_pauses) | add), (map(.gc_pause_ns) | add > 0)]" "[$collections, true]"
    expect_json "${rows}[0] | [(.cpu_percents | length), .context_switches_per_second > 0]" "[$threads, true]"
    expect_json "[${rows}[].network[] | select(.interface == \"lo\")] |
        [(map(.bytes_in) | add >= 8e6), (map(.bytes_out) | add >= 8e6)]" '[true, true]'
    expect_json "row(\"processes\"; \"pid\"; $JAVA_PID).executable" "\"$(readlink "/proc/$JAVA_PID/exe")\""
    expect_json '.machine.rows[0] | [.pid, .hardware_threads, .sockets, .cores, .memory_bytes / 1024]' \
        "[$JAVA_PID, $threads, $(count_cpus SOCKET), $(count_cpus CORE),
          $(awk '/^MemTotal/ { print $2 }' /proc/meminfo)]"
    expect_equal "$(property cpu_model)" "$(sed -n 's/^model name.*: //p' /proc/cpuinfo | tail -n 1)"
}

count_cpus() {
    lscpu --parse="$1" | grep -v '^#' | sort -u | wc -l
}

# The JVM sees files of our making in place of its control groups.
test_container_limits() {
    unshare --mount true || skip 'we may not make namespaces'
    run 0 unshare --mount sh -c 'mount -t tmpfs tmpfs /sys/fs/cgroup &&
        echo 150000 100000 >/sys/fs/cgroup/cpu.max && echo 2000000000 >/sys/fs/cgroup/memory.max &&
        exec "$@"' sh "$JDK/bin/java" -cp "$(java_classes)" "$(agent monitor=y)" Tiny 1
    load java.hprof
    expect_equal "$(property cpu_limit_millicores) $(property memory_limit_bytes)" '1500 2000000000'
    expect_rows 'SELECT count(*) FROM process' 0
}

# Every line that the original agent could have written, and our extension lines.
text_grammar() {
    local n='[0-9]+' h='[0-9a-f]+' t=$'\t' rank=' *[0-9]+ +[0-9]+\.[0-9]{2}% +[0-9]+\.[0-9]{2}%'
    local date='[A-Z][a-z]{2} [A-Z][a-z]{2} [ 0-9]{2} [0-9:]{8} [0-9]{4}'
    cat <<EOF
THREAD START \(obj=$h, id = $n, name=".*", group=".*"\)
THREAD END \(id = $n\)
TRACE $n:( \(thread=$n\))?
$t(<empty>|.+\..+\(.+:($n|Unknown line|Native method)\))
(CPU SAMPLES BEGIN \(total = $n\)|MONITOR TIME BEGIN \(total = $n ms\)) $date
(SITES BEGIN \(ordered by live bytes\)|HEAP DUMP BEGIN \($n objects, $n bytes\)) $date
(CPU SAMPLES|MONITOR TIME|SITES|HEAP DUMP) END
rank   self  accum   count trace (method|monitor)
 +percent +live +alloc'ed +stack class
 rank +self +accum +bytes objs +bytes +objs trace name
$rank( +$n){2} .+
ROOT $h \(kind=<[a-zA-Z ]+>(, [a-z]+=[^,]+)*\)
CLS $h \(name=.+, trace=$n\)
OBJ $h \(sz=$n, trace=$n, class=.+@$h\)
ARR $h \(sz=$n, trace=$n, nelems=$n, elem type=.+\)
${t}[^$t]+$t$t?$h
HPROF-TOOLKIT 1 [!-~]+

EOF
}

test_text_format() {
    local trace
    start_remote "$(agent heap=all,allocinterval=4096,cpu=samples,monitor=y,thread=y,file=out.txt)"
    tell Leak 1000
    tell Contention waiter 2
    tell Burn spin 300
    end_remote
    expect_match <(head -n 1 out.txt) '^JAVA PROFILE 1.0.1, created '
    sed '1,/^--------$/d' out.txt >body
    expect_match body '^HEAP DUMP END'
    LC_ALL=C grep -avxEf <(text_grammar) body >strange || (($? == 1))
    expect_empty strange
    load out.txt
    expect_equal "$(objects_of 'Leak$Entry')" 1000
    expect_equal "$(grep -acE '^OBJ .*sz=16, .*class=Leak.Entry@' out.txt)" 1000
    expect_match out.txt '^ +1 .* Burn.work$'
    expect_match out.txt ' 1 [0-9]+ Contention.Gate \(Java\)$'
    expect_equal "$(grep -acE '^(OBJ|ARR) ' out.txt)" "$(sed -nE 's/^HEAP DUMP BEGIN \(([0-9]+).*/\1/p' out.txt)"
    ((JDK_RELEASE >= 11)) || return 0
    trace=$(sed -nE '/^SITES BEGIN/,/^SITES END/ s/^ +1 .* ([0-9]+) long\[\]$/\1/p' out.txt)
    expect_match <(grep -aA 1 "^TRACE $trace:" out.txt) "Leak.keep\(Leak.java:$(line_of Leak 'kept payload')\)"
    expect_match out.txt "^ARR .*trace=$trace, nelems=126, elem type=long\[\]"
}

test_format_overrides_the_name() {
    run 0 run_java "$(agent monitor=y,format=a)" Tiny 1
    expect_match java.hprof.txt '^THREAD START .*name="main", group="main"'
    run 0 run_java "$(agent monitor=y,format=b,file=binary.txt)" Tiny 1
    load binary.txt
}

test_programs_own_output_is_never_replaced() {
    run 0 run_java "$(agent monitor=y,format=a,file=/dev/stdout)" Surroundings
    expect_match "$OUT" OwnManager
    expect_match "$OUT" '^MONITOR TIME END'
}
