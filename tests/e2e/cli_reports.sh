# shellcheck shell=bash
# Every report in every format, and the filters.

# The header and the rows of OUT as JSON, by way of an outside reader of CSV.
csv_as_json() {
    cp "$OUT" table.csv
    run 0 sqlite3 -json :memory: '.import --csv table.csv t' 'SELECT * FROM t'
    expect_empty "$ERR"
}

# Rows as CSV has them, but with numbers as numbers, since 60.0 is 60.
CELLS='map(map_values(if type == "array" and any(type == "object") then tojson elif . == "[]" then ""
                      elif type == "array" then join(";") elif . == null then "" else tostring end
                      | tonumber? // .))'

# expect_formats FILE FLAG 'KEY...' WORD: the rows have these keys, and one of them shows WORD.
expect_formats() {
    local name=${2#--} keys command=(hprof-report "$2" "$1") word=$4
    name=${name%=*}
    keys=$(jq -Rc 'split(" ")' <<<"$3")
    run 0 "${command[@]}" --json
    expect_match "$OUT" "$word"
    expect_json keys_unsorted "[\"format_version\", \"source\", \"$name\"]"
    expect_json "[.$name.rows[] | $keys - keys] | unique" '[[]]'
    jq -c ".$name.rows[]" "$OUT" >rows

    run 0 "${command[@]}" --format ndjson
    jq -cR fromjson "$OUT" >lines
    expect_same lines rows

    run 0 "${command[@]}" --format csv
    csv_as_json
    expect_json "$CELLS" "$(jq -sc . rows) | $CELLS"

    run 0 "${command[@]}"
    expect_match "$OUT" "$word"
    expect_no_match "$OUT" ' $'

    run 0 "${command[@]}" --html --top 20
    expect_match "$OUT" "<(td|dd).*$word"
    expect_equal "$(sed -n '1p; $p' "$OUT" | paste -sd ' ')" '<!DOCTYPE html> </html>'
    expect_no_match "$OUT" ' src=|href="[^d#]'
    [[ $name == summary ]] || expect_equal "$(grep -c '^<tr[^>]*><td' "$OUT")" "$(wc -l <rows)"
}

test_heap_reports_in_every_format() {
    copy_shop_database shop.db
    expect_formats shop.db --summary 'layout strong_bytes unreachable_bytes' dump.hprof
    expect_formats shop.db --histogram 'class objects bytes reachable_objects retained_bytes' \
        'ShopHeap[$]Order'
    expect_formats shop.db --dominators 'id class bytes retained_bytes' SESSIONS
    expect_formats shop.db --threads 'name frames retained_bytes' dumpHeap0
}

test_profile_reports_in_every_format() {
    copy_profile dump.hprof
    expect_formats dump.hprof --cpu 'samples percent trace method frames' com.shop.Cart.price
    expect_formats dump.hprof --methods 'method self total' com.shop.Shop.main
    expect_formats dump.hprof --callers=price 'method caller samples' com.shop.Shop.run
    expect_formats dump.hprof --callees=main 'method callee samples' com.shop.Cart.total
    expect_formats dump.hprof --sites \
        'class trace live_bytes live_objects allocated_bytes allocated_objects frames' 'byte\[\]'
}

test_default_reports_suit_the_file() {
    copy_shop_database shop.db
    copy_profile profile.hprof
    run 0 hprof-report --json shop.db
    expect_json '[has("summary", "histogram", "dominators", "cpu")]' '[true, true, true, false]'
    run 0 hprof-report --top profile.hprof
    expect_match "$OUT" '^ *70 .* com.shop.Cart.price$'
    expect_match "$OUT" '^ *23.4 KiB +1,000 .* com.shop.Cart$'
    expect_no_match "$OUT" --histogram
}

test_report_without_data_says_so() {
    copy_shop_database shop.db
    run 0 hprof-report --cpu shop.db
    expect_match "$OUT" 'no CPU samples'
    run 0 hprof-report --cpu --json shop.db
    expect_json .cpu '{"rows": [], "omitted": 0}'
}

test_text_is_aligned_in_human_units() {
    copy_shop_database shop.db
    run 0 hprof-report --histogram --class ShopHeap shop.db
    expect_match "$OUT" '^ *93.8 KiB .* 3,000 .* ShopHeap[$]Order$'
    expect_equal "$(awk '{ print match($0, /Class|ShopHeap/) }' "$OUT" | uniq | wc -l)" 1
}

test_dominators_are_an_indented_tree() {
    copy_shop_database shop.db
    run 0 hprof-report --dominators --class "ShopHeap\$Event" shop.db
    expect_match "$OUT" '[^ ]  class ShopHeap$'
    expect_match "$OUT" '[^ ]    AUDIT ShopHeap[$]Event \(\+1,999 chained\)$'
    run 0 hprof-report --dominators --json shop.db
    expect_json '[.dominators.rows[].id | test("^0x[0-9a-f]+$")] | unique' '[true]'
}

test_default_reports_show_no_string_contents() {
    local format
    copy_shop_dump dump.hprof
    expect_match dump.hprof '@.?e.?x.?a.?m.?p.?l.?e'
    for format in text json ndjson csv html; do
        run 0 hprof-report --top 0 --format "$format" dump.hprof
        expect_no_match "$OUT" '@example|product-[0-9]'
    done
}

test_names_from_the_dump_are_escaped() {
    local format report=(hprof-report --threads --thread '<b>' dump.hprof)
    copy_threads_dump dump.hprof
    for format in text json ndjson csv html; do
        run 0 "${report[@]}" --format "$format"
        expect_match "$OUT" '31m'
        expect_no_match "$OUT" $'\e'
    done
    expect_no_match "$OUT" '<b>'
    run 0 "${report[@]}" --format csv
    csv_as_json
    expect_json 'map(.name[:9])' "[\"'=<b>\\\"a\\\",\"]" # so that no spreadsheet runs it
}

test_cpu() {
    copy_profile dump.hprof
    run 0 hprof-report --cpu --json dump.hprof
    expect_json '.cpu.rows | map([.trace, .samples, .percent, .thread, .method])' \
        '[[1, 60, 60, "main", "com.shop.Cart.price"], [2, 30, 30, "main", "com.shop.Cart.total"],
          [3, 10, 10, "worker", "com.shop.Cart.price"]]'
    expect_json '.cpu.rows[1].frames' \
        '["com.shop.Cart.total(Shop.java:22)", "com.shop.Shop.main(Shop.java:33)"]'
}

test_methods_count_recursion_once() {
    copy_profile dump.hprof
    run 0 hprof-report --methods --callers Cart.price --callees Cart.total --json dump.hprof
    expect_json '.methods.rows | map([.method[9:], .self, .total])' \
        '[["Cart.price", 70, 70], ["Cart.total", 30, 90],
          ["Shop.main", 0, 90], ["Shop.run", 0, 10]]'
    expect_json '.callers.rows | map([.caller[9:], .samples])' \
        '[["Cart.total", 60], ["Shop.run", 10]]'
    expect_json '.callees.rows | map([.callee[9:], .samples])' \
        '[["Cart.price", 60], ["Cart.total", 60]]'
}

test_sites() {
    copy_profile dump.hprof
    run 0 hprof-report --sites --json dump.hprof
    expect_json '.sites.rows | map([.class, .trace, .live_bytes, .live_objects, .allocated_bytes,
                                    .allocated_objects])' \
        '[["com.shop.Cart", 1, 24000, 1000, 72000, 3000], ["byte[]", 2, 2048, 2, 51200, 50]]'
}

# expect_traces REPORT TRACES FILTER...
expect_traces() {
    run 0 hprof-report "--$1" --json "${@:3}" dump.hprof
    expect_json "[.$1.rows[].trace]" "$2"
}

test_filters() {
    copy_profile dump.hprof
    expect_traces cpu '[3]' --thread worker
    expect_traces cpu '[1, 2]' --method Cart.total
    expect_traces cpu '[1]' --method price --thread main
    expect_traces cpu '[3]' --method '*.r?n'
    expect_traces cpu '[]' --method 'Shop.r?n' # with a wildcard, the whole name must match
    expect_traces sites '[2]' --class 'byte[]'
    expect_traces sites '[2]' --class '*[]'
    expect_traces sites '[1]' --method price
}

test_file_added_to_a_next_command() {
    copy_profile dump.hprof
    run 0 hprof-report --cpu dump.hprof dump.hprof
    expect_match "$OUT" Samples
}

test_frames_limit() {
    copy_profile dump.hprof
    run 0 hprof-report --cpu --top 1 --frames 1 dump.hprof
    expect_equal "$(grep -c ' at ' "$OUT")" 2 # the top, and one more of the application's
    run 0 hprof-report --cpu --top 1 --frames 0 dump.hprof
    expect_equal "$(grep -c ' at ' "$OUT")" 4
}

# The sample's 55 calls of Chess.score take 34 ms. The copy adds 10 calls and 20 ms, out of Chess.move's own 50.
test_diff_of_method_times() {
    cp "$TESTDATA/samples/old.txt" old.prof
    sed 's/^50 \(.*\) 30$/60 \1 50/' old.prof >new.prof
    run 0 hprof-diff --json old.prof new.prof
    expect_json '[.times.rows[] | [.method, .self_growth_ns / 1e6, .total_growth_ns / 1e6, .growth_calls]]' \
        '[["Chess.score", 20, 20, 10], ["Chess.move", -20, 0, 0]]'
    run 0 hprof-diff --times old.prof new.prof
    expect_match "$OUT" '-20.0 ms +50.0 ms +30.0 ms .* Chess.move$'
    run 0 hprof-diff --html old.prof new.prof
    expect_match "$OUT" 'Chess.score</code> went from 34.0 ms to 54.0 ms'
}

test_overview_shows_the_applications_line() {
    printf '%s\n' 'JAVA PROFILE 1.0.1, created Fri Jan  2 03:04:05 2026' '' -------- '' 'TRACE 300001:' \
        $'\tjava.util.Arrays.copyOf(Arrays.java:3537)' $'\tcom.shop.Cart.add(Cart.java:42)' \
        'SITES BEGIN (ordered by live bytes) Fri Jan  2 03:04:06 2026' \
        '          percent          live          alloc'"'"'ed  stack class' \
        ' rank   self  accum     bytes objs     bytes  objs trace name' \
        '    1 100.00% 100.00%    1024    1      1024     1 300001 byte[]' 'SITES END' >sites.txt
    run 0 hprof-report --top sites.txt
    expect_match "$OUT" 'at com.shop.Cart.add'
    expect_no_match "$OUT" copyOf
    run 0 hprof-report --sites --frames 1 sites.txt
    expect_match "$OUT" 'at java.util.Arrays.copyOf'
}

test_a_profile_finds_a_thread_by_its_id() {
    copy_profile profile.hprof
    run 0 hprof-report --stack 0xca --json profile.hprof
    expect_json '.stack.rows[0].thread' '"worker"'
}
