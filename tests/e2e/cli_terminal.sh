# shellcheck shell=bash
# What differs on a terminal: progress, and text that fits.

# expect_fits COLUMNS: but for suggested commands, which stay whole to be copied.
expect_fits() {
    local widest
    widest=$(tr '\r' '\n' <"$OUT" | grep -av '^ *next: ' | wc --max-line-length)
    ((widest > 0 && widest <= $1)) ||
        fail "a line of $widest in $1 columns:" "$(grep -E ".{$1}." "$OUT")"
}

test_progress_on_a_terminal() {
    copy_shop_dump dump.hprof
    run_on_terminal 0 60 hprof-import dump.hprof
    expect_match "$OUT" 'Reading the dump +\[[# ]+\] +[0-9]+%'
    expect_match "$OUT" 'Writing the tables'
    expect_match "$OUT" $'\r +\r./dump.hprof.db$' # the bar is wiped first
    expect_fits 60
}

# The bar is redrawn only now and then, so the dump trickles in until it has been.
trickle() {
    local piece
    for ((piece = 0; piece < 100; piece++)); do
        if grep -q B/s "$OUT"; then break; fi
        dd bs=64K count=1 status=none
        sleep 0.02
    done
    cat
}

test_progress_shows_the_rate() {
    copy_shop_dump dump.hprof
    mkfifo pipe
    touch "$OUT"
    trickle <dump.hprof >pipe &
    run_on_terminal 0 80 hprof-import -o out.db pipe
    expect_match "$OUT" 'Reading the dump +[0-9.]+ [KM]iB +[0-9.]+ [KMG]?i?B/s'
}

test_progress_goes_to_stderr_only() {
    copy_shop_dump dump.hprof
    run_on_terminal 0 80 sh -c 'hprof-report --json dump.hprof >report.json'
    expect_match "$OUT" 'Reading the dump'
    expect_equal "$(jq .format_version report.json)" 1
    run_on_terminal 0 80 sh -c 'hprof-import --force dump.hprof 2>errors'
    expect_empty errors
    expect_equal "$(<"$OUT")" ./dump.hprof.db
}

test_error_wipes_the_progress_bar() {
    echo nonsense >dump.hprof
    run_on_terminal 2 80 hprof-import dump.hprof
    expect_match "$OUT" $'(^|\r)hprof-import: dump.hprof: not an hprof file'
}

test_text_fits_the_terminal() {
    local columns name
    copy_shop_dump shop.hprof
    copy_threads_dump threads.hprof
    copy_profile profile.hprof
    for name in shop threads profile; do
        run 0 hprof-import "$name.hprof"
        for columns in 40 60 80 120; do
            run_on_terminal 0 "$columns" hprof-report --top 0 --class '*' "$name.hprof.db"
            expect_fits "$columns"
            run_on_terminal 0 "$columns" hprof-report "$name.hprof.db"
            expect_fits "$columns"
        done
    done
}

test_top_is_one_screen() {
    copy_shop_database shop.db
    run_on_terminal 0 80 hprof-report --top shop.db
    expect_fits 80
    expect_match "$OUT" SESSIONS
    (($(wc -l <"$OUT") <= 40))
}

test_help_fits_80_columns() {
    run 0 hprof-import --help
    expect_fits 80
    run 0 hprof-report --help
    expect_fits 80
}

test_names_are_whole_in_a_pipe() {
    copy_shop_database shop.db
    COLUMNS=40 run 0 hprof-report --histogram --top 0 shop.db
    expect_match "$OUT" ' java.util.concurrent.ConcurrentHashMap[$]Node\[\]$'
    expect_no_match "$OUT" …
}

# The query never ends, so it is stopped once the line has been drawn.
stop_when_busy() {
    until grep -qs 'so far' "$OUT"; do sleep 0.1; done
    kill "$(<pid)"
}

test_long_request_shows_progress() {
    copy_shop_dump dump.hprof
    hprof-import dump.hprof
    echo 'WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT count(*) FROM endless' >endless.sql
    stop_when_busy &
    # shellcheck disable=SC2016 # for the inner shell
    run_on_terminal 143 80 sh -c 'echo $$ >pid && exec hprof-query dump.hprof.db <endless.sql'
    expect_match "$OUT" $'\rWorking, [1-9][0-9]* s so far'
}

# Nobody reads the pipe, so the work does not end.
test_long_export_shows_progress() {
    copy_shop_database shop.db
    mkfifo pipe
    exec 7<>pipe
    stop_when_busy &
    # shellcheck disable=SC2016 # for the inner shell
    run_on_terminal 143 80 sh -c 'echo $$ >pid && exec hprof-export --to hprof -o pipe shop.db'
    expect_match "$OUT" $'\rWorking, [1-9][0-9]* s so far'
}

# Nobody opens the pipe, so it never gets as far as its report.
test_long_check_of_a_database_shows_progress() {
    copy_shop_database shop.db
    mkfifo pipe
    stop_when_busy &
    # shellcheck disable=SC2016 # for the inner shell
    run_on_terminal 143 80 sh -c 'echo $$ >pid && exec hprof-validate -o pipe shop.db'
    expect_match "$OUT" $'\rWorking, [1-9][0-9]* s so far'
}
