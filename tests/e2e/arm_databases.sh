# shellcheck shell=bash
# A database opens on another architecture. tests/arm/run gives its tools in OTHER_TOOLS.

test_both_ways() {
    copy_shop_dump dump.hprof
    hprof-import -o ours.db dump.hprof
    "$OTHER_TOOLS/hprof-import" -o theirs.db dump.hprof
    findings_of theirs.db >read-here
    expect_shop_findings read-here
    PATH=$OTHER_TOOLS:$PATH findings_of ours.db >read-there
    expect_shop_findings read-there
    # These read the chunks, and the first also the stored dump.
    for flag in --search=user777@ "--paths=ShopHeap\$Order"; do
        hprof-report --csv --values "$flag" theirs.db >here
        "$OTHER_TOOLS/hprof-report" --csv --values "$flag" ours.db >there
        expect_between "$(wc -l <here)" 2 1000
        expect_same there here
    done
}
