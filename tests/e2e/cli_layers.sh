# shellcheck shell=bash
# scripts/check-layers, on small trees with planted faults.

# plant FILE LINE...: writes src/FILE.c and compiles it.
plant() {
    mkdir -p "src/${1%/*}" "build/src/${1%/*}"
    printf '%s\n' "${@:2}" >"src/$1.c"
    cc -c -Isrc "src/$1.c" -o "build/src/$1.o"
}

# check_layers STATUS
check_layers() {
    run "$1" "$TESTDATA/../scripts/check-layers" src build/src/*/*.o
}

test_a_circle_is_named() {
    plant base/leaf 'void leaf(void) {}'
    plant heap/a 'void b(void), leaf(void); int total; void a(void) { b(); leaf(); }'
    plant heap/b 'void c(void); void b(void) { c(); }'
    plant heap/c 'void leaf(void); void c(void) { leaf(); }'
    plant cli/main 'void a(void); int main(void) { a(); }'
    check_layers 0
    expect_empty "$OUT"

    plant heap/c 'void a(void); extern int total; void c(void) { a(); total++; }'
    check_layers 1
    expect_message 'in a circle'
    expect_equal "$(<"$OUT")" 'src/heap/a.c -> src/heap/b.c: b
src/heap/b.c -> src/heap/c.c: c
src/heap/c.c -> src/heap/a.c: a total'
}

test_an_include_points_down() {
    mkdir -p src/{analysis,sql}
    touch src/{analysis,sql}/api.h
    plant sql/table '#include "analysis/api.h"' 'int table;'
    check_layers 0

    plant analysis/paths '#include "sql/api.h"' 'int paths;'
    plant agent/entry '#include "analysis/api.h"' 'int entry;'
    check_layers 1
    expect_match "$ERR" 'analysis includes a layer above it'
    expect_match "$ERR" 'the agent includes only base and format'
}
