# shellcheck shell=bash
# Labels: storing and replacing them, and how each format carries them.

AWKWARD=$'=SUM(A1)|b=c, "d" \e[2J\n</script><b>é'

stored_labels() {
    sqlite3 "$1" "SELECT group_concat(key || '=' || value, ' ') FROM (SELECT * FROM label ORDER BY key)"
}

# The header's time follows the 19 bytes of the format's name and the 4 of the ids' size.
captured_ms() {
    od -An -tu8 --endian=big -j 23 -N 8 "$1" | tr -d ' '
}

# Replaces OUT with the list of lists that Python's reader finds in it.
parse_csv() {
    python3 -c 'import csv, json, sys; print(json.dumps(list(csv.reader(sys.stdin))))' <"$OUT" >parsed
    mv parsed "$OUT"
}

test_every_tool_carries_them() {
    local time command words labels='{host: "web1", zone: ""}'
    copy_shop_dump dump.hprof
    copy_shop_database old.db
    time=$(captured_ms dump.hprof)
    run 0 hprof-import --label zone= --label=host=web1 dump.hprof
    expect_empty "$ERR"
    expect_equal "$(stored_labels dump.hprof.db)" 'host=web1 zone='
    for command in 'hprof-report --histogram --top 3 dump.hprof' 'hprof-query dump.hprof VALUES(1),(2)' \
        'hprof-diff --summary old.db dump.hprof'; do
        read -ra words <<<"$command"
        run 0 "${words[@]}" --json
        expect_json '.source | [.labels, .captured_ms]' "[$labels, $time]"
        expect_json '[.[].rows?[]? | has("labels")] | unique' '[false]'
        run 0 "${words[@]}" --format ndjson
        expect_json '[.labels, .captured_ms]' "[$labels, $time]"
        run 0 "${words[@]}" --format csv
        parse_csv
        expect_json '[.[0][-3:], (.[1:] | map(.[-3:]) | unique), (map(length) | unique | length)]' \
            "[[\"label_host\", \"label_zone\", \"captured_ms\"], [[\"web1\", \"\", \"$time\"]], 1]"
    done
    expect_files dump.hprof dump.hprof.db old.db
    run 0 hprof-report --top dump.hprof
    expect_match "$OUT" '^Labels +host=web1, zone=$'
}

test_rows_without_labels_are_bare() {
    copy_shop_database db
    run 0 hprof-query --format ndjson db 'SELECT 1 AS labels'
    expect_json . '{labels: 1}'
    run 0 hprof-query --format csv db 'SELECT 1 AS captured_ms'
    expect_equal "$(<"$OUT")" $'captured_ms\n1'
    run 0 hprof-report --summary --json db
    expect_json .source.labels '{}'
    run 0 hprof-report --summary db
    expect_no_match "$OUT" Labels
}

test_a_value_stays_text() {
    local format
    copy_profile profile.hprof
    run 0 hprof-import --label "note=$AWKWARD" --label $'raw=a\xffb' profile.hprof
    for format in text json ndjson csv html; do
        run 0 hprof-report --summary --format "$format" profile.hprof
        expect_match "$OUT" 'SUM.A1'
        expect_no_match "$OUT" $'\e'
    done
    expect_no_match "$OUT" '</script><b>'
    run 0 hprof-report --summary --format ndjson profile.hprof
    expect_equal "$(jq -r .labels.note "$OUT")" "$AWKWARD"
    expect_json .labels.raw '"a\ufffdb"'
    run 0 hprof-report --summary --format csv profile.hprof
    parse_csv
    expect_equal "$(jq -r '.[1][-3]' "$OUT")" \'$'=SUM(A1)|b=c, "d" \\u001B[2J\n</script><b>é'
}

test_a_query_keeps_its_own_columns() {
    local sql='SELECT 1 AS labels, 2 AS captured_ms, 3 AS label_host, max(4, 0)'
    copy_profile profile.hprof # which has no time
    run 0 hprof-query --label host=a --format ndjson profile.hprof "$sql"
    expect_json . "{\"labels:2\": 1, \"captured_ms:2\": 2, label_host: 3, \"max(4, 0)\": 4,
                    labels: {host: \"a\"}, captured_ms: null}"
    run 0 hprof-query --label host=a --format csv profile.hprof "$sql"
    expect_equal "$(<"$OUT")" 'labels,captured_ms:2,label_host:2,"max(4, 0)",label_host,captured_ms'$'\n'"1,2,3,4,a,"
}

test_importing_again() {
    local inode
    copy_shop_dump dump.hprof
    run 0 hprof-import --label host=a --label zone=eu dump.hprof
    ln dump.hprof.db first.db
    inode=$(stat -c %i dump.hprof.db)
    run 0 hprof-import dump.hprof
    run 0 hprof-import --label zone=eu --label host=a dump.hprof
    expect_empty "$ERR"
    expect_equal "$(stat -c %i dump.hprof.db) $(stored_labels dump.hprof.db)" "$inode host=a zone=eu"

    run 0 hprof-import --label host=b dump.hprof
    expect_message 'labels are now the ones given'
    expect_equal "$(stat -c %a dump.hprof.db) $(stored_labels dump.hprof.db)" '600 host=b'
    expect_equal "$(stored_labels first.db)" 'host=a zone=eu' # as a reader that had it open sees it
    findings_of dump.hprof >findings
    expect_shop_findings findings
    expect_files dump.hprof dump.hprof.db first.db findings

    run 0 hprof-import --force dump.hprof
    expect_nothing stored_labels dump.hprof.db
}

test_labels_for_one_run() {
    local input
    copy_shop_dump dump.hprof
    run 0 hprof-report --label host=b --summary dump.hprof
    expect_match "$OUT" '^Labels +host=b$'
    expect_nothing stored_labels dump.hprof.db
    run 0 hprof-import --label host=a --label zone=eu dump.hprof
    for input in dump.hprof dump.hprof.db -; do
        run 0 hprof-report --label host=b --histogram --format ndjson "$input" <dump.hprof
        expect_json .labels '{host: "b"}'
        run 0 hprof-report --label host=c --histogram --quick --format ndjson "$input" <dump.hprof
        expect_json .labels '{host: "c"}'
    done
    expect_equal "$(stored_labels dump.hprof.db)" 'host=a zone=eu'
    expect_files dump.hprof dump.hprof.db
}

test_a_damaged_file() {
    copy_profile profile.hprof
    truncate --size -1 profile.hprof
    run 3 hprof-import --label host=a profile.hprof
    run 1 hprof-import --strict --label host=b profile.hprof
    expect_message 'has errors, which --strict refuses'
    run 3 hprof-query --format csv profile.hprof 'SELECT 1 AS n'
    expect_equal "$(<"$OUT")" $'n,label_host,captured_ms,partial\n'"1,a,,true"
}

test_wrong_labels() {
    local key
    copy_profile profile.hprof
    refused "KEY=VALUE.*not 'host'" hprof-import --label host profile.hprof
    for key in '' Host 1st _a a.b a-b 'a b' é; do
        refused "key is a lower-case letter.*not '$key'" hprof-import --label "$key=x" profile.hprof
    done
    refused 'label host is given twice' hprof-report --label host=a --label host=b profile.hprof
    refused 'at most 64 times' hprof-import --label=k{1..65}=x profile.hprof
    expect_files profile.hprof
    run 0 hprof-import --label=k{64..1}=x profile.hprof
    expect_equal "$(sqlite3 profile.hprof.db 'SELECT count(*) FROM label')" 64
}
