# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# Probes leave a program as it is, and count right, in awkward surroundings.
on_each_jdk

# calls_of METHOD: 0 if it has no row.
calls_of() {
    report --times
    jq --arg method "$1" '[.times.rows[] | select(.method == $method).calls] | add // 0' "$OUT"
}

test_jni_checks_find_nothing_and_isolated_loaders_count() {
    run_java -Xcheck:jni Awkward isolated >plain # JDK 8 finds fault with its own launcher
    record_java cpu=times,exact=y -Xcheck:jni Awkward isolated
    expect_same "$OUT" plain
    expect_equal "$(calls_of 'Awkward$Guest.run')" 3
    expect_equal "$(site_sum allocated_objects 'Awkward$Guest.run')" 3
}

test_a_stack_overflow_leaves_no_call_open() {
    record_java cpu=times,exact=y,depth=2 Awkward overflow
    expect_equal "$(calls_of Awkward.planted)" 5
    expect_equal "$(site_sum allocated_objects Awkward.planted)" 5
    report --callers Awkward.planted
    expect_json '[.callers.rows[].caller]' '["Awkward.lambda$overflow$0"]'
}

test_a_named_module_counts_since_11() {
    mkdir shop
    echo 'module shop {}' >module-info.java
    echo 'package shop; class Till { public static void main(String[] a) { new Till(); } }' \
        >shop/Till.java
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -d module module-info.java shop/Till.java
    record_java cpu=times,exact=y -p module -m shop/shop.Till
    expect_equal "$(calls_of 'shop.Till.<init>')" 1
    expect_equal "$(site_sum allocated_objects shop.Till.main)" 1
}

test_a_security_manager_may_have_probes_until_21() {
    record_java cpu=times '-Djava.security.manager=Awkward$Guard' Awkward isolated
    expect_equal "$(calls_of 'Awkward$Guest.run')" 3
}

test_threads_that_clone_at_once_count_each_copy_once() {
    record_java exact=y,depth=1 Awkward clones
    expect_equal "$(site_sum allocated_objects 'Awkward$Dolly.clone')" 4000
    expect_equal "$(site_sum allocated_objects 'Awkward$Sheep.copy')" 0
}

test_stopping_restores_a_class_whose_namesake_was_refused() {
    start_remote
    tell Awkward twins
    attach --cpu times --include 'Awkward$Fragile' -o first.hprof start
    attach stop
    attach --cpu times --include 'Awkward$Guest' -o second.hprof start
    tell Awkward twins isolated
    attach stop
    end_remote
    load second.hprof
    expect_equal "$(calls_of 'Awkward$Guest.run')" 3
    expect_equal "$(calls_of 'Awkward$Fragile.touch')" 0
}

test_virtual_threads_run_with_probes_in_the_jdk_since_21() {
    record_java 'cpu=times,exact=y,include=*,depth=1' Awkward virtual
    expect_equal "$(calls_of Awkward.planted)" 1000
    expect_equal "$(site_sum allocated_objects Awkward.planted)" 1000
}

test_probes_in_mounting_threads_do_not_deadlock_since_21() {
    record_java 'cpu=times,exact=y,include=*,depth=1' -Djdk.tracePinnedThreads=short Awkward mounts
    expect_equal "$(calls_of Awkward.planted)" 2000
    expect_equal "$(site_sum allocated_objects Awkward.planted)" 2000
}

test_attaching_passes_jni_checks_and_keeps_the_names_of_parameters() {
    cat >Named.java <<'END'
public class Named {
    static class Unlinked { void take(int unseen) {} }
    Named(long first, final String second) {}
    public static void main(String[] words) throws Exception {
        Class<?> unlinked = Unlinked.class;
        if (words.length == 0) return;
        System.out.println(java.util.Arrays.asList(Named.class.getDeclaredConstructors()[0].getParameters()));
        System.out.println(unlinked.getDeclaredMethod("take", int.class).getParameters()[0]);
    }
}
END
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -parameters Named.java
    printf '%s\n' '[long first, final java.lang.String second]' 'int unseen' >names
    start_remote -Xcheck:jni -cp "$(java_classes):."
    tell Named
    attach --cpu times start
    tell Named print
    expect_same said names
    attach stop
    tell Named print
    expect_same said names
    end_remote
}
