# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# --entries, --instances, --object and --locals --values, on what Digging.java plants.
on_each_jdk

dump_digging() {
    start_java Digging
    run_jcmd 'GC.heap_dump dump.hprof'
    hprof-import -o db dump.hprof
}

copy_digging() {
    local folder
    folder=$(once digging dump_digging)
    cp "$folder/db" "$folder/expected.txt" .
}

# static NAME: its id.
static() {
    hprof-report --object Digging --json db | jq -r --arg name "$1" '.object.rows[] | select(.name == $name).id'
}

test_values_read_as_java_prints_them() {
    copy_digging
    hprof-report --entries "$(static PRINTED)" --top 0 --format ndjson db | jq -r .value >printed
    expect_same printed expected.txt
    run 0 hprof-report --object Digging --json db
    expect_json 'row("object"; "name"; "DATE").text' '"1969-12-31T23:59:59.999Z"'
    expect_json 'row("object"; "name"; "DURATION").text' '"-1h 30m 0.500s"'
    run 0 hprof-report --object "$(static chain)" --json db
    expect_json 'row("object"; "name"; "open") | [.value, .text]' '["1", "true"]'
}

test_entries_are_paged_and_sorted_over_all() {
    copy_digging
    run 0 hprof-report --entries "$(static SIZES)" --offset 500 --top 2 --json db
    expect_json '.entries | [.rows[].key, .omitted]' '["k500", "k501", 998]'
    run 0 hprof-report --entries "$(static SIZES)" --sort retained_bytes --offset 1 --top 2 --json db
    expect_json '.entries | [(.rows[] | .key, .value), .omitted]' '["k714", "7,984 items", "k571", "7,976 items", 998]'
    run 0 hprof-report --entries "$(static COMPUTING)" --json db
    expect_json '[.entries.rows[] | .key, .value]' '["a", "done"]'
}

test_object_shows_entries_in_place_of_insides() {
    copy_digging
    run 0 hprof-report --object "$(static SIZES)" db
    expect_match "$OUT" 'entry +k1 .*56 items'
    expect_no_match "$OUT" 'table|modCount'
    run 0 hprof-report --object "$(static SIZES)" --json db
    expect_json 'row("object"; "name"; "size").value' '"1000"'
    refused 'try Digging.Link' hprof-report --object Link db
}

test_what_cannot_be_decoded_says_so() {
    copy_digging
    refused 'SubList cannot be decoded' hprof-report --entries "$(static VIEW)" --json db
    run 0 hprof-report --object "$(static VIEW)" db
    expect_match "$OUT" 'cannot be decoded'
    run 0 hprof-query db "SELECT count(*) FROM instances('Digging\$Link') l, items(l.id)"
    expect_message 'Digging.Link cannot be decoded'
}

test_instances_and_their_groups() {
    local link
    copy_digging
    link=$(hprof-query --format ndjson db "SELECT bytes / objects FROM class WHERE name = 'Digging\$Link'" | jq '.[]')
    run 0 hprof-report --instances 'Digging$L*' --offset 1 --top 2 --json db
    expect_json '.instances | [.rows[].retained_bytes, .omitted]' "[999 * $link, 998 * $link, 998]"
    run 0 hprof-report --instances 'Digging$Link' --sort retained_bytes:asc --top 1 --json db
    expect_json '.instances.rows[0].value | test("next=null") and test("colour=RED")' true
    # Each link retains the rest of the chain, which must count once.
    run 0 hprof-report --instances 'Digging$Link' --group-by colour --json db
    expect_json '[.instances.rows[] | .value, .objects, .retained_bytes]' "[\"GREEN\", 750, 1000 * $link, \"RED\", 250, 997 * $link]"
    run 0 hprof-report --instances 'Digging$Link' --group-by colour --sort value:desc --top 1 --json db
    expect_json '.instances | [.rows[].value, .omitted]' '["RED", 1]'
    refused 'has a value at color' hprof-report --instances 'Digging$Link' --group-by color --json db
    refused 'only to --instances' hprof-report --histogram --group-by colour db
}

test_locals_show_values_only_on_request() {
    copy_digging
    run 0 hprof-report --locals --top 0 --json db
    expect_no_match "$OUT" b-secret
    run 0 hprof-report --locals --values --top 0 db
    expect_match "$OUT" b-secret
    refused 'only to --locals' hprof-report --values db
}
