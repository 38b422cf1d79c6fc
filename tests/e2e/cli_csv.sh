# shellcheck shell=bash
# What Python's reader finds in our CSV.

# expect_cell TEXT EXPECTED: for a cell between two others. EXPECTED is in JSON.
expect_cell() {
    run 0 hprof-query --format csv profile.hprof "SELECT 1 AS a, '$1' AS b, 2 AS c"
    python3 -c 'import csv, json, sys; print(json.dumps(list(csv.reader(open(sys.argv[1], newline="")))))' \
        "$OUT" >parsed
    mv parsed "$OUT"
    expect_json . "[[\"a\", \"b\", \"c\"], [\"1\", $2, \"2\"]]"
}

test_line_breaks_and_tabs_are_kept() {
    copy_profile profile.hprof
    expect_cell $'a\nb' '"a\nb"'
    expect_cell $'a\rb' '"a\rb"'
    expect_cell $'\na\t"é",\r\n\n' '"\na\t\"é\",\r\n\n"'
}

test_other_controls_are_escapes() {
    copy_profile profile.hprof
    expect_cell $'\e[2J\n\b\u009B\u202E' '"\\u001B[2J\n\\u0008\\u009B\\u202E"'
}

test_a_formula_is_disarmed() {
    copy_profile profile.hprof
    expect_cell $'=1\n+2' "\"'=1\\n+2\""
    expect_cell $'\t=1' "\"'\\t=1\""
    expect_cell $'\r=1' "\"'\\r=1\""
    expect_cell - '"-"'
}
