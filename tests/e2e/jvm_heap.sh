# shellcheck shell=bash
# What the workloads planted must come back from each JDK's dump.
on_each_jdk

test_shop_counts() {
    copy_shop_dump dump.hprof
    run 0 hprof-report --histogram --class ShopHeap --json dump.hprof
    expect_json '[.histogram.rows[] | {(.class[9:]): [.objects, .reachable_objects]}] | add' \
        '{"Customer": [1000, 1000], "Order": [3000, 3000], "Event": [2000, 2000],
          "Product": [1000, 1000], "Product[]": [1, 1]}'
}

# With a 12-byte header and 4-byte references, an Event and a String take 24 bytes, a Product 32.
test_shop_retained_sizes() {
    local char_bytes=$((JDK_RELEASE > 8 ? 1 : 2)) products=0 number name
    for ((number = 0; number < 1000; number++)); do
        name=product-$number
        products=$((products + 32 + 24 + (16 + ${#name} * char_bytes + 7) / 8 * 8))
    done
    copy_shop_dump dump.hprof
    run 0 hprof-report --histogram --dominators --top 0 --json dump.hprof
    expect_json "class(\"ShopHeap\$Product\").retained_bytes" "$products"
    # Each Event retains all the earlier ones, and yet no byte may count twice.
    expect_json "class(\"ShopHeap\$Event\").retained_bytes" '2000 * 24'
    expect_json 'row("dominators"; "field"; "AUDIT")
                 | [.objects, .folded_objects, .retained_bytes]' '[1, 1999, 2000 * 24]'
    # Orders and Events share the Products, so the catalogue retains only itself.
    expect_json 'row("dominators"; "field"; "CATALOG").retained_bytes' '16 + 1000 * 4'
}

test_shop_leak_leads_the_dominators() {
    copy_shop_dump dump.hprof
    run 0 hprof-report --dominators --class "ShopHeap\$Order" --json dump.hprof
    expect_json '[.dominators.rows[] | [.depth, .class_object // .field]]' \
        '["ShopHeap", "SESSIONS", "table", "[]", "val", "orders", "elementData", "[]"]
         | to_entries | map([.key, .value])'
    expect_json '.dominators.rows[-1] | [.objects, .bytes]' '[3000, 3000 * 32]'
}

# The JDK's own objects add far less than a MiB to each.
test_reachability() {
    run_java -XX:+UseSerialGC -Xms256m -Xmn128m Reachability dump.hprof
    run 0 hprof-report --summary --histogram --class Reachability --json dump.hprof
    expect_json 'summary | [.soft_bytes, .weak_bytes, .finalizer_bytes, .phantom_bytes]
                 | map(. / 1048576 | floor)' '[1, 2, 3, 4]'
    expect_json "class(\"Reachability\$Owner\").retained_bytes" '16 + 16 + 16 + 7 * 1048576'
    expect_json "class(\"Reachability\$Garbage\") | [.objects, .reachable_objects]" '[5, 0]'
    expect_json 'summary | .strong_bytes + .soft_bytes + .weak_bytes + .finalizer_bytes
                 + .phantom_bytes + .unreachable_bytes' 'summary.heap_bytes'
    expect_json 'summary | .metadata_bytes + .encoding_bytes + .heap_bytes' "$(size_of dump.hprof)"
}

# jcmd writes many gzip members, and a record may span two.
test_gzip_from_jcmd_since_17() {
    start_java Layouts
    run_jcmd 'GC.heap_dump -gz=1 dump.hprof.gz'
    gzip --decompress --keep dump.hprof.gz
    run 0 hprof-report --json --top 0 dump.hprof.gz
    expect_json '.source | [.file_bytes, .dump_bytes, .partial]' \
        "[$(size_of dump.hprof.gz), $(size_of dump.hprof), false]"
    expect_json "class(\"Layouts\$Empty[]\").objects" 40
    findings_of dump.hprof.gz >packed.json
    findings_of dump.hprof >plain.json
    expect_same packed.json plain.json
}
