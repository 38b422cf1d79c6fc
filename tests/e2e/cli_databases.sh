# shellcheck shell=bash
# Which database a command takes, and when one is reused or replaced.

inode_of() {
    stat -c %i "$1"
}

test_database_is_reused() {
    copy_profile dump.hprof
    run 0 hprof-report --json dump.hprof
    expect_empty "$ERR"
    ln dump.hprof.db first # so that the inode's number cannot be given out again
    run 0 hprof-report --json "$PWD/dump.hprof"
    run 0 hprof-import --jobs 1 dump.hprof
    expect_equal "$(<"$OUT")" ./dump.hprof.db
    expect_equal "$(inode_of dump.hprof.db)" "$(inode_of first)"
    expect_files dump.hprof dump.hprof.db first
}

test_database_needs_no_dump() {
    copy_profile dump.hprof
    run 0 hprof-import dump.hprof
    rm dump.hprof
    mv dump.hprof.db renamed
    run 0 hprof-report --json renamed
    expect_json summary.samples 100
}

test_dump_copied_with_its_database_is_reused() {
    mkdir first
    copy_shop_dump first/dump.hprof
    gzip -1 --keep first/dump.hprof
    local name
    for name in dump.hprof dump.hprof.gz; do
        run 0 env -C first hprof-import "$name"
        cp "first/$name" "first/$name.db" .
        run 0 hprof-import "$name"
        run 0 hprof-report --summary "$name"
        expect_same "$name.db" "first/$name.db"
    done
    expect_files dump.hprof dump.hprof.db dump.hprof.gz dump.hprof.gz.db first
    flip_byte dump.hprof $(($(size_of dump.hprof) - 20))
    refused 'exists.*--force' hprof-import dump.hprof
}

# Reuse needs the same name, bytes and options.
test_different_database_is_kept() {
    copy_profile dump.hprof
    touch -d 2020-01-01 dump.hprof
    run 0 hprof-import dump.hprof
    cp dump.hprof.db before
    refused 'exists.*--force' hprof-import --like-mat dump.hprof
    refused 'exists.*--force' hprof-import - -o dump.hprof.db <dump.hprof
    cp -p dump.hprof elsewhere.hprof
    refused 'exists.*--force' hprof-import -o dump.hprof.db elsewhere.hprof
    flip_byte dump.hprof 30
    refused 'exists.*--force' hprof-import dump.hprof
    echo >>dump.hprof
    touch -d 2020-01-01 dump.hprof
    refused 'exists.*--force' hprof-import dump.hprof
    expect_same dump.hprof.db before
}

test_force_replaces() {
    copy_shop_database dump.hprof.db
    copy_profile dump.hprof
    run 0 hprof-import --force dump.hprof
    run 0 hprof-report --json dump.hprof.db
    expect_json summary.samples 100
    expect_files dump.hprof dump.hprof.db
}

test_force_keeps_the_database_if_the_input_is_wrong() {
    copy_shop_database dump.hprof.db
    cp dump.hprof.db before
    echo nonsense >dump.hprof
    refused 'not an hprof file' hprof-import --force dump.hprof
    expect_same dump.hprof.db before
}

test_output_never_costs_other_data() {
    copy_profile dump.hprof
    cp dump.hprof before
    ln -s dump.hprof link
    mkfifo pipe
    echo notes >notes.txt
    refused 'the dump itself' hprof-import --force -o dump.hprof dump.hprof
    refused 'the dump itself' hprof-import --force -o dump.hprof link
    refused 'not a regular file' hprof-import --force -o pipe dump.hprof
    refused 'not one of our databases' hprof-import -o notes.txt dump.hprof
    refused 'No such file' hprof-import -o missing/out.db dump.hprof
    refused stdout hprof-import -o - dump.hprof
    refused 'would overwrite' hprof-report -o link dump.hprof
    refused 'would overwrite' hprof-report -o dump.hprof.db dump.hprof
    refused 'would overwrite' hprof-report -o dump.hprof dump.hprof.db
    expect_same dump.hprof before
    expect_equal "$(<notes.txt)" notes
}

test_second_name() {
    mkdir a b
    copy_profile a/heap.hprof
    copy_shop_dump b/heap.hprof
    run 0 hprof-report --json a/heap.hprof
    run 0 hprof-report --json b/heap.hprof
    expect_message 'imported to ./heap.hprof.2.db'
    expect_json .source.file '"b/heap.hprof"'
    run 0 hprof-report --json b/heap.hprof
    expect_json .source.file '"b/heap.hprof"'
    run 0 hprof-report --json a/heap.hprof
    expect_json .source.file '"a/heap.hprof"'
    expect_files a b heap.hprof.db heap.hprof.2.db
}

test_changed_dump_is_imported_again() {
    copy_shop_dump dump.hprof
    run 0 hprof-import dump.hprof
    copy_profile dump.hprof
    run 0 hprof-report --json dump.hprof
    expect_json summary.samples 100
}

test_import_flags_are_not_ignored_on_a_database() {
    copy_shop_database shop.db
    refused 'not imported with --like-mat' hprof-report --like-mat shop.db
}

test_newest_database_is_the_default() {
    local name
    for name in a b c; do
        copy_profile "$name.hprof"
        run 0 hprof-import "$name.hprof"
    done
    touch -d 2020-01-01 a.hprof.db c.hprof.db
    touch -d 2020-01-02 b.hprof.db
    sqlite3 other.db 'CREATE TABLE source (file)'
    mkfifo pipe.db
    run 0 hprof-report --json
    expect_message 'using b.hprof.db$'
    expect_json .source.file '"b.hprof"'
}

# Otherwise `hprof-report` would answer for another dump than the one just imported.
test_import_makes_its_database_the_default_even_if_reused() {
    copy_profile a.hprof
    copy_profile b.hprof
    run 0 hprof-import a.hprof
    run 0 hprof-import b.hprof
    touch -d 2020-01-01 a.hprof.db
    touch -d 2020-01-02 b.hprof.db
    run 0 hprof-import a.hprof
    run 0 hprof-report --json
    expect_json .source.file '"a.hprof"'
}

test_environment_names_the_default() {
    mkdir elsewhere
    copy_profile profile.hprof
    run 0 hprof-import -o elsewhere/profile.db profile.hprof
    copy_shop_database shop.db
    HPROF_DB=elsewhere/profile.db run 0 hprof-report --json
    expect_message 'using elsewhere/profile.db'
    expect_json .source.file '"profile.hprof"'
    HPROF_DB=elsewhere/profile.db run 0 hprof-report --json shop.db
    expect_json .source.file '"dump.hprof"'
    HPROF_DB=missing.db run 2 hprof-report
    expect_match "$ERR" 'missing.db: .*No such file'
}

test_no_database_here() {
    copy_profile dump.hprof
    refused 'no database in this folder' hprof-report --top
}

test_quick_and_piped_reports_leave_no_database() {
    copy_shop_dump dump.hprof
    run 0 hprof-report --histogram --quick --json dump.hprof
    expect_json "class(\"ShopHeap\$Order\") | [.objects, .bytes, .retained_bytes]" \
        '[3000, 96000, null]'
    run 0 hprof-report --histogram --json - <dump.hprof
    expect_json "class(\"ShopHeap\$Event\").retained_bytes" 48000
    expect_files dump.hprof
}

test_an_older_sqlite_is_refused_by_name() {
    ! is_emulated || skip 'the stand-in is built for this machine'
    copy_profile profile.hprof
    cc -shared -fPIC -x c - -o old.so <<<'int sqlite3_libversion_number(void) { return 3026000; }
        const char *sqlite3_libversion(void) { return "3.26.0"; }'
    LD_PRELOAD=$PWD/old.so refused 'need SQLite 3.34 or later, and this system has 3.26.0' hprof-report profile.hprof
    mkdir headers
    printf '#include_next <sqlite3.h>\n#undef SQLITE_VERSION_NUMBER\n#define SQLITE_VERSION_NUMBER 3026000\n' >headers/sqlite3.h
    run 1 cc -E -Iheaders -I"$TESTDATA/../src" "$TESTDATA/../src/store/database.c"
    expect_match "$ERR" 'need SQLite 3.34 or later'
}
