# What the parts of the benchmark share. They run in BUILD/bench, where inputs are kept.

held=0 missed=0

calc() {
    awk "BEGIN { print $1 }"
}

# Reads numbers, one a line. Fails if there are none.
median() {
    sort -g | awk '{ v[NR] = $1 } END { if (!NR) exit 1; print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# Prints the median of the ratios in FILE as a percentage, and the ranks that hold it with 95%.
cost_of() {
    sort -g "$1" | awk '{ v[NR] = 100 * ($1 - 1) }
        END { k = int((NR + 1) / 2 - 0.98 * sqrt(NR)); if (k < 1) k = 1
              printf "%f [%+.1f,%+.1f]\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[k], v[NR + 1 - k] }'
}

# TURN RUNNER FLAG: prints the ratio of the CPU times that `RUNNER FILE [FLAG]` writes to FILE, with
# and without FLAG. Both run at once, so that whatever slows the machine slows both, and take turns to start.
side_by_side() {
    local files=(with.txt without.txt) options=("$3" '') first=$(($1 % 2)) second=$((1 - $1 % 2)) job
    "$2" "${files[first]}" ${options[first]:+"${options[first]}"} &
    job=$!
    "$2" "${files[second]}" ${options[second]:+"${options[second]}"}
    wait "$job"
    calc "($(<with.txt)) / ($(<without.txt))"
}

# Runs COMMAND once, and prints its wall seconds and peak resident megabytes.
time_once() {
    local start=${EPOCHREALTIME/,/.}
    command time -f %M -o peak.txt "$@" >/dev/null 2>errors.txt || { cat errors.txt >&2 && return 1; }
    echo "$(calc "${EPOCHREALTIME/,/.} - $start") $(calc "$(<peak.txt) * 1024 / 1e6")"
}

# Sets `seconds` to the median and `megabytes` to the highest peak of $RUNS runs of COMMAND.
# The file $fresh, if that is set, is removed before each.
measure() {
    local run
    for ((run = 0; run < ${RUNS:-3}; run++)); do
        rm -f "${fresh:-}"
        time_once "$@"
    done >runs.txt
    # shellcheck disable=SC2034
    seconds=$(cut -d ' ' -f 1 runs.txt | median) megabytes=$(cut -d ' ' -f 2 runs.txt | sort -g | tail -n 1)
}

# Sets `z`, the unit of time for FILE.
measure_z() {
    measure zstd -1 -T1 -c "$1"
    # shellcheck disable=SC2034
    z=$seconds
    figure "Z: zstd -1 -T1" "$seconds" s
}

heading() {
    printf '\n%s\n' "$1"
}

# WHAT EXPRESSION UNIT
figure() {
    LC_ALL=C printf '  %-48s %9.3f %s\n' "$1" "$(calc "$2")" "$3"
}

# WHAT EXPRESSION UNIT COMPARISON LIMIT
target() {
    local verdict=held
    if (($(calc "(($2) $4 $5)"))); then held=$((held + 1)); else missed=$((missed + 1)) verdict=MISSED; fi
    figure "$1" "$2" "$(printf '%-6s target %-2s %-6s %s' "$3" "$4" "$5" "$verdict")"
}

has_peer() {
    command -v "$1" >/dev/null || { echo "  $1 is not on PATH, so it is not compared" && false; }
}

# GROUP:ARTIFACT:VERSION, from Maven Central
fetch_jar() {
    has_peer mvn && mvn -q dependency:copy -DoutputDirectory=. "-Dartifact=$1" >/dev/null
}

async_version=4.6
async_profiler=libasyncProfiler-$async_version.so

fetch_async_profiler() {
    [[ ! -f $async_profiler ]] || return 0
    fetch_jar "tools.profiler:async-profiler:$async_version" &&
        jar xf "async-profiler-$async_version.jar" linux-x64 && mv linux-x64/libasyncProfiler.so "$async_profiler"
}

# FILE CLASS ARGUMENT...: dumps a workload, unless that has been done.
make_dump() {
    [[ -f $1 ]] || { rm -f new.hprof && java "-Xmx${JAVA_HEAP:-2g}" -cp classes "${@:2}" new.hprof && mv new.hprof "$1"; }
}

size_of() {
    stat -c %s "$1"
}

# Sets `release` to the hprof-import of release 1.0.0, as users would have built it.
# shellcheck disable=SC2154 # bench/run sets the folders
build_release() {
    release=$build/bench/release/bin/hprof-import
    [[ -f $release ]] || make -s -j"$(nproc)" -C "$bench/.." BUILD="$build" BASELINE="$build/bench/release" \
        BASELINE_CFLAGS=-O2 "$build/bench/release/built"
}

# FILE: imports it in turns with zstd and the release, since a machine's speed drifts within a minute.
# Prints the figures, and sets `seconds`, `megabytes`, `z`, and the median ratios `in_z` and `of_release`.
# shellcheck disable=SC2034
measure_import() {
    local turn
    build_release
    for ((turn = 0; turn < ${TURNS:-5}; turn++)); do
        rm -f "$1.db" release.db
        echo "$(time_once zstd -1 -T1 -c "$1") $(time_once "$release" -o release.db "$1")" \
            "$(rm release.db && time_once hprof-import "$1")"
    done >turns.txt
    z=$(cut -d ' ' -f 1 turns.txt | median) in_z=$(awk '{ print $5 / $1 }' turns.txt | median)
    seconds=$(cut -d ' ' -f 5 turns.txt | median) megabytes=$(cut -d ' ' -f 6 turns.txt | sort -g | tail -n 1)
    of_release=$(awk '{ print $5 / $3 }' turns.txt | median)
    figure "Z: zstd -1 -T1" "$z" s
    figure "release 1.0.0" "$(cut -d ' ' -f 3 turns.txt | median)" s
    figure "release 1.0.0, peak memory" "$(cut -d ' ' -f 4 turns.txt | median)" MB
    figure "import" "$seconds" s
    figure "import" "$in_z" Z
}

# FILE SECONDS MEGABYTES, which are the import's.
compare_with_analyzer() {
    has_peer hprof-analyzer || return 0
    RUNS=1 measure hprof-analyzer "$1" analyzer.html
    figure "$(hprof-analyzer --version)" "$seconds" s
    target "hprof-analyzer against the import" "$seconds / $2" times '>=' 3
    target "hprof-analyzer, peak memory" "$megabytes" MB '>' "${3%.*}"
}
