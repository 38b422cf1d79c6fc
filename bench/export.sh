# hprof-export, and the HTML report.
# shellcheck disable=SC2154 # lib.bash sets the measurements

# WHAT FLAG...: figures without a target.
measure_export() {
    RUNS=1 fresh=export.out measure hprof-export "${@:2}" -o export.out shop.hprof.db
    figure "$1" "$seconds / $z" Z
    figure "$1, peak memory" "$megabytes" MB
    figure "$1, size" "$(size_of export.out) / 1e6" MB
}

make_dump shop.hprof ShopHeap 500000
hprof-import --force shop.hprof >/dev/null
sync

heading "Exports of ShopHeap 500000"
measure_z shop.hprof
fresh=export.out measure hprof-export --to hprof -o export.out shop.hprof.db
cmp export.out shop.hprof
target "--to hprof" "$seconds / $z" Z '<=' 1
figure "--to hprof, peak memory" "$megabytes" MB
measure_export "--to hprof --redact" --to hprof --redact
measure_export "--to sqlite" --to sqlite
rm export.out

measure hprof-report --html -o report.html shop.hprof.db
target "hprof-report --html" "$seconds / $z" Z '<=' 1.5
target "hprof-report --html, size" "$(size_of report.html) / 1e6" MB '<' 3
