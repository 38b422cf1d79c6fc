# shellcheck shell=bash
# Threads' names, stacks and retained sizes, which a JVM's dump gives only through its objects.
on_each_jdk

MEBIBYTES_BY_NAME='map({(.name): (.retained_bytes / 1048576 | floor)}) | add'

test_names_and_retained_sizes() {
    copy_threads_dump dump.hprof
    run 0 hprof-report --threads --top 0 --json dump.hprof
    expect_json "[row(\"threads\"; \"group\"; \"planted\")] | $MEBIBYTES_BY_NAME" \
        '{"plain": 1, "Käse": 2, "线程 нить 🧵": 3, "=<b>\"a\",\n\u001b[31m&": 4}'
    expect_json '[row("threads"; "name"; "main", "plain") | {(.name): [.group, .daemon]}] | add' \
        '{"main": ["main", false], "plain": ["planted", true]}'
}

# Thread.print's frames, less the module that it names from JDK 9.
test_stack_is_the_jvms() {
    copy_threads_dump dump.hprof jvm.txt
    sed -nE '/^"plain"/,/^$/ { s/\([a-z.]+@[^/]*\//(/; s/^\tat //p }' jvm.txt >jvm.frames
    expect_equal "$(grep -c '\.descend(NamedThreads.java:' jvm.frames)" 3
    run 0 hprof-report --threads --thread plain --json dump.hprof
    jq -r '.threads.rows[].frames[]' "$OUT" >our.frames
    expect_same our.frames jvm.frames
}

# A parked virtual thread's frames lie in a StackChunk, whose size is not that of its fields.
test_virtual_thread_sizes_since_21() {
    local class
    copy_threads_dump dump.hprof jvm.txt
    run 0 hprof-report --histogram --top 0 --json dump.hprof
    for class in java.lang.VirtualThread jdk.internal.vm.StackChunk; do
        expect_json "class(\"$class\") | [.objects, .bytes]" \
            "$(awk -v class="$class" '$4 == class { print "[" $2 "," $3 "]" }' jvm.txt)"
    done
}

# JDK 21 writes neither roots nor a trace for a parked virtual thread.
test_virtual_thread_stacks_since_22() {
    copy_threads_dump dump.hprof
    run 0 hprof-report --threads --thread virtual --json dump.hprof
    expect_json ".threads.rows | $MEBIBYTES_BY_NAME" '{"virtual": 5, "virtual 线程": 6}'
    expect_json '[.threads.rows[].frames | map(capture("Holder\\.(?<name>[a-z]+)").name)]' \
        '["hold", "descend", "descend", "descend", "run"] | [., .]'
}
