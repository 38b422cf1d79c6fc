# shellcheck shell=bash
# shellcheck disable=SC2016 # Java's nested classes
# What threads, executors, native buffers and wasteful fields hold: see testdata/Holders.java.
on_each_jdk

KIB=1024 MIB=1048576 ARRAY_HEADER=16

# No collection may clear the planted garbage. Without TLABs, no fillers swell the dump.
import_holders() {
    run_java -XX:+UseSerialGC -Xmn128m -XX:-UseTLAB Holders dump.hprof
    hprof-import dump.hprof
}

report() {
    local folder
    folder=$(once holders import_holders)
    run 0 hprof-report "$@" "$folder/dump.hprof.db"
}

# expect_rows REPORT HOLDER COLUMNS EXPECTED: of the rows whose holder starts so.
expect_rows() {
    expect_json "[.[\"$1\"].rows[] | select(.holder // \"\" | startswith(\"$2\")) | [$3]]" "$4"
}

test_thread_locals_by_declaring_field() {
    report --thread-locals --json
    expect_rows thread-locals Holders '.holder, .class, .threads, .retained_bytes, .shared_bytes' \
        '[["Holders$Clerk.SCRATCH", "byte[]", 6, '$((2100 * KIB + 6 * ARRAY_HEADER))', 0],
          ["Holders$Formats.perThread", "char[]", 6, '$((6 * (2 * KIB + ARRAY_HEADER)))', 0],
          ["Holders$Clerk.SHARED", "long[]", 6, 0, '$((8 * KIB + ARRAY_HEADER))']]'
    expect_json '.["thread-locals"].rows[0].thread' '"clerk-6"'
    expect_json 'row("thread-locals"; "class"; "short[]") | [.stale, .holder, .entries, .retained_bytes]' \
        "[true, null, 2, $((2 * (200 * KIB + ARRAY_HEADER)))]"
}

test_thread_locals_of_one_thread() {
    report --thread-locals --thread clerk-3 --json
    expect_json '.["thread-locals"].rows[0] | [.threads, .retained_bytes]' \
        "[1, $((300 * KIB + ARRAY_HEADER))]"
}

# Together the clerks retain more than the hoarder, though each retains less.
test_identical_stacks_are_one_row_for_people() {
    report --threads --top 2
    expect_equal "$(grep -c 'at Holders$Clerk.run' "$OUT")" 1
    expect_equal "$(awk '/^ *[0-9.]+ MiB/ { print $1, $NF }' "$OUT" | paste -sd ,)" \
        '2.5 clerk-6,2.0 hoarder'
    expect_match "$OUT" '6 threads have this stack: this one \(60.* KiB\), clerk-5, .* and 2 more'
    report --threads --thread clerk --json
    expect_json '[.threads.rows[] | [.name[6:], .same_stack, (.retained_bytes / 102400 | floor)]]' \
        '[["6", 6, 6], ["5", 6, 5], ["2", 6, 4], ["4", 6, 4], ["1", 6, 3], ["3", 6, 3]]'
    report --threads --match "$(jq -r '.threads.rows[0].id' "$OUT")" --json
    expect_json '[.threads.rows[].name[6:]] | sort' '["1", "2", "3", "4", "5", "6"]'
}

test_locals_name_the_frame() {
    report --locals --json
    expect_json '.locals.rows[0] | [.thread, .class, .retained_bytes, .owned, .frame[:14]]' \
        "[\"hoarder\", \"int[]\", $((2 * MIB + ARRAY_HEADER)), true, \"Holders.hoard(\"]"
    report --locals --thread unbounded --class java.util.concurrent.ThreadPoolExecutor
    expect_equal "$(grep -c ' no .*ThreadPoolExecutor  ' "$OUT")" 1
}

# IDLE and CALM are not among them.
test_backed_up_executors() {
    report --queues --json
    expect_json '[.queues.rows[] | [.holder, .tasks, .bound, .workers, .contents]]' \
        '[["Holders$Pools.TIMEOUTS", 1500, null, 1, "600 Holders$Quote, 900 cancelled but not removed"],
          ["Holders$Pools.UNBOUNDED", 500, null, 3, "300 Holders$Mail, 200 Holders$Quote"],
          ["Holders$Pools.SINGLE", 40, null, 1, "40 Holders$Mail"],
          ["Holders$Pools.FORKS", 30, null, 1, "30 Holders$Mail"],
          ["Holders$Pools.BOUNDED", 8, 8, 2, "8 Holders$Mail"]]'
    expect_json '[.queues.rows[] | any(.frames[]; startswith("Holders.block("))]' \
        '[false, true, true, true, true]'
    expect_json '[.queues.rows[2:][] | .retained_bytes > .tasks * 1024]' '[true, true, true]'
}

test_buffers_count_once_despite_their_views() {
    report --off-heap --top 0 --json
    expect_rows off-heap Holders ".holder, .kind, .buffers, .bytes / $MIB, .collectable" \
        '[["Holders$Buffers.index", "mapped", 1, 5, false],
          ["Holders$Buffers.POOL", "direct", 4, 4, false],
          ["Holders$Buffers.sliver", "direct", 1, 3, false]]'
    # Up to JDK 11 a view holds the view that it was made from.
    expect_rows off-heap 'Holders$Buffers.POOL' .views "[[$((JDK_RELEASE <= 11 ? 16 : 8))]]"
}

test_buffers_that_a_collection_would_free() {
    report --off-heap --top 0 --json
    expect_json "[row(\"off-heap\"; \"collectable\"; true) | [.kind, .buffers, .bytes / $MIB]]" \
        '[["direct", 3, 6], ["mapped", 1, 1]]'
}

# For each of 1,000 rows. The first of the flags is no duplicate, but the strings repeat literals.
test_waste_by_field() {
    local string=24 list=24 set=16 map=48 long=24
    report --waste --top 0 --json
    expect_rows waste 'Holders$Row.' '.holder[12:], .kind, .objects, .wasted_bytes / .objects' "[
        [\"tags\", \"underfilled collections\", 1000, $(((100 - 2) * 4))],
        [\"guarded\", \"underfilled collections\", 1000, $(((100 - 4) * 4))],
        [\"options\", \"underfilled collections\", 1000, $(((64 - 2) * 4))],
        [\"cleared\", \"empty collections\", 1000, $((set + map + ARRAY_HEADER + 16 * 4))],
        [\"country\", \"duplicate strings\", 1000, $((string + ARRAY_HEADER + 16))],
        [\"flags\", \"duplicate arrays\", 999, $((ARRAY_HEADER + 16))],
        [\"city\", \"duplicate strings\", 1000, $string],
        [\"notes\", \"empty collections\", 1000, $list],
        [\"stamp\", \"boxed numbers\", 1000, $((long + 4 - 8))]]"
    expect_rows waste 'Holders$Row.country' .example '[["Ελληνική"]]'
    expect_json '[row("waste"; "kind"; "boxed numbers") | select(.objects >= 128) | .holder]' \
        '["Holders$Row.stamp"]'
}

test_a_jvm_is_not_android() {
    report --android
    expect_match "$OUT" "none of Android's heaps"
}

test_every_format_names_the_cause() {
    local pair format
    for pair in threads=clerk-6 locals=Holders.hoard thread-locals=Clerk.SCRATCH \
        queues=Pools.UNBOUNDED off-heap=Buffers.POOL waste=Row.tags; do
        for format in text json ndjson csv html; do
            report "--${pair%=*}" --format "$format"
            expect_match "$OUT" "${pair#*=}"
            expect_no_match "$OUT" $'\x1f|u001[fF]'
        done
    done
}
