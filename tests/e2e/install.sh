# shellcheck shell=bash
# Each way to install, tried away from the checkout. `make check-install` builds the packages first.

SOURCE=$(dirname "$TESTDATA")

# Moves to a folder with a space in its name, which any user may enter.
go_public() {
    PUBLIC=$(mktemp -d -t 'hprof install.XXXXXX')
    trap 'chmod -R u+rwX "$PUBLIC" && rm -rf "$PUBLIC"' EXIT
    chmod 755 "$PUBLIC"
    cd "$PUBLIC" || return
    mkdir -m 1777 tmp
}

# as_user COMMAND...: not as root, and with nothing of ours on PATH.
as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${drop[@]}" env PATH=/usr/bin:/bin TMPDIR="$PUBLIC/tmp" "$@"
}

# Our own build, without the flags of a make that runs the tests.
make_here() {
    MAKEFLAGS='' make -s -C "$SOURCE" BUILD="$(realpath --relative-to "$SOURCE" "$BUILD")" -o all "$@"
}

# expect_main_job PREFIX: ShopHeap makes three orders for each customer.
expect_main_job() {
    local bin=$1/bin dumps="$PUBLIC/the dumps"
    cp -r "$(java_classes)" "$PUBLIC/classes"
    mkdir -m 777 "$dumps" "$PUBLIC/my work"
    cd "$PUBLIC/my work" || return
    ln -s "$bin/hprof-record" link
    run 0 as_user ./link --cpu samples --heap all -o "$dumps/a shop.hprof" -- \
        "$JDK/bin/java" -XX:TieredStopAtLevel=1 -cp "$PUBLIC/classes" ShopHeap 5000
    chmod a-w "$dumps" "$dumps"/*
    run 0 as_user "$bin/hprof-import" "$dumps/a shop.hprof"
    run 0 as_user "$bin/hprof-report" --leaks
    expect_match "$OUT" 'ShopHeap\.SESSIONS'
    # shellcheck disable=SC2016 # a class's name
    run 0 as_user sqlite3 'a shop.hprof.db' ".load '$1/lib/libhprof_sqlite'" \
        'SELECT count(*) FROM object JOIN class ON class.id = class_id WHERE name = '"'ShopHeap\$Order'"
    expect_equal "$(<"$OUT")" 15000
    expect_faces "$bin" 'a shop.hprof.db'
}

# expect_faces BIN DATABASE: the three interactive tools each read it.
expect_faces() {
    local address pid screen=(tmux -S "$PUBLIC/tmp/tmux")
    # shellcheck disable=SC2016 # for the inner shell, whose process becomes the server
    {
        read -r pid
        read -r address
        curl --silent --noproxy '*' -o "$OUT" "${address}api/report/leaks" || true
        kill "$pid"
    } < <(as_user sh -c 'echo $$; exec "$@"' sh "$1/hprof-serve" "$2" || true)
    expect_match "$OUT" 'ShopHeap\.SESSIONS'

    jq -nc --arg file "$2" '{jsonrpc: "2.0", id: 1, method: "initialize", params: {protocolVersion: "2025-06-18"}},
        {jsonrpc: "2.0", id: 2, method: "tools/call", params:
            {name: "report", arguments: {file: $file, report: "leaks"}}}' >"$OUTPUT/calls"
    run 0 as_user "$1/hprof-mcp" <"$OUTPUT/calls"
    expect_match "$OUT" 'ShopHeap\.SESSIONS'

    as_user "${screen[@]}" new-session -d -x 120 -y 30 "$1/hprof-browse" "$2"
    until grep -q 'ShopHeap.Order' <(as_user "${screen[@]}" capture-pane -p); do
        as_user "${screen[@]}" send-keys 3 # the classes
        sleep 0.1
    done
    as_user "${screen[@]}" kill-server
}

# expect_only_libc FILE...
expect_only_libc() {
    readelf --dynamic "$@" | sed -nE '/\[(lib(c|m|dl|rt|pthread)\.so.*|ld-linux.*)\]/d; /NEEDED/p' >needed
    expect_empty needed
}

# make_bare FOLDER ARGUMENT...: make with no node or git on PATH, and a JDK only from FOLDER.
make_bare() {
    env -i PATH="$PUBLIC/programs:$1" make -s -j2 CC=clang CFLAGS='-O0 -Werror' "${@:2}"
}

# The clone and the tarball hold the same files, so one build proves both. It tests HEAD.
test_from_a_clone_and_its_tarball() {
    local program prefix
    go_public
    prefix="$PUBLIC/my prefix"
    git clone --quiet "file://$SOURCE" 'the clone'
    MAKEFLAGS='' make -s -C 'the clone' dist BUILD=build
    mkdir 'the source' programs
    tar -xf 'the clone'/build/dist/*.tar.gz -C 'the source' --strip-components 1
    diff -r -x .git -x build 'the clone' 'the source'
    for program in make bash clang ld ar awk pkg-config sed find \
        basename date install mkdir realpath rm stat uname; do
        ln -s "$(command -v "$program")" programs
    done

    run 0 make_bare '' -C 'the source' install PREFIX="$prefix"
    expect_message 'No JDK was found'
    refused 'the agent is not at' "$prefix/bin/hprof-record" -- true
    run 0 make_bare "$JDK/bin" -C 'the source' install PREFIX="$prefix"
    expect_empty "$ERR"
    rm -rf 'the source' 'the clone'
    expect_main_job "$prefix"
}

test_uninstall_leaves_only_what_was_there() {
    local where=(DESTDIR="$PWD/it's staged" PREFIX='/opt/my tools') root="it's staged/opt/my tools" file
    mkdir -p "$root/bin"
    touch "$root/bin/other"
    make_here install "${where[@]}"
    for file in bin/hprof-{diff,serve,browse,mcp} lib/libhprof{,_sqlite}.so share/man/man1/hprof-{query,serve,browse,mcp}.1 \
        share/{bash-completion/completions/,zsh/site-functions/_}hprof-{export,serve,browse,mcp} \
        share/doc/hprof-toolkit/{README.md,docs/install.md}; do
        [[ -s $root/$file ]] || fail "$file was not installed"
    done
    make_here uninstall "${where[@]}"
    expect_equal "$(find . -type f -o -name 'hprof*')" "./$root/bin/other"
}

test_debian_package() {
    local package=("$BUILD"/dist/*.deb)
    go_public
    run 0 dpkg-deb --field "${package[-1]}" Depends
    expect_match "$OUT" 'libarchive13.*libc6.*libisal2.*libjansson4.*liblz4-1.*libmicrohttpd12.*libncursesw6.*libsqlite3-0.*libzstd1.*zlib1g'
    lintian --fail-on error,warning "${package[-1]}"
    dpkg-deb --extract "${package[-1]}" 'the root'
    expect_main_job "$PUBLIC/the root/usr"
    # In place of /usr/lib, where `make check-bare` has it.
    run 0 as_user LD_LIBRARY_PATH="$PUBLIC/the root/usr/lib" "$JDK/bin/java" \
        -agentlib:hprof=cpu=samples,file=typed.hprof -cp "$PUBLIC/classes" ShopHeap 100
    run 0 hprof-validate typed.hprof
}

unpack_binaries() {
    local tarball=("$BUILD"/dist/*-linux-*.tar.gz)
    mkdir "$1"
    tar -xf "${tarball[-1]}" -C "$1" --strip-components 1
}

test_binary_tarball() {
    go_public
    unpack_binaries 'un packed'
    expect_only_libc 'un packed'/lib/*
    run 0 readelf --program-headers --dynamic 'un packed'/bin/*
    expect_no_match "$OUT" 'INTERP|NEEDED'
    expect_match 'un packed/share/doc/hprof-toolkit/licenses/libjansson.copyright' 'Petri Lehtinen'
    expect_match 'un packed/share/doc/hprof-toolkit/licenses/libmicrohttpd.copyright' 'LGPL'
    expect_match 'un packed/share/doc/hprof-toolkit/licenses/libncursesw.copyright' 'Thomas E. Dickey'
    expect_main_job "$PUBLIC/un packed"
}

# Without its library, libarchive would run a program such as xz, so none is on PATH.
test_binary_tarball_opens_every_container() {
    local file
    unpack_binaries tools
    copy_shop_dump dump
    gzip -1k dump
    zstd -1q dump
    xz -0k dump
    bzip2 -1k dump
    lz4 -q dump dump.lz4
    zip -q -1 dump.zip dump
    tar -cf dump.tar dump
    for file in dump.*; do
        run 0 env PATH= tools/bin/hprof-report --histogram --quick --json "$file"
        # shellcheck disable=SC2016 # a class's name
        expect_json 'class("ShopHeap$Order").objects' 3000
    done
}

test_recorder_and_agent_copied_alone() {
    mkdir two
    cp "$BUILD/bin/hprof-record" "$BUILD/lib/libhprof.so" two
    run 0 two/hprof-record -- printenv JAVA_TOOL_OPTIONS
    expect_match "$OUT" "agentpath:$PWD/two/libhprof.so="
}

test_current_folder_is_read_only() {
    local database inode
    go_public
    cp "$BUILD"/bin/hprof-{import,report} .
    mkdir dumps && cd dumps || return
    copy_shop_dump dump.hprof
    chmod a=rX . dump.hprof
    refused "cannot write in this folder.* -o '/var/tmp/dump.hprof.db'" as_user ../hprof-import dump.hprof
    run 0 as_user ../hprof-report --histogram dump.hprof
    expect_match "$OUT" 'ShopHeap.Order'
    database=$PUBLIC/tmp/hprof-$(as_user id -u)/dump.hprof.db
    expect_message "the database is $database"
    inode=$(stat -c %i "$database")
    run 0 as_user ../hprof-report --top dump.hprof
    expect_equal "$(stat -c %i "$database")" "$inode"
    expect_equal "$(ls "${database%/*}")" dump.hprof.db

    chmod 777 "${database%/*}"
    refused 'to ourselves; set TMPDIR' as_user ../hprof-report dump.hprof
}
