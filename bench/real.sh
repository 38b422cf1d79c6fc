# A program that we did not write: the H2 database, with its tables in memory.
# shellcheck disable=SC2154 # lib.bash sets the measurements

# shellcheck source=bench/compare.bash
source "$bench/compare.bash"

h2_jar="h2-2.3.232.jar"
h2=(-cp "$h2_jar" org.h2.tools.RunScript -url jdbc:h2:mem:shop -script)

# BATCHES: SQL that makes a table, and adds 10,000 rows for each.
h2_orders() {
    local batch
    echo "CREATE TABLE orders (id BIGINT PRIMARY KEY, customer VARCHAR, total DECIMAL(12, 2), note VARCHAR);"
    echo "CREATE INDEX ON orders (customer);"
    for ((batch = 0; batch < $1; batch++)); do
        echo "INSERT INTO orders SELECT x, 'customer' || x / 20, x / 100.0, 'order number ' || x" \
            "FROM SYSTEM_RANGE($((batch * 10000)), $((batch * 10000 + 9999)));"
    done
}

# The limits end the collector's long struggle for the last few bytes.
h2_run_out_of_memory() {
    h2_orders 1000 >endless.sql
    rm -f new.hprof
    java -Xms720m -Xmx720m -Xmn90m -XX:+UseParallelGC -XX:GCTimeLimit=30 -XX:GCHeapFreeLimit=30 \
        -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=new.hprof -XX:+ExitOnOutOfMemoryError \
        "${h2[@]}" endless.sql >h2.log 2>&1 || mv new.hprof h2.hprof
}

h2_measure_dump() {
    heading "H2 out of memory, $(calc "int($(size_of h2.hprof) / 1e6)") MB"
    measure_import_in_z h2.hprof
    figure "objects" "$(hprof-report --summary --json h2.hprof.db | jq '.summary.rows[0].objects') / 1e6" million
    figure "import" "$seconds" s
    figure "import" "$in_z" Z
    figure "import, peak memory" "$megabytes" MB
    measure hprof-report --top h2.hprof.db
    figure "--top" "$seconds" s
    measure hprof-report --html -o h2.html h2.hprof.db
    figure "--html" "$seconds" s
    figure "--html, size" "$(size_of h2.html) / 1e6" MB
}

# Writes the JVM's histogram and a dump, of an H2 that waits for its next statement.
h2_histogram_and_dump() {
    local line pid
    coproc H2 { exec java -XX:+UseSerialGC -XX:MarkSweepAlwaysCompactCount=1 -cp "$h2_jar" org.h2.tools.Shell -url jdbc:h2:mem:shop; }
    pid=$H2_PID
    { h2_orders 20 && echo "SELECT 'fil' || 'led';"; } >&"${H2[1]}"
    while read -r line && [[ $line != filled ]]; do :; done <&"${H2[0]}"
    rm -f idle.hprof idle.hprof.db
    jcmd "$pid" GC.run >/dev/null # so that cleaners have run before either
    jcmd "$pid" GC.class_histogram >jvm-histogram.txt
    jcmd "$pid" GC.heap_dump "$PWD/idle.hprof" >/dev/null
    echo quit >&"${H2[1]}"
    wait "$pid"
}

# java.lang.Class is left out, since a dump does not tell the true size of class objects.
h2_compare_histogram() {
    local classes same bytes apart
    heading "The histogram of H2 against the JVM's, without java.lang.Class"
    h2_histogram_and_dump
    hprof-report --histogram --top 0 --format ndjson idle.hprof 2>/dev/null |
        jq -r '"\(.objects) \(.bytes) \(.class)"' >our-histogram.txt
    read -r classes same bytes apart < <(compare_histograms jvm-histogram.txt our-histogram.txt)
    figure "classes with the same objects and bytes, of $classes" "100 * $same / $classes" %
    figure "bytes that differ, of $bytes" "$apart" bytes
}

if [[ -f $h2_jar ]] || fetch_jar com.h2database:h2:2.3.232; then
    [[ -f h2.hprof ]] || h2_run_out_of_memory
    sync
    h2_measure_dump
    h2_compare_histogram
fi
