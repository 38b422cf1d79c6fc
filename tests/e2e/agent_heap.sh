# shellcheck shell=bash disable=SC2016,SC2046 # classes have $ in their names; flags are words
# Allocation sites and heap dumps. Each bound on an estimate is at least five deviations wide.
on_each_jdk

# Like expect_near, for objects that are not far smaller than the mean between samples. JDK 11
# samples those too often.
expect_estimate() {
    expect_between "$1" $(($2 - $2 * $3 / 100)) $(($2 + $2 * ($3 + (JDK_RELEASE == 11 ? 30 : 0)) / 100))
}

test_sites_of_every_size_and_beyond_4_gib() {
    local method bytes objects
    record_java heap=sites -XX:+UseSerialGC Allocate 14000000 18000 4500
    while read -r method bytes objects; do
        expect_estimate "$(site_sum allocated_bytes "Allocate.$method")" "$bytes" 10
        expect_estimate "$(site_sum allocated_objects "Allocate.$method")" "$objects" 10
        expect_between "$(site_sum live_bytes "Allocate.$method")" 0 2000000
    done <"$OUT"
    expect_near "$(site_sum allocated_objects Allocate.small)" 14000000 10
    expect_between "$(site_sum allocated_bytes Allocate.large)" $((1 << 32)) $((1 << 33))
    report --sites --method Allocate.large
    expect_json '.sites.rows[0] | [.class, .estimated]' '["int[]", true]'
}

test_sites_of_a_small_program() {
    local name
    for name in $(collectors); do
        record_java heap=sites $(collector "$name") Tiny 32000
        expect_near "$(site_sum allocated_bytes Tiny.allocate)" 4096000 50
    done
    record_java heap=sites,allocinterval=1024 Tiny 32000
    expect_estimate "$(site_sum allocated_bytes Tiny.allocate)" 4096000 10
    expect_estimate "$(property allocation_samples)" 4000 20
}

test_sites_of_short_threads() {
    record_java heap=sites,allocinterval=16384 Tiny 128 800
    expect_near "$(site_sum allocated_bytes Tiny.allocate)" $((128 * 128 * 800)) 30
}

test_sites_after_attaching() {
    start_remote
    attach start --heap sites --allocinterval 65536
    tell Tiny 4000000
    attach stop
    load java.hprof
    expect_near "$(site_sum allocated_bytes Tiny.allocate)" 512000000 10
}

test_live_sites() {
    record_java heap=sites,allocinterval=8192 Leak 30000
    expect_estimate "$(site_sum live_bytes Leak.keep)" $((30000 * 1040)) 10
    expect_estimate "$(site_sum allocated_bytes Leak.drop)" $((30000 * 1040)) 10
    expect_equal "$(site_sum live_bytes Leak.drop)" 0
}

# An object of 1,024 bytes is sampled with the chance 1 - exp(-1024 / 4096), which is 22%; by the
# probes of JDK 8, with 1024 / 4096.
test_leaked_objects_name_their_line() {
    local name
    for name in $(collectors); do
        record_java heap=all,allocinterval=4096 $(collector "$name") Leak 10000
        run 0 run_java ObjectTraces java.hprof
        expect_estimate "$(grep -F "[J keep:$(line_of Leak 'kept payload')" "$OUT" | cut -d ' ' -f 1)" \
            $((JDK_RELEASE == 8 ? 2500 : 2212)) 15
        expect_match "$OUT" "^[0-9]+ Leak.Entry keep:$(line_of Leak 'kept entry')\$"
        expect_equal "$(grep -c ' keep:' "$OUT")" 2
        expect_rows "SELECT retained_bytes > 10000 * 1040 FROM class WHERE name = 'Leak\$Holder'" 1
    done
}

test_retained_sizes_are_those_of_the_jvms_own_dump() {
    local facts="SELECT name, objects, retained_bytes FROM class WHERE name LIKE 'Leak\$%' ORDER BY 1"
    local roots="SELECT count(*) FROM root WHERE kind LIKE '%global%'" ours our_roots
    start_remote -Xint "$(agent heap=all,allocinterval=4096,doe=n)"
    tell Leak 5000
    attach dump
    load java.hprof
    ours=$(query "$facts") our_roots=$(query "$roots")
    expect_rows "SELECT count(*) FROM thread WHERE name = 'main'" 1
    run_jcmd "GC.heap_dump $PWD/own.hprof" >/dev/null
    load own.hprof
    expect_rows "$facts" "$ours"
    expect_between "$our_roots" 1 $(($(query "$roots") + 2)) # the JVM has a few that come and go
}

test_dump_at_every_kind_of_exit() {
    local name how
    for name in $(collectors); do
        for how in return:0 exit:7 halt:7; do
            run "${how#*:}" run_java "$(agent heap=dump)" $(collector "$name") Leak 1000 "${how%:*}"
            load java.hprof
            expect_rows "SELECT objects FROM class WHERE name = 'Leak\$Entry'" 1000
            expect_rows "SELECT count(*) FROM thread WHERE name = 'main'" 1
            expect_files java.hprof
        done
    done
}

test_dumps_on_sigquit_and_on_request_are_all_kept() {
    local name
    for name in $(collectors); do
        start_remote "$(agent heap=all,cpu=samples)" $(collector "$name")
        tell Leak 100
        kill -QUIT "$JAVA_PID"
        wait_until has_said 'wrote .*java.hprof, with a heap dump'
        tell Leak 200
        attach dump
        tell Leak 300
        end_remote
        expect_files errors java.1.hprof java.2.hprof java.hprof said
        load java.1.hprof && expect_equal "$(objects_of 'Leak$Entry')" 100
        load java.2.hprof && expect_equal "$(objects_of 'Leak$Entry')" 200
        load java.hprof && expect_equal "$(objects_of 'Leak$Entry')" 300
        rm ./*.hprof
    done
}

# A concurrent collector stops before the agent hears of the exit, and then answers no request.
test_exit_during_a_dump_since_11() {
    local ms
    for ms in 0 3 10; do
        record_java heap=all $(collector ZGC) Signals QUIT "$ms"
    done
}

test_dump_on_out_of_memory() {
    local name options
    for name in $(collectors); do
        for options in oom=y oom=y,heap=all,cpu=samples; do
            record_java "$options" $(collector "$name") -Xmx64m Overflow 4
            expect_match "$OUT" '^survived$'
            expect_between "$(objects_of 'Overflow$Link')" 1000 34000 # ZGC keeps much in reserve
            expect_files java.hprof
            report --summary
            expect_json 'summary.out_of_memory_thread' '"filler"'
        done
    done
}

test_death_by_a_leak_gives_a_dump_or_says_why_not() {
    run 1 run_java "$(agent heap=dump)" -XX:+UseG1GC -Xmx16m Doomed leak
    expect_match "$ERR" 'with a heap dump|oom=y dumps the heap|cannot dump the heap'
}

test_no_dump_without_its_module_since_11() {
    record_java heap=dump,cpu=samples --limit-modules java.base Leak 10
    expect_match "$ERR" 'needs the module jdk.management'
    expect_rows 'SELECT snapshots FROM source' 0
}

# A later JDK lacks the flag, and always compresses class pointers. A text file states its sizes.
test_sizes_without_the_flag_for_class_pointers_since_25() {
    cc -shared -fPIC -D_GNU_SOURCE -I"$JDK/include" -I"$JDK/include/linux" \
        "$TESTDATA/native/forgetful.c" -o libforgetful.so -ldl
    local sizes="SELECT name, bytes / objects FROM class WHERE name IN ('java.lang.Object', 'java.lang.Integer', 'java.lang.String') ORDER BY 1"
    run 0 run_java "$(agent heap=dump,file=java.txt)" "-agentpath:$PWD/libforgetful.so=UseCompressedClassPointers" ShopHeap 100
    load java.txt
    expect_rows "$sizes" 'java.lang.Integer|16 java.lang.Object|16 java.lang.String|24'
}
