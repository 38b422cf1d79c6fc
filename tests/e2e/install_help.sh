# shellcheck shell=bash
# The man pages and completions that are made from the tables of flags.

test_man_pages_say_all_that_help_does() {
    local tool
    for tool in "$BUILD"/bin/*; do
        MANWIDTH=80 run 0 man --warnings=w --local-file "$BUILD/share/${tool##*/}.1"
        expect_empty "$ERR"
        expect_match "$OUT" "^ +${tool##*/} - [a-z]"
        # Headings, and the punctuation between the statuses, differ.
        "$tool" --help | grep -v '^[A-Z].*:$' | sed -E 's/^(Usage|Exit status)://' | words_of >wanted
        expect_match wanted '^--version$'
        words_of <"$OUT" | comm -13 - wanted >missing
        expect_empty missing
    done
}

words_of() {
    tr -cs '[:alnum:]-' '\n' | tr '[:upper:]' '[:lower:]' | sed '/^$/d' | sort -u
}

# expect_completions SETUP SHELL...: types each line at a terminal, with a tab for each ^.
expect_completions() {
    local tool typed completed
    mkdir 'my folder'
    touch 'my dump.hprof' shop.map
    echo "$1" >keys
    for tool in "$BUILD"/bin/*; do
        echo "${tool##*/}() { (IFS=,; echo \"\$*\") >>got; }" >>keys
    done
    while IFS=: read -r typed completed; do
        echo "${typed//^/$'\t'}" >>keys
        echo "$completed" >>wanted
    done <<'END'
hprof-report --histo^--form^nd^my\ d^:--histogram,--format,ndjson,my dump.hprof
hprof-report --format=cs^:--format,csv
hprof-report --top sho^:--top,shop.map
hprof-export --to ppr^--profile mon^-o sho^:--to,pprof,--profile,monitors,-o,shop.map
hprof-import --mapping sho^--layout unc^:--mapping,shop.map,--layout,uncompressed
hprof-import --layout gra^--layout compact-^:--layout,graalvm,--layout,compact-no-compressed-oops
hprof-import --temp-dir my^:--temp-dir,my folder
hprof-import --jobs sho^:--jobs,sho
hprof-serve --po^80 sho^:--port,80,shop.map
hprof-record --cpu wa^--heap si^--oom -- printen^:--cpu,wall,--heap,sites,--oom,--,printenv
hprof-record -p 1 du^:-p,1,dump
END
    echo exit >>keys
    HOME=$PWD TERM=xterm script --quiet --command "${*:2}" /dev/null <keys >terminal
    sed -i 's,/$,,; s/=/,/' got # the shells differ in these
    expect_same got wanted
}

# expect_choices TOOL FLAG WORD...: bash offers just the values that the tool lists when it refuses one.
expect_choices() {
    run 2 "$1" "$2" wrong "${@:3}"
    sed -E "s/, (and add|not 'wrong').*//; s/.*(choose from|takes|choose|are|can be:) //; s/, | or | and /\n/g" "$ERR" |
        sort >wanted
    sed -nE "s/^ +$2\) what=\(-W '(.*)'.*/\1/p" "$BUILD/share/bash/$1" | tr ' ' '\n' | sort >offered
    expect_same offered wanted
}

test_choices_are_what_the_tools_take() {
    copy_profile dump.hprof
    expect_choices hprof-import --layout dump.hprof
    expect_choices hprof-report --format dump.hprof
    expect_choices hprof-export --to dump.hprof
    expect_choices hprof-export --profile --to collapsed dump.hprof
}

test_bash_completions() {
    expect_completions "for file in ${BUILD@Q}/share/bash/*; do . \"\$file\"; done" bash --norc
}

test_zsh_completions() {
    expect_completions "fpath+=(${BUILD@Q}/share/zsh); autoload compinit; compinit -u -D" zsh -f
}
