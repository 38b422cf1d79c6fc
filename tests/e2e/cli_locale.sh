# shellcheck shell=bash
# Text is UTF-8, whatever the locale is and whichever are installed.

# expect_whole_names PREFIX...: for tools that are started through PREFIX.
expect_whole_names() {
    copy_profile profile.hprof
    run 0 "$@" hprof-query profile.hprof "SELECT '日本' AS a, 'é' AS b UNION ALL SELECT 'wxyz', 'e'"
    expect_equal "$(<"$OUT")" $'a     b\n日本  é\nwxyz  e'
    run 0 "$@" hprof-query --format csv profile.hprof "SELECT '日本é' AS a"
    expect_equal "$(<"$OUT")" $'a\n日本é'
    refused '日本é: cannot open' "$@" hprof-report 日本é
}

test_a_locale_that_is_not_installed() {
    expect_whole_names env LC_ALL=xx_XX.UTF-8
}

test_a_system_with_no_locales() {
    unshare --mount true || skip 'we may not make namespaces'
    expect_whole_names unshare --mount sh -c 'mount -t tmpfs tmpfs /usr/lib/locale && exec "$@"' sh
}

# Python marks the names as UTF-8, which makes libarchive convert them.
test_names_in_an_archive() {
    local archive
    copy_profile 日本é.hprof
    python3 -m zipfile --create packed.zip 日本é.hprof
    python3 -m tarfile --create packed.tar 日本é.hprof
    for archive in packed.zip packed.tar; do
        run 0 env LC_ALL=C hprof-report --json --member 日本é.hprof "$archive"
        expect_json .source.member '"日本é.hprof"'
    done
}
