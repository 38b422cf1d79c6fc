# shellcheck shell=bash
# An import that cannot finish leaves no half database, and harms no older one.

has_draft() {
    [[ $(find . -name 'out.db?*' -size +0) ]]
}

# Starts an import to out.db, and holds back the end of its input. Sets IMPORT_PID.
start_stalled_import() {
    copy_shop_dump "$OUTPUT/dump.hprof" 15000 # so large that some of it reaches the disk
    mkfifo "$OUTPUT/pipe"
    # A script's background jobs would ignore Ctrl-C.
    env --default-signal hprof-import "$@" --jobs 2 -o out.db - \
        <"$OUTPUT/pipe" >"$OUT" 2>"$ERR" &
    IMPORT_PID=$!
    exec {FEED}>"$OUTPUT/pipe"
    head -c -100 "$OUTPUT/dump.hprof" >&"$FEED"
    wait_until has_draft
}

# expect_import_ends STATUS
expect_import_ends() {
    local status=0
    wait "$IMPORT_PID" || status=$?
    expect_equal "$status" "$1"
}

interrupt() {
    kill -s "$1" "$IMPORT_PID"
    expect_import_ends $((128 + $(kill -l "$1")))
    expect_empty "$OUT"
}

finish_input() {
    tail -c 100 "$OUTPUT/dump.hprof" >&"$FEED"
    exec {FEED}>&-
}

test_ctrl_c() {
    start_stalled_import
    interrupt INT
    expect_files
}

test_termination_keeps_the_older_database() {
    copy_shop_database out.db
    cp out.db before
    start_stalled_import --force
    interrupt TERM
    expect_files before out.db
    expect_same out.db before
}

test_kill_leaves_nothing_that_passes_for_a_database() {
    start_stalled_import
    interrupt KILL
    [[ ! -e out.db ]]
    expect_equal "$(stat -c %a out.db?*)" 600
    refused 'no database in this folder' hprof-report
    run 2 hprof-report out.db?*
}

test_kill_keeps_the_older_database_and_the_next_import_tidies_up() {
    copy_shop_database out.db
    cp out.db before
    start_stalled_import --force
    interrupt KILL
    expect_same out.db before
    copy_profile dump.hprof
    run 0 hprof-import --force -o out.db dump.hprof
    expect_files before dump.hprof out.db
}

test_database_that_appears_meanwhile_is_kept() {
    start_stalled_import
    copy_profile dump.hprof
    hprof-import -o out.db dump.hprof
    has_draft # a running import's file is no leftover
    finish_input
    expect_import_ends 2
    run 0 hprof-report --json out.db
    expect_json summary.samples 100
    expect_files dump.hprof out.db
}

# with_disk_of KIB COMMAND...
with_disk_of() (
    ulimit -f "$1"
    exec "${@:2}"
)

test_full_disk() {
    local room
    copy_shop_dump dump.hprof
    copy_shop_database out.db
    cp out.db before
    for room in 1 300 $(($(size_of out.db) / 1024 - 64)); do
        run 4 with_disk_of "$room" hprof-import --force -o out.db dump.hprof
        expect_message 'disk|too large'
        run 4 with_disk_of "$room" hprof-report dump.hprof
        expect_empty "$OUT"
        expect_files before dump.hprof out.db
        expect_same out.db before
    done
}

test_full_disk_under_a_report() {
    local format
    copy_shop_database shop.db
    for format in text json ndjson csv html; do
        run 4 with_disk_of 1 hprof-report --top 0 --format "$format" -o report shop.db
        expect_message 'cannot write report'
        run 4 with_disk_of 1 hprof-report --top 0 --format "$format" shop.db
        expect_message 'cannot write'
    done
}

# with_memory_of KIB COMMAND...
with_memory_of() (
    ulimit -d "$1"
    exec "${@:2}"
)

# run_with_more_and_more_memory CHECK COMMAND...: until it succeeds. CHECK follows each failure.
run_with_more_and_more_memory() {
    local room=1500 status
    while true; do
        status=0
        with_memory_of "$room" "${@:2}" >"$OUT" 2>"$ERR" || status=$?
        ((status != 0)) || break
        expect_message 'out of memory'
        expect_equal "$status" 4
        "$1"
        room=$((room * 5 / 4))
    done
    ((room > 1500)) || fail "it never ran out of memory"
}

expect_older_database() {
    expect_files before dump.hprof dump.hprof.gz dump.hprof.zst out.db
    expect_same out.db before
}

test_out_of_memory() {
    local file
    need_memory_limits
    copy_shop_dump dump.hprof
    gzip -1 --keep dump.hprof
    zstd --quiet dump.hprof
    for file in dump.hprof*; do
        copy_shop_database out.db
        cp out.db before
        run_with_more_and_more_memory expect_older_database \
            hprof-import --jobs 2 --force -o out.db "$file"
        findings_of out.db >"$OUTPUT/findings"
        expect_shop_findings "$OUTPUT/findings"
    done
}

test_out_of_memory_under_a_report() {
    need_memory_limits
    copy_shop_database shop.db
    hprof-report --top 0 shop.db >expected
    run_with_more_and_more_memory true hprof-report --top 0 shop.db
    expect_same "$OUT" expected
}

test_quick_histogram_keeps_no_stacks_in_memory() {
    local frames
    need_memory_limits
    copy_profile dump.hprof
    frames=$(frame_record 1 price 1 11 && trace_record 1 1 1 1 1 1 1 1 1 1)
    awk -v frames="$frames" 'BEGIN { for (i = 0; i < 300000; i++) print frames }' |
        basenc --base16 --decode >>dump.hprof
    run 0 with_memory_of 16000 hprof-report --histogram --quick dump.hprof
}

# The report is larger than a pipe's buffer, so the reader is gone before its end.
test_closed_pipe() {
    local status=0
    copy_shop_database shop.db
    env --default-signal hprof-report --json --top 0 shop.db 2>"$ERR" |
        head -n 1 >"$OUT" || status=$?
    expect_equal "$status $(<"$OUT")" '141 {'
    expect_empty "$ERR"
}
