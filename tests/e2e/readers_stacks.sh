# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# The real readers of folded stacks, pprof and text. lib_profile.sh has the profile's numbers.

use_readers() {
    local folders
    folders=$("$TESTDATA/../scripts/install-readers")
    PATH=$folders:$PATH
}

# flame FLAG... FILE: each frame of the graph as "NAME COUNT", in OUT.
flame() {
    hprof-export --to collapsed -o folded "$@"
    run 0 inferno-flamegraph --minwidth 0 folded
    expect_empty "$ERR" # where it tells of lines that it ignored
    grep -o '<title>[^<]*' "$OUT" | tr -d , | sed -E 's/<title>(.*) \(([0-9]+) samples.*/\1 \2/' >frames
    mv frames "$OUT"
}

# top [FLAG...] FILE: each function as "FLAT CUMULATIVE NAME" in `top`, and all it said in OUT.
top() {
    run 0 go tool pprof -top -nodefraction=0 "$@"
    expect_empty "$ERR"
    sed -nE 's/^ *([0-9]+)[a-zA-Z]* +\S+% +\S+% +([0-9]+)[a-zA-Z]* +\S+% +/\1 \2 /p' "$OUT" | sort >top
}

expect_top() {
    expect_equal "$(sed 's/com\.shop\.//' top | paste -sd '|')" "$1"
}

record_work() {
    run_java "$(agent cpu=samples,interval=2,thread=y)" Burn split 200 'one; 1' 'two 2'
}

load_work() {
    local folder
    folder=$(once export-work record_work)
    load "$folder/java.hprof"
    samples=$(query 'SELECT sum(samples) FROM sample')
    expect_between "$samples" 50 10000
}

test_inferno() {
    use_readers
    load_work
    flame "$OUTPUT/db"
    expect_match "$OUT" "^all $samples$"
    expect_match "$OUT" "^one__1 $(samples_of 'one*')$"
    expect_match "$OUT" "^two_2 $(samples_of 'two*')$"

    copy_shop_database heap.db
    flame heap.db
    expect_match "$OUT" "^all $(sqlite3 heap.db 'SELECT sum(reachable_bytes) FROM class')$"
}

test_inferno_takes_no_name_for_a_weight() {
    use_readers
    copy_profile p.hprof
    hprof-import -o db p.hprof
    sqlite3 db "UPDATE method SET full_name = 'sells 2' WHERE name = 'price';
                UPDATE thread SET name = '# ' || name"
    flame db
    expect_match "$OUT" '^all 100$'
    expect_match "$OUT" '^sells_2 60$'
}

test_pprof_has_lines_labels_and_every_allocation_value() {
    copy_profile p.hprof
    hprof-export --to pprof -o cpu.pb.gz p.hprof
    top cpu.pb.gz
    expect_top '0 10 Shop.run|0 90 Shop.main|30 90 Cart.total|70 70 Cart.price'
    top -lines -tagfocus thread=worker cpu.pb.gz
    expect_top '0 10 Shop.run Shop.java:44|10 10 Cart.price Shop.java:11'

    hprof-export --to pprof --profile live -o heap.pb.gz p.hprof
    top -unit B heap.pb.gz
    expect_match "$OUT" '^Type: inuse_space$'
    expect_match "$OUT" ' of 26048B total'
    top -unit B -alloc_space heap.pb.gz
    expect_match "$OUT" ' of 123200B total'
    top -inuse_objects heap.pb.gz
    expect_match "$OUT" ' of 1002 total'
    top -alloc_objects -tagfocus class=byte heap.pb.gz
    expect_top '0 50 Shop.main|50 50 Cart.total'
}

test_pprof_agrees_with_the_methods_report() {
    load_work
    hprof-export --to pprof -o cpu.pb.gz "$OUTPUT/db"
    report --methods
    jq -r '.methods.rows[] | "\(.self) \(.total) \(.method)"' "$OUT" | sort >expected
    top -sample_index samples cpu.pb.gz
    expect_same top expected
    top -unit ms cpu.pb.gz
    expect_match "$OUT" '^Type: cpu$'
    expect_match "$OUT" "^Time: 20"
    expect_match "$OUT" " of $((samples * $(property interval_ns) / 1000000))ms total"
}

test_pprof_of_times_monitors_and_retained_bytes() {
    record_java cpu=times,monitor=y Contention waiter 3
    hprof-export --to pprof -o times.pb.gz "$OUTPUT/db"
    top -unit ns times.pb.gz
    expect_match "$OUT" " of $(query 'SELECT sum(self_ns) FROM timing')ns total"
    hprof-export --to pprof --profile monitors --class Gate -o locks.pb.gz "$OUTPUT/db"
    top -contentions locks.pb.gz
    expect_match top '^3 3 Contention.enter$'

    copy_shop_database heap.db
    hprof-export --to pprof -o heap.pb.gz heap.db
    top -unit B heap.pb.gz
    expect_match "$OUT" " of $(sqlite3 heap.db 'SELECT sum(reachable_bytes) FROM class')B total"
    expect_match top ' value byte\[\]$| value char\[\]$'
}

test_hprof2flamegraph() {
    use_readers
    copy_profile p.hprof
    hprof-export --to text -o p.txt p.hprof
    run 0 stackcollapse-hprof p.txt
    expect_equal "$(sed 's/com\.shop\.//g' "$OUT" | sort | paste -sd '|')" \
        'Thread 1;Shop.main:33;Cart.total:22 30|Thread 1;Shop.main:33;Cart.total:22;Cart.total:22;Cart.price:11 60|Thread 2;Shop.run:44;Cart.price:11 10'

    load_work
    hprof-export --to text -o work.txt "$OUTPUT/db"
    run 0 stackcollapse-hprof work.txt
    expect_equal "$(awk '{ sum += $NF } END { print sum }' "$OUT")" "$samples"
}
