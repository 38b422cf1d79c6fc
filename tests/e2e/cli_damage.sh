# shellcheck shell=bash
# Files that are cut short, and files that are not hprof at all.

test_cut_dump_is_salvaged() {
    local size
    copy_shop_dump dump.hprof
    truncate --size -1 dump.hprof # within the record that ends the heap, so no object is lost
    size=$(size_of dump.hprof)
    run 3 hprof-import dump.hprof
    expect_equal "$(<"$OUT")" ./dump.hprof.db
    expect_message "cut short at offset $size\\b.*partial"
    run 3 hprof-report --json dump.hprof.db
    expect_message "offset $size\\b.*partial"
    expect_json "[.source.partial, class(\"ShopHeap\$Order\").objects]" '[true, 3000]'
    run 3 hprof-import dump.hprof # the database is reused, and is still partial
    expect_message partial
}

test_cut_anywhere() {
    local size whole
    copy_shop_dump dump.hprof
    whole=$(size_of dump.hprof)
    for size in 31 35 1000 $((whole / 4)) $((whole / 2)) $((whole * 3 / 4)) $((whole - 9)); do
        head -c "$size" dump.hprof >"$size.hprof"
        run 3 hprof-report --json "$size.hprof"
        expect_message "offset $size\\b"
        expect_json '[.source.partial, .source.dump_bytes]' "[true, $size]"
        run 3 hprof-report --histogram --quick --json - <"$size.hprof"
        expect_message "offset $size\\b"
        expect_json .source.partial true
    done
}

# expect_partial DATABASE REPORT...
expect_partial() {
    local report
    for report in "${@:2}"; do
        run 3 hprof-report "$report" "$1"
        expect_match "$OUT" 'results are partial'
        run 3 hprof-report "$report" --html "$1"
        expect_match "$OUT" 'results are partial'
        run 3 hprof-report "$report" --json "$1"
        expect_json .source.partial true
        run 3 hprof-report "$report" --format ndjson "$1"
        expect_equal "$(jq .partial "$OUT" | sort -u)" true
        run 3 hprof-report "$report" --format csv "$1"
        expect_equal "$(sed 's/.*,//' "$OUT" | uniq | paste -sd ' ')" 'partial true'
    done
}

test_every_heap_report_says_partial() {
    copy_shop_dump dump.hprof
    truncate --size -9 dump.hprof
    run 3 hprof-import dump.hprof
    expect_partial dump.hprof.db --summary --histogram --dominators --threads
    run 3 hprof-report --top
    expect_match "$OUT" 'results are partial'
}

test_every_profile_report_says_partial() {
    copy_profile dump.hprof
    printf '\1\0\0' >>dump.hprof # the start of a record
    run 3 hprof-import dump.hprof
    expect_partial dump.hprof.db --cpu --methods --sites --callers=price --callees=main
}

# expect_not_hprof FILE PATTERN
expect_not_hprof() {
    local before
    before=$(ls -A)
    refused "^hprof-import: $1: .*$2" hprof-import "$1"
    refused "^hprof-report: $1: .*$2" hprof-report "$1"
    refused "^hprof-report: $1: .*$2" hprof-report --histogram --quick "$1"
    expect_equal "$(ls -A)" "$before"
}

test_not_hprof() {
    local file
    touch empty
    seq 10000 >numbers
    echo '<html>403 Forbidden</html>' >page.hprof
    sqlite3 other.db 'CREATE TABLE source (file)'
    gzip --keep numbers
    zip -q numbers.zip numbers
    tar -cf numbers.tar numbers empty
    expect_not_hprof empty 'not an hprof file.*empty'
    expect_not_hprof page.hprof 'not an hprof file.*HTML'
    expect_not_hprof other.db 'not an hprof file.*SQLite'
    for file in numbers numbers.gz numbers.zip numbers.tar; do
        expect_not_hprof "$file" 'not an hprof file'
    done
    refused 'not an hprof file' hprof-import - -o out.db <numbers
}

test_unreadable() {
    mkdir folder
    expect_not_hprof folder 'a folder'
    expect_not_hprof missing.hprof 'No such file'
}

test_unusable_header() {
    copy_profile version.hprof
    head -c 25 version.hprof >short.hprof
    cp version.hprof ids.hprof
    flip_byte version.hprof 17
    flip_byte ids.hprof 22
    expect_not_hprof version.hprof version
    expect_not_hprof ids.hprof 'id size'
    run 3 hprof-import short.hprof
    expect_message 'offset 25, inside a header .* lacks 6 bytes'
}

test_unusable_database() {
    copy_shop_database newer.db
    head -c 20000 newer.db >cut.db
    sqlite3 newer.db 'PRAGMA user_version = 9999'
    refused 'version 9999' hprof-report newer.db
    refused '^hprof-report: cut.db: ' hprof-report cut.db
}
