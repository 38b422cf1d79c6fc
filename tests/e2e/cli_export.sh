# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# hprof-export --to hprof and sqlite, and how every tool treats -o.

# expect_round_trip STATUS ORIGINAL IMPORT_ARGUMENT...
expect_round_trip() {
    run "$1" hprof-import --force -o out.db "${@:3}"
    run "$1" hprof-export --to hprof out.db
    cmp "$OUT" "$2"
}

test_hprof_is_the_input_again() {
    local sample
    copy_shop_dump dump.hprof
    gzip -1 <dump.hprof >dump.gz
    tar -cf dump.tar -C "$TESTDATA/samples" jvmti.txt -C "$PWD" dump.hprof
    { cat dump.hprof; tail -c +32 dump.hprof; echo trailing; } >twice.hprof
    head -c 3000001 dump.hprof >cut.hprof
    { head -c 3000000 dump.hprof; tail -c 900000 dump.hprof; } >gap.hprof
    echo 'com.shop.Order -> ShopHeap$Order:' >mapping.txt
    expect_round_trip 0 dump.hprof dump.gz
    expect_round_trip 0 dump.hprof - <dump.gz
    expect_round_trip 0 dump.hprof --member dump.hprof dump.tar
    expect_round_trip 0 dump.hprof --mapping mapping.txt dump.hprof
    expect_round_trip 0 twice.hprof --snapshot 1 twice.hprof
    expect_round_trip 3 cut.hprof cut.hprof
    expect_round_trip 3 gap.hprof gap.hprof
    for sample in "$TESTDATA"/samples/{jvmti,jvmpi,old}.txt; do
        expect_round_trip 0 "$sample" "$sample"
    done
    hprof-export --to hprof - <dump.gz | cmp - dump.hprof
}

test_a_redacted_suspect_is_not_called_empty() {
    run 0 run_java ShopHeap 8000 dump.hprof
    hprof-export --to hprof --redact -o clean.hprof dump.hprof
    run 0 hprof-report --leaks --top 1 --json dump.hprof
    expect_json '.leaks.rows | map([.holder, .items])' '[["ShopHeap.SESSIONS", 8000]]'
    run 0 hprof-report --leaks --top 1 --json clean.hprof
    expect_json '.leaks.rows | map([.holder, .items])' '[["ShopHeap.SESSIONS", null]]'
}

test_wrong_requests() {
    copy_shop_database shop.db
    refused 'say what to write' hprof-export shop.db
    refused 'needs --redact' hprof-export --to hprof --keep '*.id' shop.db
    refused 'does not apply' hprof-export --to sqlite --redact shop.db
    refused "'nothing' matches no field" hprof-export --to hprof --redact --keep '*.email|nothing' -o out shop.db
    refused 'only binary' hprof-export --to hprof --redact -o out - <"$TESTDATA/samples/jvmti.txt"
    run_on_terminal 2 80 hprof-export --to hprof shop.db
    expect_match "$OUT" 'is binary'
    expect_files shop.db
}

test_sqlite_has_the_rows_of_hprof_query() {
    local sql
    copy_shop_database shop.db
    run 0 hprof-export --to sqlite -o plain.db shop.db
    for sql in 'object ORDER BY id' 'reference ORDER BY 1, 2, 3' 'root ORDER BY 1, 2, 3, 4' thread stack; do
        hprof-query --format ndjson shop.db "SELECT * FROM $sql" | jq -c . >expected
        sqlite3 -json plain.db "SELECT * FROM $sql" | jq -c '.[]' >actual
        expect_match actual .
        expect_same actual expected
    done
}

test_sqlite_is_plain_and_indexed() {
    local condition
    copy_shop_database shop.db
    TMPDIR=$PWD hprof-export --to sqlite shop.db | cat >plain.db
    expect_files plain.db shop.db
    run 0 sqlite3 plain.db "PRAGMA integrity_check; SELECT count(*) FROM object JOIN class ON class.id = class_id
        JOIN reference ON from_id = object.id WHERE name = 'ShopHeap\$Customer' AND field = 'email';
        SELECT count(*) FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name GLOB '_*' OR c.name GLOB '_*'"
    expect_equal "$(paste -sd ' ' "$OUT")" 'ok 1000 0'
    for condition in 'object WHERE '{id,class_id,dominator_id} 'reference WHERE '{from_id,to_id}; do
        run 0 sqlite3 plain.db "EXPLAIN QUERY PLAN SELECT * FROM $condition = 8"
        expect_match "$OUT" SEARCH
    done
    refused 'from hprof-export --to sqlite' hprof-report plain.db
    refused 'an SQLite database' hprof-import plain.db
}

test_only_force_replaces_a_dump_or_a_database() {
    local kind
    copy_shop_dump dump.hprof
    umask 022
    for kind in hprof sqlite; do
        echo notes >"$kind"
        run 0 hprof-export --to "$kind" -o "$kind" dump.hprof
        expect_equal "$(stat -c %a "$kind")" 600
        refused 'replace it with --force' hprof-export --to "$kind" -o "$kind" dump.hprof
        run 0 hprof-export --to "$kind" --force -o "$kind" dump.hprof
    done
    ln -s dump.hprof link
    refused 'the input itself' hprof-export --to hprof --redact --force -o link dump.hprof
    refused 'the input itself' hprof-export --to sqlite --force -o dump.hprof.db dump.hprof
    cmp hprof dump.hprof
}

test_a_failure_leaves_the_old_file() {
    local kind
    copy_shop_database shop.db
    echo old >out
    for kind in hprof 'hprof --redact' sqlite; do
        run 4 bash -c "ulimit -f 500; exec hprof-export --to $kind -o out shop.db"
        expect_message 'out: .*(disk|too large)'
        run 4 bash -c "exec hprof-export --to $kind shop.db >/dev/full"
        expect_message 'No space'
    done
    run 2 hprof-query -o out shop.db 'SELECT nonsense'
    run 4 bash -c 'ulimit -f 1; exec hprof-report --top 0 -o out shop.db'
    expect_equal "$(<out)" old
    expect_files out shop.db
}

test_an_interruption_leaves_the_old_file() {
    local status=0
    copy_shop_database shop.db
    echo old >out
    hprof-query -o out shop.db 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n' &
    wait_until compgen -G 'out.part-*'
    kill $!
    wait $! || status=$?
    expect_equal "$status $(<out)" '143 old'
    expect_files out shop.db
}

test_links_pipes_and_descriptors_as_output() {
    copy_shop_dump dump.hprof
    mkdir folder
    ln -s target folder/link
    run 0 hprof-export --to hprof -o folder/link dump.hprof
    [[ -L folder/link ]]
    cmp folder/target dump.hprof
    mkfifo pipe
    hprof-export --to hprof -o pipe dump.hprof &
    cmp pipe dump.hprof
    wait $!
    hprof-export --to hprof -o /dev/stdout dump.hprof | cmp - dump.hprof
    echo first >log
    hprof-query --format csv -o /dev/stdout dump.hprof 'SELECT 7 AS n' >>log
    expect_equal "$(tr -d '\r' <log | paste -sd ' ')" 'first n 7'
    { hprof-query --format ndjson -o /dev/fd/5 dump.hprof 'SELECT 7 AS n'; jq .n /dev/fd/5 >seen; } 5>held
    expect_equal "$(<seen)" 7
    chmod 640 log
    run 0 hprof-report -o log dump.hprof
    (umask 022 && hprof-report -o new dump.hprof)
    expect_equal "$(stat -c %a log new | paste -sd ' ')" '640 644'
}

test_a_closed_pipe_ends_it_quietly() {
    local kind signal
    copy_shop_database shop.db
    for kind in hprof 'hprof --redact' sqlite; do
        for signal in default ignore; do
            TMPDIR=$PWD run 141 bash -o pipefail -c "env --$signal-signal=PIPE hprof-export --to $kind shop.db | head -c 1"
            expect_empty "$ERR"
        done
    done
    expect_files shop.db
}
