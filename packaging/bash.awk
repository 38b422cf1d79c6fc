# Prints a completion for bash; run after help.awk. It does not need the bash-completion package.

function action(flag) {
    if (values(flag))
        return "what=(-W '" values(flag) "')"
    if (kind(flag) == "pid")
        return "what=(-W \"$(pgrep -x java 2>/dev/null)\")"
    return kind(flag) == "file" ? "what=(-f)" : kind(flag) == "folder" ? "what=(-d)" : "return"
}

function print_command_case() {
    print "    local at"
    print "    for ((at = 1; at < COMP_CWORD; at++)); do"
    print "        [[ ${COMP_WORDS[at]} == -- ]] || continue"
    print "        if declare -F _command_offset >/dev/null; then"
    print "            _command_offset $((at + 1))"
    print "        elif ((at + 1 == COMP_CWORD)); then"
    print "            mapfile -t COMPREPLY < <(compgen -c -- \"$word\")"
    print "        else"
    print "            compopt -o default"
    print "        fi"
    print "        return"
    print "    done"
}

END {
    handler = "_" tool
    gsub(/-/, "_", handler)
    print "# Completion for " tool ", made from its --help.\n" handler "() {"
    print "    local word=$2 flag=$3 what=(" (operand_words ? "-W '" operand_words "'" : "-f") ")"
    if (runs_command)
        print_command_case()
    print "    [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    case $flag in"
    for (row = 1; row <= flags; row++) {
        names = joined(names, name[row])
        if (argument[row] && (!is_optional[row] || values(row)))
            print "    " (letter[row] ? letter[row] " | " : "") name[row] ") " action(row) " ;;"
    }
    print "    esac"
    print "    [[ $word != -* ]] || what=(-W '" names "')"
    print "    case ${what[0]} in"
    print "    -f) compopt -o default ;;"
    print "    -d) compopt -o dirnames ;;"
    print "    *) mapfile -t COMPREPLY < <(compgen \"${what[@]}\" -- \"$word\") ;;"
    print "    esac\n}\ncomplete -F " handler " " tool
}
