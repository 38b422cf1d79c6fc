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
    for flags in '--values --search=user777@' "--paths=ShopHeap\$Order"; do
        # shellcheck disable=SC2086 # they are several words
        hprof-report --csv $flags theirs.db >here
        # shellcheck disable=SC2086
        "$OTHER_TOOLS/hprof-report" --csv $flags ours.db >there
        expect_between "$(wc -l <here)" 2 1000
        expect_same there here
    done
}
