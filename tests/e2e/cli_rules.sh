# shellcheck shell=bash
# --rules and --offset through the tools. tests/knowledge and tests/report/workspace.c have the rest.

# With this rule, no frame is the application's.
write_rules() {
    echo '[{"class": "com.shop.*", "is": "plumbing"}]' >rules.json
    cp "$TESTDATA/version-1/shop.hprof.gz" "$TESTDATA/version-1/shop.db" .
}

# expect_line LINE [FLAG...] FILE: in the report, in SQL and in the export.
expect_line() {
    run 0 hprof-report --leaks --json "${@:2}"
    expect_json '.leaks.rows[0].allocated_at' "\"$1\""
    run 0 hprof-query --json "${@:2}" 'SELECT allocated_at, steps FROM suspect'
    expect_json '.query.rows[0] | [.allocated_at, (.steps | fromjson | last.field)]' "[\"$1\", \"CARTS\"]"
    hprof-export --force --to sqlite -o plain.sqlite "${@:2}"
    expect_equal "$(sqlite3 plain.sqlite 'SELECT allocated_at FROM suspect')" "$1"
}

test_results_follow_the_rules_of_each_run() {
    local usual='com.shop.Cart.fill(Cart.java:12)' other file
    write_rules
    echo '{"class": "com.shop.Shop", "is": "application"}' >more.json
    other="com.shop.Shop.main(Shop.java:9)"
    hprof-import --rules rules.json --rules more.json -o ruled.db shop.hprof.gz
    for file in shop.hprof.gz shop.db ruled.db; do
        expect_line "$other" --rules rules.json --rules more.json "$file"
        expect_line "$usual" "$file"
    done
    expect_equal "$(sqlite3 shop.hprof.gz.db 'SELECT allocated_at FROM suspect')" "$usual"
    cmp shop.db "$TESTDATA/version-1/shop.db"
}

# expect_stored LINE: in shop.db, for every reader that does not work the results out.
expect_stored() {
    expect_equal "$(sqlite3 shop.db ".load '$BUILD/lib/libhprof_sqlite'" 'SELECT allocated_at FROM suspect')" "$1"
    run 0 hprof-query --json --app com.none shop.db 'SELECT allocated_at FROM main.suspect'
    expect_json '.query.rows[0].allocated_at' "\"$1\""
    expect_equal "$(sqlite3 shop.db 'SELECT * FROM label')" 'host|web1'
}

test_an_import_stores_the_results_of_its_rules() {
    local before
    cp "$TESTDATA/version-1/shop.hprof.gz" .
    hprof-import --label host=web1 -o shop.db shop.hprof.gz
    run 0 hprof-import --app com.shop.Shop -o shop.db shop.hprof.gz
    expect_message 'had the results of other rules'
    expect_stored 'com.shop.Shop.main(Shop.java:9)'
    before=$(stat -c %i shop.db)
    run 0 hprof-import --app com.shop.Shop -o shop.db shop.hprof.gz
    expect_equal "$(stat -c %i shop.db)" "$before"
    run 0 hprof-import -o shop.db shop.hprof.gz
    expect_stored 'com.shop.Cart.fill(Cart.java:12)'
}

test_bad_rules_are_refused_before_any_import() {
    write_rules
    printf '[\n  {"class": "a.B", "is": "plumbing"},\n  {"class": "a.C", "is": "list"}\n]\n' >bad.json
    refused 'bad.json:3: rule 2: "is" must be one of' hprof-report --rules bad.json shop.hprof.gz
    refused 'cannot read the rules none.json' hprof-import --rules none.json shop.hprof.gz
    refused 'cannot read the rules \.: Is a directory' hprof-import --rules . shop.hprof.gz
    expect_files bad.json rules.json shop.db shop.hprof.gz
}

# rule CLASS ITEM: prints a rule whose class has one item, in that field.
rule() {
    echo "{\"class\": \"$1\", \"is\": \"collection\", \"decoder\": \"fields\", \"fields\": {\"item\": \"$2\"}}"
}

test_a_rule_that_misses_a_field_is_told_of() {
    write_rules
    echo "[$(rule com.none.Bag aa),"$'\n\n'"$(rule 'com.shop.Car?' aa.b)]" >miss.json
    run 0 hprof-report --summary --rules miss.json shop.db
    expect_message 'miss.json:3: com.shop.Cart has no field aa$'
    run 0 hprof-report --histogram --quick --rules miss.json shop.hprof.gz
    expect_message 'miss.json:3: com.shop.Cart has no field aa$'
    echo '{"class": "com.shop.Cart", "is": "collection", "decoder": "chain",
           "fields": {"first": "cents", "item": "cents", "next": "nxt"}}' >entry.json
    run 0 hprof-query --rules entry.json shop.db 'SELECT 1'
    expect_message 'entry.json:1: this dump has no field nxt$'
    echo "[$(rule com.shop.Cart cents), $(rule com.shop.Cart aa)]" >versions.json
    run 0 hprof-report --summary --rules versions.json shop.db
    expect_empty "$ERR"
}

test_offset_gives_the_next_page() {
    local third
    third=$(hprof-report --histogram --json "$TESTDATA/version-1/shop.db" | jq -c '.histogram.rows[2:4]')
    run 0 hprof-report --histogram --json --top 2 --offset 2 "$TESTDATA/version-1/shop.db"
    expect_json .histogram.rows "$third"
    run 0 hprof-query --json --offset 1 --top 1 "$TESTDATA/version-1/shop.db" 'SELECT cents FROM "com.shop.Cart" ORDER BY 1'
    expect_json .query '{"rows": [{"cents": 200}], "omitted": 2}'
}
