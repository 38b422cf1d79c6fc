# hprof-validate, and the import of text.
# shellcheck disable=SC2154 # lib.bash sets the measurements

make_text_heap() {
    [[ -f $1 ]] || { java -Xmx2g -cp classes \
        "-agentpath:$build/lib/libhprof.so=heap=dump,format=a,file=new.txt" ShopHeap 56000 &&
        mv new.txt "$1"; }
}

# 120,000 traces of 24 frames, out of 20,000 frames in 5,000 methods, with a sample each.
make_text_traces() {
    [[ -f $1 ]] || awk -v traces=120000 'BEGIN {
        for (t = 1; t <= traces; t++) {
            print "TRACE " t ":"
            for (d = 0; d < 24; d++) {
                f = (seed = (seed * 1103 + 12347) % 1000003) % 20000
                printf "\tcom.shop.orders.internal.Service%d.handle%d(Service%d.java:%d)\n",
                    f % 500, f % 5000, f % 500, 10 + f / 500
            }
        }
        print "CPU SAMPLES BEGIN (total = " traces ")"
        for (t = 1; t <= traces; t++) print t, "0.00% 0.00% 1", t, "com.shop.Service.handle"
        print "CPU SAMPLES END"
    }' >"$1"
}

make_dump shop.hprof ShopHeap 500000
make_text_heap shop.txt
make_text_traces traces.txt
sync

heading "ShopHeap 500000, $(calc "int($(size_of shop.hprof) / 1e6)") MB"
measure_z shop.hprof
measure hprof-validate shop.hprof
target "validate" "$seconds / $z" Z '<=' 1
figure "validate, peak memory" "$megabytes" MB

heading "A heap as text, $(calc "int($(size_of shop.txt) / 1e6)") MB"
measure_z shop.txt
fresh=shop.txt.db measure hprof-import shop.txt
target "import" "$seconds / $z" Z '<=' 5
figure "import, peak memory" "$megabytes" MB

heading "Traces as text, $(calc "int($(size_of traces.txt) / 1e6)") MB"
measure_z traces.txt
fresh=traces.txt.db measure hprof-import traces.txt
target "import" "$seconds / $z" Z '<=' 5
figure "import, peak memory" "$megabytes" MB
