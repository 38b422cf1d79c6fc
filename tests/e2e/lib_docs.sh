# shellcheck shell=bash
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
