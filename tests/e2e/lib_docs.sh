# shellcheck shell=bash disable=SC2016 # patterns have $ and ` in them
# For the tests that run what the manual shows. A PAGE is a path from the checkout, such as README.md.

CHECKOUT=$(realpath "$TESTDATA/..")

# code_blocks PAGE [LANGUAGE]: writes that language's blocks to 1.LANGUAGE, 2.LANGUAGE and so on, in
# the current folder, and prints those names. With no LANGUAGE, all blocks share one count.
code_blocks() {
    awk -v wanted="${2:-}" '
        /^ *```/ {
            inside = !inside
            language = $1
            sub(/^`+/, "", language)
            file = inside && (wanted == "" || wanted == language) ? ++count "." language : ""
            if (file) print file
            next
        }
        file { print >file }' "$CHECKOUT/$1"
}

# prose PAGE: its lines outside blocks of code.
prose() {
    awk '/^ *```/ { inside = !inside; next } !inside' "$CHECKOUT/$1"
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
    'kubectl '*) ;; # it needs a cluster
    'make deps demo '* | 'make deps check '*) ;; # .ci/run runs both; they would run the tests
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
# shellcheck disable=SC2317 # the examples call them
use_stand_ins() {
    hprof-browse() { printf q | TERM=xterm script --quiet --return --command "hprof-browse $*" /dev/null; }
    ssh() {
        [[ $1 != -t ]] || shift
        [[ $1 != -L ]] || shift 2
        "${@:2}"
    }
    # The real one, on a free port, until it has answered.
    hprof-serve() {
        local address pid
        {
            pid=$!
            read -r address && echo "$address" &&
                curl --silent --fail --noproxy '*' -o /dev/null "${address}api/about" && kill "$pid"
        } < <(exec "$BUILD/bin/hprof-serve" "$@" --port 0)
    }
    inferno-flamegraph() { grep -E ' [0-9]+$'; }
}

# A command that starts with another program needs a decision above.
RUNNABLE='^(hprof-[a-z]+|java|javac|jar|jcmd|mvn|sqlite3|ssh|mkdir|cd|export) '

# --- Running examples ---

# The pattern for a line of shown output. `…` stands for any text. Spacing, ids, sizes, counts and
# times vary. So does where a full heap fails.
pattern_of() {
    sed -E 's/^ +//; s/ +/ /g; s/^(Thrown at) .*/\1 …/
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
    [[ $command =~ $RUNNABLE ]] || fail "lib_docs.sh has no entry for: $command"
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
    use_stand_ins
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
        *) fail "lib_docs.sh has no entry for block $name of $page" ;;
        esac
    done
}

# An empty folder that looks like a built checkout, with the JDK on PATH.
enter_checkout() {
    cd "$(mktemp -d -p "$OUTPUT")" || return
    mkdir build
    ln -s "$BUILD/bin" "$BUILD/lib" build
    ln -s "$TESTDATA" testdata
    PATH=$JDK/bin:$PATH
}
