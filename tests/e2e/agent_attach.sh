# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# hprof-record on a JVM that is running.
on_each_jdk

belongings() {
    find "/proc/$JAVA_PID/task" -mindepth 1 -maxdepth 1 -printf '%P\n' | sort
    find "/proc/$JAVA_PID/fd" -mindepth 1 -printf '%P %l\n' | sort
    cat "/proc/$JAVA_PID/timers"
} 2>/dev/null

# The JVM itself opens a file now and then.
has_belongings() {
    [[ $(belongings || true) == "$1" ]]
}

test_stopping_leaves_nothing_behind() {
    local before round
    start_remote -XX:+UseSerialGC -XX:+IgnoreUnrecognizedVMOptions -XX:-UseDynamicNumberOfCompilerThreads
    tell Burn spin 1
    run_jcmd VM.version >/dev/null # its listener stays
    sleep 0.2
    before=$(belongings)
    for round in 1 2; do
        attach start --cpu samples --heap all --monitor --oom -o "$round.hprof"
        expect_match "/proc/$JAVA_PID/timers" '^ID'
        tell Burn spin 300
        attach stop
        expect_match "$ERR" "wrote $PWD/$round.hprof, with a heap dump"
        wait_until has_belongings "$before"
        load "$round.hprof"
        expect_near "$(samples_in Burn.spin)" 30 35
    done
    expect_files 1.hprof 2.hprof errors said
}

test_verbs() {
    start_remote
    refused 'nothing is being recorded' hprof-record -p "$JAVA_PID" stop
    tell Leak 100
    attach dump -o alone.hprof
    load alone.hprof
    expect_equal "$(objects_of 'Leak$Entry')" 100
    refused 'nothing is being recorded' hprof-record -p "$JAVA_PID" enable main
    attach start --cpu samples --interval 2 --flush 0
    refused 'already running' hprof-record -p "$JAVA_PID" start
    tell Burn spin 200
    attach dump
    load java.hprof
    expect_rows 'SELECT snapshots FROM source' 0
    expect_near "$(samples_in Burn.spin)" "$(samples_for 200)" 35
    attach dump --heap dump
    tell Burn spin 400
    attach stop
    load java.hprof
    expect_equal "$(objects_of 'Leak$Entry')" 100
    expect_near "$(samples_in Burn.spin)" "$(samples_for 600)" 25
    end_remote
    expect_empty said
}

test_enable_and_disable() {
    start_remote "$(agent cpu=samples,interval=2,thread=y,threads=early)"
    tell Burn spin 200
    attach enable 'main|late*'
    expect_match "$ERR" 'on for .*: 1 now'
    attach disable 'early|later'
    tell Burn split 400
    tell Burn spin 200 early late later
    attach disable main
    tell Burn deep 200
    end_remote
    load java.hprof
    # On a slow machine each spin overshoots.
    expect_between "$(samples_in Burn.split)" "$(samples_for 260)" "$(samples_for 800)"
    expect_between $(($(samples_of main) - $(samples_in Burn.split))) 0 "$(samples_for 140)"
    expect_between "$(samples_of late)" "$(samples_for 130)" "$(samples_for 400)"
    expect_equal "$(samples_in '<gc>*') $(samples_in '<jit>*') $(samples_in '<vm>*')" '0 0 0'
    expect_equal "$(samples_of early) $(samples_of later) $(samples_in Burn.deep)" '0 0 0'
}

test_until_interrupted_or_the_jvm_ends() {
    local recorder
    start_remote
    env --default-signal=INT hprof-record -p "$JAVA_PID" -o first.hprof 2>first &
    recorder=$!
    wait_until grep -qs Ctrl-C first
    kill -INT "$recorder"
    wait "$recorder"
    expect_match first 'wrote .*first.hprof'
    hprof-record -p "$JAVA_PID" -d 1000 -o second.hprof 2>second &
    recorder=$!
    wait_until grep -qs 'recording to' second
    tell Burn spin 200
    end_remote
    wait "$recorder"
    load second.hprof
    expect_between "$(samples_in Burn.spin)" 10 30
}

test_jvm_that_refuses_is_unharmed() {
    start_remote -XX:+DisableAttachMechanism
    refused DisableAttachMechanism hprof-record -p "$JAVA_PID" start
    end_remote
    expect_empty said
    start_remote
    refused 'cannot write .*missing' hprof-record -p "$JAVA_PID" start -o missing/java.hprof
    attach -d 0.01
    end_remote
}

test_refusal_is_known_wherever_the_flag_came_from() {
    local counters
    echo +DisableAttachMechanism >flags
    start_remote -XX:Flags=flags
    rm flags # so only the JVM's counters can tell
    refused DisableAttachMechanism hprof-record -p "$JAVA_PID" start
    end_remote
    expect_empty said
    echo +DisableAttachMechanism >flags
    start_remote -XX:-UsePerfData -XX:Flags=flags
    refused DisableAttachMechanism hprof-record -p "$JAVA_PID" start
    end_remote
    expect_empty said
    for counters in -XX:+UsePerfData -XX:-UsePerfData; do
        start_remote "$counters" -XX:+DisableAttachMechanism -XX:-DisableAttachMechanism
        attach -d 0.01
        end_remote
    done
}

test_argument_file_that_disables_attaching_since_11() {
    local counters
    printf '# no tools\n-Xss1m "-XX:+DisableAttachMechanism"\n' >arguments
    for counters in -XX:+UsePerfData -XX:-UsePerfData; do
        start_remote "$counters" @arguments
        refused DisableAttachMechanism hprof-record -p "$JAVA_PID" start
        end_remote
        expect_empty said
    done
}

test_stopped_jvm_is_left_alone() {
    local round
    start_remote
    for round in 'before it listens' 'once it listens'; do
        kill -STOP "$JAVA_PID"
        wait_until grep -q '^State:.T' "/proc/$JAVA_PID/status"
        refused "is stopped.*kill -CONT $JAVA_PID" hprof-record -p "$JAVA_PID"
        kill -CONT "$JAVA_PID"
        attach -d 0.01 -o "$round"
    done
    end_remote
    expect_empty said
}

# The JVM has one listener, which here waits to read from a pipe.
test_interrupt_ends_the_wait_for_a_busy_jvm_since_11() {
    local recorder blocker pipe status=0
    start_remote
    mkfifo pipe.so
    "$JDK/bin/jcmd" "$JAVA_PID" JVMTI.agent_load "$PWD/pipe.so" >/dev/null 2>&1 &
    blocker=$!
    exec {pipe}>pipe.so # returns once the JVM has opened it
    rm pipe.so
    env --default-signal=INT hprof-record -p "$JAVA_PID" 2>recorder &
    recorder=$!
    sleep 0.5
    kill -INT "$recorder"
    wait "$recorder" || status=$?
    exec {pipe}>&-
    wait "$blocker" || true
    expect_equal "$status" 2
    expect_match recorder 'interrupted before'
}

test_container_with_a_noexec_tmp() {
    unshare --mount true || skip 'we may not make namespaces'
    [[ $JDK != /tmp/* ]] || skip "the container's own /tmp would hide this JDK"
    cp "$(java_classes)"/Remote*.class .
    start_remote_by unshare --mount sh -c 'mount -t tmpfs -o noexec tmpfs /tmp && cp ./*.class /tmp &&
        cd /tmp && exec "$0" Remote' "$JDK/bin/java"
    refused 'mounted noexec.*-agentpath' hprof-record -p "$JAVA_PID" start
    end_remote
    expect_empty said
}

test_jvm_without_dynamic_agents_since_21() {
    start_remote -XX:-EnableDynamicAgentLoading
    refused EnableDynamicAgentLoading hprof-record -p "$JAVA_PID" start
}

test_jvm_of_another_user() {
    local as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    ((EUID == 0)) || skip 'only root can be another user'
    "${as_nobody[@]}" env test -x "$JDK/bin/java" || skip 'only root can read this JDK'
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    cp "$(java_classes)"/{Remote,Leak}*.class "$home"
    chown -R 65534 "$home"
    mkdir bin lib # where that user cannot read the agent
    cp "$BUILD/bin/hprof-record" bin
    cp "$BUILD/lib/libhprof.so" lib
    PATH=$PWD/bin:$PATH
    ASAN_OPTIONS+=:detect_leaks=0 # it cannot look into a process that has changed its user
    start_remote_by env -C "$home" "${as_nobody[@]}" "$JDK/bin/java" Remote
    tell Leak 100
    attach start --heap dump -o "$home/java.hprof"
    attach stop
    end_remote
    expect_equal "$(stat -c '%u %a' "$home/java.hprof")" '65534 600'
    load "$home/java.hprof"
    expect_equal "$(objects_of 'Leak$Entry')" 100
}

test_jvm_in_a_container() {
    local contained=(unshare --mount --pid --fork --mount-proc) starter
    "${contained[@]}" true || skip 'we may not make namespaces'
    [[ $JDK != /tmp/* ]] || skip "the container's own /tmp would hide this JDK"
    cp "$(java_classes)"/{Remote,Leak}*.class .
    start_remote_by "${contained[@]}" sh -c 'mount -t tmpfs tmpfs /tmp && cp ./*.class /tmp &&
        cd /tmp && exec "$0" Remote' "$JDK/bin/java"
    expect_equal "$JAVA_PID" 1
    # shellcheck disable=SC2154 # start_remote_by sets it
    starter=$(child_of "$remote_job")
    JAVA_PID=$(child_of "$starter")
    tell Leak 100
    attach start --heap dump
    attach stop
    expect_match "$ERR" "under /proc/$JAVA_PID/root"
    load "/proc/$JAVA_PID/root/tmp/java.hprof"
    expect_equal "$(objects_of 'Leak$Entry')" 100
    expect_nothing find "/proc/$JAVA_PID/root/tmp/" -name "libhprof*"
}

child_of() {
    grep -ls "^PPid:.$1\$" /proc/[0-9]*/status | cut -d / -f 3 || true
}

test_no_dump_is_lost_or_sent_elsewhere() {
    start_remote
    attach dump
    attach start --monitor
    expect_match "$ERR" 'the file before is now .*java.1.hprof'
    refused 'keeps its own file' hprof-record -p "$JAVA_PID" stop -o other.hprof
    attach stop
    load java.1.hprof
    expect_rows 'SELECT snapshots FROM source' 1
    load java.hprof
    expect_rows "SELECT value FROM property WHERE name = 'reported'" y
}
