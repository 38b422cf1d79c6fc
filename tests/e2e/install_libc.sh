# shellcheck shell=bash
# The libraries of `make dist-bin` on glibc 2.17 and on musl.

SCRIPTS=$TESTDATA/../scripts

unpack() {
    local tarball=("$BUILD"/dist/*-linux-*.tar.gz)
    mkdir tools
    tar -xf "${tarball[-1]}" -C tools --strip-components 1
}

# The launcher finds its JDK from the path of the running program, which here is the loader.
test_agent_and_extension_on_the_oldest_glibc() {
    local old jdk sqlite
    unpack
    old=$("$SCRIPTS/find-tool" glibc) jdk=$("$SCRIPTS/find-jdks" 8) sqlite=$("$SCRIPTS/find-sqlite" 3.34.0)
    mkdir -p jdk/bin classes
    cp "$old/ld-2.17.so" jdk/bin
    ln -s "$jdk/jre" jdk
    "$jdk/bin/javac" -d classes "$TESTDATA/ShopHeap.java"
    LD_DEBUG=files LD_DEBUG_OUTPUT=loaded run 0 jdk/bin/ld-2.17.so --library-path "$old" "$jdk/bin/java" \
        "-agentpath:$PWD/tools/lib/libhprof.so=cpu=samples,heap=dump,monitor=y" -cp classes ShopHeap 20000
    cat loaded.* >loaded
    expect_match loaded "calling init: $old/libc.so.6"
    load java.hprof
    expect_equal "$(property walker)" hotspot
    expect_between "$(samples_in ShopHeap.main)" 1 10000
    run 0 "$old/ld-2.17.so" --library-path "$old:$sqlite/lib:$sqlite/../lib" "$sqlite/bin/sqlite3" "$OUTPUT/db" \
        '.load tools/lib/libhprof_sqlite' "SELECT count(*) FROM instances('ShopHeap\$Order')"
    expect_equal "$(<"$OUT")" 60000
}

# No JDK for musl is at hand. This stands in for its launcher.
make_musl_java() {
    mkdir -p jdk/bin
    musl-gcc -I"$JDK/include" -I"$JDK/include/linux" "$TESTDATA/native/launcher.c" -o jdk/bin/java
}

test_a_musl_program_gets_its_agent_and_loads_it() {
    unpack
    make_musl_java
    run 0 tools/bin/hprof-record --cpu samples -- jdk/bin/java
    expect_equal "$(<"$OUT")" "loaded $PWD/tools/lib/libhprof-musl.so"
    expect_match "$ERR" '^hprof: ' # it has run, and found no JVM
    run 1 jdk/bin/java "-agentpath:$PWD/tools/lib/libhprof.so="

    printf '#!/bin/sh\nprintenv JAVA_TOOL_OPTIONS\n' >script && chmod +x script
    JAVA_HOME=$PWD/jdk run 0 tools/bin/hprof-record -- ./script
    expect_match "$OUT" '/libhprof-musl\.so='
    JAVA_HOME='' PATH=$PWD/jdk/bin:$PATH run 0 tools/bin/hprof-record -- ./script
    expect_match "$OUT" '/libhprof-musl\.so='
    JAVA_HOME=$PWD/jdk run 0 tools/bin/hprof-record -- env "$PWD/script"
    expect_match "$OUT" '/libhprof-musl\.so='
    JAVA_HOME=$JDK run 0 tools/bin/hprof-record -- ./script
    expect_match "$OUT" '/libhprof\.so='

    rm tools/lib/libhprof-musl.so
    refused 'runs on musl.* is for glibc' tools/bin/hprof-record -- jdk/bin/java
}

# This JVM only looks like one on musl, so the file that it should get is a marked copy of the other.
test_attaching_into_a_container_with_musl() {
    unshare --mount true || skip 'we may not make namespaces'
    [[ $JDK != /tmp/* ]] || skip "the container's own /tmp would hide this JDK"
    unpack
    mv tools/lib/libhprof.so tools/lib/libhprof-musl.so
    echo 'not this one' >tools/lib/libhprof.so
    cc -shared -x c /dev/null -o ld-musl-x86_64.so.1
    cp "$(java_classes)"/Remote*.class .
    # shellcheck disable=SC2016 # for the inner shell
    start_remote_by unshare --mount sh -c 'mount -t tmpfs tmpfs /tmp && cp ./*.class ld-musl* /tmp &&
        cd /tmp && LD_PRELOAD=/tmp/ld-musl-x86_64.so.1 exec "$0" Remote' "$JDK/bin/java"
    run 0 tools/bin/hprof-record -p "$JAVA_PID" -d 0.01 --cpu samples
    load "/proc/$JAVA_PID/root/tmp/java.hprof"
    expect_equal "$(property reported)" y
    # musl opens the file again for each command.
    cmp "/proc/$JAVA_PID"/root/tmp/libhprof-*.so tools/lib/libhprof-musl.so
    end_remote
}
