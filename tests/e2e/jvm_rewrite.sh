# shellcheck shell=bash
# The class-file rewriter against each JVM's verifier, with no agent: see testdata/rewrite.
on_each_jdk

CHECKS=95

# arrays COUNT: statements of 6 bytes, which their probes make 10.
arrays() {
    seq -f 'sink = new int[0]; // %g' "$1"
}

write_large_class() {
    cat <<EOF
class Large {
    static Object sink;
    static int forward(int n) { int i = 0; while (i < n) { i++; $(arrays 4000)
    } return i; }
    static int backward(int n) { do { $(arrays 4000)
    } while (--n > 0); return n; }
    static int either(int n) { if (n == 0) n = 1; else { n = 2; $(arrays 4000)
    } return n; }
    static int tooLarge(int n) { $(arrays 7000)
    return n; }
    static int manyLocals(int n) { $(seq -f 'long v%g = n;' 300) v300 += 300;
        if (n > 0) sink = new int[0]; return (int) v300; }
}
EOF
}

# As Java 8, which has no modules to keep a class out of java.lang.
compile_programs() {
    write_large_class >Large.java
    mkdir classes probes
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -g -source 8 -target 8 -nowarn -d classes \
        Large.java "$TESTDATA"/rewrite/*.java
    mv classes/java probes
}

# run_program BOOT_PATH JVM_FLAG... CLASS ARGUMENT...: the boot path goes before the JDK's classes.
run_program() {
    local boot=("-Xbootclasspath/p:$1")
    ((JDK_RELEASE == 8)) || boot=(--patch-module "java.base=$1")
    run 0 "$JDK/bin/java" "${boot[@]}" -cp "$PROGRAMS/classes" -XX:+UseSerialGC \
        -XX:TieredStopAtLevel=1 "-Ddriver=$BUILD/tests/rewrite" "${@:2}"
}

prepare() {
    [[ -x $BUILD/tests/rewrite ]] || fail "the driver is missing; run make $BUILD/tests/rewrite"
    PROGRAMS=$(once rewrite compile_programs)
}

# run_planted MODES [JVM_FLAG...]
run_planted() {
    run_program "$PROGRAMS/probes" "${@:2}" Probed "$1" "$PROGRAMS/classes"
}

test_planted_calls() {
    prepare
    run_planted tac
    expect_equal "$(<"$OUT")" "$CHECKS checked"
    expect_equal "$(<"$ERR")" $'Large.tooLarge: too much code\nLosesThis.<init>: this is not in local 0'
}

test_planted_calls_of_each_mode() {
    local mode
    prepare
    for mode in t a c; do
        run_planted "$mode"
        expect_equal "$(<"$OUT")" "$((CHECKS - 1)) checked"
    done
}

# A compiler skips a method if an exception could leave it with a lock held.
test_both_compilers_take_synchronized_blocks() {
    local level
    prepare
    for level in 1 4; do
        run_planted tac -Xcomp "-XX:TieredStopAtLevel=$level" -XX:+PrintCompilation \
            -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Planted*::*'
        expect_match "$OUT" " $level +Planted::locked "
        expect_no_match "$OUT" 'SKIPPED|not compilable| gave '
        expect_match "$OUT" "^$CHECKS checked"
    done
}

test_probe_class() {
    local opens=()
    ((JDK_RELEASE == 8)) || opens=(--add-opens java.base/java.lang=ALL-UNNAMED)
    prepare
    run_program "$PROGRAMS/probes" Calibrate
    mv "$OUT" expected
    mkdir -p real/java/lang
    "$BUILD/tests/rewrite" probe-class >real/java/lang/HprofProbe.class
    run_program real -XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationLocal "${opens[@]}" \
        Calibrate call
    expect_same "$OUT" expected
    expect_message 'UnsatisfiedLinkError.*HprofProbe.enter'
}

# rewrite_jdk JAR PART: adds to CLASSES. At most a few huge initializers may be left alone.
rewrite_jdk() {
    local count changed
    run_program "$PROGRAMS/probes" RewriteJdk tac "$@"
    read -r count changed <"$OUT"
    expect_between "$changed" $((count * 3 / 4)) "$count"
    expect_between "$(wc -l <"$ERR")" 0 5
    expect_nothing sed '/too much code$/d' "$ERR"
    CLASSES=$((CLASSES + count))
}

# The JVM also runs on the classes that it verifies.
test_the_jdk_verifies() {
    local compiler=(--patch-module jdk.compiler=compiler.jar) CLASSES=0
    prepare
    if ((JDK_RELEASE == 8)); then
        compiler=(-Xbootclasspath/a:compiler.jar)
        rewrite_jdk base.jar "$JDK/jre/lib/rt.jar"
        rewrite_jdk compiler.jar "$JDK/lib/tools.jar"
    else
        rewrite_jdk base.jar java.base
        rewrite_jdk compiler.jar jdk.compiler
    fi
    run_program "base.jar:$PROGRAMS/probes" "${compiler[@]}" -Xshare:off \
        -XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationLocal Verify base.jar compiler.jar
    expect_between "$(<"$OUT")" $((CLASSES * 99 / 100)) "$CLASSES"
}
