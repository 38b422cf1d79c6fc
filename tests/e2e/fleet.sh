# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# The recipe of docs/fleet.md, run as it is printed there. It installs PySpark.

# watch_host NAME SESSIONS UPLOADS: three dumps of one JVM, which grows by so much between them.
watch_host() (
    start_java FleetHost "$2" "$3"
    for round in 1 2 3; do
        HOST=$1 PID=$JAVA_PID bash -e host.sh
        ((round < 3)) || break
        echo >&"${WORKLOAD[1]}"
        read -r _ <&"${WORKLOAD[0]}"
    done
)

enter_spark_environment() {
    local venv=${XDG_CACHE_HOME:-$HOME/.cache}/hprof-toolkit/pyspark
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    export PATH=$venv/bin:$PATH
    unset SPARK_HOME SPARK_CONF_DIR PYTHONPATH
}

test_spark_finds_the_class_that_grows_everywhere() {
    JAVA_HOME=$("$TESTDATA/../scripts/find-jdks" 17)
    export JAVA_HOME PATH=$JDK/bin:$PATH
    code_blocks docs/fleet.md sh
    code_blocks docs/fleet.md python
    mv 1.sh host.sh
    mv 2.sh spark.sh
    mv 1.python growth.py
    watch_host web1 10000 0
    watch_host web2 20000 0
    watch_host web3 30000 250000
    expect_equal "$(jq -r '"\(.labels.host) \(.captured_ms)"' rows/* | sort -u | wc -l)" 9

    enter_spark_environment
    run 0 bash -e spark.sh
    # Two rounds of 24-byte objects. Uploads grew more in all, and products are the most on two hosts.
    grep -E '^[|+]' "$OUT" | tr -d ' ' >table
    expect_equal "$(sed -n 4p table)" \
        "|shop|FleetHost\$Session|3|3|$((2 * 24 * 20000))|$((2 * 24 * 60000))|"
    expect_equal "$(grep Upload table)" "|shop|FleetHost\$Upload|1|3|0|$((2 * 24 * 250000))|"
    expect_no_match table 'FleetHost.Product'
    expect_equal "$(head -qc 4 histograms.parquet/*.parquet | fold -w 4 | sort -u)" PAR1
}
