# shellcheck shell=bash
# Foreign memory in --off-heap: see testdata/arenas/Arenas.java.
on_each_jdk

KIB=1024

# No collection may clear the planted garbage.
import_arenas() {
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 --enable-preview --release "$JDK_RELEASE" -d . \
        "$TESTDATA/arenas/Arenas.java"
    "$JDK/bin/java" --enable-preview --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 \
        -XX:+UseSerialGC -Xmx256m -Xmn128m -XX:-UseTLAB -XX:MaxDirectMemorySize=77m Arenas >jvm.json
    hprof-import dump.hprof
}

# Sets FOLDER.
report() {
    FOLDER=$(once arenas import_arenas)
    run 0 hprof-report --off-heap --top 0 "$@" "$FOLDER/dump.hprof.db"
}

jvm_says() {
    jq ".$1" "$FOLDER/jvm.json"
}

test_open_arenas_count_once_under_their_fields_since_21() {
    report --json
    expect_json '[.["off-heap"].rows[] | select(.holder // "" | startswith("Arenas"))
                  | [.holder, .kind, .buffers, .views, .bytes]]' "[
        [\"Arenas.automatic\", \"arena\", 3000, 0, $(jvm_says automatic)],
        [\"Arenas.confined\", \"arena\", 5, 0, $((500 * KIB))],
        [\"Arenas.shared\", \"arena\", 1, 2, $((400 * KIB))],
        [\"Arenas.onlyView\", \"arena\", 1, 1, $((300 * KIB))],
        [\"Arenas.mapped\", \"mapped\", 1, 1, $(jvm_says mapped)],
        [\"Arenas.direct\", \"direct\", 1, 0, $((50 * KIB))]]"
}

test_only_an_automatic_arena_is_freed_when_dropped_since_21() {
    report --json
    expect_json '[row("off-heap"; "kind"; "arena") | select(.holder == null) | [.bytes, .collectable]]' \
        "[[$((70 * KIB)), true], [$((60 * KIB)), false]]"
    report
    expect_match "$OUT" 'dropped without close'
}

test_the_limit_on_direct_memory_since_21() {
    report --json
    expect_json 'row("off-heap"; "holder"; "Arenas.direct") | [.limit_bytes, .limit_used_bytes]' \
        "[$((77 * KIB * KIB)), $(jvm_says direct)]"
}

test_the_module_image_is_left_aside_since_21() {
    report --json
    expect_json '.["off-heap"].rows[-1] | [.kind, .bytes]' \
        "[\"module-image\", $(size_of "$(realpath "$JDK/lib/modules")")]"
    report
    expect_match "$OUT" 'Left aside'
}
