# shellcheck shell=bash
# Collections and text in each JDK's dump, against what Java itself says of them.
# shellcheck disable=SC2016 # the names of Java's nested classes have a $
on_each_jdk

# dump_containers [JVM_FLAG...]
dump_containers() {
    run_java "$@" Containers dump.hprof
    hprof-import dump.hprof
}

# lines DB SQL: the first column of each row.
lines() {
    hprof-query --format ndjson "$@" | jq -r 'first(.[])'
}

# text_of ID: SQL for what the workload's toString gives.
text_of() {
    echo "iif($1 IS NULL, 'null', coalesce(string($1), string(field($1, 'name')), '?'))"
}

# expect_decoded FOLDER
expect_decoded() {
    lines "$1/dump.hprof.db" "
        WITH c AS (SELECT string(name) AS name, string(how) AS how, subject
                   FROM \"Containers\$Case\")
        SELECT name || ' size ' || length_of(subject) FROM c WHERE how != 'text'
        UNION ALL SELECT name || ' item ' || iif(how = 'ordered', position || ' ', '')
                         || $(text_of id) FROM c, items(subject)
        UNION ALL SELECT name || ' entry ' || $(text_of key) || ' ' || $(text_of value)
                  FROM c, entries(subject)
        UNION ALL SELECT name || ' text ' || lower(hex(string(subject))) FROM c
                  WHERE how = 'text' AND string(subject) NOT NULL" | LC_ALL=C sort >decoded
    LC_ALL=C sort "$1/expected.txt" >expected
    expect_same decoded expected
}

test_collections_and_text() {
    local folder
    folder=$(once containers dump_containers)
    expect_decoded "$folder"
    expect_equal "$(lines "$folder/dump.hprof.db" "SELECT sum(objects > 0) FROM class WHERE name IN
        ('java.util.HashMap\$TreeNode', 'java.util.concurrent.ConcurrentHashMap\$TreeBin')")" 2
}

test_text_without_compact_strings_since_9() {
    dump_containers -XX:-CompactStrings
    expect_decoded .
}

test_collections_inside_the_jdk() {
    local db own="(SELECT id FROM class WHERE name = 'Containers')"
    db=$(once containers dump_containers)/dump.hprof.db
    expect_equal "$(lines "$db" "SELECT count(id) FROM items(field($own, 'TIMER.workQueue'))")" 3
    expect_equal "$(lines "$db" "SELECT count(i.id) FROM items(q.id) i,
        instances('java.util.concurrent.ForkJoinPool\$WorkQueue') q")" 4
    expect_equal "$(lines "$db" "SELECT string(field(value, 'name'))
        FROM instances('java.lang.Thread') t, entries(field(t.id, 'threadLocals'))
        WHERE key = field($own, 'LOCAL')")" local
    # A view is not decoded, and its wrapper must not pass for empty.
    expect_equal "$(lines "$db" "SELECT length_of(field($own, 'view'))")" null
}
