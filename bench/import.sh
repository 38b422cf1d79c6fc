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
measure_import_in_z shop.hprof
whole=$seconds
figure "import" "$whole" s
target "import" "$in_z" Z '<=' 2.5
target "import, peak memory" "$megabytes" MB '<=' 900
target "database against dump" "$(size_of shop.hprof.db) / $(size_of shop.hprof)" times '<=' 0.5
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
    target "$(hprof-slurp --version) against --quick" "$seconds / $quick" times '>' 1
fi
if has_peer hprof-analyzer; then
    RUNS=1 measure hprof-analyzer shop.hprof analyzer.html
    target "$(hprof-analyzer --version) against import" "$seconds / $whole" times '>=' 3
    figure "hprof-analyzer, peak memory" "$megabytes" MB
fi
import shop.hprof.gz
figure "import from gzip" "$seconds / $z" Z
measure gzip -dc shop.hprof.gz
figure "gzip -d alone" "$seconds / $z" Z

heading "ArrayHeap 1000, $(calc "int($(size_of arrays.hprof) / 1e6)") MB"
measure_z arrays.hprof
import arrays.hprof
target "import" "$seconds / $z" Z '<=' 4
figure "import, peak memory" "$megabytes" MB
figure "database against dump" "$(size_of arrays.hprof.db) / $(size_of arrays.hprof)" times
