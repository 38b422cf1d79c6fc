# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# exact=y. The counts follow from Planted.java.
on_each_jdk

# expect_site METHOD 'CLASS|ALLOCATED|LIVE...'
expect_site() {
    expect_rows "SELECT iif(site.class_name LIKE '%Lambda%', 'lambda', site.class_name), allocated_objects, live_objects
                 FROM site JOIN stack USING (trace_serial) WHERE depth = 0 AND method = '$1' ORDER BY 1" "$2"
}

test_every_way_to_allocate_is_counted_once() {
    local each='30000|3000'
    record_java exact=y,depth=4 Planted 30000
    expect_site Planted.plain "Planted\$Plain|$each"
    expect_site Planted.child "Planted\$Child|$each"
    expect_site Planted.tree "Planted\$Tree|$each"
    expect_site 'Planted$Tree.<init>' "Planted\$Tree|$each"
    expect_site Planted.ofJdk "java.lang.StringBuilder|$each"
    expect_site Planted.longs "long[]|$each"
    expect_site Planted.references "Planted\$Plain[]|$each"
    expect_site Planted.grid "double[]|60000|6000 double[][]|$each"
    expect_site Planted.shorts "short[]|$each"
    expect_site Planted.floats "float[]|$each"
    expect_site Planted.lambda "lambda|$each"
    expect_site 'Planted$Twin.copy' "Planted\$Twin|$each"
    expect_site 'Planted$LaterTwin.clone' "Planted\$LaterTwin|$each"
    expect_site Planted.local 'Planted$Local|30000|0'
    expect_rows "SELECT sum(allocated_objects) FROM site WHERE class_name GLOB 'Planted\$[FR]*'
                 GROUP BY class_name" '300 30000 30000'
    expect_equal "$(site_sum allocated_bytes Planted.longs)" $((30000 * (16 + 80)))
    report --sites --method Planted.child
    expect_json '.sites.rows[0] | [.estimated, .frames[0]]' \
        "[false, \"Planted.child(Planted.java:$(line_of Planted child))\"]"
}

test_every_object_in_the_dump_has_its_line() {
    record_java heap=all,exact=y Planted 10000
    run 0 run_java ObjectTraces java.hprof
    expect_match "$OUT" "^1000 Planted.Plain plain:$(line_of Planted plain)\$"
    expect_match "$OUT" "^1000 Planted.Tree <init>:$(line_of Planted twig)\$"
    expect_match "$OUT" "^1000 .J longs:$(line_of Planted longs)\$"
    expect_rows "SELECT count(*), sum(class.objects != counted OR class.bytes != counted_bytes) FROM class JOIN
        (SELECT class_name AS name, sum(live_objects) AS counted, sum(live_bytes) AS counted_bytes FROM site GROUP BY 1)
        USING (name) WHERE name GLOB 'Planted\$[A-Z]*'" '10|0'
}

test_exact_counts_after_attaching() {
    start_remote
    tell Planted 1000
    attach start --exact
    tell Planted 2000
    attach stop
    load java.hprof
    expect_site Planted.child 'Planted$Child|2000|200'
    attach start --exact --exclude '*Parent|*Child'
    tell Planted 3000
    attach stop
    load java.hprof
    expect_site Planted.child 'Planted$Child|3000|300'
}

# The original sees no clone, and counts a class's own object as a large instance of it.
test_objects_equal_the_original_agents_until_8() {
    local counts="SELECT class_name, sum(allocated_objects) FROM site WHERE class_name GLOB 'Planted\$[A-Z]*[a-z]'
                  AND class_name NOT LIKE '%Twin' AND allocated_bytes < 100 * allocated_objects GROUP BY 1" original
    run 0 run_java -agentlib:hprof=heap=sites,cutoff=0,file=original.txt Planted 1000
    load original.txt && original=$(query "$counts")
    [[ $original == *'Tree|2000'* ]] || fail "the original counted $original"
    record_java exact=y,depth=4 Planted 1000
    expect_rows "$counts" "$original"
}

test_probes_are_not_a_default_until_8() {
    run 0 hprof-record -- "$JDK/bin/java" -cp "$(java_classes)" Planted 10
    expect_match "$ERR" 'they take --heap sites'
    load java.hprof
    expect_rows 'SELECT count(*) FROM site' 0
}
