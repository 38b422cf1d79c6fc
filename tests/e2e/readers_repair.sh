# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# Files from and for other tools: VisualVM, Android's hprof-conv and ProGuard.

# expect_visualvm_opens FILE: once it is repaired, and finds as many orders as we do.
expect_visualvm_opens() {
    local orders
    run 3 hprof-report --histogram --quick --json --class 'ShopHeap$Order' "$1"
    orders=$(jq '.histogram.rows[0].objects' "$OUT")
    expect_between "$orders" 1 3000
    run 1 hprof-validate --repair "whole-$1" "$1"
    run 0 run_visualvm "whole-$1" 'ShopHeap$Order'
    expect_equal "$(cut -d ' ' -f 1 "$OUT")" "$orders"
}

test_visualvm_opens_repaired_dumps() {
    local size file
    copy_shop_dump zeroed.hprof
    size=$(size_of zeroed.hprof)
    head -c $((size * 9 / 10)) zeroed.hprof >cut.hprof
    gzip -1 <zeroed.hprof | head -c -50000 >cut.hprof.gz
    { head -c $((size * 3 / 4)) zeroed.hprof && tail -c $((size / 5)) zeroed.hprof; } >gap.hprof
    dd if=/dev/zero of=zeroed.hprof bs=4096 seek=$((size / 8192)) count=30 conv=notrunc status=none
    for file in cut.hprof cut.hprof.gz gap.hprof zeroed.hprof; do
        expect_visualvm_opens "$file"
    done
}

# A class and a node in the app's heap, a node in the zygote's, and a root of Android's for each.
android_records() {
    local text
    printf %s "$(hex 'JAVA PROFILE 1.0.3')" 00 "$(u4 4 0 0)"
    for text in java.lang.Object app zygote; do
        record 01 "$(string_id "$text")" "$(hex "$text")"
    done
    record 02 "$(u4 1 8 0)" "$(string_id java.lang.Object)"
    record 1C FE "$(u4 65)" "$(string_id app)" 20 "$(u4 8 0 0 0 0 0 0 0 8)" 000000000000 \
        21 "$(u4 64 0 8 0)" 8D "$(u4 64)" 89 "$(u4 128)"
    record 1C FE "$(u4 90)" "$(string_id zygote)" 21 "$(u4 128 0 8 0)"
    record 2C
}

# Android writes classes among the objects, so a cut may take those that VisualVM relies on.
test_visualvm_opens_a_repaired_android_dump() {
    android_records | basenc --base16 --decode | head -c -9 >android.hprof
    run 1 hprof-validate --repair whole.hprof android.hprof
    run 0 run_visualvm whole.hprof java.lang.Object
    expect_match "$OUT" '^2 '
}

test_hprof_conv() {
    local sql="SELECT layout, class.objects, reachable_objects FROM heap, class WHERE name LIKE '%Object'"
    android_records | basenc --base16 --decode >android.hprof
    PATH=$PATH:/usr/lib/android-sdk/platform-tools
    hprof-conv android.hprof all.hprof
    hprof-conv -z android.hprof app.hprof
    run 0 hprof-validate all.hprof
    run 0 hprof-validate app.hprof
    expect_match "$OUT" dangling-root
    load all.hprof
    expect_rows "$sql" 'dalvik|2|2'
    load app.hprof
    expect_rows "$sql" 'dalvik|1|1'
}

# ProGuard inlines Leak.keep into main, and the mapping has to undo that. It reads only old
# classes, and sites need a newer JVM.
test_proguard_mapping() {
    local old new
    old=$("$TESTDATA/../scripts/find-jdks" 8)
    new=$("$TESTDATA/../scripts/find-jdks" 17)
    mkdir classes
    "$old/bin/javac" -J-XX:TieredStopAtLevel=1 -d classes "$TESTDATA/Leak.java"
    run 0 proguard -injars classes -outjars small.jar -libraryjars "$old/jre/lib/rt.jar(java/lang/**)" \
        -dontwarn -printmapping mapping.txt -keepattributes SourceFile,LineNumberTable \
        -renamesourcefileattribute SourceFile -optimizations 'method/inlining/*' \
        -keep 'class Leak { public static void main(java.lang.String[]); }'
    expect_match mapping.txt '^Leak\$Entry -> [a-z]+:'
    run 0 "$new/bin/java" "$(agent heap=all,allocinterval=1)" -cp small.jar Leak 100
    run 0 hprof-report --json --top 0 --mapping mapping.txt --dominators --sites java.hprof
    expect_json '[.dominators.rows[] | select(.class | startswith("Leak$")) | [.field, .class, .objects]]' \
        '[["HOLDER", "Leak$Holder", 1], ["entries", "Leak$Entry[]", 1], ["[]", "Leak$Entry", 100]]'
    expect_json '.sites.rows[] | select(.class == "Leak$Entry" and .live_objects > 0).frames' \
        "[\"Leak.keep(Leak.java:$(line_of Leak 'kept entry'))\", \"Leak.main(Leak.java:31)\"]"
}
