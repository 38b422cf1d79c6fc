# shellcheck shell=bash
# hprof-query, and the same tables in other clients.
# shellcheck disable=SC2016 # the names of Java's nested classes have a $

EMAILS='SELECT string(email) AS email FROM "ShopHeap$Customer" ORDER BY 1 LIMIT 2'

test_every_format() {
    local sql="SELECT 1 AS n, 'a,<b>' AS t, NULL AS z, 1.5 AS r, x'0aff' AS b, -2 AS n"
    local row='{"n": 1, "t": "a,<b>", "z": null, "r": 1.5, "b": "0AFF", "n:2": -2}'
    copy_shop_database shop.db
    run 0 hprof-query --json shop.db "$sql"
    expect_json '[.format_version, .source.partial, .query]' "[1, false, {rows: [$row], omitted: 0}]"
    run 0 hprof-query --format ndjson shop.db "$sql"
    expect_json . "$row"
    run 0 hprof-query --format csv shop.db "$sql"
    expect_equal "$(tr -d '\r' <"$OUT")" $'n,t,z,r,b,n:2\n1,"a,<b>",,1.5,0AFF,-2'
    run 0 hprof-query --html shop.db "$sql"
    expect_match "$OUT" 'a,&#60;b&#62;'
    run 0 hprof-query shop.db <<<"$sql; -- from stdin"
    expect_match "$OUT" '^1 +a,<b> +1.5 +0AFF +-2$'
    expect_empty "$ERR"
}

test_match_comes_before_the_page() {
    local sql="SELECT column1 AS n, column2 AS word FROM (VALUES (1, 'Ab'), (255, 'c'), (21, 'cab'), (3, 'AB'))"
    copy_shop_database shop.db
    run 0 hprof-query --json --match aB --sort n --offset 1 --top 1 shop.db "$sql"
    expect_json '.query | [.rows[].n, .omitted]' '[3, 2]'
    run 0 hprof-query --json --match '1 c' shop.db "$sql"
    expect_json '[.query.rows[].n]' '[21]'
    run 0 hprof-query --json --match 0xFF shop.db "$sql"
    expect_json '[.query.rows[].n]' '[255]'
}

test_slips_that_would_give_no_rows_are_named() {
    copy_shop_database shop.db
    refused 'no class is named Custmer' hprof-query shop.db "SELECT * FROM instances('Custmer')"
    run 0 hprof-query shop.db "SELECT * FROM reference WHERE from_id = '0x10' AND to_id = '0x20'"
    expect_message 'without quotes'
    run 0 hprof-query shop.db "SELECT printf('0x%x', 1), class_name('0x10')"
    expect_empty "$ERR"
}

test_rows_are_limited_only_on_request() {
    local sql='SELECT id FROM "ShopHeap$Order";'
    copy_shop_dump dump.hprof
    run 0 hprof-query --json dump.hprof "$sql"
    expect_json '[.query.rows[].id] | sort' '[range(3000)]'
    run 0 hprof-query --json --top 2 --sort id dump.hprof.db "$sql"
    expect_json .query '{rows: [{id: 2999}, {id: 2998}], omitted: 2998}'
    refused "cannot sort by 'x'; the columns are id" hprof-query --sort x dump.hprof "$sql"
}

# The query never ends, so only a writer that streams gets anywhere.
test_rows_stream_in_little_memory() {
    local format bytes wanted=1000000 sql='WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n)
                            SELECT i, hex(zeroblob(500)) AS filler FROM n'
    copy_shop_database shop.db
    if can_limit_memory; then wanted=24000000 && ulimit -d 16000; fi
    for format in text json ndjson csv html; do
        bytes=$({ hprof-query --format "$format" shop.db "$sql" || (($? == 141)); } | head -c "$wanted" | wc -c)
        expect_equal "$format $bytes" "$format $wanted"
    done
}

test_nothing_is_written() {
    local sql returning='RETURNING id'
    [[ $(sqlite3 --version) != 3.34.* ]] || returning=
    copy_shop_database shop.db
    cp shop.db before
    for sql in 'DELETE FROM class' "DELETE FROM class $returning" 'DROP TABLE class' 'VACUUM' \
        'CREATE TEMP TABLE t (a)' "VACUUM INTO 'copy'" "ATTACH 'other' AS other" \
        'PRAGMA user_version = 9' 'PRAGMA journal_mode = WAL'; do
        refused 'only SQL that reads' hprof-query shop.db "$sql"
    done
    refused 'may not be modified' hprof-query shop.db 'DELETE FROM object'
    refused 'one SQL statement' hprof-query shop.db 'SELECT 1; DELETE FROM class'
    refused 'shop.db' hprof-query -o shop.db shop.db 'SELECT 1'
    expect_same shop.db before
    expect_files before shop.db
}

test_mistakes_are_explained() {
    copy_shop_database shop.db
    refused 'no such table: nope; the tables are activity, class, .* instances, .* object, .*; hprof-query --schema' \
        hprof-query shop.db 'SELECT * FROM nope'
    refused 'in quotes: "ShopHeap.Customer"' hprof-query shop.db 'SELECT * FROM customer'
    refused 'no class is named Shop$' hprof-query shop.db "SELECT * FROM statics('Shop')"
    refused 'syntax error; .* double quotes' hprof-query shop.db 'SELECT * FROM java.util.HashMap'
    refused 'no such column: size; object has id, class_id, bytes, [a-z_, ]*; class has id, name, [a-z_, ]*unloaded; hprof' \
        hprof-query shop.db 'SELECT size FROM object AS o, class ORDER BY 1, thread'
    refused 'no such column: mail; ShopHeap.Customer has "@id", "@bytes", .* email' \
        hprof-query shop.db 'SELECT "mail" FROM "ShopHeap'\$'Customer"'
    refused 'no such function: text; .* string, ' hprof-query shop.db 'SELECT text(1)'
    refused 'syntax error' hprof-query shop.db 'SELEC 1'
    refused 'no SQL' hprof-query shop.db ' -- nothing'
    refused 'on stdin' hprof-query shop.db
    refused 'one pair of quotes' hprof-query shop.db SELECT 1
    refused 'no object has the id 0x5' hprof-report --object 0x5 shop.db
}

test_partial_dump() {
    copy_shop_dump dump.hprof
    truncate -s -100000 dump.hprof
    run 3 hprof-query --json dump.hprof 'SELECT count(*) > 1000 AS many FROM object'
    expect_json '[.source.partial, .query.rows[0].many]' '[true, 1]'
}

test_schema_explains_every_column() {
    copy_shop_database shop.db
    run 0 hprof-query --schema --format ndjson
    expect_no_match "$OUT" '"meaning": ?(""|null)'
    jq -r '"\(.table) \(.column // "")"' "$OUT" | grep -v '^CLASS \|^FUNCTIONS ' | sort >explained
    jq -r 'select(.table == "FUNCTIONS") | .column // empty | sub("\\(.*"; "")' "$OUT" | sort >functions
    # What the extension adds is what a client has beyond its own.
    sqlite3 shop.db "CREATE TEMP TABLE own AS SELECT name FROM pragma_module_list
                     UNION SELECT name FROM pragma_function_list" \
        ".load '$BUILD/lib/libhprof_sqlite'" '.once columns' "
        WITH t(name) AS (SELECT name FROM main.sqlite_master WHERE type IN ('table', 'view')
            UNION SELECT name FROM pragma_module_list WHERE name NOT IN own
                AND name NOT GLOB '*@0x*' AND name NOT GLOB 'pragma_*'
                AND name NOT IN (SELECT name FROM class))
        SELECT t.name || ' ' || c.name FROM t, pragma_table_info(t.name) c
        UNION SELECT name || ' ' FROM t" '.once added' \
        "SELECT name FROM pragma_function_list WHERE name NOT IN own AND name NOT GLOB '_*' ORDER BY 1"
    grep -v '^_\| _' columns | sort >expected
    expect_same explained expected
    expect_same functions added
}

test_extension_in_the_shell() {
    local load=".load '$BUILD/lib/libhprof_sqlite'"
    copy_shop_database shop.db
    run 0 sqlite3 -readonly shop.db "$load" "$EMAILS" "$load" "$EMAILS"
    expect_equal "$(paste -sd ' ' "$OUT")" "$(echo user{0,100}@example.com user{0,100}@example.com)"
    expect_empty "$ERR"
    run 0 sqlite3 shop.db "SELECT count(*) FROM sqlite_master WHERE sql LIKE '%VIRTUAL TABLE%'"
    expect_equal "$(<"$OUT")" 0
    run 1 sqlite3 :memory: "$load"
    expect_match "$ERR" 'not a database that hprof-import made'
}

# Debian's Python can load extensions; one that comes first on PATH may not.
test_extension_in_python() {
    ! is_emulated || skip "Python is this machine's"
    copy_shop_database shop.hprof.db
    ln -s "$BUILD" build
    code_blocks docs/sql.md python
    printf '%s\n' "print(db.execute('''$EMAILS''').fetchall()[1][0])" 'db.close()' >>1.python
    run 0 env -u LD_LIBRARY_PATH /usr/bin/python3 1.python # with the SQLite that it was built for
    expect_equal "$(paste -sd ' ' "$OUT")" \
        "$(sqlite3 shop.hprof.db 'SELECT objects FROM heap') user100@example.com"
}

# expect_unusable PATTERN DB
expect_unusable() {
    refused "$1" hprof-query "$2" "$EMAILS"
    refused "$1" hprof-report --object "$(sqlite3 shop.db 'SELECT max(id) FROM class')" "$2"
    run 1 sqlite3 "$2" ".load '$BUILD/lib/libhprof_sqlite'" "$EMAILS"
}

test_unusable_databases() {
    local size
    copy_shop_database shop.db
    sqlite3 other.db 'CREATE TABLE t (a)'
    expect_unusable 'not an hprof file: it is an SQLite database' other.db
    cp shop.db newer.db
    sqlite3 newer.db 'PRAGMA user_version = 99'
    expect_unusable 'version 99 .* upgrade' newer.db
    for size in 100 20000 $(($(size_of shop.db) / 2)); do
        head -c "$size" shop.db >cut.db
        expect_unusable 'damaged' cut.db
    done
    cp shop.db chunks.db
    sqlite3 chunks.db 'UPDATE _chunk SET data = substr(data, 1, length(data) - 1)'
    expect_unusable 'damaged in chunk' chunks.db
}

test_changed_bytes() {
    local round status size
    copy_shop_database shop.db
    size=$(size_of shop.db)
    RANDOM=1
    for ((round = 0; round < 12; round++)); do
        cp shop.db changed.db
        flip_byte changed.db $(((RANDOM << 15 | RANDOM) % size))
        flip_byte changed.db $((RANDOM % (size / 16384) * 16384 + RANDOM % 16)) # a page's header
        status=0
        hprof-query changed.db 'SELECT max(string(from_id)), max(field), sum(retained_bytes)
            FROM reference JOIN object ON id = to_id' >"$OUT" 2>"$ERR" || status=$?
        ((status == 0)) || { expect_equal "$status" 2 && expect_message 'changed.db: '; }
    done
}

# recipe NUMBER DB FILTER EXPECTED
recipe() {
    run 0 hprof-query --json "$2" <"$1.sql"
    expect_json ".query.rows | $3" "$4"
    rm "$1.sql"
}

test_cookbook() {
    copy_shop_database shop.db
    code_blocks docs/sql.md sql
    recipe 1 shop.db '[.[:2][].text] | sort' '["OPEN", "SHIPPED"]'
    recipe 2 shop.db '[map(.state), (map(.orders) | add)]' '[["OPEN", "SHIPPED"], 3000]'
    recipe 3 shop.db '.[0] | [.email, (.session | length)]' '["user0@example.com", 36]'
    recipe 4 shop.db '.[0] | .cents > 500000 and .cents < 1200000' true
    recipe 5 shop.db '.[0] | [.class, .field]' '["ShopHeap", "SESSIONS"]'
    recipe 6 shop.db 'map([.through, .count])' '[["buyer", 3000], ["val", 1000]]'
    recipe 7 shop.db '[any(.field == "SESSIONS"), last.class]' '[true, "ShopHeap$Customer"]'
    recipe 8 shop.db 'map(select(.class == "ShopHeap$Order").objects)' '[3000]'
    recipe 9 shop.db 'any(.size == 1000)' true
    recipe 10 shop.db 'map(select(.owner == "ShopHeap$Customer") | [.lists, .empty_slots])' '[[1000, 7000]]'
    recipe 11 shop.db 'any(.name == "java.vm.name" and (.value | test("VM")))' true
    recipe 12 shop.db 'any(.thread == "main" and .class == "java.lang.String[]")' true
    run_java "-agentpath:$BUILD/lib/libhprof.so=cpu=samples,interval=1,heap=all,format=b,file=a.hprof" \
        ShopHeap 10000
    recipe 13 a.hprof '.[0].text | test("^ShopHeap")' true
    recipe 14 a.hprof '.[0].line | test("^ShopHeap.customer")' true
    expect_nothing find . -name '*.sql' # a new recipe needs its check here
}
