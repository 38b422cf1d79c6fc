# shellcheck shell=bash
# Compressed and archived dumps, which are told by their content and never by their name.

# pack KIND FILE: prints it. An archive also gets a file that is no dump, ahead of the one that is.
pack() {
    echo 'a log that came with the dump' >notes.txt
    case $1 in
    gzip) gzip -1 <"$2" ;;
    gzip-members) split --bytes 700001 --filter 'gzip -1' "$2" ;;
    zstd) zstd -1 <"$2" ;;
    zstd-frames) split --bytes 700001 --filter 'zstd -1' "$2" ;;
    zstd-long) zstd -1 --long=31 --stdout < <(cat "$2") ;; # a pipe, or it would fit the window to the file
    gzip-and-text) gzip -1 <"$2" && echo 'command terminated with exit code 0' ;;
    zstd-and-text) zstd -1 <"$2" && echo 'Connection closed.' ;;
    xz) xz -0 <"$2" ;;
    zip) zip -q -1 packed.zip notes.txt "$2" && cat packed.zip && rm packed.zip ;;
    zip-stored) zip -q -0 packed.zip notes.txt "$2" && cat packed.zip && rm packed.zip ;;
    zip-streamed) zip -q -1 - notes.txt "$2" | cat ;;
    tar) tar -c notes.txt "$2" ;;
    esac
    rm notes.txt
}

# expect_unpacked NAME KIND...: packs the dump in each KIND, innermost first, and calls it NAME.
expect_unpacked() {
    local name=$1 kind
    copy_shop_dump layer.bin
    for kind in "${@:2}"; do
        pack "$kind" layer.bin >packed
        mv packed layer.bin
    done
    mv layer.bin "$name"
    # With no folder for temporary files, no unpacked copy can go there either.
    TMPDIR=$PWD/missing run 0 hprof-import "$name"
    expect_empty "$ERR"
    expect_files "$name" "$name.db"
    findings_of "$name.db" >findings
    expect_shop_findings findings
}

test_plain_named_gz() { expect_unpacked dump.hprof.gz; }
test_gzip() { expect_unpacked dump.hprof gzip; }
test_gzip_with_many_members() { expect_unpacked dump.zip gzip-members; }
test_zstd() { expect_unpacked dump.gz zstd; }
test_zstd_with_many_frames() { expect_unpacked dump.db zstd-frames; }
test_zstd_with_a_long_window() { expect_unpacked dump.zst zstd-long; }
test_text_after_gzip() { expect_unpacked dump.gz gzip-and-text; }
test_text_after_zstd() { expect_unpacked dump.zst zstd-and-text; }
test_xz() { expect_unpacked dump.zst xz; }
test_zip() { expect_unpacked dump.hprof zip; }
test_zip_without_compression() { expect_unpacked dump.tar zip-stored; }
test_zip_written_to_a_pipe() { expect_unpacked dump.txt zip-streamed; }
test_tar() { expect_unpacked dump.xz tar; }
test_tar_in_gzip() { expect_unpacked dump tar gzip; }
test_tar_in_zstd() { expect_unpacked dump.tgz tar zstd; }
test_gzip_in_gzip() { expect_unpacked dump.gz gzip gzip; }
test_gzip_in_zip_in_tar_in_xz() { expect_unpacked dump.hprof gzip zip tar xz; }

# A pipe cannot seek, which readers of zip like to do.
test_containers_from_a_pipe() {
    local kind
    copy_shop_dump dump.hprof
    for kind in gzip zstd zip tar; do
        pack "$kind" dump.hprof | findings_of - >"$kind.rows"
        expect_shop_findings "$kind.rows"
    done
}

test_archive_with_two_dumps() {
    mkdir dumps
    copy_profile dumps/first.hprof
    copy_shop_dump dumps/second.hprof
    tar -cf both.tar dumps/first.hprof dumps/second.hprof
    run 0 hprof-report --json both.tar
    expect_message 'also holds dumps/second.hprof.*--member'
    expect_json '[.source.member, summary.samples]' '["dumps/first.hprof", 100]'
    run 0 hprof-report --json --member second.hprof both.tar
    expect_json "[.source.member, class(\"ShopHeap\$Order\").objects]" \
        '["dumps/second.hprof", 3000]'
    refused 'no hprof file named third' hprof-report --member third both.tar
}

test_cut_containers_are_salvaged() {
    local kind
    copy_shop_dump dump.hprof
    for kind in gzip gzip-members zstd xz zip tar; do
        pack "$kind" dump.hprof >whole
        head -c $(($(size_of whole) * 9 / 10)) whole >"$kind"
        run 3 hprof-report --summary --json "$kind"
        expect_message 'offset [0-9]+.*partial'
        expect_json '[.source.partial, summary.objects > 1000]' '[true, true]'
    done
}

test_cut_gzip_keeps_every_byte_before_the_cut() {
    copy_shop_dump dump.hprof
    gzip -1 <dump.hprof >cut.gz
    truncate --size -100000 cut.gz
    run 1 gzip --decompress --stdout cut.gz
    local salvaged
    salvaged=$(size_of "$OUT")
    run 3 hprof-report --summary --json cut.gz
    expect_message "gzip data is cut short at offset $(size_of cut.gz)"
    # We may decode the last few codes, for which gzip wants more input. ISA-L takes up to two bytes
    # together with the next code, so those may go with it.
    expect_json ".source.dump_bytes - $salvaged | . >= -2 and . < 2000" true
}

# Only a trailer is changed, so nothing but its check can find the damage.
test_every_gzip_trailer_is_checked() {
    local offset end
    copy_shop_dump dump.hprof
    head -c 1000000 dump.hprof | gzip -1 >first.gz
    tail -c +1000001 dump.hprof | gzip -1 | cat first.gz - >whole.gz
    end=$(size_of whole.gz)
    for offset in $(($(size_of first.gz) - 8)) $((end - 8)) $((end - 4)); do
        cp whole.gz "$offset.gz"
        flip_byte "$offset.gz" "$offset"
        run 3 hprof-import "$offset.gz"
        expect_message 'gzip data is corrupt.*partial'
    done
}

test_corrupt_gzip_is_found_at_any_depth() {
    local kind
    copy_shop_dump dump.hprof
    pack tar dump.hprof >dump.tar
    pack gzip dump.tar >outermost
    flip_byte outermost $(($(size_of outermost) - 8))
    pack gzip dump.hprof >dump.gz
    flip_byte dump.gz $(($(size_of dump.gz) - 8))
    pack zip dump.gz >in-zip
    pack zstd dump.gz >in-zstd
    for kind in outermost in-zip in-zstd; do
        run 3 hprof-import "$kind"
        expect_message 'gzip data is corrupt.*partial'
    done
}

test_corrupt_containers_are_never_taken_for_whole() {
    local kind
    copy_shop_dump dump.hprof
    for kind in gzip zstd xz zip zip-stored; do
        pack "$kind" dump.hprof >packed
        flip_byte packed $(($(size_of packed) * 3 / 4))
        run 3 hprof-import -o "$kind.db" packed
        expect_match "$ERR" 'offset.*partial'
    done
}

test_member_with_a_damaged_start_is_not_taken_for_text() {
    copy_profile dump.hprof
    gzip <dump.hprof >first.gz
    echo more | gzip | cat first.gz - >whole.gz
    flip_byte whole.gz "$(size_of first.gz)"
    run 3 hprof-import whole.gz
    expect_message 'gzip data is corrupt'
}

test_what_cannot_be_read_is_named() {
    copy_profile dump.hprof
    zip -q -P secret locked.zip dump.hprof
    refused 'zip archive is encrypted' hprof-import locked.zip
    zip -q wide.zip dump.hprof
    printf '\011' | dd of=wide.zip bs=1 seek=8 conv=notrunc status=none # the member's method
    refused 'zip archive uses Deflate64' hprof-import wide.zip
    local encoding
    for encoding in UTF-16 UTF-16LE UTF-16BE; do
        echo 'com.shop.Cart -> a.b:' | iconv -t "$encoding" >mapping.txt
        refused 'mapping.txt: it is UTF-16.*iconv' hprof-import --mapping mapping.txt dump.hprof
    done
    printf 'TRACE 1:\n\ta.B.c%02000000d(B.java:1)\n\ta.B.main(B.java:2)\n' 0 >long.txt
    printf 'CPU SAMPLES BEGIN (total = 1)\n1 100.00%% 100.00%% 1 1 a.B.c\nCPU SAMPLES END\n' >>long.txt
    run 3 hprof-report --json long.txt
    expect_message 'line 2 is longer than 1 MiB'
    expect_json summary.samples 1
}
