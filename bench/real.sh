# Programs that we did not write: the H2 database with its tables in memory, and Hibernate.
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

# WHAT FILE
measure_real_dump() {
    sync
    heading "$1, $(calc "int($(size_of "$2") / 1e6)") MB"
    measure_import "$2"
    target "import against the release" "$of_release" times '<=' 0.65
    figure "import, peak memory" "$megabytes" MB
    compare_with_analyzer "$2" "$seconds" "$megabytes"
    figure "objects" "$(hprof-report --summary --json "$2.db" | jq '.summary.rows[0].objects') / 1e6" million
    measure hprof-report --top "$2.db"
    figure "--top" "$seconds" s
    measure hprof-report --html -o real.html "$2.db"
    figure "--html" "$seconds" s
    figure "--html, size" "$(size_of real.html) / 1e6" MB
}

hibernate_dump() {
    local source=$testdata/programs/hibernate
    has_peer mvn || return
    mvn -q -f "$source/pom.xml" dependency:build-classpath "-Dmdep.outputFile=$PWD/hibernate.path" >/dev/null
    javac -nowarn -proc:none -cp "$(<hibernate.path)" -d hibernate "$source/Billing.java"
    rm -f new.hprof
    java -Xmx2g -cp "hibernate:$(<hibernate.path)" Billing 1300000 new.hprof 2>hibernate.log &&
        mv new.hprof hibernate.hprof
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
    measure_real_dump "H2 out of memory" h2.hprof
    h2_compare_histogram
fi
if [[ -f hibernate.hprof ]] || hibernate_dump; then
    measure_real_dump "A Hibernate session that is never cleared" hibernate.hprof
fi
