# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# --problems, --locks and --jars must tell what Troubles planted, and whose code is whose.
on_each_jdk

# diagnose MODE [JVM_FLAG...]
diagnose() {
    run 0 run_java "${@:2}" Troubles "$1" dump.hprof
    run 0 hprof-report --problems --locks --threads --top 0 --json dump.hprof
    expect_no_match "$OUT" 'secret@'
}

# Runs the first problem's next command.
follow_next() {
    run 0 bash -c "$(jq -r '.problems.rows[0].next' "$OUT")"
}

frame_in() {
    echo "Troubles.$1(Troubles.java:$(line_of Troubles "$2"))"
}

test_deadlock() {
    diagnose deadlock
    expect_json '[.problems.rows[] | [.kind, .items, .summary]]' \
        '[["deadlock", 2, "2 threads are in a deadlock, and 3 more wait behind them"]]'
    expect_json '[.locks.rows[] | select(.deadlock) | [.holder, .owner, .waiters, .owner_at]]' \
        "[[\"Troubles.LEFT\", \"one\", 4, \"$(frame_in lockBoth second)\"],
          [\"Troubles.RIGHT\", \"two\", 1, \"$(frame_in lockBoth second)\"]]"
    expect_json '[row("threads"; "name"; "one", "main").state]' '["WAITING", "RUNNABLE"]'
}

test_synchronized_is_not_guessed() {
    diagnose monitors
    expect_json '[.locks.rows[] | select(.class == "<synchronized>") | [.owner, .deadlock]] | unique' '[[null, false]]'
    expect_json 'row("threads"; "name"; "two").state' '"BLOCKED"'
    run 0 hprof-report --locks dump.hprof
    expect_match "$OUT" 'blocked on synchronized, but not on which object'
}

test_lock_of_a_thread_that_ended() {
    diagnose orphan
    expect_json '[.problems.rows[] | [.kind, .holder]]' '[["threads", "Troubles.LEFT"]]'
    expect_json '.problems.rows[0].evidence | contains("\"careless\" owns, and that thread has ended")' true
}

test_threads_at_one_place_are_one_problem() {
    diagnose crowd
    expect_json '[.problems.rows[] | [.kind, .holder, .items]]' '[["threads", "Troubles.PERMITS", 120]]'
    expect_json ".problems.rows[0].evidence | contains(\"$(frame_in acquire acquire)\")" true
    follow_next
    expect_match "$OUT" '120 threads have this stack'
    run 0 hprof-report --threads --thread request-0 --frames 2 dump.hprof
    expect_equal "$(grep -m 1 -A 1 -F 'more (--frames 0)' "$OUT" | tail -n 1)" "      at $(frame_in acquire acquire)"
}

test_backlog_names_its_consumer() {
    diagnose backlog
    expect_json '[.problems.rows[] | [.kind, .holder, .items, .thread]]' '[["backlog", "Troubles.OUTBOX", 5000, "sender"]]'
    expect_json ".problems.rows[0].evidence | contains(\"$(frame_in deliver deliver)\")" true
    follow_next
    expect_match "$OUT" 'at Troubles.deliver'
}

test_reader_that_wants_to_write() {
    diagnose upgrade
    expect_json '[.problems.rows[] | [.kind, .thread]]' '[["deadlock", "reader"]]'
}

test_a_list_is_no_backlog() {
    diagnose history
    expect_json .problems.rows '[]'
}

test_queues_of_one_holder_are_one_problem() {
    diagnose subscribers
    expect_json '[.problems.rows[] | [.kind, .holder, (.bytes / 9600 / 1000 | floor)]]' '[["backlog", "Troubles.KEPT", 2]]'
}

test_second_holder_is_named() {
    diagnose indexed
    expect_json '[.problems.rows[] | [.holder, .evidence] | join(" ") | contains("Troubles.KEPT") and contains("Troubles.HISTORY")]' '[true]'
}

test_direct_memory_ran_out() {
    diagnose direct -XX:MaxDirectMemorySize=8m
    expect_json '[.problems.rows[] | [.kind, .holder, .ran_out, (.items - 127 | fabs <= 1)]]' \
        '[["off-heap", "Troubles.KEPT", "direct", true]]'
}

test_a_full_cache_is_no_problem() {
    diagnose bounded
    expect_json .problems.rows '[]'
    rm dump.hprof*
    diagnose unbounded
    expect_json '[.problems.rows[] | [.kind, .items]]' '[["heap", 9000]]'
    expect_json '.problems.rows[0].evidence | contains("kept through Troubles$Mail.body")' true
}

# Neither package is one that a rule knows, so only the jars tell whose code is whose.
dump_two_jars() {
    mkdir -p net/vendor net/ours
    echo 'package net.vendor; public class Store { public final java.util.List<Object> rows = new java.util.ArrayList<>(); }' \
        >net/vendor/Store.java
    echo 'package net.ours; public class Main {
        static final net.vendor.Store ORDERS = new net.vendor.Store();
        public static void main(String[] args) { for (int i = 0; i < 200; i++) ORDERS.rows.add(new byte[100000]); }
    }' >net/ours/Main.java
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 net/*/*.java
    "$JDK/bin/jar" cf 'the store.jar' net/vendor
    "$JDK/bin/jar" cf app.jar net/ours
    "$JDK/bin/java" "$(agent heap=dump,file=dump.hprof)" -cp 'app.jar:the store.jar' net.ours.Main
}

test_jars_tell_whose_code_it_is() {
    run 0 dump_two_jars
    run 0 hprof-report --problems --jars --json dump.hprof
    expect_json '[.problems.rows[].holder]' '["net.ours.Main.ORDERS"]'
    expect_json '[row("jars"; "jar"; "app.jar", "the store.jar") | [.application, .classes, .retained_bytes > 20000000]]' \
        '[[true, 1, true], [false, 1, true]]'
    run 0 hprof-report --problems --app 'net.vendor.*' --json dump.hprof
    expect_json '[.problems.rows[] | [.holder, (.next | contains("--app"))]]' '[["net.vendor.Store.rows", true]]'
}
