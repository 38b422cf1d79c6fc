# shellcheck shell=bash
# Netty's pools in --off-heap, against its own metrics: see testdata/netty/Pools.java.
# It needs Maven, which fetches the jars.
on_each_jdk

KIB=1024 MIB=1048576

# fetch GROUP:ARTIFACT:VERSION...
fetch() {
    local artifact
    for artifact; do
        MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -q dependency:copy -Dartifact="$artifact" \
            -DoutputDirectory=lib
    done
}

fetch_netty() {
    fetch "io.netty:netty-buffer:$1.Final" "io.netty:netty-common:$1.Final"
}

# dump_pools PACKAGE [ARGUMENT]: Netty's classes are in that package.
dump_pools() {
    sed "s/^import io\.netty/import $1/" "$TESTDATA/netty/Pools.java" >Pools.java
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -cp 'lib/*' Pools.java
    "$JDK/bin/java" -XX:TieredStopAtLevel=1 -Xmx128m -XX:ActiveProcessorCount=2 -cp '.:lib/*' \
        Pools "${@:2}" >netty.json
    run 0 hprof-report --off-heap --top 0 --json dump.hprof
}

netty_says() {
    jq ".$1" netty.json
}

# expect_row FIELD KIND COLUMNS EXPECTED
expect_row() {
    expect_json "[row(\"off-heap\"; \"holder\"; \"Pools.$1\") | select(.kind == \"$2\") | $3]" "[$4]"
}

expect_pools() {
    local dropped=$((300 * (16 * KIB + 64))) kept=$((20 * (16 * KIB + 256)))
    expect_row LEAKY pool '.bytes, .used_bytes, .unreleased_bytes' \
        "$(netty_says LEAKY.direct), $((dropped + kept)), $dropped"
    expect_row LEAKY pool '.live_buffers, .live_bytes, .live_holder' "40, $kept, \"Pools.KEPT\""
    expect_row LEAKY heap-pool '.bytes, .used_bytes, .live_buffers' \
        "$(netty_says LEAKY.heap), $((300 * KIB)), 0"
    expect_row IDLE pool '.bytes, .used_bytes' "$(netty_says IDLE.direct), 0"
    expect_row IDLE heap-pool '.bytes, .used_bytes' "$(netty_says IDLE.heap), 0"
    expect_row HUGE pool '.bytes + .collected_bytes, .live_bytes' \
        "$(netty_says HUGE.direct), $((2 * MIB))"
    expect_json '[row("off-heap"; "holder"; "Pools.LOOSE") | .buffers, .bytes, .kind != "foreign"]' \
        "[3, $(netty_says UNPOOLED.direct), true]"
    # No chunk is counted again, and nothing that was released.
    expect_json '[.["off-heap"].rows[] | select(.kind | test("pool|image") | not)
                  | select(.bytes > 16384) | .holder]' '["Pools.LOOSE"]'
    # Where Netty frees direct memory itself, it keeps a count.
    if ((JDK_RELEASE == 8)); then
        expect_row HUGE pool '.unreleased_bytes, .limit_used_bytes' "$((3 * MIB)), $(netty_says counted)"
    fi
}

expect_pinned() {
    expect_row LEAKY pool .used_bytes "$(netty_says LEAKY.pinned_direct)"
    expect_row LEAKY heap-pool .used_bytes "$(netty_says LEAKY.pinned_heap)"
}

# Most of the 2,000 dropped buffers of 16 KiB show, as chunks that are lost.
expect_adaptive() {
    expect_row adaptive pool '.bytes + .collected_bytes, .live_buffers, .may_use_more' \
        "$(netty_says adaptive.direct), 10, true"
    expect_row adaptive pool ".unreleased_bytes + .collected_bytes > $((20 * MIB))" true
    expect_row adaptive heap-pool '.bytes, .used_bytes' "$(netty_says adaptive.heap), 0"
}

test_netty_4_1_51() {
    fetch_netty 4.1.51
    dump_pools io.netty
    expect_pools
    run 0 hprof-report --off-heap dump.hprof
    expect_match "$OUT" '4\.7 MiB is taken by buffers that were dropped'
}

test_netty_4_1_114() {
    fetch_netty 4.1.114
    dump_pools io.netty adaptive
    expect_pools
    expect_pinned
    expect_adaptive
}

test_netty_4_2_1() {
    fetch_netty 4.2.1
    dump_pools io.netty adaptive
    expect_pools
    expect_pinned
    expect_adaptive
}

test_netty_4_2_7() {
    fetch_netty 4.2.7
    dump_pools io.netty adaptive
    expect_pools
    expect_pinned
    expect_adaptive
}

test_the_copy_in_grpc() {
    fetch io.grpc:grpc-netty-shaded:1.60.0
    dump_pools io.grpc.netty.shaded.io.netty
    expect_pools
    expect_pinned
}
