# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# hprof-validate, and the flags of hprof-import that deal with faults and mappings.

test_healthy_file() {
    copy_profile profile.hprof
    run 0 hprof-validate profile.hprof
    expect_match "$OUT" 'no errors'
    expect_empty "$ERR"
    run 0 hprof-import --strict profile.hprof
    expect_files profile.hprof profile.hprof.db
}

test_errors_exit_with_1() {
    local input
    copy_shop_dump dump.hprof
    truncate --size 3000000 dump.hprof
    zip -q dump.zip dump.hprof
    run 3 hprof-import dump.hprof
    for input in dump.hprof dump.zip dump.hprof.db -; do
        run 1 hprof-validate --json "$input" <dump.hprof
        expect_json 'row("findings"; "severity"; "error") | [.code, .offset, .count]' \
            '["truncated", 3000000, 1]'
    done
    run 1 hprof-validate dump.hprof
    expect_match "$OUT" '^error +3000000 +1 +truncated'
    run 3 hprof-report --findings dump.hprof.db
    expect_match "$OUT" truncated
    refused 'not an hprof file' hprof-validate "$TESTDATA/Tiny.java"
}

test_strict_refuses_and_leaves_nothing() {
    copy_profile profile.hprof
    truncate --size -1 profile.hprof
    run 1 hprof-import --strict profile.hprof
    expect_message 'cut short.*--strict refuses'
    expect_files profile.hprof
    run 3 hprof-import profile.hprof
    run 1 hprof-import --strict profile.hprof
    run 1 hprof-report --strict profile.hprof.db
    expect_empty "$OUT"
}

test_repair() {
    copy_shop_dump dump.hprof
    gzip -1 dump.hprof
    truncate --size -20000 dump.hprof.gz
    cp dump.hprof.gz original
    run 1 hprof-validate --json --repair whole.hprof dump.hprof.gz
    expect_json '[.findings.rows[:2][].code]' '["container-damaged", "truncated"]'
    expect_message 'wrote whole.hprof'
    expect_same dump.hprof.gz original
    run 0 hprof-validate whole.hprof
    run 0 hprof-import --strict whole.hprof
}

test_repair_harms_nothing() {
    copy_profile profile.hprof
    ln profile.hprof link.hprof
    echo precious >other
    refused 'input itself' hprof-validate --force --repair link.hprof profile.hprof
    refused 'force' hprof-validate --repair other profile.hprof
    refused 'not a pipe' hprof-validate --repair out.hprof - <profile.hprof
    refused 'only binary' hprof-validate --repair out.hprof "$TESTDATA/samples/jvmti.txt"
    expect_files profile.hprof link.hprof other
    run 0 hprof-validate --force --repair other profile.hprof
    run 0 hprof-validate other
}

test_name_of_a_file_means_nothing() {
    local sample name
    for sample in "$TESTDATA"/samples/*.txt; do
        findings_of - <"$sample" >expected
        for name in java.hprof dump.hprof.gz profile.jfr; do
            cp "$sample" "$name"
            findings_of "$name" >found
            expect_same found expected
            rm "$name"*
        done
    done
}

test_another_mapping_is_another_import() {
    cp "$TESTDATA/samples/jvmpi.txt" java.hprof.txt
    echo 'games.Board -> Chess:' >mapping.txt
    run 0 hprof-report --times --json --mapping mapping.txt java.hprof.txt
    expect_json '.times.rows[0].method' '"games.Board.move"'
    echo 'games.Position -> Chess:' | gzip >mapping.txt
    run 0 hprof-report --times --json --mapping mapping.txt java.hprof.txt
    expect_json '.times.rows[0].method' '"games.Position.move"'
    refused 'the mapping missing.txt' hprof-import --mapping missing.txt -o out.db java.hprof.txt
}

# Prints files that claim gigabytes, in hexadecimal, on a line each.
huge_claims() {
    local tag most=FFFFFFFF body
    for tag in 01 05 06 0C 0D 1C 77; do echo "$tag$(u4 0)$most$(u4 1 1 1)"; done
    record 05 "$(u4 1 1)$most" && echo
    record 0D "$(u4 1)$most" && echo
    for body in "21$(u4 8 0 16)$most" "22$(u4 8 0)$most$(u4 16)" "23$(u4 8 0)${most}0B" \
        "C3$(u4 8 0)${most}0B" "20$(u4 8 0 0 0 0 0 0 0)${most}FFFF"; do
        record 0C "$body"
        echo
        echo "1C$(u4 0)$most$body"
    done
}

# modest COMMAND...: it ends in its own way, within a second of CPU time and 64 MB.
modest() {
    local status=0 user system kilobytes
    command time -q -f '%U %S %M' -o usage "$@" >"$OUT" 2>"$ERR" || status=$?
    ((status <= 3)) || fail "status $status from: $*" "$(excerpt "$ERR")"
    read -r user system kilobytes <usage
    expect_between $((10#${user/./} + 10#${system/./})) 0 99
    expect_between "$kilobytes" 0 62500
}

test_tiny_files_that_claim_huge_lengths() {
    local claim
    for claim in $(huge_claims); do
        basenc --base16 --decode <<<"$(hex 'JAVA PROFILE 1.0.2')00$(u4 4 0 0)$claim" >tiny.hprof
        modest hprof-import --force tiny.hprof
        modest hprof-validate --force --repair whole.hprof tiny.hprof
        expect_between "$(size_of whole.hprof)" 0 10000
    done
    printf '%s\n' 'HEAP DUMP BEGIN (99999999999 objects, 9 bytes)' 'ROOT 1 (kind=<unknown>)' \
        'ARR 1 (sz=99999999999999, trace=0, nelems=4294967295, elem type=A[]@2)' \
        '[4294967294] 1' >tiny.txt
    modest hprof-import tiny.txt
    modest hprof-validate tiny.txt
}
