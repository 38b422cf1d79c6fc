# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# VisualVM must find in a redacted dump what it finds in the original.
on_each_jdk

test_visualvm_reads_a_redacted_dump() {
    local expected
    copy_shop_dump dump.hprof
    expected=$(run_visualvm dump.hprof 'ShopHeap$Order')
    expect_equal "${expected% *}" 3000
    hprof-export --to hprof --redact -o clean.hprof dump.hprof
    run 0 run_visualvm clean.hprof 'ShopHeap$Order'
    expect_equal "$(<"$OUT")" "$expected"
    expect_empty "$ERR"
}
