# shellcheck shell=bash
# hprof-serve, through curl. tests/explore/web.c has the cases that need no socket.
# shellcheck disable=SC2016 # classes and jq have $ in them

ENDLESS='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)'

# serve ARGUMENT...: sets SERVER to its process, URL to its first line, and PORT.
serve() {
    : >"$OUTPUT/address"
    env --default-signal=INT hprof-serve "$@" >"$OUTPUT/address" 2>"$OUTPUT/log" &
    SERVER=$!
    trap 'kill "$SERVER" 2>/dev/null || true' EXIT
    until [[ -s $OUTPUT/address ]]; do
        kill -0 "$SERVER" || fail "it ended:" "$(<"$OUTPUT/log")"
        sleep 0.02
    done
    URL=$(<"$OUTPUT/address")
    [[ $URL =~ ^http://127\.0\.0\.1:([0-9]+)/[0-9a-f]{32}/$ ]] || fail "no address: $URL"
    PORT=${BASH_REMATCH[1]}
}

# expect_end STATUS
expect_end() {
    local status=0
    wait "$SERVER" || status=$?
    expect_equal "$status" "$1"
}

web() {
    curl --silent --globoff --noproxy '*' "$@"
}

# get STATUS ADDRESS [CURL_FLAG...]: OUT gets the body.
get() {
    expect_equal "$(web -o "$OUT" -w '%{http_code}' "${@:3}" "$URL$2") $2" "$1 $2"
}

# Each report with a fitting argument, as "NAME ARGUMENT".
reports_with_arguments() {
    local id
    id=$(hprof-report --instances java.util.HashMap --json "$1" | jq -r '.instances.rows[0].id')
    web "${URL}api/about" | jq -r --arg id "$id" '.reports[] | .name + " " + (.argument // "" |
        if . == "" then "" elif test("^(ID|LOADER)") then $id
        else {CLASS: "java.util.HashMap", PATH: "all", TRACE: "1"}[.] // "main" end)'
}

record_shop() {
    run_java "$(agent cpu=samples,interval=1,heap=all,file=shop.hprof)" ShopHeap 2000
    hprof-import shop.hprof
}

copy_recording() {
    local folder
    folder=$(once serve-recording record_shop)
    cp "$folder/shop.hprof.db" "$1"
}

test_every_report_is_that_of_the_command_line() {
    local name argument answered=0
    copy_recording "it's.db"
    serve "it's.db"
    reports_with_arguments "it's.db" >reports
    hprof-report --help | sed -nE '/^Reports/,/^$/s/^  --([a-z-]+).*/\1/p' >names
    expect_equal "$(cut -d ' ' -f 1 reports)" "$(<names)"
    while read -r name argument; do
        if ! hprof-report "--$name" ${argument:+"$argument"} --json "it's.db" >wanted 2>why; then
            get 400 "api/report/$name${argument:+?$name=$argument}"
            expect_equal "hprof-report: it's.db: $(jq -r .error "$OUT")" "$(<why)"
            continue
        fi
        get 200 "api/report/$name${argument:+?$name=$argument}"
        expect_same "$OUT" wanted
        expect_command_agrees "report/$name?top=3&offset=1${argument:+&argument=$argument}"
        answered=$((answered + 1))
    done <reports
    expect_between "$answered" $(($(wc -l <names) - 4)) 99
}

# expect_command_agrees ADDRESS: the view's command runs as printed, and gives its rows.
expect_command_agrees() {
    local command
    get 200 "api/view/$1&data=1"
    command=$(jq -r .command "$OUT")
    jq -cS '.tables[0] | [.name, .rows, .omitted]' "$OUT" >shown
    run 0 bash -c "${command/ / --json }"
    jq -cS 'del(.format_version, .source) | to_entries[0] | [.key, .value.rows, .value.omitted]' \
        "$OUT" >printed
    expect_same shown printed
}

test_flags_formats_queries_and_comparisons() {
    local format
    copy_shop_dump old.hprof
    copy_recording new.db
    serve --app ShopHeap --label a=b old.hprof new.db
    for format in json ndjson csv text; do
        get 200 "api/report/histogram?class=ShopHeap*&sort=objects:asc&top=2&offset=1&format=$format"
        hprof-report --histogram --class 'ShopHeap*' --sort objects:asc --top 2 --offset 1 \
            --label a=b --format "$format" new.db >wanted
        expect_same "$OUT" wanted
    done
    get 200 api/diff/classes
    hprof-diff --classes --json --app ShopHeap --label a=b old.hprof new.db >wanted
    expect_same "$OUT" wanted
    get 200 api/query --data-binary 'SELECT count(*) AS n FROM "ShopHeap$Order"'
    expect_json '.query.rows' '[{n: 6000}]'
    get 200 api/schema
    hprof-query --schema --json >wanted
    expect_same "$OUT" wanted
    expect_command_agrees 'diff/classes?class=ShopHeap$Order'
    expect_command_agrees "query?sql=--+it's%0ASELECT+name+FROM+class&top=2&sort=name"
    expect_command_agrees 'report/leaks?top=1'
}

test_a_jvm_is_offered_no_report_on_android() {
    copy_shop_database shop.db
    serve shop.db
    get 200 api/about
    expect_json '[.reports[] | select(.name == "waste" or .name == "android").is_present]' '[true, false]'
}

test_headers_and_refusals() {
    local address
    copy_shop_database shop.db
    serve shop.db
    for address in '' app.js api/status api/nothing; do
        web -o /dev/null -D headers -H 'Origin: http://example.invalid' "$URL$address"
        expect_match headers "^Content-Security-Policy: default-src 'none';.*frame-ancestors 'none'"
        expect_match headers '^Referrer-Policy: no-referrer'
        expect_match headers '^X-Content-Type-Options: nosniff'
        expect_match headers '^Cache-Control: no-store'
        expect_no_match headers 'Access-Control|unsafe-'
    done
    expect_equal "$(web -o /dev/null -w '%{redirect_url}' "${URL%/}")" "$URL"
    expect_equal "$(web -o /dev/null -w '%{http_code}' "http://127.0.0.1:$PORT/api/about")" 403
    get 403 api/status -H 'Host: example.invalid'
    get 200 api/status -H 'Host: localhost:1'
    get 405 api/status -X DELETE
    get 400 api/diff/classes
    expect_match "$OUT" 'hprof-serve OLD NEW'
    head -c 300000 /dev/zero | tr '\0' ' ' >large
    get 413 api/query --data-binary @large
    expect_failure get 200 api/query --data-binary @large -H 'Transfer-Encoding: chunked'
    expect_failure get 200 "api/status?$(printf '%070000d' 0)"
    get 200 api/status
    # The kernel lists 127.0.0.1 backwards, and 0A is listening.
    expect_match /proc/net/tcp "0100007F:$(printf %04X "$PORT") 00000000:0000 0A"
}

is_answering() {
    web --fail -o /dev/null "${URL}api/status"
}

test_too_many_connections_are_turned_away() {
    local fd held=()
    copy_shop_database shop.db
    serve shop.db
    while ((${#held[@]} < 128)); do
        exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
        held+=("$fd")
    done
    get 503 api/status
    expect_match "$OUT" 'too many connections'
    for fd in "${held[@]}"; do exec {fd}>&-; done
    wait_until is_answering
}

running_threads() {
    cat /proc/"$SERVER"/task/*/stat 2>/dev/null | grep -c ') R ' || true
}

# has_running LEAST MOST
has_running() {
    local count
    count=$(running_threads)
    ((count >= $1 && count <= $2))
}

# start_endless: adds a client that waits for ever to CLIENTS.
start_endless() {
    curl --silent --noproxy '*' --data-binary "$ENDLESS SELECT max(i) FROM n" "${URL}api/query" &
    CLIENTS+=($!)
}

test_slow_work_blocks_nothing_and_ends_with_its_connection() {
    copy_shop_database shop.db
    serve shop.db
    for _ in 1 2 3 4 5; do start_endless; done
    wait_until has_running 5 99
    get 200 'api/report/histogram?class=ShopHeap$Order'
    expect_json 'class("ShopHeap$Order").objects' 3000
    kill "${CLIENTS[@]}"
    wait_until has_running 0 0
    start_endless
    wait_until has_running 1 99
    kill -INT "$SERVER"
    expect_end 130
}

test_a_large_answer_arrives_whole_and_leaves_no_file() {
    copy_shop_database shop.db
    serve shop.db
    get 200 'api/query?format=csv' --data-binary "$ENDLESS SELECT printf('%0100d', i) AS x FROM n LIMIT 100000"
    { echo x && seq -f %0100g 100000; } >"$OUTPUT/wanted"
    expect_same "$OUT" "$OUTPUT/wanted"
    expect_files shop.db
}

test_a_query_cannot_take_the_memory() {
    local columns
    copy_shop_database shop.db
    serve shop.db
    columns=$(seq -f 'zeroblob(40000000) || %g' -s , 100)
    get 400 api/query --data-binary "SELECT $columns"
    expect_match "$OUT" 'the query needs more than 512'
    get 200 api/report/summary
}

# The dump comes through a pipe, so the import lasts as long as we like.
serve_half_a_pipe() {
    copy_shop_dump dump.hprof
    mkfifo pipe
    mkdir temp
    # shellcheck disable=SC2094 # it only looks whether the pipe is there
    (head -c 3000000 dump.hprof && until [[ -e go || ! -e pipe ]]; do sleep 0.02; done &&
        tail -c +3000001 dump.hprof) >pipe || true &
    serve --temp-dir temp pipe
}

test_the_address_comes_during_an_import() {
    serve_half_a_pipe
    get 200 api/status
    expect_json '[.ready, .file, (.import.phase | type)]' '[false, "pipe", "string"]'
    touch go
    get 200 api/report/histogram
    expect_json 'class("ShopHeap$Order").objects' 3000
    expect_nothing ls -A temp
}

test_a_signal_ends_an_import_and_leaves_nothing() {
    serve_half_a_pipe
    kill "$SERVER"
    expect_end 143
    expect_nothing ls -A temp
    rm pipe
}

test_what_cannot_be_served() {
    echo 'not a dump' >notes
    refused 'no database in this folder' hprof-serve
    run 2 hprof-report notes
    refused "^hprof-serve: $(sed 's/^[^ ]* //' "$ERR" | tr -c '[:alnum:] \n' .)$" hprof-serve notes
    refused '^hprof-serve: absent: ' hprof-serve absent
    refused 'port' hprof-serve --port 65536 notes
    copy_shop_dump dump.hprof
    hprof-import dump.hprof
    serve
    expect_match "$OUTPUT/log" 'using dump.hprof.db'
    refused "port $PORT is in use" hprof-serve --port "$PORT" dump.hprof
}

test_a_cut_dump_says_so() {
    copy_shop_dump dump.hprof
    head -c -100000 dump.hprof >cut.hprof
    serve cut.hprof
    get 200 api/view/report/histogram
    expect_json '[.source.partial, (.warnings | length > 0)]' '[true, true]'
    wait_until grep -q 'results are partial' "$OUTPUT/log"
}

test_only_the_faces_link_their_libraries() {
    ! is_emulated || skip 'the tools are scripts here'
    local tool
    for tool in "$BUILD"/bin/* "$BUILD"/lib/*; do
        readelf --dynamic "$tool" | sed -nE "s/.*\[lib(microhttpd|ncursesw|gnutls)\..*/${tool##*/} \1/p"
    done >linked
    expect_equal "$(grep -vx 'hprof-browse ncursesw' linked)" 'hprof-serve microhttpd'
}
