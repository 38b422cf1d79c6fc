# shellcheck shell=bash
# Imports that are larger than their memory.

# 2.4 million objects: more than BIG_DROP_ITEMS, and than the least limit has room for.
dump_large_shop() {
    run_java ShopHeap 60000 dump.hprof
}

link_large_dump() {
    local folder
    folder=$(once large-shop dump_large_shop)
    ln -s "$folder/dump.hprof" dump.hprof
    mkdir temp
}

# Every row and every chunk.
digest_of() {
    sqlite3 "$1" .sha3sum
}

has_temporary_file() {
    [[ $(find "/proc/$1/fd" -lname "$PWD/temp/*") ]]
}

test_same_result_under_a_limit() {
    link_large_dump
    hprof-import --jobs 8 -o free.db dump.hprof
    if can_limit_memory; then ulimit -d 65536; fi
    run 0 hprof-import --jobs 1 --memory-limit 64M --temp-dir temp -o limited.db dump.hprof
    expect_empty "$ERR"
    expect_equal "$(digest_of limited.db)" "$(digest_of free.db)"
    if can_limit_memory; then
        run 0 hprof-import -o default.db dump.hprof # finds the limit by itself
        expect_equal "$(digest_of default.db)" "$(digest_of free.db)"
    fi
    rmdir temp
}

# The pipe stays open, so the import is still running when it is killed.
test_kill_leaves_no_temporary_file() {
    local pid
    link_large_dump
    mkfifo pipe
    hprof-import --memory-limit 64M --temp-dir temp -o out.db - <pipe &
    pid=$!
    exec 3>pipe
    cat dump.hprof >&3
    wait_until has_temporary_file "$pid"
    kill -9 "$pid"
    run 137 wait "$pid"
    rmdir temp
}

# Zeros leave the database small, so that it is a temporary file that meets the limit.
test_full_temporary_disk() {
    mkdir temp
    /usr/bin/python3 - <<'END'
import struct
count = 3000000
body = struct.pack(">BIIII", 0x22, 8, 0, count, 16) + struct.pack(">I", 8) * count
with open("dump.hprof", "wb") as dump:
    dump.write(b"JAVA PROFILE 1.0.1\0" + struct.pack(">IQBII", 4, 0, 0x0C, 0, len(body)) + body)
END
    ulimit -f 1900
    run 4 hprof-import --memory-limit 64M --temp-dir temp dump.hprof
    expect_message 'temporary files in temp .*--temp-dir'
    rmdir temp
    expect_files dump.hprof
}

# The file is one hole, which is refused as no dump, but only after the warning.
test_little_disk_is_said_first() {
    truncate -s $((3 * $(df --output=avail -B 1 . | tail -n 1))) dump.hprof ||
        skip 'no file can be that large here'
    run 2 hprof-import dump.hprof
    expect_match "$ERR" 'has .* free, and a dump of this size usually needs'
}

test_wrong_limits() {
    local size
    for size in 1M 0 lots -1G 64MM 99999999999T; do
        refused 'memory-limit takes a size' hprof-import --memory-limit "$size" dump.hprof
    done
    refused 'cannot make temporary files in missing' hprof-import --temp-dir missing dump.hprof
}
