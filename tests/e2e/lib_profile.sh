# shellcheck shell=bash
# A small binary profile, written byte by byte, since only old JDKs can record samples and sites.
#
#   trace  thread  samples  stack, innermost first   site: live and allocated objects
#   1      main    60       price total total main   1000 of 3000 com.shop.Cart, 24 bytes each
#   2      main    30       total main               2 of 50 byte[], 1024 bytes each
#   3      worker  10       price run

# These print hexadecimal. Ids take 4 bytes, and a string's id is its checksum.
u4() { printf %08X "$@"; }

record() {
    local tag=$1 body
    body=$(printf %s "${@:2}")
    printf %s "$tag" "$(u4 0 $((${#body} / 2)))" "$body"
}

hex() { printf %s "$1" | basenc --base16 --wrap 0; }
string_id() { u4 "$(cksum <<<"$1" | cut -d ' ' -f 1)"; }

# frame_record ID METHOD CLASS_SERIAL LINE
frame_record() {
    record 04 "$(u4 "$1")" "$(string_id "$2")" "$(string_id '()V')" "$(string_id Shop.java)" \
        "$(u4 "$3" "$4")"
}

# trace_record SERIAL THREAD FRAME...
trace_record() {
    record 05 "$(u4 "$1" "$2" $(($# - 2)) "${@:3}")"
}

profile_records() {
    local text
    printf %s "$(hex 'JAVA PROFILE 1.0.1')" 00 "$(u4 4 0 0)"
    record 0E "$(u4 3)" 0004
    for text in com/shop/Cart com/shop/Shop '[B' price total main run worker '()V' Shop.java; do
        record 01 "$(string_id "$text")" "$(hex "$text")"
    done
    record 02 "$(u4 1 101 0)" "$(string_id com/shop/Cart)"
    record 02 "$(u4 2 102 0)" "$(string_id com/shop/Shop)"
    record 02 "$(u4 3 103 0)" "$(string_id '[B')"
    record 0A "$(u4 1 201 0)" "$(string_id main)" "$(u4 0 0)"
    record 0A "$(u4 2 202 0)" "$(string_id worker)" "$(u4 0 0)"
    frame_record 1 price 1 11
    frame_record 2 total 1 22
    frame_record 3 main 2 33
    frame_record 4 run 2 44
    trace_record 1 1 1 2 2 3
    trace_record 2 1 2 3
    trace_record 3 2 1 4
    record 06 0000 "$(u4 0 26048 1002 0 123200 0 3050 2)" \
        00 "$(u4 1 1 24000 1000 72000 3000)" 08 "$(u4 3 2 2048 2 51200 50)"
    record 0D "$(u4 100 3 60 1 30 2 10 3)"
}

write_profile() {
    profile_records | basenc --base16 --decode >profile.hprof
}

# copy_profile FILE
copy_profile() {
    local folder
    folder=$(once profile write_profile)
    cp "$folder/profile.hprof" "$1"
}
