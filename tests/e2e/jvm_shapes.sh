# shellcheck shell=bash
# Heaps with very many of one thing. Nothing is timed, but work that grows with the square of these
# sizes would not end. The counts are those that testdata/Shapes.java was given.

test_thread_locals_along_a_chain() {
    run_java Shapes tlchain 200000 dump.hprof
    run 0 hprof-report --thread-locals --waste --json dump.hprof
    expect_equal "$(jq -c '.["thread-locals"].rows[0] | [.holder, .entries]' "$OUT")" \
        "[\"Shapes\$Link.value\",200000]"
}

# The owner is at the far end of the queue's nodes. It is a library's, so a better one is looked for.
test_thread_locals_in_a_queue() {
    run_java Shapes tlqueue 100000 dump.hprof
    run 0 hprof-report --thread-locals --app other --json dump.hprof
    expect_equal "$(jq -c '.["thread-locals"].rows[0] | [.holder, .entries]' "$OUT")" '["Shapes.ALL",100000]'
}

# Every link points back at the head, which only Shapes.last holds.
test_paths_to_the_head_of_a_ring() {
    local head
    run_java Shapes ring 300000 dump.hprof
    head=$(hprof-query --format ndjson dump.hprof "SELECT object.id FROM class JOIN object ON class_id = class.id
        WHERE name = 'Shapes\$Link' ORDER BY object.retained_bytes DESC LIMIT 1" | jq -r .id)
    run 0 hprof-report --paths "$head" --json dump.hprof
    expect_equal "$(jq -c '[.paths.rows[] | [.holder, .references]]' "$OUT")" '[["Shapes.last",1]]'
}

# Each plugin is one object further down the chain than the one before.
test_paths_along_a_chain_of_loaders() {
    run_java Shapes loaderchain 1000 dump.hprof
    run 0 hprof-report --loaders --json --top 0 dump.hprof
    expect_equal "$(jq -c '[.loaders.rows[].pinned_by[0]? | select(.holder == "app.Plugin.f0") |
        [.steps[] | 1 + .folded] | add] | unique | [length, max - min]' "$OUT")" '[999,998]'
}

# shellcheck disable=SC2016 # the names of nested classes
test_a_cut_search_for_a_thread_local_says_so() {
    run_java CrowdedLocals 3000 many.hprof
    run 0 hprof-report --thread-locals many.hprof
    expect_match "$OUT" 'too many ThreadLocals'
    run 0 hprof-report --thread-locals --json many.hprof
    expect_json '[.["thread-locals"].rows[] | select(.class == "CrowdedLocals$Context") | [.holder, .threads]]' \
        '[["CrowdedLocals$Service.context",100]]'
    run_java CrowdedLocals 30 few.hprof
    run 0 hprof-report --thread-locals few.hprof
    expect_no_match "$OUT" 'too many ThreadLocals'
}

test_report_keeps_to_the_memory_limit() {
    run_java Shapes tlocals 500000 dump.hprof
    hprof-report --thread-locals --paths java.lang.ThreadLocal --json dump.hprof >free.json
    mkdir temp
    if can_limit_memory; then ulimit -d 65536; fi
    run 0 hprof-report --thread-locals --paths java.lang.ThreadLocal --json --memory-limit 64M \
        --temp-dir temp dump.hprof
    expect_same "$OUT" free.json
    run 0 hprof-report --instances java.lang.ThreadLocal --top 0 --format ndjson --memory-limit 64M \
        --temp-dir temp dump.hprof
    expect_equal "$(($(wc -l <"$OUT") >= 250000))" 1 # Shapes keeps every other one
    rmdir temp
}
