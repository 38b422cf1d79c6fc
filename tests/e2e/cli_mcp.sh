# shellcheck shell=bash disable=SC2016 # jq's variables
# hprof-mcp in raw lines: the protocol, its answers, and the files that it touches.

# shellcheck source=tests/e2e/lib_mcp.sh
source "$TESTDATA/../tests/e2e/lib_mcp.sh"

ENDLESS='WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r'

initialize() {
    echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"'"$1"'","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}'
}

# OUT gets a list of what the server sends for the lines on stdin.
converse() {
    hprof-mcp | jq -Rn '[inputs | fromjson]' >"$OUT"
}

test_handshake_agrees_on_a_revision() {
    local wanted
    for wanted in 2024-11-05 2025-03-26 2025-06-18 2025-11-25 2026-07-28 1999-01-01; do
        initialize "$wanted"
    done | converse
    expect_json 'map(.result.protocolVersion)' \
        '["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2025-11-25", "2025-11-25"]'
    expect_json '.[0].result | [.capabilities, .serverInfo.name, has("resultType")]' '[{tools: {}}, "hprof-mcp", false]'
}

test_stateless_requests_name_their_revision() {
    {
        mcp_request 1 server/discover
        mcp_request 2 tools/list
        mcp_request 3 tools/list '{"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}'
        mcp_request 4 tools/list '{"_meta": {"io.modelcontextprotocol/clientCapabilities": null}}'
        echo '{"jsonrpc":"2.0","id":5,"method":"tools/list"}'
        mcp_request 6 resources/list
        mcp_request 7 tools/call '{"name": "nothing"}'
        mcp_request 8 tools/call '{"name": "report", "arguments": [1]}'
        echo '{'
    } | converse
    expect_json '.[0].result.supportedVersions[0]' '"2026-07-28"'
    expect_json '.[:2] | map(.result | [.resultType, .ttlMs > 0, .cacheScope, ._meta[].name]) | unique' \
        '[["complete", true, "private", "hprof-mcp"]]'
    expect_json '.[1].result.tools | map([.name, .inputSchema.required[]])' \
        '[["problems", "file"], ["report", "file"], ["query", "file"], ["diff", "old", "new"]]'
    expect_json '.[2:] | map(.error.code)' '[-32022, -32602, -32602, -32601, -32602, -32602, -32700]'
    expect_json '.[2].error.data' '{requested: "2099-01-01", supported: .[0].result.supportedVersions}'
    expect_json '.[8] | has("id")' false
}

test_every_report_is_described() {
    mcp_request 1 tools/list | converse
    jq -r '.[0].result.tools[1].description' "$OUT" >description
    local report
    for report in $(hprof-report --help | sed -nE '/^Reports/,/^$/s/^  --([a-z-]+).*/\1/p') histogram; do
        expect_match description "^- ${report}[ :]"
    done
    expect_match description '^- entries ID: the keys and values'
    expect_json '.[0].result.tools[1].inputSchema.properties | [.top.type, .class.type, has("values")]' \
        '["integer", "string", false]'
}

test_bad_lines_get_errors_and_do_not_end_it() {
    {
        initialize 2025-06-18
        printf '%s\n' '{"jsonrpc":"2.0","method":"notifications/initialized"}' '' $' \r' \
            '{"jsonrpc":"2.0","method":"unknown"}' '{"jsonrpc":"2.0","id":9,"result":{}}' \
            '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":77}}' \
            'not json' $'"\xff"' 7 '[]' '[{"jsonrpc":"2.0","id":1,"method":"ping"}]' \
            '{"jsonrpc":"2.0","id":null,"method":"ping"}' '{"id":2,"method":"ping"}' \
            '{"jsonrpc":"2.0","id":3,"method":"ping\u0000"}' $'{"jsonrpc":"2.0","id":"crlf","method":"ping"}\r'
        head -c 100000 /dev/zero | tr '\0' '[' && echo
        head -c 3000000 /dev/zero | tr '\0' x && echo
        printf '{"jsonrpc":"2.0","id":"unended","method":"ping"}'
    } | converse
    expect_json '.[1:] | map([.id, .error.code // .result])' '[[null, -32700], [null, -32700], [null, -32600],
        [null, -32600], [null, -32600], [null, -32600], [2, -32600], [3, -32601], ["crlf", {}], [null, -32700],
        [null, -32600], ["unended", {}]]'
}

test_a_batch_is_answered_as_one_in_its_revision() {
    copy_shop_database shop.db
    {
        initialize 2025-03-26
        echo '[{"jsonrpc":"2.0","method":"notifications/initialized"}]'
        jq -nc '[{id: 1, method: "tools/call", params: {name: "problems", arguments: {file: "shop.db"}}},
                 {method: "unknown"}, {id: 2, method: "ping"} | .jsonrpc = "2.0"] + [5]'
    } | converse
    expect_json '.[1:] | map(map([.id, .result.isError, .error.code]))' \
        '[[[1, false, null], [2, null, null], [null, null, -32600]]]'
}

test_calls_that_wait_at_the_end_of_input_are_answered() {
    copy_shop_dump shop.hprof
    jq -nc 'range(50) | {file: "shop.hprof", report: "histogram", top: 1, offset: .}' | mcp_answers report |
        jq -r '.histogram.rows[].class' >ours
    hprof-report --histogram --json --top 50 shop.hprof | jq -r '.histogram.rows[].class' >theirs
    expect_same ours theirs
    expect_files ours theirs shop.hprof shop.hprof.db
}

test_an_import_tells_its_progress_when_asked() {
    copy_shop_dump shop.hprof
    mcp_request 1 tools/call '{"name": "problems", "arguments": {"file": "shop.hprof"}, "_meta": {"progressToken": "t"}}' |
        converse
    expect_json '.[:-1] | map([.method, .params.progressToken]) | unique' '[["notifications/progress", "t"]]'
    expect_json '.[:-1] | map(.params.progress)' '[range(1; length)]'
    expect_json '.[-1].result.isError' false
}

test_ping_and_cancel_are_heard_during_a_call() {
    copy_shop_database shop.db
    mcp_start --values
    mcp_call query '{"file": "shop.db", "sql": "SELECT 1"}'
    local id
    for id in '"running"' '"waiting"'; do
        mcp_send "$(mcp_request "$id" tools/call '{"name": "query", "arguments": {"file": "shop.db", "sql": "'"$ENDLESS"'"}}')"
    done
    mcp_send "$(mcp_request 2 ping)"
    mcp_receive
    expect_json .id 2
    for id in waiting running; do
        mcp_send '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"'$id'"}}'
    done
    mcp_call query '{"file": "shop.db", "sql": "SELECT 7 AS n"}'
    expect_json .query.rows '[{n: 7}]'
    mcp_stop
}

# all_pages TOOL ARGUMENTS: prints the rows of that server's every page, and adds each page to `pages`.
all_pages() {
    local arguments=$2
    while [[ $arguments ]]; do
        mcp_call "$1" "$arguments"
        expect_between "$(size_of "$OUT")" 1 24000
        cat "$OUT" >>pages
        jq -c '.[] | objects | .rows[]?' "$OUT"
        arguments=$(jq -c '.[] | objects | .next_page // empty' "$OUT")
    done
}

test_pages_add_up_to_the_whole() {
    copy_shop_database shop.db
    mcp_start --values
    all_pages report '{"file": "shop.db", "report": "histogram", "top": 0}' >rows
    jq -r .class rows >ours
    hprof-report --histogram --json --top 0 shop.db | jq -r '.histogram.rows[].class' >theirs
    expect_same ours theirs
    expect_match pages '"cut":"The page was cut'

    all_pages report '{"file": "shop.db", "report": "dominators", "top": 200}' >rows
    jq -r .id rows | sort >ours
    hprof-report --dominators --json --top 0 shop.db | jq -r '.dominators.rows[].id' | sort >theirs
    expect_same ours theirs

    all_pages report '{"file": "shop.db", "report": "object", "argument": "java.lang.Character", "top": 3}' >rows
    jq -r 'select(.section == "static").name' rows | sort -u >ours
    hprof-query --json shop.db "SELECT name FROM statics('java.lang.Character')" | jq -r '.query.rows[].name' | sort -u >theirs
    expect_same ours theirs

    all_pages query '{"file": "shop.db", "sql": "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 40) SELECT n, zeroblob(600) FROM r"}' >rows
    jq .n rows >ours
    seq 40 >theirs
    expect_same ours theirs
    mcp_stop
}

test_what_is_huge_is_cut_and_says_so() {
    copy_shop_database shop.db
    mcp_ask query "$(jq -nc --arg sql "SELECT replace(hex(zeroblob(500000)), '0', '€') AS big" '{file: "shop.db", $sql}')" --values
    expect_json '.query.rows[0].big | test("^€{1365}…\\[cut: 2995905 more bytes\\]$")' true
    mcp_ask query "$(jq -nc '{file: "shop.db", sql: "SELECT \([range(1500) | "b"] | join(",")) FROM (SELECT zeroblob(3000) AS b)"}')" --values
    expect_between "$(size_of "$OUT")" 1000 9000
    expect_match "$OUT" 'cut: [0-9]+ more columns'

    copy_profile profile.hprof
    hprof-import profile.hprof -o deep.db
    sqlite3 deep.db "WITH RECURSIVE r(n) AS (SELECT 10 UNION ALL SELECT n + 1 FROM r WHERE n < 5000)
        INSERT INTO trace_frame (trace_serial, depth, frame_id) SELECT serial, n, (SELECT min(id) FROM frame) FROM r, trace"
    mcp_ask report '{"file": "deep.db", "report": "cpu"}'
    expect_match "$OUT" 'cut: 49[0-9]+ more; frames=0'
    mcp_ask report '{"file": "deep.db", "report": "cpu", "frames": 0}'
    expect_between "$(size_of "$OUT")" 1000 24000
    expect_match "$OUT" 'cut: 4[0-9]+ items'
}

test_answers_carry_caveats_notes_and_remarks() {
    copy_shop_dump shop.hprof
    head -c 3000000 shop.hprof >cut.hprof
    mcp_ask report '{"file": "cut.hprof", "report": "histogram", "top": 1}'
    expect_json '[.source.partial, any(.source.caveats[]; .code == "partial"), (.warnings | length > 0)]' '[true, true, true]'
    mcp_ask report '{"file": "shop.hprof", "report": "locks"}'
    expect_json '.locks | [.remark, (.note | contains("synchronized"))]' '["No thread waits for a lock.", true]'
}

test_a_problem_leads_on_and_a_diff_finds_its_growth() {
    copy_shop_dump "it's big.hprof" 20000
    copy_shop_dump small.hprof
    mcp_ask problems '{"file": "it'\''s big.hprof"}' --app ShopHeap
    expect_json '.problems.rows[0] | [(.holder | startswith("ShopHeap")), (.next | contains("--app ShopHeap"))]' '[true, true]'
    jq -c '.problems.rows[0].next_calls[]' "$OUT" >calls
    mcp_answers report <calls >"$OUT"
    expect_json '[.[] | .rows? // empty | length]' '[20]'
    mcp_ask diff '{"old": "small.hprof", "new": "it'\''s big.hprof", "report": "classes", "class": "*$Customer"}'
    expect_json '.classes.rows | map(.new_objects - .old_objects)' '[19000]'
}

test_errors_say_what_to_try() {
    copy_shop_database shop.db
    echo hello >notes.txt
    jq -nc '{}, {file: "shop.db"} + ({report: "heap"}, {report: "entries"}, {limit: 1}, {top: -1}, {class: ["a"]},
        {report: "histogram", sort: "size"}, {class: "a\u0000"}), {file: "notes.txt"}' | mcp_answers report |
        jq -r .error >errors
    local pattern
    for pattern in 'newest first: shop.db\.$' 'choose from summary, problems' 'give ID as `argument`' \
        'no argument `limit`; it takes file, .*top' 'top takes' 'one value of the type string' \
        'the columns are .*retained_bytes' 'notes.txt: .*hprof'; do
        expect_match errors "$pattern"
    done
    expect_no_match errors '^null'
    mcp_ask query '{"file": "shop.db", "sql": "SELECT * FROM absent"}' --values
    expect_json '.error | test("no such table.*schema")' true
    mcp_ask query '{"file": "shop.db"}' --values
    expect_json '.schema.object.columns | contains(["dominator_id"])' true
    mcp_ask query '{"file": "shop.db", "table": "reference"}' --values
    expect_json '.schema | map_values(.columns | has("to_id"))' '{reference: true}'
    refused 'not a folder' hprof-mcp shop.db
    refused 'cannot read the folder' hprof-mcp --folder nowhere
}

test_it_reads_only_under_its_folders() {
    mkdir -p dumps/deep dumps-private other
    copy_profile dumps-private/secret.hprof
    cp dumps-private/secret.hprof dumps/deep/own.hprof
    cp dumps-private/secret.hprof other/more.hprof
    ln -s ../dumps-private/secret.hprof dumps/link.hprof
    ln -s ../dumps-private dumps/door
    ln -s deep/own.hprof dumps/inner.hprof
    ln -s /dev/zero dumps/zero.hprof
    mkfifo dumps/fifo.hprof
    printf '%s\n' missing.hprof {../,"$PWD"/,"$PWD"/dumps/../,,file:,"file://$PWD"/}dumps-private/{secret,missing}.hprof \
        link.hprof door/{secret,missing}.hprof zero.hprof fifo.hprof - /dev/stdin deep / |
        jq -R '{file: .}' | mcp_answers report dumps | jq -r .error | sed "s/'.*'/NAME/" | sort -u >errors
    expect_equal "$(<errors)" "there is no regular file NAME under the folders that this server may read. \
Dumps under $PWD/dumps, newest first: deep/own.hprof."

    printf '%s\n' deep/own.hprof inner.hprof dumps/deep/own.hprof "$PWD"/other/more.hprof more.hprof \
        ../{dumps-private,missing}/../dumps/inner.hprof |
        jq -R '{file: ., report: "cpu"}' | mcp_answers report dumps --folder other | jq -s . >"$OUT"
    expect_json 'map(.cpu.rows | length > 0)' '[range(7) | true]'
    mcp_ask diff '{"old": "../dumps-private/secret.hprof", "new": "inner.hprof"}' dumps
    expect_json '.error | startswith("there is no regular file")' true
    expect_equal "$(find . -name '*.db' | sort | paste -sd ' ')" './dumps/deep/own.hprof.db ./other/more.hprof.db'
}

test_a_link_is_never_taken_for_the_database() {
    mkdir dumps
    copy_profile dumps/a.hprof
    hprof-import "$PWD/dumps/a.hprof" -o outside.db
    sqlite3 outside.db "UPDATE method SET full_name = 'outside' || id"
    ln -s ../outside.db dumps/a.hprof.db
    ln -s ../new.db dumps/a.hprof.2.db
    mcp_ask report '{"file": "a.hprof", "report": "methods"}' dumps
    expect_json '.methods.rows | length > 0' true
    expect_no_match "$OUT" outside
    [[ -f dumps/a.hprof.3.db ]]
    expect_files dumps outside.db
}

test_a_read_only_folder_works() {
    # shellcheck disable=SC2317 # mcp_ask calls it
    ((EUID != 0)) || hprof-mcp() { setpriv --bounding-set=-dac_override --inh-caps=-dac_override hprof-mcp "$@"; }
    mkdir dumps temp work
    copy_shop_dump dumps/a.hprof
    chmod a-w dumps
    TMPDIR=$PWD/temp mcp_ask diff '{"old": "a.hprof", "new": "a.hprof", "report": "summary"}' dumps
    expect_json '.summary.rows | length' 1
    expect_nothing find . -name '*.db*'
    mcp_ask problems '{"file": "a.hprof"}' dumps work
    expect_equal "$(find . -name '*.db*')" ./work/a.hprof.db
}

test_files_stay_open_until_they_change() {
    local name
    for name in a b c d e f; do copy_profile $name.hprof; done
    mcp_start
    for name in a b c d e f a; do
        mcp_call report '{"file": "'$name'.hprof", "report": "histogram", "class": "*$Customer"}'
        expect_json .histogram.rows '[]'
    done
    expect_equal "$(find "/proc/$MCP_PROCESS/fd" -lname '*.db' -printf '%l\n' | sort -u | sed 's,.*/,,' | paste -sd ' ')" \
        'a.hprof.db d.hprof.db e.hprof.db f.hprof.db'
    copy_shop_dump a.hprof
    mcp_call report '{"file": "a.hprof", "report": "histogram", "class": "*$Customer"}'
    expect_json '.histogram.rows | map(.objects)' '[1000]'
    mcp_stop
}

test_a_range_and_native_frames_are_arguments() {
    write_timed_profile timed.txt
    mcp_ask report '{"file": "timed.txt", "report": "methods", "from": "2s", "until": "2.105s", "native": true}'
    expect_json '.methods.rows[0] | [.method, .self]' '["inflate",11]'
    expect_json '.source | [.range.until_ms, .caveats[].code]' '[2110,"coarse-range"]'
}
