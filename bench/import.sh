# hprof-import and the everyday reports.
# shellcheck disable=SC2154 # lib.bash sets the measurements

import() {
    fresh=$1.db measure hprof-import "$1"
}

make_dump shop.hprof ShopHeap 500000
make_dump small-shop.hprof ShopHeap 50000
make_dump arrays.hprof ArrayHeap 1000
[[ -f shop.hprof.gz ]] || gzip -1 -k shop.hprof
sync

heading "ShopHeap 500000, $(calc "int($(size_of shop.hprof) / 1e6)") MB"
measure_import shop.hprof
whole=$seconds whole_megabytes=$megabytes
target "import against the release" "$of_release" times '<=' 0.6
target "import, peak memory" "$megabytes" MB '<=' 560
target "database against dump" "$(size_of shop.hprof.db) / $(size_of shop.hprof)" times '<=' 0.5
hprof-import --force --stats shop.hprof 2>stages.txt >/dev/null
sed 's/^/  /' stages.txt
target "work that only one thread can do" "$(awk '$1 == "total" { print 100 * $4 / $3 }' stages.txt)" % '<' 25
figure "predicted for 16 cores" "$(awk 'NR > 1 && $1 != "total" { sum += $4 > $3 / 16 ? $4 : $3 / 16 }
    END { print sum }' stages.txt)" s
import small-shop.hprof
target "import against that of a tenth" "$whole / $seconds" times '<=' 13
measure hprof-report --top shop.hprof.db
target "--top" "$seconds / $z" Z '<=' 0.03
measure hprof-report --histogram --quick shop.hprof
quick=$seconds
figure "--histogram --quick" "$quick / $z" Z
target "--histogram --quick, peak memory" "$megabytes" MB '<' 64
if has_peer hprof-slurp; then
    measure hprof-slurp shop.hprof
    figure "$(hprof-slurp --version)" "$seconds" s
    target "$(hprof-slurp --version) against --quick" "$seconds / $quick" times '>' 1
fi
compare_with_analyzer shop.hprof "$whole" "$whole_megabytes"
import shop.hprof.gz
figure "import from gzip" "$seconds" s
target "import from gzip" "$seconds / $z" Z '<=' 2.5
measure gzip -dc shop.hprof.gz
figure "gzip -d alone" "$seconds / $z" Z

heading "ArrayHeap 1000, $(calc "int($(size_of arrays.hprof) / 1e6)") MB"
measure_z arrays.hprof
import arrays.hprof
target "import" "$seconds / $z" Z '<=' 4
figure "import, peak memory" "$megabytes" MB
figure "database against dump" "$(size_of arrays.hprof.db) / $(size_of arrays.hprof)" times

# WHAT SHAPE COUNT
grows_in_step() {
    local small
    heading "$1, $3 and $((10 * $3))"
    make_dump "$2-$3.hprof" Shapes "$2" "$3"
    make_dump "$2-$((10 * $3)).hprof" Shapes "$2" $((10 * $3))
    RUNS=5 import "$2-$3.hprof"
    small=$seconds
    RUNS=5 import "$2-$((10 * $3)).hprof"
    figure "import of the larger" "$seconds" s
    target "against the smaller" "$seconds / $small" times '<=' 13
}

grows_in_step "A random graph of links with 30 references" graph 100000
grows_in_step "Threads with locals" threads 1000
