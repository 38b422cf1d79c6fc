# Prints a man page; run after help.awk. Takes the variables version, date and tools.

function escaped(text,    piece, count, i) {
    count = split(text, piece, /\\/)
    for (i = 1; i <= count; i++)
        text = i == 1 ? piece[i] : text "\\e" piece[i]
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return text ~ /^\./ ? "\\&" text : text
}

# Flags in bold and, if `has_arguments`, upper-case words in italics.
function styled(text, has_arguments) {
    text = escaped(text)
    if (has_arguments)
        gsub(/[A-Z]+/, "\\fI&\\fR", text)
    gsub(/\\-\\-[a-z]([a-z]|\\-)*/, "\\fB&\\fR", text)
    return text
}

function print_heading(text,    note) {
    sub(/:$/, "", text)
    if (match(text, / \(.*\)$/)) {
        note = substr(text, RSTART + 2, RLENGTH - 3)
        text = substr(text, 1, RSTART - 1)
    }
    if (text != "Flags")
        print ".SS " escaped(text)
    if (note)
        print styled(toupper(substr(note, 1, 1)) substr(note, 2) ".")
}

function print_flag(flag,    tag) {
    if (heading[flag])
        print_heading(heading[flag])
    if (name[flag] == "--help")
        print_heading("General")
    tag = (letter[flag] ? "\\fB" escaped(letter[flag]) "\\fR, " : "") styled(name[flag])
    if (argument[flag])
        tag = tag " " styled(is_optional[flag] ? "[" argument[flag] "]" : argument[flag], 1)
    print ".TP\n" tag "\n" styled(help[flag])
}

function print_statuses(    count, status, i) {
    count = split(statuses, status, /; /)
    if (statuses !~ /^[0-9] [^;]*(; [0-9] [^;]*)*$/) {
        print styled(toupper(substr(statuses, 1, 1)) substr(statuses, 2))
        return
    }
    sub(/\.$/, "", status[count])
    for (i = 1; i <= count; i++)
        print ".TP\n.B " substr(status[i], 1, 1) "\n" styled(substr(status[i], 3))
}

function print_others(    count, other, i, list) {
    count = split(tools, other, " ")
    for (i = 1; i <= count; i++)
        if (other[i] != tool)
            list = list (list ? ",\n" : "") ".BR " escaped(other[i]) " (1)"
    print list
}

END {
    summary = tolower(substr(about, 1, 1)) substr(about, 2)
    sub(/[.:]( .*)?$/, "", summary)
    printf ".TH %s 1 %s \"hprof toolkit %s\" \"User Commands\"\n", escaped(toupper(tool)), date, version
    print ".nh\n.ad l\n.SH NAME\n" escaped(tool) " \\- " escaped(summary) "\n.SH SYNOPSIS"
    for (row = 1; row <= usages; row++)
        print (row > 1 ? ".br\n" : "") ".B " escaped(tool) "\n" styled(usage[row], 1)
    print ".SH DESCRIPTION\n" styled(about) "\n.SH OPTIONS"
    for (row = 1; row <= flags; row++)
        print_flag(row)
    print ".SH EXIT STATUS"
    print_statuses()
    print ".SH EXAMPLES\n.EX"
    for (row = 1; row <= examples; row++)
        print escaped(example[row])
    print ".EE\n.SH SEE ALSO"
    print_others()
    print ".PP\nThe manual is in\n.IR share/doc/hprof\\-toolkit ,\nunder the prefix of the tools, such as\n.IR /usr ."
}
