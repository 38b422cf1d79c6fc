# shellcheck shell=bash
# Other systems, as far as stand-ins can show them.

DEPS=$TESTDATA/../scripts/install-deps

# As macOS, which counts no context switches, and a system that tells nothing.
test_a_reading_that_the_system_lacks_is_absent() {
    printf '%s\n' 'JAVA PROFILE 1.0.1, created Thu Jan  1 10:00:00 2026' '' \
        'HPROF-TOOLKIT 1 system;1000,0,0,10,100,0,5,0,0,0,0;2000,0,0,60,200,0,12,0,0,0,0;3000,0,0,70,300,0,20,0,0,0,0' >mac.txt
    run 0 hprof-report --system --json mac.txt
    expect_json '.system.rows[0] | [.machine_percent, .context_switches_per_second, .jvm_context_switches_per_second, .resident_bytes]' \
        '[50, null, 7, null]'
    run 0 hprof-report --system --html mac.txt
    expect_match "$OUT" 'Context switches in each second'
    expect_no_match "$OUT" 'Resident memory'
    expect_equal "$(grep -oE '"name": ?"machine", ?"values"' "$OUT" | wc -l)" 1
}

# only_programs NAME...: the folder bin has what the script needs, and these, which log their arguments.
# Nothing is installed but jq.
only_programs() {
    local name
    rm -rf bin log && mkdir bin
    for name in awk cat env; do ln -s "$(command -v "$name")" bin; done
    printf '#!/bin/sh\necho 0\n' >bin/id
    for name; do
        # shellcheck disable=SC2016 # for the stand-in
        printf '%s\n' '#!/bin/sh' 'case $1 in -q | -W | info | list) case $* in *" jq") echo installed ;; *) exit 1 ;; esac ;;' \
            '*) echo "${0##*/} $*" >>log ;; esac' >"bin/$name"
    done
    chmod +x bin/id "${@/#/bin/}"
}

test_deps_knows_each_package_manager() {
    local manager query command
    while IFS=: read -r manager query command; do
        only_programs "$manager" "${query:-$manager}"
        run 0 env -i PATH="$PWD/bin" "$DEPS"
        expect_match log "^$manager $command"
        expect_no_match log ' jq( |$)| - '
    done <<'END'
apt-get:dpkg-query:install .* libsqlite3-dev sqlite3 .* default-jdk-headless
dnf:rpm:install -y .* sqlite-devel sqlite .* java-devel
apk::add .* build-base .* sqlite-dev .* bash
brew::install .* make .* libmicrohttpd .* openjdk
pkg::install -y .* gmake .* liblz4
END
}

test_deps_says_what_to_install_elsewhere() {
    only_programs zypper
    run 1 env -i PATH="$PWD/bin" "$DEPS"
    expect_message 'Install these.* SQLite Jansson .* JDK'
}
