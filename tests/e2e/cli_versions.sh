# shellcheck shell=bash
# What each format version stored still opens, and what it named still exists. See testdata/version-*.

stored=$TESTDATA/version-1 stored_2=$TESTDATA/version-2

# expect_answer FILE SQL ROWS: columns are parted by commas, and rows by a space.
expect_answer() {
    run 0 hprof-query --format ndjson "$1" "$2"
    expect_equal "$(jq -r 'del(.labels, .captured_ms) | map(tostring) | join(",")' "$OUT" | paste -sd ' ')" "$3"
}

# Three carts hold 2,000,000 bytes each. One array is held weakly, and one not at all.
expect_shop() {
    expect_answer "$1" 'SELECT string(owner), cents FROM "com.shop.Cart" ORDER BY 2' 'ada,100 bob,200 cy,300'
    expect_answer "$1" "SELECT DISTINCT retained_bytes FROM instances('com.shop.Cart')" 2000088
    expect_answer "$1" "SELECT reachability, bytes FROM object WHERE reachability != 'strong' ORDER BY 2" \
        'unreachable,64 weak,120'
    expect_answer "$1" "SELECT count(*) FROM reference WHERE to_id = (SELECT min(items) FROM \"com.shop.Cart\")" 1
    expect_answer "$1" 'SELECT name FROM class WHERE unloaded' com.shop.Plugin
    expect_answer "$1" 'SELECT name, is_virtual, ended_ms - started_ms FROM thread' 'main,0,null wörker,1,1800'
    expect_answer "$1" 'SELECT state, samples FROM sample_state' 'running,70 blocked,30'
    run 0 hprof-report --json "$1"
    expect_json '.leaks.rows | map([.holder, .allocated_at])' '[["com.shop.Shop.CARTS","com.shop.Cart.fill(Cart.java:12)"]]'
    expect_json '.methods.rows | map([.self, .total])' '[[70,70],[30,30],[0,100]]'
    expect_json '.sites.rows | map([.class, .live_objects, .allocated_bytes])' '[["byte[]",3,6000048000]]'
    expect_json '.monitors.rows | map([.waits, .waited_ns])' '[[2,300000000]]'
    expect_json '.system.rows | map([.machine_percent, .cpu_percents[0], .network[0].bytes_out] | map(floor))' \
        '[[75,75,20],[75,75,20]]'
    expect_json '.processes.rows' '[{"pid":7,"executable":"java"}]'
    run 0 hprof-report --loaders --locals --thread-locals --queues --off-heap --waste --paths com.shop.Cart --html "$1"
    hprof-export --to hprof "$1" | cmp - <(gzip -dc "$stored/shop.hprof.gz")
}

test_database_opens_whole_and_stays_unchanged() {
    cp "$stored/shop.db" .
    expect_shop shop.db
    run 0 hprof-report --summary --json shop.db
    expect_json .source.labels '{"host":"web1"}'
    run 0 hprof-diff --json --fail-on-growth 0 shop.db "$stored/shop.hprof.gz"
    expect_json '.classes.rows' '[]'
    cmp shop.db "$stored/shop.db"
}

test_databases_of_version_2() {
    zstd -dq --output-dir-flat . "$stored_2"/*.db.zst
    chmod u+w ./*.db
    expect_equal "$(sqlite3 -readonly shop.db 'PRAGMA user_version')" 2
    expect_shop shop.db
    expect_answer shop.db 'SELECT holder FROM suspect' com.shop.Shop.CARTS
    expect_timed timed.db
    run 0 hprof-validate shop.db
    zstd -dc "$stored_2/shop.db.zst" | cmp - shop.db
}

# It is that of write_timed_profile, with two threads that each wait for the other's lock.
# shellcheck disable=SC2016 # names of nested classes
expect_timed() {
    run 0 hprof-report --json --methods --native --from 2 --until 2.25 "$1"
    expect_json '[.methods.rows[] | select(.self > 0) | [.method, .self]]' '[["inflate", 25], ["App.serve", 13]]'
    run 0 hprof-report --json --locks "$1"
    expect_json '.locks.rows | map([.class, .owner, .deadlock]) | sort' '[["App$A", "left", true], ["App$B", "right", true]]'
}

test_agent_file_with_times_and_locks() {
    expect_timed "$stored_2/timed.hprof.txt"
}

test_agent_files_open_whole() {
    expect_shop "$stored/shop.hprof.gz"
    run 0 hprof-report --json --times --findings "$stored/times.hprof.txt"
    expect_json '.times.rows | map([.method, .calls, .self_ns, .total_ns])' \
        '[["com.shop.Cart.fill",3,3000000,3000000],["com.shop.Shop.main",1,1000000,4000000]]'
    expect_json '.findings.rows' '[]'
}

# TOOL FILE...: a CSV heading has a report's keys even where it has no rows.
report_keys() {
    local report argument
    "$1" --help | sed -nE '/^Reports/,/^$/s/^  --([a-z-]+)( [A-Z])?.*/\1\2/p' | while read -r report argument; do
        grep -qF -- "$1 --$report key " "$stored/names.txt" "$stored_2/names.txt" || continue # it has no CSV here
        [[ $report != object ]] || argument=$(hprof-report --leaks --json "$2" | jq -r '.leaks.rows[0].id')
        [[ $report != entries ]] || argument=$(hprof-report --instances 'byte[]' --json "$2" | jq -r '.instances.rows[0].id')
        "$1" --csv "--$report" ${argument:+"${argument/#[A-Z]/com.shop.Cart}"} "${@:2}" |
            sed -n '1s/,/\n/gp' | sed -E "/^(label_host|captured_ms)$/d; s/^/$1 --$report key /"
    done
}

public_names() {
    local tool
    for tool in hprof-{record,import,validate,report,query,diff,export,serve,browse,mcp}; do
        "$tool" --help | sed -nE "s/^  (-[a-z], )?(--[a-z-]+).*/$tool \1\2/p"
    done
    report_keys hprof-report "$stored/shop.db"
    report_keys hprof-diff "$stored/shop.db" "$stored/shop.db"
    hprof-report --summary --json "$stored/shop.db" | jq -r '.source | keys[] | "source key \(.)"'
    hprof-query --schema --format ndjson | jq -r '"sql \(.table) \(.column // "")" | rtrimstr(" ")'
}

test_no_public_name_is_gone() {
    public_names | LC_ALL=C sort -u >names.txt
    LC_ALL=C expect_nothing comm -23 "$stored/names.txt" names.txt
    LC_ALL=C expect_nothing comm -23 "$stored_2/names.txt" names.txt
}
