# Reads a tool's --help, for man.awk, bash.awk and zsh.awk. Any POSIX awk will do.
#
# Sets: tool; usage[1..usages]; about; example[1..examples]; statuses; operand_words; and for each
# of 1..flags: name, letter, argument, is_optional, help, and heading if one comes before it.

function add_flag(line,    count, word, spec, i) {
    # The help starts in a fixed column, or on the next line.
    spec = substr(line, help_column - 1, 2) ~ /^ [^ ]/ ? substr(line, 1, help_column - 1) : line
    help[++flags] = substr(line, length(spec) + 1)
    heading[flags] = next_heading
    next_heading = ""
    count = split(spec, word, " ")
    for (i = 1; i <= count; i++) {
        if (word[i] ~ /^-.,$/)
            letter[flags] = substr(word[i], 1, 2)
        else if (word[i] ~ /^--/)
            name[flags] = word[i]
        else
            argument[flags] = word[i]
    }
    is_optional[flags] = sub(/^\[/, "", argument[flags]) && sub(/\]$/, "", argument[flags])
}

function joined(text, more) {
    sub(/^ +/, "", more)
    return text == "" ? more : text " " more
}

function read_line(line) {
    if (line == "")
        part = part == "usage" ? "about" : ""
    else if (part == "usage")
        usage[++usages] = substr(line, index(line, tool) + length(tool) + 1)
    else if (part == "about")
        about = joined(about, line)
    else if (part == "examples")
        example[++examples] = substr(line, 3)
    else if (part == "statuses" || sub(/^Exit status:/, "", line)) {
        part = "statuses"
        statuses = joined(statuses, line)
    } else if (line == "Examples:")
        part = "examples"
    else if (line ~ /^  -/)
        add_flag(line)
    else if (line ~ /^   /)
        help[flags] = joined(help[flags], line)
    else
        next_heading = joined(next_heading, line)
}

# The lower-case words of a|b|c, with spaces between them.
function alternatives(text,    count, word, i, words) {
    count = split(text, word, "|")
    for (i = 1; i <= count; i++)
        if (word[i] ~ /^[a-z0-9-]+$/)
            words = joined(words, word[i])
    return words
}

# A flag's fixed values: those of its argument, or of a list such as "a, b or c" that ends its help.
function values(flag,    text) {
    if (argument[flag] ~ /\|/)
        return alternatives(argument[flag])
    text = help[flag]
    gsub(/ \([^)]*\)/, "", text)
    sub(/;.*/, "", text)
    sub(/.*: /, "", text)
    sub(/ and more$/, "", text)
    gsub(/, | or /, "|", text)
    return text ~ /^[a-z0-9-]+(\|[a-z0-9-]+)+$/ ? alternatives(text) : ""
}

# What a flag's argument is: "file", "folder", "pid", or else "".
function kind(flag) {
    if (argument[flag] ~ /^(FILE|DB|OUT)$/)
        return "file"
    return argument[flag] == "DIR" ? "folder" : argument[flag] == "PID" ? "pid" : ""
}

{ lines[NR] = $0 }
NR == 1 { tool = $2 }
match($0, /^  -h, --help +/) { help_column = RLENGTH + 1 }

END {
    part = "usage"
    for (row = 1; row <= NR; row++)
        read_line(lines[row])
    for (row = 1; row <= usages; row++) {
        runs_command = runs_command || usage[row] ~ /-- COMMAND/
        if (match(usage[row], /\[[a-z]+\|[^]]*\]/)) {
            operand_words = substr(usage[row], RSTART + 1, RLENGTH - 2)
            gsub(/ [A-Z]+/, "", operand_words)
            operand_words = alternatives(operand_words)
        }
    }
    if (!help_column || !about || !examples || !statuses) {
        print "help.awk: cannot make sense of the help of " tool >"/dev/stderr"
        exit 1
    }
}
