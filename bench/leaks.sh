# The reports that name a leak, and hprof-diff.
# shellcheck disable=SC2154 # lib.bash sets the measurements

# WHAT COMMAND...: it may take 3 Z and the memory of release 1.0.0's import.
within_limits() {
    measure "${@:2}"
    target "$1" "$seconds / $z" Z '<=' 3
    target "$1, peak memory" "$megabytes" MB '<=' "${import_megabytes%.*}"
}

make_dump shop.hprof ShopHeap 500000
sync

heading "Leaks in ShopHeap 500000"
measure_z shop.hprof
build_release
RUNS=1 fresh=other.db measure "$release" -o other.db shop.hprof
import_megabytes=$megabytes
hprof-import --force shop.hprof >/dev/null
cp shop.hprof.db other.db

measure hprof-report --top shop.hprof.db
target "--top" "$seconds / $z" Z '<=' 0.03
measure hprof-report --problems shop.hprof.db
target "--problems" "$seconds / $z" Z '<=' 0.05
customer=$(hprof-query --format ndjson shop.hprof.db \
    "SELECT id FROM instances('ShopHeap\$Customer') LIMIT 1 OFFSET 250000" | jq -r .id)
measure hprof-report --paths "$customer" shop.hprof.db
target "--paths of one object" "$seconds / $z" Z '<=' 0.3
for class in "ShopHeap\$Customer" java.lang.String; do
    within_limits "--paths $class" hprof-report --paths "$class" shop.hprof.db
done
for report in leaks loaders thread-locals threads locals queues locks jars off-heap waste android; do
    within_limits "--$report" hprof-report "--$report" shop.hprof.db
done
within_limits hprof-diff hprof-diff other.db shop.hprof.db
rm other.db
