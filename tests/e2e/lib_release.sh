# shellcheck shell=bash
# The questions that release.sh puts to two builds. What there is to ask comes from the release, in
# BASELINE. Each ask_* function runs the tools on PATH, and leaves its answers in the folder ANSWERS.

# ask REPORT.KIND COMMAND...: see release_compare.py for the kinds.
ask() {
    local report=$ANSWERS/${1%.*} status=0
    "${@:2}" >"$ANSWERS/$1" 2>"$report.stderr" || status=$?
    echo "$status" >"$report.status"
}

# ask_well REPORT.KIND COMMAND...: the release must answer, since two refusals would compare equal.
ask_well() {
    ask "$@"
    [[ ${ANSWERS##*/} != release || $(<"$ANSWERS/${1%.*}.status") == [03] ]] ||
        fail "the release refuses: ${*:2}" "$(excerpt "$ANSWERS/${1%.*}.stderr")"
}

# --- What the release has ---

# release_reports TOOL: a line for each report, with the name of its argument if it has one.
release_reports() {
    "$BASELINE/bin/$1" --help | sed -nE '/^Reports/,/^$/s/^  --([a-z-]+)( [A-Z|]+ )?.*/\1\2/p'
}

# Lines of "NAME SQL" that read every stored or virtual table, and call every function. They name
# their columns and their order, since a release may add the former and promises none of the latter.
release_queries() {
    "$BASELINE/bin/hprof-query" --schema --json | jq -r '
        def some_objects: "(SELECT id AS x FROM object WHERE id / 8 % 23 = 0
                            UNION SELECT min(id) FROM object GROUP BY class_id)";
        def argument: {
            instances: "(SELECT id AS x FROM class
                         WHERE name IN (\u0027java.util.AbstractMap\u0027, \u0027java.lang.Thread\u0027))",
            statics: "(SELECT id AS x FROM class)",
            elements: "(SELECT x FROM \(some_objects) WHERE length_of(x) < 300)",
            path: "(SELECT min(id) AS x FROM object GROUP BY class_id)",
            fields: some_objects, items: some_objects, entries: some_objects}[.];
        .query.rows | map(select(.column and .column != "imported_by" and .table != "CLASS"))
        | group_by(.table)[] | .[0].table as $table | (map("t.[\(.column)]") | join(", ")) as $columns
        | if $table == "FUNCTIONS" then
              "functions SELECT x, string(x), class_name(x), length_of(x) FROM \(some_objects) ORDER BY x"
          elif $table | argument then
              "\($table) SELECT x, \($columns) FROM \($table | argument), \($table)(x) t ORDER BY x, \($columns)"
          else "\($table) SELECT \($columns) FROM \($table) t ORDER BY \($columns)"
          end | gsub("\\s+"; " ")'
}

list_questions() {
    release_reports hprof-report >reports
    release_reports hprof-diff >diffs
    release_queries >sql
    expect_equal "$(cat reports diffs | wc -l)" 34
}

# release_value DB SQL
release_value() {
    "$BASELINE/bin/hprof-query" --json "$1" "$2 LIMIT 1" >"$OUT" 2>"$ERR" || (($? == 3))
    jq -r '.query.rows[][]' "$OUT"
}

# pick_subjects DB: sets the object, the class and the method that reports are asked about.
pick_subjects() {
    QUESTIONS=$(once release-questions list_questions)
    OBJECT=$(release_value "$1" "SELECT printf('0x%x', id) FROM dominator ORDER BY retained_bytes DESC")
    CLASS=$(release_value "$1" "SELECT name FROM class WHERE reachable_objects
                                ORDER BY name NOT GLOB 'Culprits*', bytes DESC")
    METHOD=$(release_value "$1" 'SELECT method FROM stack WHERE depth = 1 AND trace_serial IN (
                                     SELECT trace_serial FROM sample JOIN stack USING (trace_serial) WHERE depth = 2
                                     UNION SELECT trace_serial FROM timing)
                                 GROUP BY method ORDER BY count(*) DESC')
}

argument_for() {
    case $1 in
    ID) echo "${OBJECT:-1}" ;;
    'ID|CLASS') echo "${CLASS:-none}" ;;
    PATTERN) echo "${METHOD:-none}" ;;
    *) fail "there is no value for $1" ;;
    esac
}

# --- Names ---

flags_of() {
    "$1" --help | sed -nE 's/^  (-[a-z], )?(--[a-z-]+).*/\2\n\1\2/p'
}

# An option, and then the option with each of its fixed values.
agent_options() {
    run_java "-agentpath:$TOOLS/lib/libhprof.so=help" Tiny 1 | jq -Rr '
        capture("^  (?<name>[a-z]+)=(?<values>[^ ]+)")
        | .name, "\(.name)=\(.values | split("|")[] | select(test("^[a-z]+$")))"'
}

sql_names() {
    hprof-query --schema --json | jq -r '.query.rows[] | "\(.table) \(.column)"'
}

# A CSV heading has a report's keys even where it has no rows.
csv_keys() {
    "$@" --csv | sed -n '1s/,/\n/gp'
}

# ask_names DB
ask_names() {
    local tool report argument
    for tool in "$BASELINE"/bin/*; do
        ask_well "flags-${tool##*/}.names" flags_of "${tool##*/}"
    done
    ask_well agent-options.names agent_options
    ask_well schema.names sql_names
    while read -r report argument; do
        ask_well "report-$report.names" csv_keys hprof-report "--$report" \
            ${argument:+"$(argument_for "$argument")"} "$1"
    done <"$QUESTIONS/reports"
    while read -r report; do
        ask_well "diff-$report.names" csv_keys hprof-diff "--$report" "$1" "$1"
    done <"$QUESTIONS/diffs"
}

# --- Figures ---

# ask_reports DB
ask_reports() {
    local report argument
    while read -r report argument; do
        ask "report-$report.json" hprof-report --json --top 0 "--$report" \
            ${argument:+"$(argument_for "$argument")"} "$1"
    done <"$QUESTIONS/reports"
    ask_well default.json hprof-report --json "$1"
    ask sorted.ndjson hprof-report --format ndjson --histogram --class java.util --sort objects:asc "$1"
    ask fail-on-class.json hprof-report --json --summary --fail-on-class "${CLASS:-none}" "$1"
    ask validate-database.json hprof-validate --json "$1"
}

# ask_sql KIND COMMAND...: it takes SQL as its last word.
ask_sql() {
    local kind=$1 name sql
    shift
    while read -r name sql; do
        ask_well "sql-$name.$kind" "$@" "$sql"
    done <"$QUESTIONS/sql"
    ask "sql-class-table.$kind" "$@" \
        'SELECT *, "@bytes", "@retained_bytes" FROM "java.util.HashMap" ORDER BY "@id"'
    ask "sql-field-function.$kind" "$@" "SELECT id, field(id, 'priority'), field(id, 'group.name')
                                         FROM instances('java.lang.Thread') ORDER BY id"
}

export_pprof() {
    hprof-export --to pprof "$@" | gzip -dcf
}

# ask_exports DB
ask_exports() {
    local profile
    for profile in wall cpu times calls allocated{,-objects} live{,-objects} monitors retained; do
        ask "collapsed-$profile.text" hprof-export --to collapsed --profile "$profile" "$1"
        [[ ! -s $ANSWERS/collapsed-$profile.text ]] ||
            ask "pprof-$profile.bytes" export_pprof --profile "$profile" "$1"
    done
    ask export-text.text hprof-export --to text "$1"
    ask_well export-hprof.bytes hprof-export --to hprof "$1"
    ask export-redacted.bytes hprof-export --to hprof --redact --keep java.lang.Thread.name "$1"
}

# ask_database DB
ask_database() {
    ask_reports "$1"
    ask_sql ndjson hprof-query --format ndjson "$1"
    ask_well query.json hprof-query --json --top 3 "$1" 'SELECT id, name FROM class ORDER BY id'
    ask_exports "$1"
}

# ask_dump FILE: what is answered without a database.
ask_dump() {
    ask validate.json hprof-validate --json "$1"
    ask quick.json hprof-report --histogram --quick --json --top 0 "$1"
}

# ask_plain_tables DB: the tables of `hprof-export --to sqlite`, which has none of the functions.
ask_plain_tables() {
    local name sql plain=$ANSWERS.db
    ask_well export-sqlite.text hprof-export --to sqlite -o "$plain" "$1"
    while read -r name sql; do
        [[ $sql == 'SELECT x,'* ]] || ask_well "plain-$name.json" sqlite3 -json "$plain" "$sql"
    done <"$QUESTIONS/sql"
}

# ask_diff OLD NEW
ask_diff() {
    local report
    while read -r report; do
        ask "diff-$report.json" hprof-diff --json --top 0 "--$report" "$1" "$2"
    done <"$QUESTIONS/diffs"
    ask_well diff-default.json hprof-diff --json "$1" "$2"
    ask fail-on-growth.json hprof-diff --json --summary --fail-on-growth 1% "$1" "$2"
}
