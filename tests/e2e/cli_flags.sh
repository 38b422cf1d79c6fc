# shellcheck shell=bash
# The command line. Wrong usage is found before any import.

test_help_and_version() {
    local tool
    for tool in hprof-import hprof-report; do
        run 0 "$tool" --help
        expect_match "$OUT" "^Usage: $tool"
        expect_empty "$ERR"
        run 0 "$tool" --version
        expect_match "$OUT" "^$tool [0-9]+\\.[0-9]+"
    done
}

test_flags_are_never_abbreviated() {
    local tool flag flags
    for tool in hprof-import hprof-report; do
        flags=$("$tool" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
        [[ $flags == *--layout* ]]
        for flag in $flags; do
            if ! grep -qx -- "${flag%?}" <<<"$flags"; then # --method is no short --methods
                refused "unknown flag ${flag%?};" "$tool" "${flag%?}"
            fi
        done
    done
}

test_wrong_usage_of_import() {
    local jobs
    copy_profile dump.hprof
    refused 'name one dump' hprof-import
    refused 'name one dump' hprof-import dump.hprof dump.hprof
    refused 'needs a value' hprof-import dump.hprof -o
    refused 'takes no value' hprof-import --force=yes dump.hprof
    refused 'unknown flag -x' hprof-import -x dump.hprof
    for jobs in 0 -1 2x 99999999999999999999; do
        refused "--jobs takes a whole number" hprof-import --jobs "$jobs" dump.hprof
    done
    expect_files dump.hprof
}

test_words_in_the_wrong_place() {
    copy_profile dump.hprof
    refused 'the flag is --histogram' hprof-report histogram dump.hprof
    refused 'the flag is --top' hprof-report top
    refused 'name the file first' hprof-query 'SELECT 1' dump.hprof
    expect_files dump.hprof
    mv dump.hprof histogram
    run 0 hprof-report histogram
}

test_wrong_usage_of_report() {
    local top
    copy_profile dump.hprof
    refused 'name one file' hprof-report dump.hprof other.hprof
    refused 'ndjson' hprof-report --format xml dump.hprof
    refused 'one format' hprof-report --json --html dump.hprof
    refused "cannot sort by 'size'.* retained_bytes" hprof-report --histogram --sort size dump.hprof
    refused 'does not apply' hprof-report --histogram --thread main dump.hprof
    refused 'cannot be --quick' hprof-report --dominators --quick dump.hprof
    refused 'cannot be --quick' hprof-report --quick --thread main dump.hprof
    refused 'cannot be --quick' hprof-report --quick --histogram --sort retained_bytes dump.hprof
    refused 'cannot be --quick' hprof-report --quick --sort samples dump.hprof
    refused 'only once' hprof-report --class Cart --class Shop dump.hprof
    refused 'only once' hprof-report --callers price --callers total dump.hprof
    for top in -1 5x 99999999999999999999; do
        refused '--top takes a whole number' hprof-report --top="$top" dump.hprof
    done
    expect_files dump.hprof
}

# expect_rows COUNT ARGUMENT...
expect_rows() {
    run 0 hprof-report --histogram --json "${@:2}"
    expect_json '.histogram | [(.rows | length), .omitted]' "[$1, $CLASSES - $1]"
}

test_top_takes_the_next_word_only_if_it_is_all_digits() {
    copy_shop_database 5.db
    CLASSES=$(sqlite3 5.db 'SELECT count(*) FROM class WHERE objects > 0')
    expect_rows 20 5.db
    expect_rows 20 --top 5.db
    expect_rows 20 5.db --top
    expect_rows 5 --top 5 5.db
    expect_rows 5 5.db --top=5
    expect_rows "$CLASSES" --top 0 5.db
    expect_rows "$CLASSES" --top 1000000 5.db
    mv 5.db 5
    expect_rows 20 --top -- 5
    expect_rows 3 --top=3 5
}

test_sort() {
    copy_shop_database shop.db
    local shop=(--histogram --class 'ShopHeap$*' --json shop.db)
    local names='[.histogram.rows[].class[9:]]'
    run 0 hprof-report "${shop[@]}" --sort class
    expect_json "$names" '["Customer", "Event", "Order", "Product", "Product[]"]'
    run 0 hprof-report "${shop[@]}" --sort objects # ties go by bytes and then by name
    expect_json "$names" '["Order", "Event", "Customer", "Product", "Product[]"]'
    run 0 hprof-report "${shop[@]}" --sort objects:asc --top 2
    expect_json "$names" '["Product[]", "Customer"]'
}

test_output_file() {
    local format
    copy_shop_database shop.db
    for format in text json ndjson csv html; do
        hprof-report --histogram --format "$format" shop.db >expected
        run 0 hprof-report --histogram --format="$format" -o report shop.db
        expect_empty "$OUT"
        expect_match report ShopHeap
        expect_same report expected
    done
    refused 'cannot write missing/report' hprof-report -o missing/report shop.db
}
