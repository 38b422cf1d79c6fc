# shellcheck shell=bash
# What every end-to-end test can use.
#
# A test is a function `test_NAME() {` in a suite's file. It starts in an empty folder, with the
# tools on PATH, and fails at the first command that fails. One that fails in a $(...), a <(...) or a
# background job fails it too, at its end. A failure before && does not, so part commands with `;`.
# A NAME with _since_N or _until_N exists only for those JDK releases. A test is given:
#   BUILD             the build folder
#   JDK, JDK_RELEASE  a JDK's home and its number, such as 17
#   SHARED            a folder for what is made once for this JDK; see `once`
#   OUT, ERR          files with the stdout and stderr of the last `run`

TESTDATA=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../testdata")
# shellcheck source=tests/e2e/lib_profile.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib_profile.sh"
# shellcheck source=tests/e2e/lib_agent.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib_agent.sh"
# shellcheck source=tests/e2e/lib_docs.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib_docs.sh"

SKIPPED=77

# Alone on a line of a file, this runs its tests on each of JDKS and not just on the first.
on_each_jdk() { :; }

start_test() {
    set -Eeuo pipefail
    shopt -s inherit_errexit
    trap 'fail "status $? from: $BASH_COMMAND"' ERR
    OUT=$OUTPUT/stdout ERR=$OUTPUT/stderr FAILURES=$OUTPUT/failures
    unset HPROF_DB COLUMNS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CLASSPATH
    export LC_ALL=C.UTF-8
    # A sanitizer's finding must not pass for one of our own exit statuses.
    export ASAN_OPTIONS=exitcode=99:${ASAN_OPTIONS:-} TSAN_OPTIONS=exitcode=99:${TSAN_OPTIONS:-}
    export UBSAN_OPTIONS=halt_on_error=1:exitcode=99:${UBSAN_OPTIONS:-}
}

# --- Running and checking ---

# A subshell's status and stderr may both be lost, so this tells the runner through a file.
fail() {
    local depth
    {
        printf '%s\n' "$@"
        for ((depth = 1; depth < ${#FUNCNAME[@]}; depth++)); do
            echo "  in ${FUNCNAME[depth]}, ${BASH_SOURCE[depth]##*/}:${BASH_LINENO[depth - 1]}"
        done
    } >>"$FAILURES"
    exit 1
}

# expect_failure COMMAND...: for testing a check itself.
expect_failure() {
    if (FAILURES=/dev/null "$@") 2>/dev/null; then fail "this should have failed: $*"; fi
}

# skip WHY: for a test that needs rights which we lack, or that this build cannot run.
skip() {
    echo "$1"
    exit "$SKIPPED"
}

excerpt() {
    head -n 30 "$1" | cut -c 1-400
}

# run STATUS COMMAND...: keeps the command's output in OUT and ERR, and checks its exit status.
run() {
    local expected=$1 status=0
    shift
    "$@" >"$OUT" 2>"$ERR" || status=$?
    ((status == expected)) || fail "status $status, not $expected, from: $*" "$(excerpt "$ERR")"
}

# run_on_terminal STATUS COLUMNS COMMAND...: OUT gets all that the terminal was sent.
run_on_terminal() {
    local expected=$1 columns=$2
    shift 2
    SHELL=$BASH run "$expected" script --quiet --return \
        --command "stty cols $columns rows 50 -onlcr && ${*@Q}" /dev/null
}

# refused PATTERN COMMAND...: it exits with 2, says why in one line, and prints no data.
refused() {
    run 2 "${@:2}"
    expect_message "$1"
    expect_empty "$OUT"
}

# expect_equal ACTUAL EXPECTED. Two searches that both find nothing prove nothing, so the expected
# side may not be empty, here and in expect_same.
expect_equal() {
    [[ $2 ]] || fail "the expected value is empty; if that is meant, use expect_nothing"
    [[ $1 == "$2" ]] || fail "expected: $2" "but got:  $1"
}

# expect_nothing COMMAND...: it succeeds, and prints at most blank lines.
expect_nothing() {
    local printed
    printed=$("$@")
    [[ ! $printed ]] || fail "expected nothing from: $*" "but got: $printed"
}

# expect_between ACTUAL LEAST MOST, all whole numbers.
expect_between() {
    [[ $1 =~ ^-?[0-9]+$ ]] || fail "expected a number, but got: $1"
    (($1 >= $2 && $1 <= $3)) || fail "expected $2 to $3, but got $1"
}

# expect_near ACTUAL EXPECTED PERCENT
expect_near() {
    expect_between "$1" $(($2 - $2 * $3 / 100)) $(($2 + $2 * $3 / 100))
}

# expect_same ACTUAL_FILE EXPECTED_FILE
expect_same() {
    [[ -s $2 ]] || fail "$2 is missing, empty or a pipe; if empty is meant, use expect_empty"
    diff "$2" "$1" >"$OUTPUT/diff" || fail "$2 (<) and $1 (>) differ:" "$(excerpt "$OUTPUT/diff")"
}

# expect_match FILE PATTERN, and the same for its opposite. Patterns are those of `grep -E`.
expect_match() {
    grep -aEq -- "$2" "$1" || fail "no line matches $2 in:" "$(excerpt "$1")"
}

expect_no_match() {
    local status=0
    grep -aE -m 3 -- "$2" "$1" >&2 || status=$?
    ((status != 0)) || fail "those lines should not match $2"
    ((status == 1)) || fail "cannot search $1 for $2"
}

expect_empty() {
    [[ -f $1 && ! -s $1 ]] || fail "${1##*/} should be empty, but has:" "$(excerpt "$1")"
}

# expect_message PATTERN: stderr was one line, which matches.
expect_message() {
    expect_match "$ERR" "$1"
    (($(wc -l <"$ERR") == 1)) || fail "expected one line, but got:" "$(excerpt "$ERR")"
}

# expect_files NAME...: the current folder holds these and nothing else.
expect_files() {
    expect_equal "($(find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | paste -sd ' '))" \
        "($(printf '%s\n' "$@" | sort | paste -sd ' '))"
}

# expect_json FILTER EXPECTED: on OUT, both jq expressions give one value, and the same.
# A missing key gives null, so an EXPECTED that is null or empty has to be spelled out.
# They may use row(REPORT; KEY; VALUE), summary, and class(NAME) for a row of the histogram.
expect_json() {
    local actual expected
    # shellcheck disable=SC2016 # jq's variables
    local words='def row($report; $key; $value): .[$report].rows[] | select(.[$key] == $value);
                 def class($name): row("histogram"; "class"; $name);
                 def summary: .summary.rows[0];'
    actual=$(jq -cS "$words $1" "$OUT")
    expected=$(jq -cS "$words $2" "$OUT")
    [[ ! $expected =~ ^(null|\[\]|\{\})$ || $2 == "$expected" ]] || fail "$2 gives only $expected"
    [[ $actual && $actual == "$expected" ]] || fail "$1" "expected: $expected" "but got:  $actual"
}

# findings_of [FLAG...] FILE: every report in full, less what tells how it was packed.
findings_of() {
    hprof-report --json --top 0 "$@" |
        jq -c 'del(.source, .format_version, .summary.rows[0]["file", "member", "file_bytes"])
               | .[].rows[]'
}

# flip_byte FILE OFFSET
flip_byte() {
    printf %02X $(($(od -An -tu1 -j "$2" -N 1 "$1") ^ 255)) | basenc --base16 --decode |
        dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

size_of() {
    stat -c %s "$1"
}

# Under tests/arm/run, the tools are scripts that start qemu.
is_emulated() {
    grep -q qemu-aarch64 "$BUILD/bin/hprof-import"
}

# ASan maps terabytes as it starts, so it runs under no limit. CI runs the tests that ask again
# without it, and finds them by "memory" in their name or their file's.
can_limit_memory() {
    ! grep -q __asan_init "$BUILD/bin/hprof-import" && ! is_emulated
}

need_memory_limits() {
    can_limit_memory || skip 'ASan and qemu run under no limit on memory'
}

# wait_until COMMAND...: polls. The runner ends a test that hangs.
wait_until() {
    until "$@"; do sleep 0.02; done
}

# --- Java ---

# once NAME COMMAND...: prints the path of a folder, in which COMMAND ran the first time.
once() {
    local folder=$SHARED/$1
    mkdir -p "$SHARED"
    {
        flock 9
        if [[ ! -d $folder ]]; then
            rm -rf "$folder.new"
            mkdir "$folder.new"
            (cd "$folder.new" && "${@:2}") >&2 9>&-
            mv "$folder.new" "$folder"
        fi
    } 9>"$folder.lock"
    echo "$folder"
}

java_classes() {
    once classes "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -nowarn -d . \
        "$TESTDATA"/*.java
}

# run_java [JVM_FLAG...] CLASS [ARGUMENT...]: runs a program of testdata/. The heap's limit is
# fixed, since a JVM picks its layout by it.
run_java() {
    local classes
    classes=$(java_classes)
    "$JDK/bin/java" -cp "$classes" -Xmx256m -XX:TieredStopAtLevel=1 "$@"
}

# start_java [JVM_FLAG...] CLASS: starts a program that calls Idle.untilEndOfInput, and waits until
# it does. Sets JAVA_PID. Its stdin is ours, so it ends when the test does.
start_java() {
    local word=
    coproc WORKLOAD { trap - ERR && run_java -XX:+StartAttachListener "$@"; }
    until [[ $word == ready ]]; do
        read -r word JAVA_PID <&"${WORKLOAD[0]}" || fail "it ended before it was ready: $*"
    done
}

# run_jcmd COMMAND...: sends each diagnostic command to the JVM of start_java.
run_jcmd() {
    printf '%s\n' "$@" >"$OUTPUT/commands"
    "$JDK/bin/jcmd" -J-XX:TieredStopAtLevel=1 "$JAVA_PID" -f "$OUTPUT/commands"
}

# copy_shop_dump FILE [CUSTOMERS]: a dump of ShopHeap, by default with 1000 customers and 5 MB.
copy_shop_dump() {
    local customers=${2:-1000} folder
    folder=$(once "shop-$customers" run_java ShopHeap "$customers" dump.hprof)
    cp "$folder/dump.hprof" "$1"
}

import_shop_dump() {
    copy_shop_dump dump.hprof
    hprof-import dump.hprof
    findings_of dump.hprof.db >findings
}

# copy_shop_database FILE: that dump, imported.
copy_shop_database() {
    local folder
    folder=$(once shop-database import_shop_dump)
    cp "$folder/dump.hprof.db" "$1"
}

# expect_shop_findings FILE: it has the `findings_of` that database.
expect_shop_findings() {
    local folder
    folder=$(once shop-database import_shop_dump)
    expect_match "$1" '"objects":3000,.*ShopHeap.Order'
    expect_same "$1" "$folder/findings"
}

dump_named_threads() {
    start_java NamedThreads
    run_jcmd Thread.print 'GC.heap_dump dump.hprof' GC.class_histogram >jvm.txt
}

# copy_threads_dump FILE [TEXT]: a dump of NamedThreads, and the JVM's own stacks and histogram.
copy_threads_dump() {
    local folder
    folder=$(once threads dump_named_threads)
    cp "$folder/dump.hprof" "$1"
    if (($# > 1)); then cp "$folder/jvm.txt" "$2"; fi
}

# run_visualvm DUMP CLASS: what VisualVM's heap library finds of the class, as "OBJECTS RETAINED".
# It needs `scripts/install-deps readers`.
run_visualvm() {
    local library=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
    local tools classes
    tools=$("$TESTDATA/../scripts/find-jdks" 17)/bin
    [[ -f $library ]] || fail "VisualVM is missing; run scripts/install-deps readers"
    classes=$(once visualvm "$tools/javac" -J-XX:TieredStopAtLevel=1 -cp "$library" -d . \
        "$TESTDATA/readers/VisualVm.java")
    "$tools/java" -XX:TieredStopAtLevel=1 -cp "$library:$classes" VisualVm "$@"
}
