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

# write_timed_profile FILE: 4 s in which App.serve, compiled, has a sample every 20 ms. From 2 s to
# 2.25 s, App.unpack has 25 more, inlined, all in zlib's inflate. The collector pauses at 3 s.
write_timed_profile() {
    local ms ours='HPROF-TOOLKIT 1'
    {
        printf '%s\n' 'JAVA PROFILE 1.0.1, created Thu Jan  1 10:00:00 2026' '' \
            'TRACE 1:' $'\tApp.serve(App.java:2)' $'\tApp.main(App.java:1)' \
            'TRACE 2:' $'\tApp.unpack(App.java:3)' $'\tApp.main(App.java:1)' \
            "$ours property;cpu,samples;reported,y" "$ours steps;1767261600000,10,0,4000" \
            "$ours native;0,libz.so.1,inflate" "$ours activity;0,sample,1,ci;1,sample,2,x0li;2,pause,0,"
        for ((ms = 0; ms < 4000; ms += 20)); do echo "$ours at;$ms,0"; done
        for ((ms = 2000; ms < 2250; ms += 10)); do echo "$ours at;$ms,1"; done
        printf '%s\n' "$ours at;3000,2:1:8000000" 'CPU SAMPLES BEGIN (total = 225) Thu Jan  1 10:00:04 2026' \
            '1 88.89% 88.89% 200 1 App.serve' '2 11.11% 100.00% 25 2 App.unpack' 'CPU SAMPLES END'
    } >"$1"
}
