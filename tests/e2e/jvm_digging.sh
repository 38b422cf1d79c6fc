# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# --entries, --object, --retains and the other reports for digging, on what Digging.java plants.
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

test_numbers_are_sorted_by_size() {
    copy_digging
    run 0 hprof-report --entries "$(static LONGS)" --sort value:desc --json db
    expect_json '[.entries.rows[].position]' '[3, 1, 0, 4, 2, 5]'
    run 0 hprof-report --entries "$(static SIZES)" --sort value:desc --top 1 --json db
    expect_json '.entries.rows[0].value' '"7,992 items"'
}

test_match_reads_all_of_a_string_or_says_that_it_did_not() {
    copy_digging
    run 0 hprof-report --entries "$(static TEXTS)" --match FAR-END --json db
    expect_json '[.entries.rows[].position]' '[2]'
    run 0 hprof-report --entries "$(static TEXTS)" --match absent db
    expect_no_match "$OUT" 'only what it shows'
    run 0 hprof-report --instances 'Digging$Link' --match absent db
    expect_match "$OUT" 'only what it shows'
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

test_bytes_that_are_text_are_shown_as_text() {
    copy_digging
    run 0 hprof-report --object "$(static REQUEST)" --json db
    expect_json '.object.rows[0] | [.text, .value]' '["GET /cart HTTP/1.1", "18 items"]'
    run 0 hprof-report --object "$(hprof-report --entries "$(static SIZES)" --json db | jq -r '.entries.rows[1].id')" --json db
    expect_json '.object.rows[0].text' '"56 items"'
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

test_the_tree_folds_a_map_and_a_chain() {
    copy_digging
    run 0 hprof-report --retains "$(static SIZES)" --json db
    expect_json 'row("retains"; "field"; "[value]") | [.class, .objects, .retained_bytes]' \
        '["byte[]", 1000, ([range(1000) | 16 + 8 * .] | add)]'
    expect_json '[.retains.rows[] | select(.folded).objects] | sort' '[1, 1000]'
    local values largest
    values=$(jq -r '.retains.rows[0].open' "$OUT")
    run 0 hprof-report --retains "$values" --json db
    expect_json '[.retains.rows[] | .key, .value | values]' '[]'
    run 0 hprof-report --retains "$values" --values --json db
    expect_json '.retains | [.rows[0].key, .rows[0].items, .omitted]' '["k857", 7992, 980]'
    largest=$(jq -r '.retains.rows[0].id' "$OUT")
    run 0 hprof-report --retained-by "$largest" --json db
    expect_json '.["retained-by"].rows | [.[0].class_object, .[1].field, .[1].items, .[-1].field]' \
        '["Digging", "SIZES", 1000, "[value]"]'
    run 0 hprof-report --retains "$(static SIZES)" --values --match 'k857 byte[]' --json db
    expect_json '[.retains.rows[].id]' "[\"$largest\"]"
    run 0 hprof-report --retains "$(static chain)" --json db
    expect_json 'row("retains"; "field"; "<chain>").objects' 999
    refused 'names no row' hprof-report --retains "heap/$largest" db
    refused 'no object has the id' hprof-report --retains 0x1/ db
}

test_a_search_leads_to_a_local_and_its_thread() {
    copy_digging
    run 0 hprof-report --search B-SECRET --json db
    expect_json '.search.rows' '[]'
    run 0 hprof-report --search B-SECRET --values --json db
    expect_json '[.search.rows[].value]' '["b-secret"]'
    local secret
    secret=$(jq -r '.search.rows[0].id' "$OUT")
    run 0 hprof-report --referrers "$secret" --json db
    expect_json '.referrers.rows[0] | [.on_path, .root, .thread]' '[true, "java_frame", "main"]'
    run 0 hprof-report --stack "$(jq -r '.referrers.rows[0].id' "$OUT")" --values --json db
    expect_json '[row("stack"; "id"; "'"$secret"'") | select(.method == "Digging.idle").value]' '["b-secret"]'
    run 0 hprof-report --stack main --top 0 --json db
    expect_no_match "$OUT" b-secret
    expect_json '[row("stack"; "kind"; "frame")][-1].method' '"Digging.main"'
    refused 'no thread has' hprof-report --stack mai db
}

test_many_referrers_point_to_their_groups() {
    local green
    copy_digging
    green=$(hprof-report --entries "$(static PRINTED)" --match GREEN --json db | jq -r '.entries.rows[0].id')
    run 0 hprof-report --referrers "$green" db
    expect_match "$OUT" "^--paths $green groups"
    run 0 hprof-report --paths "$green" --json db
    expect_json '[.paths.rows[] | select(.steps[-1].field == "colour").references] | add' 750
}

test_a_search_takes_any_case_and_any_sign() {
    copy_digging
    run 0 hprof-report --search 'école пРИВ' --values --json db
    expect_json '[.search.rows[].value]' '["ÉCOLE Привет"]'
    run 0 hprof-report --search =b-secret --values --json db
    expect_json '.search.rows' '[]'
}

test_a_loader_leads_to_its_classes_and_their_instances() {
    copy_digging
    run 0 hprof-report --search link --json db
    expect_json '.search.rows[0] | [.name, .objects]' '["Digging$Link", 1000]'
    run 0 hprof-report --classes "$(jq -r '.search.rows[0].loader_id' "$OUT")" --class 'Digging*' --json db
    expect_json 'row("classes"; "class"; "Digging") | [.objects, .static_bytes > 4000000]' '[0, true]'
    run 0 hprof-report --classes "$(jq -r '.classes.rows[0].jar' "$OUT")" --class 'Digging$Link' --json db
    run 0 hprof-report --instances "$(jq -r '.classes.rows[0].class_id' "$OUT")" --json db
    expect_json '.instances.omitted' 980
    refused 'no class is from a jar' hprof-report --classes absent.jar db
}

test_a_thread_leads_to_its_lock_and_who_waits() {
    start_java Browsed
    run_jcmd 'GC.heap_dump dump.hprof'
    run 0 hprof-report --locks --json dump.hprof
    local waiter
    waiter=$(jq -r '.locks.rows[] | select(.owner == "teller").waiter_names[0]' "$OUT")
    run 0 hprof-report --stack "=$waiter" --json dump.hprof
    expect_json 'row("stack"; "kind"; "waits").owner' '"teller"'
    run 0 hprof-report --stack "$(jq -r '.stack.rows[1].owner_id' "$OUT")" --json dump.hprof
    expect_json '[.stack.rows[0].thread, (row("stack"; "kind"; "owns") | .class, .waiters)]' \
        '["teller", "java.util.concurrent.locks.ReentrantLock", 1]'
}
