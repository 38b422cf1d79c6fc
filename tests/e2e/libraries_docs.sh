# shellcheck shell=bash
# The walkthrough, and the README's sample from it. They need Maven and JDK 17.

test_walkthrough_and_readme() {
    run_page docs/walkthrough.md enter_checkout
    cat share.hprof report.html | tr -d '\0' >shared
    run 0 grep -c user7@example.com dump.hprof
    run 1 grep -c user7@example.com shared
    run_page README.md
}
