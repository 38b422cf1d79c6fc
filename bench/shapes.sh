# Every report on heaps with very many of one thing, at two sizes. SHAPES names those to run.
# Times are CPU seconds of one run.
# shellcheck disable=SC2154 # bench/run sets the folders

# The shapes of testdata/Shapes.java, each with its n and a class that it has many of, or many paths to.
shapes=(
    'list 20000 Shapes*Link' 'array 30000 Shapes*Link' 'dll 20000 java.util.ArrayList'
    'lru 10000 java.lang.Integer' 'tree 20000 Shapes*Link' 'graph 3000 Shapes*Link'
    'classes 2000 java.lang.Class' 'loaders 2000 app.Plugin' 'loaderchain 2000 app.Plugin'
    'owners 1000 java.util.ArrayList' 'threads 100 int[]' 'vthreads 1000 int[]'
    'weak 10000 Shapes*Link' 'final 10000 Shapes*Stuck' 'tlocals 20000 java.lang.ThreadLocal'
    'tlchain 10000 java.lang.ThreadLocal' 'tlqueue 10000 java.lang.ThreadLocal'
    'tlvalues 10000 Shapes*Link' 'direct 10000 java.nio.ByteBuffer'
    'directq 10000 java.nio.ByteBuffer' 'queue 10000 Shapes*Link'
    'pool 200 java.util.concurrent.ThreadPoolExecutor'
    'pools 1000 java.util.concurrent.ThreadPoolExecutor' 'futures 10000 java.lang.Integer|*UniApply'
    'ring 10000 java.lang.String' 'locks 100 java.lang.Thread'
)

# NAME COMMAND...: prints the name and the CPU seconds. Status 1 is a gate's. A command that stalls
# is ended, and counts as having taken all its time.
cpu_of() {
    local TIMEFORMAT='%U %S' limit=${STALL_SECONDS:-20} status=0
    { time timeout "$limit" "${@:2}" >/dev/null 2>errors.txt || status=$?; } 2>cpu.txt
    ((status <= 1 || status == 124)) || { cat errors.txt >&2 && return 1; }
    ((status != 124)) || echo "$limit 0" >cpu.txt
    printf '%s\t%s\n' "$1" "$(tr ', ' '.\t' <cpu.txt)"
}

id_from() {
    hprof-query --format ndjson "$1" "$2" | jq -r .id
}

# FILE CLASS
time_reports() {
    local db=$1.db report largest deepest living list
    rm -f "$db"
    cpu_of import hprof-import "$1"
    largest=$(id_from "$db" 'SELECT id FROM object ORDER BY retained_bytes DESC LIMIT 1')
    list=$(id_from "$db" "SELECT object.id FROM class JOIN object ON class_id = class.id
        WHERE name = 'java.util.ArrayList' ORDER BY object.retained_bytes DESC LIMIT 1")
    deepest=$(id_from "$db" "SELECT min(object.id) AS id FROM class JOIN object ON class_id = class.id
        WHERE class.id = (SELECT id FROM class WHERE NOT name GLOB '*]' ORDER BY objects DESC LIMIT 1)")
    living=$(id_from "$db" "SELECT min(id) AS id FROM object WHERE reachability != 'unreachable'
        AND class_id = (SELECT id FROM class WHERE NOT name GLOB '*]' ORDER BY reachable_objects DESC LIMIT 1)")
    for report in top problems leaks dominators histogram threads loaders locals thread-locals \
        queues locks jars off-heap waste html; do
        cpu_of "--$report" hprof-report "--$report" "$db"
    done
    cpu_of '--loaders --json' hprof-report --loaders --json "$db"
    cpu_of '--paths CLASS' hprof-report --paths "$2" "$db"
    cpu_of '--paths CLASS --json' hprof-report --paths "$2" --json "$db"
    cpu_of '--paths ID' hprof-report --paths "$deepest" "$db"
    cpu_of --object hprof-report --object "$deepest" "$db"
    cpu_of --entries hprof-report --entries "$list" "$db"
    cpu_of '--retains heap' hprof-report --retains heap "$db"
    cpu_of --retains hprof-report --retains "$largest" "$db"
    cpu_of '--retains LIST' hprof-report --retains "$list" --values "$db"
    cpu_of --retained-by hprof-report --retained-by "$living" "$db"
    cpu_of --referrers hprof-report --referrers "$deepest" "$db"
    cpu_of --search hprof-report --search a --values "$db"
    cpu_of --classes hprof-report --classes all "$db"
    cpu_of --stack hprof-report --stack main "$db"
    cpu_of --instances hprof-report --instances "$2" "$db"
    cpu_of --under hprof-report --dominators --histogram --under "$largest" "$db"
    cpu_of --fail-on-class hprof-report --fail-on-class "$2" "$db"
    cpu_of hprof-diff hprof-diff "$db" "$db"
}

# Reads the lines of both sizes, side by side. Prints each report's name, how many times it grew,
# and the share that it took of its allowance. A time under 20 ms is mostly noise.
compare_sizes() {
    awk -F '\t' -v OFS='\t' '{ small = $2 + $3; large = $5 + $6 }
        NR == 1 { allowed = 3 * large + 0.5 }
        { print $1, large / (small < 0.02 ? 0.02 : small), large / allowed }'
}

# COLUMN WHAT UNIT LIMIT: checks the worst report, and every other that is over the limit.
check_worst() {
    local name value
    while IFS=$'\t' read -r name value; do
        target "$name, $2" "$value" "$3" '<=' "$4"
    done < <(cut -f "1,$1" compared.txt | sort -t $'\t' -k 2gr | awk -F '\t' "NR == 1 || \$2 > $4")
}

shapes_java=$("$bench/../scripts/find-jdks" 21)/bin # for virtual threads
for entry in "${shapes[@]}"; do
    read -r shape count class <<<"$entry"
    [[ " ${SHAPES:-$shape} " == *" $shape "* ]] || continue
    heading "Shapes $shape, $count and $((10 * count))"
    for size in "$count" $((10 * count)); do
        PATH=$shapes_java:$PATH make_dump "$shape-$size.hprof" Shapes "$shape" "$size"
        time_reports "$shape-$size.hprof" "$class" >"cpu-$size.txt"
    done
    paste "cpu-$count.txt" "cpu-$size.txt" | compare_sizes >compared.txt
    figure "import of the larger" "$(awk -F '\t' 'NR == 1 { print $2 + $3 }' "cpu-$size.txt")" s
    check_worst 2 growth times 15
    check_worst 3 "against 3 imports + 0.5 s" times 1
done
