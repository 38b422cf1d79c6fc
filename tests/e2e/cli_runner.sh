# shellcheck shell=bash disable=SC2016 # the planted tests are expanded later
# The runner and lib.sh let no failure pass unseen.

# run_planted STATUS BODY...: runs a suite with a test for each body.
run_planted() {
    local body number=0
    mkdir -p tests/e2e testdata
    cp "$CHECKOUT"/tests/e2e/{run,lib*.sh} tests/e2e
    for body in "${@:2}"; do
        number=$((number + 1))
        printf 'test_%s() {\n%s\n}\n' "$number" "$body"
    done >tests/e2e/planted.sh
    ONLY='*' JDKS=$JDK run "$1" tests/e2e/run "$BUILD" planted
}

test_hidden_failures_are_seen() {
    run_planted 1 'echo "$(false)"' 'cat <(false)' 'for word in $(false); do :; done' \
        'local word=$(false | cat)' 'echo "$(fail why 2>/dev/null)"; skip later' \
        'expect_nothing false' 'expect_nothing echo word' 'expect_equal "$(true)" "$(true)"' \
        'touch a b; expect_same a b' 'echo word >a; expect_no_match a "("' \
        'echo {} >"$OUT"; expect_json .a .b' 'expect_failure true'
    expect_match "$OUT" '^0 passed, 12 failed, 0 skipped$'
    expect_match "$OUT" '^ +why$'
}

test_expected_failures_and_skips_are_counted() {
    run_planted 0 'echo "$(false || true)"; expect_nothing true; expect_failure fail why' 'skip why'
    expect_match "$OUT" '^skip  planted/2: why$'
    expect_match "$OUT" '^1 passed, 0 failed, 1 skipped$'
}
