# SQL over the heap, and imports that are larger than their memory.
# HUGE=1 adds a dump of ten times the size, which needs 20 GB of memory and 15 GB of disk.
# CUSTOMERS sets another size, for which the targets do not hold.
# shellcheck disable=SC2154 # lib.bash sets the measurements

customers=${CUSTOMERS:-500000}
shop=shop${CUSTOMERS:+-$CUSTOMERS}.hprof

# WHAT SQL
lookup() {
    measure hprof-query "$shop.db" "$2"
    target "$1" "$seconds / $z" Z '<=' 0.03
    target "$1, peak memory" "$megabytes" MB '<' 64
}

digest_of() {
    sqlite3 "$1" .sha3sum
}

make_dump "$shop" ShopHeap "$customers"
sync

heading "ShopHeap $customers, $(calc "int($(size_of "$shop") / 1e6)") MB"
measure_z "$shop"
fresh=$shop.db measure hprof-import "$shop"
whole=$seconds whole_megabytes=$megabytes
figure "import" "$whole / $z" Z

customer=$(hprof-query --format ndjson "$shop.db" \
    "SELECT id FROM instances('ShopHeap\$Customer') LIMIT 1 OFFSET $((customers / 2))" | jq .id)
lookup "one object" "SELECT * FROM object WHERE id = $customer"
lookup "its referrers" "SELECT * FROM reference WHERE to_id = $customer"
lookup "its dominated objects" "SELECT * FROM object WHERE dominator_id = $customer"
measure hprof-report --object "$customer" "$shop.db"
figure "--object" "$seconds / $z" Z
measure hprof-query "$shop.db" 'SELECT class_id, count(*), sum(bytes) FROM object GROUP BY class_id'
target "GROUP BY class_id" "$seconds / $z" Z '<=' 3
measure hprof-query "$shop.db" "SELECT string(id), count(*) FROM instances('java.lang.String')
    GROUP BY 1 ORDER BY 2 DESC LIMIT 20"
target "GROUP BY string(id)" "$seconds / $z" Z '<=' 6
figure "GROUP BY string(id), peak memory" "$megabytes" MB

fresh=limited.db measure prlimit --data=$((300000 * 1024)) \
    hprof-import --memory-limit 256M -o limited.db "$shop"
target "--memory-limit 256M against none" "$seconds / $whole" times '<=' 3
limited=$(digest_of limited.db)
unlimited=$(digest_of "$shop.db")
[[ $limited == "$unlimited" ]] && same=1 || same=0
target "--memory-limit 256M, the same database" "$same" '' '==' 1
rm limited.db

heading "Opening a database with 100,000 classes"
make_dump classes.hprof Shapes classes 100000
hprof-import --force classes.hprof >/dev/null
RUNS=9 measure hprof-query "$shop.db" 'SELECT 1'
few=$seconds
RUNS=9 measure hprof-query classes.hprof.db 'SELECT 1'
figure "SELECT 1" "$seconds" s
target "against ShopHeap's few classes" "$seconds / $few" times '<=' 2

if [[ ${HUGE:-} ]]; then
    JAVA_HEAP=16g make_dump "huge-$shop" ShopHeap $((10 * customers))
    sync
    heading "ShopHeap $((10 * customers)), $(calc "int($(size_of "huge-$shop") / 1e6)") MB"
    RUNS=1 fresh=huge.db measure hprof-import -o huge.db "huge-$shop"
    target "import against that of a tenth" "$seconds / $whole" times '<=' 13
    target "peak memory against that of a tenth" "$megabytes / $whole_megabytes" times '<=' 11
    rm huge.db
fi
