# shellcheck shell=bash disable=SC2016 # Java's names have $ in them
# Digging in real recordings: --call-tree, --allocated-at and --match.

# open_to FLAG... -- NAME...: opens the rows of those names in turn. The last level is in OUT.
open_to() {
    local flags=() name
    while [[ $1 != -- ]]; do
        flags+=("$1")
        shift
    done
    report --call-tree all "${flags[@]}"
    for name in "${@:2}"; do
        report --call-tree "$(tree_row "$name" .open)" "${flags[@]}"
    done
}

tree_row() {
    jq -er --arg name "$1" ".\"call-tree\".rows[] | select(.name == \$name) | $2" "$OUT"
}

test_from_a_call_tree_to_the_live_objects_and_their_holder() {
    local traces
    record_java heap=all,exact=y Leak 700
    open_to --weight allocated -- Leak.main
    expect_equal "$(tree_row Leak.keep .objects) $(tree_row Leak.drop .objects)" '1400 1400'
    open_to --weight allocated -- Leak.main Leak.drop
    report --allocated-at "$(tree_row 'long[]' .traces)"
    expect_json '."allocated-at".rows' '[]'

    open_to --weight live -- Leak.main Leak.keep
    expect_equal "$(tree_row 'long[]' '[.total, .estimated] | @csv')" $((700 * 1024)),false
    traces=$(tree_row 'long[]' .traces),$(tree_row 'Leak$Entry' .traces)
    report --allocated-at "$traces"
    expect_json '."allocated-at".rows | group_by(.class) | map([length, .[0].class, (map(.holder) | unique[])])' \
        '[[700, "Leak$Entry", "Leak$Holder.entries"], [700, "long[]", "Leak$Entry.payload"]]'
    run 0 hprof-report --allocated-at "$traces" --class '=Leak$Entry' --top 2 "$OUTPUT/db"
    expect_match "$OUT" '^… 698 more rows'
    expect_match "$OUT" '^Held by Leak.Holder.entries: 700 of these 700 objects\.$'
}

test_sampled_sites_say_that_they_are_estimates_since_11() {
    record_java heap=all,allocinterval=4096 Leak 2000
    open_to --weight live --inverted -- 'long[]' Leak.keep
    expect_equal "$(tree_row Leak.main .estimated)" true
    run 0 hprof-report --allocated-at "$(tree_row Leak.main .traces)" --class '=long[]' "$OUTPUT/db"
    expect_match "$OUT" 'Held by Leak.Entry.payload.* Only the objects that were sampled'
}

test_a_file_without_traces_on_its_objects_says_what_to_record() {
    copy_shop_database shop.db
    run 0 hprof-report --allocated-at 1234 shop.db
    expect_match "$OUT" 'do not say where they were allocated. Record with heap=all'
    copy_profile profile.hprof
    run 0 hprof-report --allocated-at 1 profile.hprof
    expect_match "$OUT" 'holds no heap dump. Record with heap=all'
}

test_method_times_add_up_to_those_of_the_flat_report() {
    local flat
    record_java cpu=times Leak 300
    report --times
    flat=$(jq -c '[.times.rows[] | select(.self_ns > 0) | [.method, .self_ns]] | sort' "$OUT")
    report --call-tree all --inverted
    expect_json '."call-tree".rows | map([.method, .self]) | sort' "$flat"
    expect_json '."call-tree".rows[0].weight' '"time"'
}

test_waits_and_wall_samples_by_thread() {
    local waited
    record_java cpu=wall,monitor=y,thread=y Contention waiter 3
    waited=$(query 'SELECT sum(waited_ns) FROM monitor')
    report --call-tree all --weight waits --by-thread
    expect_json '."call-tree".rows | [(map(.total) | add), (map(.kind) | unique[])]' "[$waited, \"thread\"]"
    report --call-tree all --by-thread
    expect_json 'row("call-tree"; "thread"; "main").total' "$(samples_of main)"
    report --call-tree all --weight running
    expect_json '."call-tree".rows | map(.total) | add // 0' \
        "$(query "SELECT total(samples) FROM sample_state WHERE state = 'running'")"
}

test_match_narrows_a_comparison() {
    copy_shop_dump old.hprof
    copy_shop_dump new.hprof 2000
    run 0 hprof-diff --classes --match 'shopheap ORDER' --json old.hprof new.hprof
    expect_json '.classes.rows | map(select(.class == "ShopHeap$Order").growth_objects)' '[3000]'
    expect_json '.classes | [.omitted, (.rows | all(.class | test("Order")))]' '[0, true]'
}

test_match_finds_a_thread_among_many_with_its_stack() {
    local name
    copy_threads_dump dump.hprof
    run 0 hprof-report --threads --json --top 0 dump.hprof
    name=$(jq -er '.threads.rows | map(select(.same_stack > 1)) | last.name' "$OUT")
    run 0 hprof-report --threads --match "$name" dump.hprof
    grep -qF -- "  $name" "$OUT"
    expect_no_match "$OUT" 'threads have this stack'
}
