# shellcheck shell=bash
# The manual and each --help: their commands run and print what is shown, and what they name exists.
# shellcheck disable=SC2016 # patterns and SQL have $ and ` in them

pages() {
    (cd "$CHECKOUT" && printf '%s\n' README.md docs/*.md)
}

# --- What is not run as it stands. Anything else has to exit with 0. ---

# block_is_excused PAGE LANGUAGE
block_is_excused() {
    case "$1 $2" in
    *' text' | *' json') ;;                         # not commands
    'docs/sql.md sql' | 'docs/sql.md python') ;;    # cli_query.sh runs them
    'docs/fleet.md sh' | 'docs/fleet.md python') ;; # they need Spark; fleet.sh runs them
    'docs/install.md sh') ;;                        # they build and install; make check-install does that
    *) return 1 ;;
    esac
}

command_is_excused() {
    case $1 in
    'make deps demo '* | 'make deps check '*) ;; # .ci/run runs both; this suite is part of the second
    *) return 1 ;;
    esac
}

expected_status() {
    case $1 in
    *'java -Xmx32m '*) echo 1 ;;                      # it runs out of memory
    *' --fail-on-'*) echo 1 ;;                        # the example's program leaks
    'hprof-validate --repair '*cut.hprof*) echo 1 ;; # the file has errors
    *) echo 0 ;;
    esac
}

# Stand-ins, so that the rest of a line runs. There is no server, and readers_stacks.sh runs inferno.
ssh() { "${@:2}"; }
inferno-flamegraph() { grep -E ' [0-9]+$'; }

# A command that starts with another program needs a decision above.
RUNNABLE='^(hprof-[a-z]+|java|javac|jar|jcmd|sqlite3|ssh|mkdir|cd|export) '

# --- Running examples ---

# The pattern for a line of shown output. `…` stands for any text. Spacing, ids, sizes, counts and
# times vary. So do where a full heap fails, and by JDK what fills ShopHeap's map.
pattern_of() {
    sed -E 's/^ +//; s/ +/ /g; s/^(Thrown at|holds) .*/\1 …/; s/(ShopHeap.java:)[0-9]+/\1…/
            s/0x[0-9a-f]+|[0-9-]{10}T[0-9:]{8}Z/\x01/g
            s/(^| |\(|\[|\+)[0-9][0-9,.]*[0-9]?/\1\x02/g; s/\x02 ([KMG]i)?B\b/\x02\x03/g
            s/[][\\.*^$+?(){}|]/\\&/g
            s/\x01/[^ ]+/g; s/\x02/[0-9][0-9,.]*/g; s/\x03/ ([KMG]i)?B/g
            s/ ?… ?/.*/g; s/ / +/g; s/.*/^ *& *$/' <<<"$1"
}

# expect_shown COMMAND LINE...: OUT has these lines in this order, and perhaps others between them.
expect_shown() {
    local command=$1 shown pattern line printed
    printed=$(<"$OUT")
    for shown in "${@:2}"; do
        [[ $shown && $shown != …* ]] || continue
        pattern=$(pattern_of "$shown")
        while IFS= read -r line; do
            [[ ! $line =~ $pattern ]] || continue 2
        done
        fail "$command" "does not print: $shown" "but:" "$printed"
    done <<<"$printed"
}

# run_example COMMAND [LINE...]: in this shell, so that `cd` lasts.
run_example() {
    local command=$1 status=0 expected
    ! command_is_excused "$command" || return 0
    [[ $command =~ $RUNNABLE ]] || fail "cli_docs.sh has no entry for: $command"
    expected=$(expected_status "$command")
    if [[ $command == *' 4711'* ]]; then
        [[ ${JAVA_PID:-} ]] || start_java NamedThreads
        command=${command// 4711/ $JAVA_PID}
        command=${command// -d 30/ -d 200ms}
    fi
    eval "$command" >"$OUT" 2>&1 </dev/null || status=$?
    ((status == expected)) || fail "status $status, not $expected, from: $command" "$(excerpt "$OUT")"
    expect_shown "$command" "${@:2}"
}

is_whole_command() {
    [[ $1 != *\\ ]] && bash -n <<<"$1" 2>/dev/null
}

# run_block FILE [PROMPT]: a command starts with PROMPT, and the lines up to the next are its output.
run_block() {
    local prompt=${2:-} lines line command='' shown=()
    mapfile -t lines <"$1"
    for line in "${lines[@]}"; do
        if [[ $command ]] && ! is_whole_command "$command"; then
            command+=$'\n'$line
        elif [[ $line && $line == "$prompt"* ]]; then
            [[ ! $command ]] || run_example "$command" "${shown[@]}"
            command=${line#"$prompt"} shown=()
        else
            shown+=("$line")
        fi
    done
    [[ $command ]] || fail "a block has no command:" "${lines[@]}"
    run_example "$command" "${shown[@]}"
}

# run_page PAGE [COMMAND...]: its blocks, in order and in one folder, which COMMAND first prepares.
run_page() {
    local page=$1 folder names name prepare=("${@:2}")
    folder=$(mktemp -d -p "$OUTPUT")
    names=$(cd "$folder" && code_blocks "$page")
    for name in $names; do
        ! block_is_excused "$page" "${name#*.}" || continue
        "${prepare[@]}"
        prepare=()
        case $name in
        *.sh) run_block "$folder/$name" ;;
        *.console) run_block "$folder/$name" '$ ' ;;
        *) fail "cli_docs.sh has no entry for block $name of $page" ;;
        esac
    done
}

# --- The files that examples name ---

# An empty folder that looks like a built checkout, with the JDK on PATH.
enter_checkout() {
    cd "$(mktemp -d -p "$OUTPUT")" || return
    mkdir build
    ln -s "$BUILD/bin" "$BUILD/lib" build
    ln -s "$TESTDATA" testdata
    PATH=$JDK/bin:$PATH
}

make_example_files() {
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -d . "$TESTDATA/shop/Shop.java"
    "$JDK/bin/jar" cfe app.jar com.shop.Shop com
    "$JDK/bin/java" "$(agent heap=dump,file=before.hprof)" -jar app.jar 10
    "$JDK/bin/java" "$(agent heap=dump,file=after.hprof)" -jar app.jar 300
    run_java "$(agent cpu=samples,interval=1,heap=sites)" ShopHeap 20000
    copy_shop_dump shop.hprof
    mkdir a b
    cp before.hprof a/heap.hprof
    cp after.hprof b/heap.hprof
    cp after.hprof dump.hprof
    gzip -1 --keep dump.hprof
    head -c -100000 dump.hprof >cut.hprof
    echo 'SELECT count(*) FROM object' >question.sql
}

enter_examples() {
    local files
    files=$(once examples make_example_files)
    enter_checkout
    cp -r "$files"/* .
    hprof-import shop.hprof >/dev/null
    hprof-import dump.hprof >/dev/null
}

# Where `make demo` runs its commands.
enter_demo() {
    local classes
    classes=$(java_classes)
    enter_checkout
    cp "$classes"/ShopHeap*.class .
}

test_readme() {
    run_page README.md enter_demo
    [[ -s shop.hprof.db ]]
}

test_walkthrough() {
    run_page docs/walkthrough.md enter_checkout
    tr -d '\0' <dump.hprof >original # JDK 8 has two bytes for each character
    cat share.hprof report.html | tr -d '\0' >shared
    run 0 grep -c user7@example.com original
    run 1 grep -c user7@example.com shared
}

test_other_pages() {
    local page
    for page in $(pages | grep -vx 'README.md\|docs/walkthrough.md'); do
        run_page "$page" enter_examples
    done
}

test_help_examples() {
    local tool
    for tool in "$BUILD"/bin/hprof-*; do
        "$tool" --help | sed -n '/^Examples:/,/^$/s/^  //p' >"$OUTPUT/examples"
        enter_examples
        run_block "$OUTPUT/examples"
    done
}

test_a_wrong_example_is_noticed() {
    local block
    for block in '$ hprof-report --no-such-flag' '$ true of an unknown program' 'no prompt' \
        $'$ hprof-report --help\nUsage: hprof-query …' \
        $'$ hprof-report --help\nExamples:\nUsage: …'; do
        echo "$block" >block
        expect_failure run_block block '$ '
    done
    printf '%s\n' '$ hprof-report --help' 'Usage: …' 'Examples:' >block
    run_block block '$ '
}

# --- What the prose names ---

# anchors PAGE: as GitHub makes them from headings.
anchors() {
    prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'
}

test_links_resolve() {
    local page link target
    for page in $(pages); do
        for link in $(prose "$page" | grep -oP '\]\(\K(?!https?:)[^)]+' || (($? == 1))); do
            target=$page
            [[ $link == '#'* ]] || target=$(dirname "$page")/${link%%#*}
            [[ -e $CHECKOUT/$target ]] || fail "$page links to $link, which does not exist"
            [[ $link == *'#'* ]] || continue
            anchors "$target" >found
            grep -qxF -- "${link#*#}" found || fail "$page links to $link, which is no heading"
        done
        [[ $page == README.md ]] || expect_match "$CHECKOUT/README.md" "\]\($page\)"
    done
}

test_named_paths_and_flags_exist() {
    local page tool name
    for page in $(pages); do prose "$page"; done >text
    for tool in "$BUILD"/bin/hprof-*; do "$tool" --help; done >flags
    grep -oP '`\K(src|tests|testdata|scripts|bench)/[\w./-]+' text | sort -u >paths
    while read -r name; do
        [[ -e $CHECKOUT/$name ]] || fail "the manual names $name, which does not exist"
    done <paths
    grep -oP '`(hprof-\w+ |--)[^`]*`' text | grep -oP -- '--[a-z-]*[a-z](?![a-z-])' | sort -u >named
    while read -r name; do
        grep -qE -- "$name([ ,]|$)" flags || fail "the manual names $name, which no --help does"
    done <named
}

# reports_of TOOL: the flag of each report, with an argument if it takes one.
reports_of() {
    "$1" --help | sed -nE '/^Reports/,/^$/s/^  (--[a-z-]+( [A-Z|]+)?).*/\1/p' |
        sed -E "s/ (PATTERN|ID\|CLASS|CLASS)/ com.shop.Cart/; s/ ID/ $(
            hprof-report --instances 'byte[]' --json dump.hprof | jq -r '.instances.rows[0].id')/"
}

# The pages abbreviate families of keys, as in `old_` and `new_`, so part of a key will do.
test_named_keys_exist() {
    local flags name
    enter_examples
    read -ra flags <<<"$(reports_of hprof-report | paste -sd ' ')"
    hprof-report "${flags[@]}" --csv --top 1 --label host=a --label service=b dump.hprof >keys
    read -ra flags <<<"$(reports_of hprof-diff | paste -sd ' ')"
    hprof-diff "${flags[@]}" --csv --top 1 dump.hprof dump.hprof >>keys
    hprof-query --schema >>keys
    { prose docs/reports.md && prose docs/leaks.md; } | grep -oP '`\K[a-z]+_[a-z_]*(?=`)' | sort -u >named
    while read -r name; do
        grep -qF "$name" keys || fail "the manual names $name, which is no key"
    done <named
}
