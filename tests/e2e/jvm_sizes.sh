# shellcheck shell=bash
# Counts and true sizes, against the class histogram of the JVM that wrote the dump.
on_each_jdk

# Turns GC.class_histogram into "CLASS OBJECTS BYTES" lines, with names as in Java source.
# A dump calls the collector's filler arrays int[].
jvm_rows() {
    jq -Rrn '
        def source_name:
            if test("^\\[Ljdk.internal.vm.Filler") then "int[]"
            elif startswith("[") then .[1:] | (
                if startswith("[") then source_name
                elif startswith("L") then .[1:-1]
                else {Z: "boolean", B: "byte", C: "char", S: "short", I: "int", F: "float",
                      J: "long", D: "double"}[.] end) + "[]"
            else . end;
        [inputs | capture("^ *[0-9]+: +(?<objects>[0-9]+) +(?<bytes>[0-9]+) +(?<class>[^ ]+)")
         | {class: (.class | source_name), objects: (.objects | tonumber),
            bytes: (.bytes | tonumber)}] | '"$COMPARED_ROWS" "$1"
}

COMPARED_ROWS='map(select(.class | startswith("Layouts") or endswith("[]"))) | group_by(.class)[]
    | "\(.[0].class) \(map(.objects) | add) \(map(.bytes) | add)"'

# Writes dump.hprof and jvm.rows. The first collections free what the JVM's start left behind, so
# it tries until the histograms before and after the dump agree.
dump_with_histogram() {
    local try
    for try in 1 2 3 4 5; do
        rm -f dump.hprof
        run_jcmd GC.run GC.class_histogram 'GC.heap_dump dump.hprof' GC.class_histogram >both
        sed '/^Total/q' both >before
        sed '1,/^Total/d' both >after
        jvm_rows before >before.rows
        jvm_rows after >jvm.rows
        if cmp -s before.rows jvm.rows; then return; fi
    done
    fail "the heap still changes after $try dumps:" "$(diff before.rows jvm.rows)"
}

# expect_layout 'NAME HEADER REFERENCE ALIGNMENT' JVM_FLAG...
expect_layout() {
    local layout=$1 mode
    start_java "${@:2}" Layouts
    dump_with_histogram
    expect_equal "$(grep -c '^Layouts[$][A-Za-z]* ' jvm.rows)" \
        "$(grep -c 'static class' "$TESTDATA/Layouts.java")"
    for mode in '' --quick; do
        run 0 hprof-report --summary --histogram --top 0 --json ${mode:+"$mode"} dump.hprof
        jq -r ".histogram.rows | $COMPARED_ROWS" "$OUT" >"our$mode.rows"
        expect_same "our$mode.rows" jvm.rows
        expect_json 'summary | [.layout, .header_bytes, .reference_bytes, .alignment_bytes]
                     | map(tostring) | join(" ")' "\"$layout\""
    done
}

test_default() {
    expect_layout 'compressed 12 4 8'
}

test_parallel_collector() {
    expect_layout 'compressed 12 4 8' -XX:+UseParallelGC
}

# Until JDK 15, compressed class pointers needed compressed oops.
test_no_compressed_oops_until_14() {
    expect_layout 'uncompressed 16 8 8' -XX:-UseCompressedOops
}

test_no_compressed_oops_since_15() {
    expect_layout 'no-compressed-oops 12 8 8' -XX:-UseCompressedOops
}

test_no_compressed_class_pointers() {
    expect_layout 'no-compressed-classes 16 4 8' -XX:-UseCompressedClassPointers
}

test_nothing_compressed_since_15() {
    expect_layout 'uncompressed 16 8 8' -XX:-UseCompressedOops -XX:-UseCompressedClassPointers
}

test_16_byte_alignment() {
    expect_layout 'compressed 12 4 16' -XX:ObjectAlignmentInBytes=16
}

test_compact_headers_since_25() {
    expect_layout 'compact 8 4 8' -XX:+UseCompactObjectHeaders
}

test_compact_headers_without_compressed_oops_since_25() {
    expect_layout 'compact-no-compressed-oops 8 8 8' -XX:+UseCompactObjectHeaders \
        -XX:-UseCompressedOops
}

test_zgc_since_17() {
    expect_layout 'no-compressed-oops 12 8 8' -XX:+UseZGC
}
