# Prints a completion for zsh; run after help.awk.

# Text for a part of a specification of _arguments, between single quotes.
function escaped(text) {
    gsub(/\[|\]|:|\\/, "\\\\&", text)
    gsub(/'/, "'\"'\"'", text)
    return text
}

function action(flag) {
    if (values(flag))
        return "(" values(flag) ")"
    if (kind(flag) == "pid")
        return "_pids"
    return kind(flag) == "file" ? "_files" : kind(flag) == "folder" ? "_files -/" : " "
}

# Every flag may be repeated, since the help does not say which.
function print_flag(flag, spelling, joiner,    rest) {
    if (argument[flag])
        rest = (is_optional[flag] ? "::" : ":") escaped(argument[flag]) ":" action(flag)
    print "    '*" spelling (rest ? joiner : "") "[" escaped(help[flag]) "]" rest "' \\"
}

END {
    print "#compdef " tool "\n# Made from its --help.\n"
    if (runs_command) {
        print "local at=${words[(i)--]}\nif ((at < CURRENT)); then"
        print "    shift at words\n    ((CURRENT -= at))\n    _normal\n    return\nfi\n"
    }
    print "_arguments -S \\"
    for (row = 1; row <= flags; row++) {
        print_flag(row, name[row], is_optional[row] && !values(row) ? "=-" : "=")
        if (letter[row])
            print_flag(row, letter[row], "+")
    }
    print operand_words ? "    '*:action:(" operand_words ")'" : "    '*:file:_files'"
}
