# shellcheck shell=bash
# Answers that rest on less than a whole file say so.

# Zeroes the fields of every instance in a HotSpot dump with 8-byte ids, as some sanitisers do.
erase_fields() {
    python3 - "$1" <<'PYTHON'
import sys
data = bytearray(open(sys.argv[1], "rb").read())
number = lambda at, size: int.from_bytes(data[at:at + size], "big")
value_bytes = {2: 8, 4: 1, 5: 2, 6: 4, 7: 8, 8: 1, 9: 2, 10: 4, 11: 8}
root_bytes = {255: 8, 1: 16, 2: 16, 3: 16, 4: 12, 5: 8, 6: 12, 7: 8, 8: 16}

def end_of_class(at):
    statics, at = number(at + 66, 2), at + 68
    for _ in range(statics):
        at += 9 + value_bytes[data[at + 8]]
    return at + 2 + 9 * number(at, 2)

def end_of_sub_record(tag, at):
    if tag == 0x20:
        return end_of_class(at)
    if tag == 0x21:
        size = number(at + 20, 4)
        data[at + 24:at + 24 + size] = bytes(size)
        return at + 24 + size
    if tag == 0x22:
        return at + 24 + 8 * number(at + 12, 4)
    if tag == 0x23:
        return at + 17 + value_bytes[data[at + 16]] * number(at + 12, 4)
    return at + root_bytes[tag]

end = 31
while end < len(data):
    tag, at, end = data[end], end + 9, end + 9 + number(end + 5, 4)
    while tag in (0x0C, 0x1C) and at < end:
        at = end_of_sub_record(data[at], at + 1)
open(sys.argv[1], "wb").write(data)
PYTHON
}

# expect_growth_withheld OLD NEW: of which only the first is whole.
expect_growth_withheld() {
    run 3 hprof-diff "$1" "$2"
    expect_match "$OUT" '^Live before'
    expect_no_match "$OUT" '^Growth|Live after'
    run 3 hprof-diff --html "$1" "$2"
    expect_match "$OUT" 'cannot be compared'
    expect_no_match "$OUT" 'heap shrank'
    run 3 hprof-diff --json "$1" "$2"
    expect_json '.summary.rows[0] | [has("growth_bytes"), .growth_bytes, .growth_percent, .new_bytes]' \
        '[true, null, null, null]'
    expect_json '[.classes.rows[], .owners.rows[]?]' '[]'
}

test_erased_references_are_recognised() {
    copy_shop_dump dump.hprof
    erase_fields dump.hprof
    run 0 hprof-report --json --summary dump.hprof
    expect_json '[.source.caveats[].code]' '["references-erased"]'
    run 0 hprof-report --top dump.hprof
    expect_match "$OUT" '\(--histogram\)'
    expect_no_match "$OUT" '\(--dominators\)|No problem stands out'
    run 3 hprof-diff --fail-on-growth 1M dump.hprof dump.hprof
    run 0 hprof-report --summary --threads dump.hprof
    expect_no_match "$OUT" '^ +strong|Retained'
    run 0 hprof-report --json --summary --threads dump.hprof
    expect_json '[.summary.rows[0].strong_bytes, .threads.rows[].retained_bytes] | unique' '[null]'
    copy_shop_dump whole.hprof
    expect_growth_withheld whole.hprof dump.hprof
    run 3 hprof-diff --fail-on-growth 1K dump.hprof whole.hprof
}

# expect_loss FILE WORDS SLACK PERCENT...: cut there, it tells a loss of at least half the true one.
expect_loss() {
    local whole percent lost
    whole=$(hprof-report --quick --json --summary "$1" | jq '.summary.rows[0].heap_bytes')
    for percent in "${@:4}"; do
        head -c $(($(size_of "$1") * percent / 100)) "$1" >"cut$percent.hprof"
        run 3 hprof-report --json --summary "cut$percent.hprof"
        lost=$((100 - 100 * $(jq '.summary.rows[0].heap_bytes' "$OUT") / whole))
        expect_between "$(grep -oP "$2 \K\d+(?=% of the heap is missing)" "$OUT")" $((lost / 2)) $((lost + $3))
    done
}

# join_segments IN OUT: puts the heap into one record, as JDK 8 did below 2 GB.
join_segments() {
    python3 - "$@" <<'END'
import struct, sys
data, at = open(sys.argv[1], "rb").read(), 31
rest, heap = [data[:at].replace(b"1.0.2", b"1.0.1")], []
while at < len(data):
    tag, _, length = struct.unpack_from(">BII", data, at)
    if tag == 0x1C:
        heap.append(data[at + 9 : at + 9 + length])
    elif tag != 0x2C:
        rest.append(data[at : at + 9 + length])
    at += 9 + length
open(sys.argv[2], "wb").write(b"".join([*rest, struct.pack(">BII", 0x0C, 0, sum(map(len, heap))), *heap]))
END
}

test_a_heap_in_one_record_tells_its_loss_by_its_length() {
    copy_shop_dump segments.hprof 10000
    join_segments segments.hprof whole.hprof
    expect_loss whole.hprof About 3 60 90
}

test_a_cut_dump_tells_its_loss_and_withholds_its_paths() {
    copy_shop_dump whole.hprof 10000
    expect_loss whole.hprof 'At least' 1 40 60 90
    run 3 hprof-report --html cut60.hprof
    expect_match "$OUT" 'Largest class'
    expect_no_match "$OUT" '"kind": ?"treemap"|of the live heap'
    expect_growth_withheld whole.hprof cut60.hprof
    run 3 hprof-diff --fail-on-growth 1K cut60.hprof whole.hprof
}

# Version 1 stored neither restored holders nor an estimate of the loss.
test_a_version_1_database_has_caveats_too() {
    run 0 hprof-report --json --summary "$TESTDATA/version-1/shop.db"
    expect_json '.source.caveats | map(select(.code != "estimated"))' '[]'
    cp "$TESTDATA/version-1/shop.db" .
    chmod u+w shop.db
    sqlite3 shop.db "UPDATE source SET partial = 1, damage = 'it was cut';
                     UPDATE heap SET reference_count = 100, dangling_references = 30"
    run 3 hprof-report --json --summary shop.db
    expect_json '[.source.caveats[0].code, .summary.rows[0].strong_bytes]' '["partial", null]'
    expect_match "$OUT" '30% of the references find no object'
}

test_a_dump_that_lacks_only_its_end_claims_no_loss() {
    copy_shop_dump whole.hprof
    head -c -9 whole.hprof >cut.hprof
    run 3 hprof-report --top cut.hprof
    expect_match "$OUT" '\(--dominators\)'
    expect_no_match "$OUT" '% of the heap is missing'
}

test_a_filter_that_matches_nothing_says_so() {
    copy_shop_database dump.db
    run 0 hprof-report --leaks --class NoSuchClass dump.db
    expect_match "$OUT" '^No rows match the filter'
    run 0 hprof-diff --classes --owners --class NoSuchClass dump.db dump.db
    expect_no_match "$OUT" 'Nothing changed'
}

# zero_sector FILE TABLE: in the middle of the rows of the table's first page.
zero_sector() {
    local page
    page=$(sqlite3 "$1" "SELECT min(pageno) FROM dbstat WHERE name = '$2' AND pagetype = 'leaf'")
    dd if=/dev/zero of="$1" bs=512 seek=$((page * 32 - 8)) count=1 conv=notrunc status=none
}

test_a_zeroed_sector_is_an_error() {
    local change
    for change in 'SELECT 1' 'CREATE TABLE mine AS SELECT zeroblob(9000); CREATE INDEX i ON class (bytes)' VACUUM; do
        copy_shop_database dump.db
        sqlite3 dump.db "$change"
        run 0 hprof-validate dump.db
        findings_of dump.db >found.json
        expect_shop_findings found.json
        zero_sector dump.db class
        run 2 hprof-query dump.db 'SELECT sum(length(name) + objects) FROM class'
        expect_match "$ERR" 'database is damaged'
        run 1 hprof-validate dump.db
        rm dump.db
    done
}

# No row starts in these sectors. The shorter name fits in its page, and the longer overflows it.
# Each is in the table and in its indexes.
test_zeros_inside_a_long_row_are_an_error() {
    local length at
    for length in 3000 40000; do
        copy_shop_database sound.db
        sqlite3 sound.db "CREATE TABLE mine AS SELECT CAST(zeroblob(9000) AS TEXT);
            CREATE INDEX a ON class (bytes, name); CREATE INDEX b ON field (name) WHERE is_static;
            CREATE INDEX c ON field (name COLLATE uint); CREATE INDEX d ON field (lower(name), name);
            UPDATE class SET name = printf('%.${length}c', 'q') || 'END' WHERE name = 'ShopHeap'"
        run 0 hprof-validate sound.db
        run 0 hprof-report --histogram sound.db
        grep -abo qEND sound.db >ends
        while IFS=: read -r at _; do
            cp sound.db dump.db
            dd if=/dev/zero of=dump.db bs=512 seek=$((at / 512 - 2)) count=1 conv=notrunc status=none
            run 2 hprof-report --histogram dump.db
            expect_match "$ERR" 'database is damaged'
            run 1 hprof-validate dump.db
        done <ends
        rm sound.db
    done
}

test_a_changed_value_is_an_error() {
    copy_shop_database dump.db
    flip_byte dump.db "$(grep -abo sticky_class dump.db | sed -n '$s/:.*//p')"
    run 1 hprof-validate dump.db
}

test_sampled_sites_give_their_error() {
    run 0 run_java "$(agent heap=sites)" ShopHeap 20000 dump.hprof
    run 0 hprof-report --json --sites --top 0 java.hprof
    expect_json '[.source.caveats[].code]' '["estimated"]'
    expect_json '.sites.rows | max_by(.allocated_bytes).allocated_error_percent
                 < min_by(.allocated_bytes).allocated_error_percent' true
    run 0 hprof-report --sites java.hprof
    expect_match "$OUT" '±[0-9]+%'
    expect_match "$OUT" '^Allocations are estimates'
    run 0 hprof-report --call-tree all --weight allocated java.hprof
    expect_match "$OUT" '^Allocations are estimates'
    run 0 hprof-report --threads --timeline java.hprof
    expect_no_match "$OUT" '^Allocations are estimates'
    expect_match "$OUT" 'Allocated bytes are estimates'
}

# One sample for each 1,000 bytes: a site of 900,000 has 900 and one of 1,600,000 has 1,600. Their
# difference is off by the root of 2,500, which is 50 samples.
test_growth_of_sampled_sites_gives_its_error() {
    local bytes
    copy_shop_database exact.db
    sqlite3 exact.db "INSERT INTO site VALUES (NULL, 'Cart', 1, 900000, 900000, 900000, 900000);
        INSERT INTO site_total (live_bytes, live_objects, allocated_bytes, allocated_objects) VALUES (1, 1, 2000000, 1)"
    for bytes in 900000 1600000; do
        cp exact.db $bytes.db
        sqlite3 $bytes.db "UPDATE site SET live_bytes = $bytes, live_objects = $bytes;
            INSERT INTO property VALUES ('sites', 'sampled'), ('allocation_samples', 2000)"
    done
    run 0 hprof-diff --sites --json 900000.db 1600000.db
    expect_json '.sites.rows[0] | [.live_growth_bytes, (.live_growth_error_bytes / 1000 | round)]' '[700000,100]'
    run 0 hprof-diff --sites --json exact.db 1600000.db
    expect_json '.sites.rows[0].live_growth_error_bytes / 1000 | round' 80
    run 0 hprof-diff --sites 900000.db 1600000.db
    expect_match "$OUT" 'Live growth +± Error'
    sqlite3 1600000.db 'DELETE FROM property'
    run 0 hprof-diff --sites --json exact.db 1600000.db
    expect_json '.sites.rows[0] | [.live_growth_bytes, .live_growth_error_bytes]' '[700000,null]'
}

# A limit on the size of files fails writes as a full disk does.
test_a_recording_on_a_full_disk_says_so() {
    java_classes >/dev/null
    (
        ulimit -f 1
        run_java -XX:-UsePerfData "$(agent cpu=samples,format=b)" NamedThreads </dev/null
    ) 2>&1 | cat >"$ERR"
    expect_match "$ERR" 'writing fails'
    run 0 hprof-report --json --summary java.hprof
    expect_json '[.source.caveats[].code]' '["incomplete-recording"]'
}
