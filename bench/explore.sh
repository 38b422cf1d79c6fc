# Digging through hprof-serve: how soon it is ready, how long a hop takes, and what it then holds.
# SEED picks another walk, and HOPS another length. Each hop is logged in hops.txt.
# shellcheck disable=SC2154 # lib.bash sets the measurements

page_rows=50

id_where() {
    hprof-query --format ndjson shop.hprof.db "SELECT printf('0x%x', ($1)) AS id" | jq -r .id
}

static_of_shop() {
    id_where "SELECT value FROM statics('ShopHeap') WHERE name = '$1'"
}

# LIMIT: sets `pick` to a number below it. A subshell would not advance the seeded generator.
pick_below() {
    pick=$(((RANDOM << 15 | RANDOM) % $1))
}

# Sets `pick` to one of its arguments.
pick_from() {
    pick_below $#
    pick=${*:pick+1:1}
}

# KIND REPORT ARGUMENT [OFFSET]: asks as the page does, and leaves the answer in hop.json.
hop() {
    curl -fsS --noproxy '*' -o hop.json -w "%{time_total} $1 $2 $3 ${4:-0}\n" \
        "${address}api/view/report/$2?argument=$3&offset=${4:-0}&top=$page_rows" >>hops.txt
}

# Opens a row of the last level: one of the three largest, or else any, and a group at any page.
# After a leaf it starts again at the top.
hop_down_the_tree() {
    local node objects rows
    read -r node objects <<<"$next_row"
    pick_below "$objects"
    hop tree retains "$node" $((objects > page_rows ? pick : 0))
    mapfile -t rows < <(jq -r '.tables[0].rows[] | select(.open) | "\(.open) \(.objects)"' hop.json)
    ((RANDOM % 2)) || rows=("${rows[@]:0:3}")
    ((${#rows[@]})) || rows=('heap 1')
    pick_from "${rows[@]}"
    next_row=$pick
}

# The nodes with the most children, the head of the longest chain, and the most popular string.
hop_to_a_giant() {
    pick_from 'retains heap' "retains $class" "retains $map" "retains $table" "retains $chain" \
        "object $class" "object $map" "object $table" "object $popular" "referrers $popular"
    local report=${pick% *} node=${pick#* }
    pick_below 500000
    hop giant "$report" "$node" "$([[ $report == referrers ]] && echo "$pick" || echo 0)"
}

hop_to_any_object() {
    pick_from "${anywhere[@]}"
    hop "$1" "$1" "$pick"
}

walk() {
    local step next_row='heap 1'
    for ((step = 0; step < ${HOPS:-1000}; step++)); do
        pick_below 10
        case $pick in
        0 | 1 | 2) hop_down_the_tree ;;
        3) hop_to_any_object retains ;;
        4 | 5) hop_to_any_object object ;;
        6) hop_to_any_object referrers ;;
        7) hop_to_a_giant ;;
        *) pick_below 500000 && hop map entries "$map" "$pick" ;;
        esac
    done
}

# PERCENT [KIND]: of the hops' seconds, by nearest rank.
percentile() {
    awk -v kind="${2:-}" 'kind == "" || $2 == kind { print $1 }' hops.txt | sort -g |
        awk -v percent="$1" '{ v[NR] = $1 } END { if (!NR) exit 1; print v[int((NR * percent + 99) / 100)] }'
}

# Sets `server`, `address`, and `seconds` until it has answered its first question.
start_server() {
    local start=${EPOCHREALTIME/,/.}
    rm -f address.fifo && mkfifo address.fifo
    hprof-serve shop.hprof.db >address.fifo 2>errors.txt &
    server=$!
    read -r address <address.fifo
    curl -fsS --noproxy '*' -o hop.json "${address}api/view/report/problems"
    seconds=$(calc "${EPOCHREALTIME/,/.} - $start")
}

stop_server() {
    kill "$server"
    wait "$server" || true
}

make_dump shop.hprof ShopHeap 500000
hprof-import --force shop.hprof >/dev/null
sync

heading "Exploring ShopHeap 500000, ${HOPS:-1000} hops of $page_rows rows"
measure_z shop.hprof
RANDOM=${SEED:-1}
class=$(id_where "SELECT id FROM class WHERE name = 'ShopHeap'")
map=$(static_of_shop SESSIONS) chain=$(static_of_shop AUDIT)
table=$(id_where "field($map, 'table')")
popular=$(id_where "SELECT key FROM entries(field((SELECT id FROM items($map) LIMIT 1), 'attributes'))")
mapfile -t anywhere < <(hprof-query --format ndjson shop.hprof.db "SELECT printf('0x%x', id) AS id
    FROM object WHERE rowid % 4999 = $((RANDOM % 4999)) AND reachability != 'unreachable'" | jq -r .id)

rm -f hops.txt
start_server
trap stop_server EXIT
target "ready from a database" "$seconds / $z" Z '<=' 0.05
walk
resident=$(awk '$1 == "VmRSS:" { print $2 }' "/proc/$server/status")
peak=$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$server/status")
trap - EXIT
stop_server

for kind in tree retains object referrers giant map; do
    figure "median hop: $kind" "$(percentile 50 "$kind") * 1000" ms
done
figure "99th percentile" "$(percentile 99) * 1000" ms
target "99th percentile" "$(percentile 99) / $z" Z '<=' 0.02
figure "slowest hop" "$(percentile 100) / $z" Z
target "resident after them" "$resident * 1024 / 1e6" MB '<' 150
figure "peak memory" "$peak * 1024 / 1e6" MB
