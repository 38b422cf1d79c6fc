# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# Today's tools keep the names and figures of release 1.0.0. `make check-release` builds that into
# BASELINE, and names the CORPUS. The questions are in lib_release.sh.

# Where the release was wrong, a line for each: REPORT | KEY | WHY. The first two are as a failure
# prints them, and may be globs. KEY is the last one of its path, such as `bytes`, `rows` or `status`,
# or all of them with dots between. Nothing excuses a key that is missing.
# Or it is "rows with TEXT", which leaves out the rows that have that text in their JSON, or
# "order of ties", for rows that have the same first value, or "holders in lines".
CORRECTIONS='
diff-owners | rows with "owner": | Small owners were missed, one structure had two names, and prefixes repeated it
diff-default | rows with "owner": | The same
report-paths | holder | It had a definition of its own, which took <resolved_references> for a field
report-paths | rows with java.util.ImmutableCollections$ | Their fields are items, keys and values
report-paths | rows with java.util.Collections$Singleton | The same
report-paths | rows with Culprits$$Lambda | A local was named for a field that has the same object
report-paths | rows with sun.util.PreHashedMap.ht | Arrays within arrays were cut short with no sign
report-off-heap | rows with jdk.internal.jimage | The module image was taken for foreign memory, and came first
report-off-heap | rows with jdk.internal.module.SystemModuleFinders$SystemImage | The same
report-off-heap | rows with sun.net.www.protocol.jrt | The same
report-object | rows with "section": "entry" | It did not list the entries of a collection
report-object | omitted | The same
* | leaks.rows* | Suspects were payloads or fragments, with a library for their holder; `next` named no file
sql-suspect | rows* | The same
* | oom.rows.next | It named no file
report-dominators | holder | It could be a field that was far off
sql-dominator | holder | The same
collapsed-retained | holders in lines | The same
pprof-retained | sha256 | The same; it has the stacks of collapsed-retained
* | threads.rows.state | It was null in a heap dump
sql-thread | state | The same
plain-thread | state | The same
diff-* | sites.rows* | A site could be a constructor, and is now one with its caller
report-waste | order of ties | They went by the words for a kind and a holder
report-waste | rows with "underfilled collections" | The map inside a Properties was counted twice
report-waste | rows with "empty collections" | The same
report-waste | rows with "holder": null | A static or a local that holds a class was no owner
report-waste | rows with sun.launcher.LauncherHelper.appClass | The same
report-waste | rows with a local of sun.instrument | The same
'

# In this file the release took 7 objects of a ClassValue for garbage. That moves every total and rank
# of a new database, so only its names are compared, and that these objects are all that changed.
HIDDEN_HOLDERS=openjdk_jdk11_04_x64.hprof.gz

# shellcheck source=tests/e2e/lib_release.sh
source "$CHECKOUT/tests/e2e/lib_release.sh"
[[ -x ${BASELINE:-}/bin/hprof-import ]] || fail 'BASELINE holds no release; run make check-release'
[[ -d ${CORPUS:-} ]] || fail "there is no corpus at CORPUS=${CORPUS:-}"

COMPARE=$CHECKOUT/tests/e2e/release_compare.py

# --- Comparing. The folder `old` has the release's databases, and `new` has today's. ---

# answer NAME BUILD FOLDER COMMAND...: runs it there with those tools, and fills answers/NAME.
answer() {
    local ANSWERS=$PWD/answers/$1 TOOLS=$2 PATH=$2/bin:$PATH
    mkdir -p "$ANSWERS" "$3"
    (cd "$3" && "${@:4}")
}

# answer_thrice COMMAND...
answer_thrice() {
    answer release "$BASELINE" old "$@"
    answer old-database "$BUILD" old "$@"
    answer new-database "$BUILD" new "$@"
}

# import_twice DB [FLAG...] FILE
import_twice() {
    answer release "$BASELINE" old ask_well import.text hprof-import -o "$@"
    answer new-database "$BUILD" new ask import.text hprof-import -o "$@"
    mkdir -p answers/old-database
    cp answers/release/import.* answers/old-database
    pick_subjects "old/$1"
}

# expect_same_answers INPUT [REPORT...]: and the release has rows for those, so they were compared.
expect_same_answers() {
    local report
    "$COMPARE" "$CORRECTIONS" answers/release answers/*-database/ >differences ||
        fail "on $1, today's tools differ from the release:" "$(excerpt differences)"
    for report in "${@:2}"; do
        expect_match answers/release/"$report".*json '^ *\{"'
    done
}

reachability_of_all() {
    hprof-query --format csv "$1" 'SELECT id, bytes, reachability FROM object ORDER BY id'
}

expect_only_holders_restored() {
    "$COMPARE" '* | * | See HIDDEN_HOLDERS' answers/release answers/new-database >differences ||
        fail "$(excerpt differences)"
    rm -r answers/new-database
    reachability_of_all old/dump.db >before
    reachability_of_all new/dump.db >after
    expect_equal "$(grep -vxFf after before | cut -d , -f 3 | tr -d '\r' | uniq -c | xargs)" '7 unreachable'
}

# compare_file FILE [REPORT...]
compare_file() {
    rm -rf answers old new
    import_twice dump.db "$1"
    answer_thrice ask_database dump.db
    answer_thrice ask_dump "$1"
    [[ ${1##*/} != "$HIDDEN_HOLDERS" ]] || expect_only_holders_restored
    expect_same_answers "$@"
}

# compare_growth OLD_FILE NEW_FILE REPORT...: also from an old database to a new one.
compare_growth() {
    import_twice before.db "$1"
    import_twice after.db "$2"
    mkdir mixed answers/mixed-database
    cp old/before.db new/after.db mixed
    cp answers/release/import.* answers/mixed-database
    answer_thrice ask_diff before.db after.db
    answer mixed-database "$BUILD" mixed ask_diff before.db after.db
    expect_same_answers "${@:2}"
}

# --- Inputs ---

# record FILE OPTIONS CLASS [ARGUMENT...]: under the release's agent.
record() {
    run 0 run_java "-agentpath:$BASELINE/lib/libhprof.so=file=$1,$2" "${@:3}"
}

record_shop() {
    record shop.hprof cpu=samples,interval=1,heap=all,thread=y,processes=y,flush=50ms ShopHeap 2000
}

copy_recording() {
    local folder
    folder=$(once release-shop record_shop)
    cp "$folder/shop.hprof" .
}

write_mapping() {
    printf '%s\n' 'com.shop.Client -> ShopHeap$Customer:' '    java.lang.String address -> email' \
        'com.shop.Main -> ShopHeap:' '    com.shop.Client newClient(int,java.util.Random) -> customer' >shop.map
}

# --- The tests, with the slowest first ---

test_corpus_binary_files() {
    local file
    for file in "$CORPUS"/*.{hprof,bin}; do compare_file "$file"; done
}

test_corpus_compressed_files() {
    local file
    for file in "$CORPUS"/*.gz; do compare_file "$file"; done
}

test_corpus_text_files() {
    local file
    for file in "$CORPUS"/*.{txt,prof}; do compare_file "$file"; done
}

test_recorded_run() {
    copy_recording
    compare_file "$PWD/shop.hprof" report-{summary,dominators,histogram,methods,callers,callees,cpu} \
        report-{sites,threads,object,machine,processes} \
        sql-{object,reference,instances,fields,statics,elements,items,entries,path,functions} \
        sql-{class-table,field-function}
    answer_thrice ask_plain_tables dump.db
    expect_same_answers 'the sqlite export'
}

test_recorded_waits_and_times() {
    record waits.hprof cpu=wall,monitor=y,thread=y Contention waiter 30
    compare_file "$PWD/waits.hprof" report-{states,monitors,system}
    record times.hprof.txt cpu=times,exact=y Culprits healthy
    compare_file "$PWD/times.hprof.txt" report-{times,sites}
}

test_holders() {
    run_java -XX:+UseSerialGC -Xmn128m -XX:-UseTLAB Holders dump.hprof
    compare_file "$PWD/dump.hprof" report-{locals,thread-locals,queues,off-heap,waste}
}

test_leaked_loaders() {
    run_java Culprits loaders dump.hprof
    compare_file "$PWD/dump.hprof" report-{leaks,paths,loaders,duplicate-classes}
}

test_out_of_memory() {
    run 0 run_java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dump.hprof Culprits oom
    compare_file "$PWD/dump.hprof" report-{oom,leaks}
}

test_cut_dump() {
    copy_recording
    head -c "$(($(size_of shop.hprof) * 3 / 4))" shop.hprof >cut.hprof
    compare_file "$PWD/cut.hprof" report-findings
    expect_equal "$(cat answers/release/{report-summary,validate}.status)" $'3\n1'
}

test_growth_of_heaps() {
    run_java Culprits growth dump.hprof
    compare_growth "$PWD/old-dump.hprof" "$PWD/dump.hprof" diff-{summary,owners,classes}
    expect_match answers/release/fail-on-growth.status '^1$'
}

test_growth_of_samples() {
    record before.hprof cpu=samples,heap=sites Culprits before
    record after.hprof cpu=samples,heap=sites Culprits after
    compare_growth "$PWD/before.hprof" "$PWD/after.hprof" diff-{methods,sites}
}

test_growth_of_times() {
    compare_growth "$TESTDATA/version-1/times.hprof.txt" "$CORPUS/text-cputime-crlf.hprof.txt" diff-times
}

test_names() {
    import_twice dump.db "$TESTDATA/version-1/shop.hprof.gz"
    answer_thrice ask_names dump.db
    expect_same_answers 'names'
    expect_match answers/release/flags-hprof-import.names '^-j, --jobs$'
    expect_match answers/release/agent-options.names '^cpu=wall$'
    expect_match answers/release/schema.names '^object dominator_id$'
    expect_match answers/release/report-queues.names '^retained_bytes$'
}

# --- The release's databases ---

# Names, modes, times and contents.
state_of() {
    find "$1" -printf '%p %i %m %T@\n' -type f -exec sha256sum {} \;
}

# Root may write anywhere, unless it gives up the capability.
within_permissions() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    "${drop[@]}" "$@"
}

ask_within_permissions() {
    # shellcheck disable=SC2317 # the questions call these
    {
        hprof-report() { within_permissions env hprof-report "$@"; }
        hprof-query() { within_permissions env hprof-query "$@"; }
        hprof-export() { within_permissions env hprof-export "$@"; }
        hprof-validate() { within_permissions env hprof-validate "$@"; }
        hprof-diff() { within_permissions env hprof-diff "$@"; }
    }
    ask_database "$1"
    ask_diff "$1" "$1"
}

ask_extension() {
    ask_sql json within_permissions sqlite3 -bail -json -cmd ".load '$TOOLS/lib/libhprof_sqlite'" "$1"
}

# expect_opens_alone QUESTIONS: old/dump.db, in a read-only folder and with every input gone.
expect_opens_alone() {
    rm -rf answers ./*.hprof ./*.map
    chmod -R a-w old
    run 1 within_permissions touch old/probe
    state_of old >before
    answer release "$BASELINE" old "$1" dump.db
    answer old-database "$BUILD" old "$1" dump.db
    answer new-database "$BUILD" new "$1" dump.db
    expect_same_answers "a read-only database, with $1"
    state_of old >after
    expect_same after before
}

test_database_keeps_labels_and_mapping() {
    copy_recording
    write_mapping
    import_twice dump.db --label host=web1 --mapping "$PWD/shop.map" "$PWD/shop.hprof"
    expect_opens_alone ask_within_permissions
    expect_match answers/old-database/report-histogram.json '"labels": \{"host": "web1"\}'
    expect_match answers/old-database/report-histogram.json '"com.shop.Client"'
    expect_opens_alone ask_extension
    expect_match answers/old-database/sql-fields.json '"address"'
}

test_database_keeps_options() {
    cp "$CORPUS/oracle_jdk7_21_hprofagent.hprof" two.hprof
    import_twice dump.db --like-mat --snapshot 1 "$PWD/two.hprof"
    expect_opens_alone ask_within_permissions
    expect_match answers/old-database/report-summary.json '"options": "[^"]*like-mat'
    expect_match answers/old-database/report-summary.json '"snapshot": 1, "snapshots": 2'
    expect_opens_alone ask_extension
}

# expect_reused FLAG...
expect_reused() {
    rm -f two.hprof.db
    run 0 "$BASELINE/bin/hprof-import" --label host=web1 "$@" two.hprof
    state_of two.hprof.db >"$OUTPUT/before"
    run 0 hprof-import "$@" two.hprof
    expect_match "$OUT" '^\./two\.hprof\.db$'
    run 0 hprof-report --summary --json "$@" two.hprof
    expect_json .source.labels '{"host": "web1"}'
    state_of two.hprof.db >"$OUTPUT/after"
    expect_same "$OUTPUT/after" "$OUTPUT/before"
    expect_files two.hprof two.hprof.db names.map
}

test_database_is_reused_for_its_dump() {
    cp "$CORPUS/oracle_jdk7_21_hprofagent.hprof" two.hprof
    echo 'com.shop.Table -> java.util.HashMap:' >names.map
    expect_reused
    expect_reused --like-mat --snapshot 1
    expect_reused --mapping names.map --layout uncompressed
}

# --- The comparison itself ---

# judge STATUS EDIT [CORRECTIONS]: compares a real answer with what the jq filter makes of it.
judge() {
    jq "$2" release/report-histogram.json >today/report-histogram.json
    run "$1" "$COMPARE" "${3:-}" release today
}

test_comparison_can_fail() {
    local row='^today: report-histogram: histogram.rows\[1\]'
    mkdir release today
    "$BASELINE/bin/hprof-report" --histogram --json "$TESTDATA/version-1/shop.db" |
        jq . >release/report-histogram.json
    judge 0 '.added = {} | .histogram.rows[].added = 1'
    judge 1 '.histogram.rows[1].bytes += 8'
    expect_match "$OUT" "$row.bytes was [0-9]+, and is [0-9]+$"
    judge 1 'del(.histogram.rows[1].class)'
    expect_match "$OUT" "$row.class is missing"
    judge 1 '.histogram.rows[1].objects |= tostring'
    expect_match "$OUT" "$row.objects changed type"
    judge 1 '.source.partial = 0'
    judge 1 'del(.histogram.rows[-1])'
    judge 1 empty
    judge 0 '.histogram.rows[1].bytes += 8' 'report-hist* | bytes | a reason'
    judge 1 '.histogram.rows[1].objects += 1' 'report-hist* | bytes | a reason'
    judge 1 . 'report-histogram | bytes |'
    expect_message 'needs a report, a key and a reason'
}

test_comparison_of_other_kinds_can_fail() {
    local kind
    for kind in status names text bytes ndjson; do
        mkdir -p "$kind"/{release,today}
        run 1 "$COMPARE" '' "$kind"/{release,today}
        echo 0 >"$kind/release/answer.$kind"
        run 1 "$COMPARE" '' "$kind"/{release,today}
        echo 2 >"$kind/today/answer.$kind"
        run 1 "$COMPARE" '' "$kind"/{release,today}
        expect_match "$OUT" '^today: answer: '
        echo 0 >"$kind/today/answer.$kind"
        run 0 "$COMPARE" '' "$kind"/{release,today}
    done
}
