# shellcheck shell=bash
# hprof-import: its input, its options and the database that it writes.

test_the_two_commands_as_typed() {
    copy_shop_dump dump.hprof
    run 0 hprof-import dump.hprof
    expect_equal "$(<"$OUT")" ./dump.hprof.db
    expect_empty "$ERR"
    expect_files dump.hprof dump.hprof.db
    run 0 hprof-report --top
    expect_message 'using dump.hprof.db'
    expect_match "$OUT" 'SESSIONS java.util.concurrent.ConcurrentHashMap$'
    run 0 hprof-report --json
    expect_json '[.format_version, .source.file, .source.partial]' '[1, "dump.hprof", false]'
    expect_json "class(\"ShopHeap\$Order\").objects" 3000
}

test_database_goes_to_the_current_folder() {
    mkdir dumps
    copy_profile 'dumps/a b.hprof'
    run 0 hprof-import 'dumps/a b.hprof'
    expect_files 'a b.hprof.db' dumps
    expect_equal "$(ls dumps)" 'a b.hprof'
}

test_output_names_are_taken_literally() {
    local name
    copy_profile ./-dump
    for name in :memory: 'file:x?mode=memory' 线程.db; do
        run 0 hprof-import -o "$name" -- -dump
        expect_equal "$(<"$OUT")" "$name"
        run 0 hprof-report --json "$name"
        expect_json summary.samples 100
    done
    expect_files -dump :memory: 'file:x?mode=memory' 线程.db
}

test_database_is_private() {
    copy_profile dump.hprof
    umask 000
    run 0 hprof-import dump.hprof
    touch older.db
    run 0 hprof-import --force -o older.db dump.hprof
    expect_equal "$(stat -c %a dump.hprof.db older.db | paste -sd ' ')" '600 600'
}

test_any_client_reads_the_plain_tables() {
    copy_shop_database shop.db
    expect_equal "$(sqlite3 shop.db 'PRAGMA integrity_check')" ok
    expect_equal "$(sqlite3 shop.db 'SELECT application_id != 0, user_version != 0
                                     FROM pragma_application_id, pragma_user_version')" '1|1'
    expect_equal "$(sqlite3 shop.db "SELECT c.objects, c.bytes, c.retained_bytes, s.name
                                     FROM class AS c JOIN class AS s ON s.id = c.super_id
                                     WHERE c.name = 'ShopHeap\$Event'")" \
        '2000|48000|48000|java.lang.Object'
}

test_stdin() {
    copy_shop_dump dump.hprof
    run 0 hprof-import - -o redirected.db <dump.hprof
    run 0 hprof-import - -o piped.db < <(gzip -1 <dump.hprof)
    findings_of redirected.db >from-redirect
    findings_of piped.db >from-pipe
    expect_shop_findings from-redirect
    expect_shop_findings from-pipe
}

test_stdin_needs_a_database_name() {
    copy_profile dump.hprof
    refused 'needs -o' hprof-import - <dump.hprof
    refused 'needs -o' hprof-import <(cat dump.hprof)
    expect_files dump.hprof
}

test_stdin_is_not_awaited_on_a_terminal() {
    run_on_terminal 2 80 hprof-import - -o out.db
    expect_match "$OUT" 'stdin is a terminal'
}

test_stats_list_the_stages() {
    copy_shop_dump dump.hprof 15000
    run 0 hprof-import --stats dump.hprof
    expect_equal "$(<"$OUT")" ./dump.hprof.db
    expect_equal "$(awk 'NR > 1 { print $1 }' "$ERR" | xargs)" \
        'read link paths walk dominators outline tables problems finish total'
    expect_between "$(awk '$1 == "total" { print int(100 * $4 / $3) }' "$ERR")" 1 100
    expect_between "$(awk '$1 == "total" { print $6 }' "$ERR")" 10 2000
    run 0 hprof-import --stats dump.hprof
    expect_message 'up to date.*--force'
}

test_same_result_for_any_jobs() {
    local jobs
    copy_shop_dump dump.hprof 15000 # enough to be split among the workers
    for jobs in 1 2 7; do
        run 0 hprof-import --jobs "$jobs" --force -o dump.db dump.hprof
        run 0 hprof-report --json --top 0 -o "$jobs.json" dump.db
        sqlite3 dump.db 'SELECT key, hex(sha3(data)) FROM _chunk ORDER BY key' >"$jobs.chunks"
        expect_same "$jobs.json" 1.json
        expect_same "$jobs.chunks" 1.chunks
    done
    expect_match 1.json '"objects": 45000,.*ShopHeap.Order'
}

# An Order has a long and three references.
test_layout_override() {
    local layout bytes mode
    copy_shop_dump dump.hprof
    while read -r layout bytes; do
        for mode in --jobs=1 --quick; do
            run 0 hprof-report --summary --histogram --json "$mode" --layout "$layout" dump.hprof
            expect_json "[summary.layout, summary.layout_basis, class(\"ShopHeap\$Order\").bytes]" \
                "[\"${layout%,*}\", \"option\", 3000 * $bytes]"
        done
    done <<'END'
uncompressed 48
compact-no-compressed-oops 40
compressed,align=64 64
END
}

test_summary_states_the_layout() {
    copy_shop_database shop.db
    run 0 hprof-report --summary shop.db
    expect_match "$OUT" '^Layout +compressed'
}

test_wrong_layout() {
    copy_profile dump.hprof
    refused "unknown layout 'tiny'.*compact" hprof-import --layout tiny dump.hprof
    refused 'unknown layout' hprof-import --layout compact,align=12 dump.hprof
    refused 'takes no --layout' hprof-import --layout compact --like-mat dump.hprof
    expect_files dump.hprof
}

test_snapshot_choice() {
    copy_shop_dump first.hprof
    copy_threads_dump second.hprof
    { cat first.hprof; tail -c +32 second.hprof; } >both.hprof
    run 0 hprof-report --summary --histogram --class Holder --json both.hprof
    expect_json '[summary.snapshot, summary.snapshots]' '[2, 2]'
    expect_json "class(\"NamedThreads\$Holder\").objects >= 4" true
    run 0 hprof-report --summary --json --snapshot 1 both.hprof
    expect_json '[summary.snapshot, summary.snapshots]' '[1, 2]'
    refused 'no snapshot 3' hprof-import --snapshot 3 -o third.db both.hprof
}
