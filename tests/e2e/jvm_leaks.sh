# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# The reports must name the cause that Culprits planted.
on_each_jdk

# A Session takes 16 bytes, and its state 1,024.
SESSION=1040
MIB=1048576

dump_and_import() {
    local dump
    run_java Culprits "$1" dump.hprof
    for dump in *.hprof; do hprof-import "$dump"; done
}

# plant MODE: gives dump.db, and old.db if the mode dumps twice.
plant() {
    local folder
    folder=$(once "culprits-$1" dump_and_import "$1")
    cp "$folder/dump.hprof.db" dump.db
    if [[ -f $folder/old-dump.hprof.db ]]; then cp "$folder/old-dump.hprof.db" old.db; fi
}

find_leaks() {
    plant "$1"
    run 0 hprof-report --leaks --json dump.db
}

# Runs the first command that the text in OUT suggests.
follow_advice() {
    run 0 bash -c "$(sed -nE '/^ *(next:|Next) +/ { s///p; q }' "$OUT")"
}

frame_at() {
    echo "$1(Culprits.java:$(line_of Culprits "$2"))"
}

test_static_map() {
    find_leaks map
    expect_json '[.leaks.rows[] | [.holder, .class, .items, .allocated_at]]' \
        '[["Culprits.SESSIONS", "java.util.HashMap", 10000, null]]'
    expect_json '.leaks.rows[0].path' \
        '["root (built-in loader) → class Culprits", "Culprits.SESSIONS → java.util.HashMap"]'
    # The sessions, their nodes, the keys that Integer does not cache, the table and the map.
    expect_json '.leaks.rows[0].retained_bytes' "10000 * ($SESSION + 32) + 9872 * 16 + 65552 + 48"
    expect_match "$OUT" '10,000 Culprits.Session'
}

test_overview_leads_with_the_problem() {
    plant map
    touch -d tomorrow newer.db # what a command without a file would take
    run 0 hprof-report --top dump.db
    expect_equal "$(grep -m 1 -F '(--' "$OUT")" 'Problems (--problems)'
    expect_match "$OUT" ' heap +Culprits.SESSIONS$'
    follow_advice
    expect_match "$OUT" 'Culprits.Session'
}

test_each_static_field_is_a_suspect() {
    find_leaks statics
    expect_json '[.leaks.rows[] | [.holder, .items, (.retained_bytes / 102400 | floor)]]' \
        '[["Culprits.images", 90, 90], ["Culprits.prices", 700, 70], ["Culprits.table", null, 51]]'
    expect_json '[.leaks.rows[].percent] | add < 100' true
}

test_chain_is_one_line() {
    find_leaks chain
    expect_json '[.leaks.rows[] | [.holder, .retained_bytes]]' \
        '[["Culprits.history", 50000 * 24 + 49999 * 128 + 16]]'
    run 0 hprof-report --paths 'Culprits$Closed' --json dump.db
    expect_json '[.paths.rows[].path[1:]]' '[["Culprits.history → Culprits$Link",
        "Culprits$Link.next → Culprits$Link (a chain)", "Culprits$Link.payload → Culprits$Closed"]]'
}

test_group_with_two_holders() {
    find_leaks group
    expect_json '[.leaks.rows[] | [.holder, .items, .estimated_bytes]]' \
        "[[\"Culprits.LISTENERS\", 8000, 8000 * $SESSION]]"
    run 0 hprof-report --leaks dump.db
    follow_advice
    expect_match "$OUT" '^ +8,000 .* Culprits.SESSIONS →'
    expect_match "$OUT" '^ +8,000 .* Culprits.LISTENERS →'
}

test_instance_field() {
    find_leaks field
    expect_json '[.leaks.rows[] | [.holder, .items, .path[1:]]]' '[["Culprits$Server.backlog", 8000,
        ["Culprits.server → Culprits$Server", "Culprits$Server.backlog → java.util.LinkedList"]]]'
}

test_one_large_value_of_a_map() {
    find_leaks tenant
    expect_json '[.leaks.rows[] | [.holder, .path[1:3]]]' '[["Culprits$Server.backlog",
        ["Culprits.first → java.util.TreeMap", "[value] → Culprits$Server"]]]'
}

test_local() {
    find_leaks local
    expect_json '[.leaks.rows[] | [.holder, .items]]' \
        "[[\"a local of $(frame_at Culprits.holdInLocal local)\", 8000]]"
}

test_locals_of_many_threads() {
    find_leaks threads
    expect_json '[.leaks.rows[] | [.holder, .next]]' \
        "[[\"a local of $(frame_at Culprits.hoard hoard)\", \"hprof-report --locals dump.db\"]]"
}

test_allocating_line_since_11() {
    run 0 run_java "$(agent heap=all,allocinterval=16384)" Culprits map
    run 0 hprof-report --leaks --json java.hprof
    expect_json '[.leaks.rows[] | [.holder, .allocated_at]]' \
        "[[\"Culprits.SESSIONS\", \"$(frame_at Culprits.addSessions add)\"]]"
}

test_out_of_memory() {
    run 0 run_java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dump.hprof Culprits oom
    run 0 hprof-report --top --json dump.hprof
    expect_json '[.oom.rows[] | [.thread, .thrown_at]]' \
        "[[\"importer\", \"$(frame_at Culprits.runOut oom)\"]]"
    expect_json '[.leaks.rows[].holder]' '["Culprits.LISTENERS"]'
    run_on_terminal 0 40 hprof-report --oom dump.hprof
    expect_match "$OUT" 'importer dump.hprof$'
    cp dump.hprof.db ./-db
    run 0 hprof-report --oom --leaks --json -- -db
    expect_json '[.oom, .leaks | .rows[0].next | endswith(" -- -db")]' '[true, true]'
    run 0 sh -c "$(jq -r '.oom.rows[0].next' "$OUT")"
    expect_match "$OUT" Culprits.runOut
    run 0 hprof-report --top dump.hprof
    expect_equal "$(grep -F '(--' "$OUT" | head -n 2)" $'Problems (--problems)\nOut of memory (--oom)'
    expect_match "$OUT" 'The heap ran out, in thread "importer"'
    run 0 hprof-report --oom dump.hprof
    follow_advice
    expect_match "$OUT" 'at Culprits.runOut'
}

test_no_false_alarm() {
    local mode
    for mode in healthy soft; do
        plant "$mode"
        run 0 hprof-report --top dump.db
        expect_match "$OUT" '^No problem stands out'
        expect_no_match "$OUT" 'Out of memory|next:'
    done
    run 0 hprof-report --loaders --json dump.db
    expect_json '[.loaders.rows[].pins | values]' '[]'
}

test_paths_show_every_holder() {
    local freed=$((16 + 16 + 5 * MIB)) id
    plant holders
    run 0 hprof-report --paths 'Culprits$Document' --json dump.db
    expect_json '[.paths.rows[] | [.holder, .freed_bytes]] | sort' \
        "[[\"Culprits\$Server.current\", $freed], [\"Culprits.LISTENERS\", $freed]]"
    id=$(jq -r '.paths.rows[0].id' "$OUT")
    run 0 hprof-report --paths "$id" --json dump.db
    expect_json '[.paths.rows[] | [.strength, .freed_bytes]]' \
        "[[\"strong\", $freed], [\"strong\", $freed], [\"weak\", null]]"
    expect_json '[.paths.rows[].holder] | sort' \
        '["Culprits$Server.current", "Culprits.LISTENERS", "Culprits.first"]'
    refused 'no class is named Document; try Culprits.Document$' hprof-report --paths Document dump.db
    refused 'no class is named Docment; give its name in full' hprof-report --paths Docment dump.db
    refused 'no object has the id 0x12' hprof-report --paths 0x12 dump.db
}

test_leaked_loaders() {
    plant loaders
    run 0 hprof-report --loaders --json dump.db
    expect_json "[.loaders.rows[] | select(.pins)
                  | [.class, (.pinned_bytes / $MIB | floor), (.pinned_by[] | .holder, .path[-1])]]" \
        '["Culprits$PluginLoader", 3, "Culprits.LISTENERS", "[…] → Culprits$Plugin"] | [., .]'
    expect_json '[.["duplicate-classes"].rows[] | [.class, .loaders]]' '[["Culprits$Plugin", 2]]'
    run 0 hprof-report dump.db
    follow_advice
    expect_match "$OUT" 'pinned by Culprits.LISTENERS'
}

test_loader_pinned_by_another() {
    plant nested
    run 0 hprof-report --loaders --json dump.db
    expect_json "[.loaders.rows[] | select(.pins) | [.pinned_by[].holder, (.pinned_bytes / $MIB | floor)]] | sort" \
        '[["Culprits$Plugin.helper", 3], ["Culprits.LISTENERS", 3]]'
}

test_growth() {
    plant growth
    run 0 hprof-diff --json old.db dump.db
    expect_json '.owners.rows[0] | [.owner, .growth_bytes]' \
        "[\"Culprits.SESSIONS\", 4000 * ($SESSION + 32 + 16) + (8192 - 2048) * 4]"
    expect_json '.owners.rows[1] | [.owner, .growth_bytes]' \
        "[\"Culprits.server → Culprits\$Server.backlog\", -1000 * ($SESSION + 24)]"
    expect_json 'row("classes"; "class"; "Culprits$Session") | [.old_objects, .new_objects, .growth_bytes]' \
        '[9000, 12000, 3000 * 16]'
    expect_json '[.owners.rows[] | select(.growth_bytes < -100000) | .owner | startswith("Culprits.server")] | all' true
    run 0 hprof-diff --owners dump.db dump.db
    expect_match "$OUT" '^Nothing changed'
}

test_a_local_does_not_change_the_owner() {
    plant busy
    run 0 hprof-report --dominators dump.db
    expect_match "$OUT" ' java.util.[A-Za-z]+ \(held by Culprits.Server.backlog\)$'
    run 0 hprof-diff --json old.db dump.db
    expect_json '.owners.rows[0] | [.owner, .growth_bytes]' \
        "[\"Culprits.server → Culprits\$Server.backlog\", 1000 * ($SESSION + 24)]"
}

test_a_tree_has_one_owner() {
    run 0 run_java Branches 1 old.hprof
    run 0 run_java Branches 6 new.hprof
    run 0 hprof-diff --json --top 0 old.hprof new.hprof
    expect_json '[.owners.rows[] | select(.growth_bytes > 100000) | .owner]' '["Branches.ROOT"]'
    run 0 hprof-report --leaks new.hprof
    expect_match "$OUT" 'holds 4,096 byte\[\]'
}

# The two methods swap a quarter and three quarters of the work.
test_cpu_shares() {
    run 0 run_java "$(agent cpu=samples,interval=1,file=before.hprof)" Culprits before
    run 0 run_java "$(agent cpu=samples,interval=1,file=after.hprof)" Culprits after
    run 0 hprof-diff --json before.hprof after.hprof
    expect_json '[.methods.rows[:2][] | [.method, .self_growth_points > 15, .self_growth_points < -15]] | sort' \
        '[["Culprits.parse", false, true], ["Culprits.render", true, false]]'
    refused 'needs two heap dumps' hprof-diff --fail-on-growth 1M before.hprof after.hprof
    refused 'needs a heap dump' hprof-report --fail-on-class Culprits after.hprof
}

# The main thread waits for the worker, so by the clock Burn.work has at most half of the samples.
test_cpu_against_wall_leaves_out_waiting() {
    run 0 run_java "$(agent cpu=samples,file=cpu.hprof)" Burn spin 200
    run 0 run_java "$(agent cpu=wall,file=wall.hprof)" Burn spin 600 worker
    run 0 hprof-diff --json --top 0 cpu.hprof wall.hprof
    expect_json 'summary | [.old_cpu_mode, .new_cpu_mode]' '["samples", "wall"]'
    expect_json 'row("methods"; "method"; "Burn.spin").new_total_percent > 55' true
    run 0 hprof-diff cpu.hprof wall.hprof
    expect_match "$OUT" '^The new file was sampled by the clock'
}

test_sites_say_that_they_are_later_than_the_dump_since_11() {
    run 0 run_java "$(agent heap=all,oom=y,file=full.hprof)" -Xmx32m Overflow 1
    run 0 hprof-report --sites full.hprof
    expect_match "$OUT" 'Live is as of the last flush'
}

test_sites_since_11() {
    run 0 run_java "$(agent heap=sites,allocinterval=4096,file=before.hprof)" Culprits before
    run 0 run_java "$(agent heap=sites,allocinterval=4096,file=after.hprof)" Culprits after
    run 1 hprof-diff --json --fail-on-growth 5M before.hprof after.hprof
    expect_json '.sites.rows[0] | [.class, .method]' '["byte[]", "Culprits.addSessions"]'
    expect_near "$(jq '.sites.rows[0].live_growth_bytes' "$OUT")" $((10000 * 1024)) 15
}

# It grows by 3.2 MiB, from about 10.
test_growth_gate() {
    plant growth
    run 1 hprof-diff --fail-on-growth 3M old.db dump.db
    expect_message 'grew by 3\.. MiB.* more than 3M'
    expect_match "$OUT" Culprits.SESSIONS
    run 1 hprof-diff --fail-on-growth 25% old.db dump.db
    run 0 hprof-diff --fail-on-growth 4M old.db dump.db
    run 0 hprof-diff --fail-on-growth 40% old.db dump.db
    run 0 hprof-diff --fail-on-growth 0 dump.db old.db
    expect_empty "$ERR"
    refused 'takes a size' hprof-diff --fail-on-growth much old.db dump.db
    refused 'name two files' hprof-diff old.db
}

test_class_gate() {
    plant holders
    run 1 hprof-report --fail-on-class 'Culprits$Document' dump.db # by its subclass
    expect_message 'strongly reachable: 1$'
    expect_match "$OUT" Culprits.LISTENERS
    run 1 hprof-report --fail-on-class 'Missing|*$Draft' --json dump.db
    expect_json '.paths.rows | length' 2
    run 0 hprof-report --fail-on-class 'Culprits$Closed' dump.db # only softly held
    expect_empty "$ERR"
    run 0 hprof-report --fail-on-class Missing dump.db
    expect_message 'no class in the dump is named Missing'
}

# expect_in_every_format PATTERN COMMAND...
expect_in_every_format() {
    local format
    for format in text json ndjson csv html; do
        run 0 "${@:2}" --format "$format"
        expect_match "$OUT" "$1"
        expect_no_match "$OUT" $'\x1F|\\\\u001[fF]'
        [[ $format != *json ]] || jq . "$OUT" >/dev/null
    done
}

test_formats() {
    plant growth
    expect_in_every_format Culprits.SESSIONS hprof-diff --owners old.db dump.db
    expect_in_every_format Culprits.Session hprof-diff --classes old.db dump.db
    plant loaders
    expect_in_every_format Culprits.LISTENERS hprof-report --leaks dump.db
    expect_in_every_format Culprits.LISTENERS hprof-report --paths 'Culprits$Plugin' dump.db
    expect_in_every_format Culprits.LISTENERS hprof-report --loaders dump.db
    expect_in_every_format Culprits.Plugin hprof-report --duplicate-classes dump.db
}
