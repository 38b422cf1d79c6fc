# shellcheck shell=bash disable=SC2016 # jq's variables
# hprof-mcp lets no value out without --values, whichever reports there are.

# shellcheck source=tests/e2e/lib_mcp.sh
source "$TESTDATA/../tests/e2e/lib_mcp.sh"

SECRETS='hunter2|7355608|7,355,608|Ж'

dump_confided() {
    run_java Confided dump.hprof
    hprof-import dump.hprof
}

# What a report's argument may be: the objects that hold the secrets, their classes, and so on.
arguments_for() {
    hprof-query --json dump.hprof.db "
        WITH vault(id) AS (SELECT \"@id\" FROM \"Confided\$Vault\"),
        near(id) AS (SELECT id FROM vault UNION SELECT to_id FROM reference WHERE from_id IN vault
            UNION SELECT value FROM statics('Confided') WHERE type = 'object'
            UNION SELECT field(id, 'letters') FROM vault UNION SELECT field(id, 'failure.detailMessage') FROM vault
            UNION SELECT \"@id\" FROM \"java.lang.ThreadLocal\$ThreadLocalMap\$Entry\" WHERE string(value) GLOB 'hunter2*'
            UNION SELECT * FROM (SELECT key FROM vault, entries(field(vault.id, 'byName')) LIMIT 1)
            UNION SELECT * FROM (SELECT value FROM vault, entries(field(vault.id, 'byName')) LIMIT 1))
        SELECT printf('0x%x', id) AS id FROM near WHERE id" |
        jq -c '[.query.rows[].id, "Confided", "Confided$Vault", "java.lang.String", "char[]",
                "java.lang.IllegalStateException", "hunter", "main", "heap", "all", "1"]'
}

# Each report that the server lists, with each of those if it takes an argument.
write_questions() {
    cp "$(once confided dump_confided)/dump.hprof.db" .
    mcp_request 1 tools/list | hprof-mcp |
        jq -c --argjson arguments "$(arguments_for)" '.result.tools[] | select(.name == "report")
            | .description as $help | .inputSchema.properties.report.enum[] | {file: "dump.hprof.db", report: .}
            | .report as $name | if $help | contains("\n- \($name):") then . else . + {argument: $arguments[]} end' \
            >questions
    expect_match questions '"report":"entries","argument":"0x'
    expect_match questions '"report":"waste"}'
}

test_no_report_shows_a_value_unless_allowed() {
    write_questions
    jq -c '., (select(.report == "object" or .report == "locals") | .ungrouped = true)' questions |
        mcp_answers report >withheld
    echo '{"file": "dump.hprof.db"}' | mcp_answers report >>withheld
    echo '{"old": "dump.hprof.db", "new": "dump.hprof.db"}' | mcp_answers diff >>withheld
    expect_no_match withheld "$SECRETS"

    # A report that refused every question would prove nothing. Those on profiles have no data.
    jq -r 'keys[]' withheld | sort -u >answered
    jq -r .report questions | sort -u | comm -23 - answered |
        { grep -Evx 'call(ers|ees|-tree)|allocated-at' || true; } >unanswered
    expect_empty unanswered

    jq -s 'map(.object | select(.rows[0].class == "Confided$Vault"))[0]' withheld >"$OUT"
    expect_json '.rows[] | select(.name == "password") | [.class, .bytes > 0, (.id | length > 2)]' \
        '["java.lang.String", true, true]'
    expect_json '.withheld | contains("--values")' true
    jq -s 'map(.entries | select(.omitted == 280))[0].rows[0]' withheld >"$OUT"
    expect_json '[.key_class, .class, .retained_bytes, has("key_id")]' '["java.lang.String", "byte[]", 20016, true]'

    jq -c '.values = true' questions | mcp_answers report --values >shown
    local secret
    for secret in hunter2-{string,chars,builder,exception,value,member,key,copy,task,static,thread-local,local} \
        735560800{1,2,3,4} 7355608.25 Ж; do
        expect_match shown "$secret"
    done
    expect_no_match shown '"withheld":"Field'
}

test_no_value_chooses_or_orders_rows_unless_allowed() {
    write_questions
    # The questions and the columns that show a secret when they may.
    jq -c '.values = true' questions | mcp_answers report --values |
        jq -nc --slurpfile questions questions --arg secrets "$SECRETS" '[inputs] | to_entries[]
            | $questions[.key] as $question | [.value[$question.report].rows[]? | to_entries[]
            | select(.value | tostring | test($secrets)) | .key] | unique[] | $question + {sort: .}' |
        jq -sc 'unique_by([.report, .sort])[]' >sorted
    expect_match sorted '"report":"object".*"sort":"name"'
    expect_match sorted '"report":"waste".*"sort":"example"'
    mcp_answers report <sorted >answers
    expect_no_match answers '"rows"'

    jq -c 'del(.sort) | .match = ("hunter2", "7355608")' sorted >matched
    jq -c '.values = true' matched | mcp_answers report --values >answers
    expect_match answers '"waste":.*hunter2-copy'
    mcp_answers report <matched >answers
    expect_no_match answers '"rows":\[\{'

    local refused
    for refused in '"report": "instances", "argument": "Confided$Vault", "group-by": "password"' \
        '"report": "locals", "values": true' '"report": "search", "argument": "hunter2", "values": true'; do
        mcp_ask report "{\"file\": \"dump.hprof.db\", $refused}"
        expect_json '.error | contains("--values")' true
    done
    mcp_ask report '{"file": "dump.hprof.db", "report": "search", "argument": "hunter2"}'
    expect_json .search.rows '[]'
    mcp_ask query '{"file": "dump.hprof.db", "sql": "SELECT 1"}'
    expect_json '.error | contains("--values")' true
}
