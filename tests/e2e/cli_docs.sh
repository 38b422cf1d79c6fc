# shellcheck shell=bash
# The manual and each --help: their commands run and print what is shown, and what they name exists.
# shellcheck disable=SC2016 # patterns and SQL have $ and ` in them

pages() {
    (cd "$CHECKOUT" && printf '%s\n' README.md docs/*.md)
}

# --- The files that examples name ---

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

# libraries_docs.sh runs the other two, which need Maven.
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
        sed -E "s/ (PATH|LOADER\|JAR)/ all/; s/ THREAD/ main/; s/ CLASS\|ID/ CLASS/; s/ TRACE/ 0/; s/ (PATTERN|ID\|CLASS|CLASS)/ com.shop.Cart/; s/ ID/ $(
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
