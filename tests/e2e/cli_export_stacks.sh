# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# hprof-export --to collapsed, pprof and text. lib_profile.sh has the profile's numbers.

folded() {
    hprof-export --to collapsed "$@" | sed 's/com\.shop\.//g' | paste -sd '|'
}

test_collapsed() {
    copy_profile p.hprof
    expect_equal "$(folded p.hprof)" \
        'main;Shop.main;Cart.total;Cart.total;Cart.price 60|main;Shop.main;Cart.total 30|worker;Shop.run;Cart.price 10'
    expect_equal "$(folded --profile live-objects p.hprof)" \
        'main;Shop.main;Cart.total;Cart.total;Cart.price;Cart 1000|main;Shop.main;Cart.total;byte[] 2'
    expect_equal "$(folded --thread worker p.hprof)" 'worker;Shop.run;Cart.price 10'
    expect_equal "$(folded --profile allocated --class byte p.hprof)" 'main;Shop.main;Cart.total;byte[] 51200'
}

test_refusals() {
    local kind
    copy_profile p.hprof
    hprof-import -o profile.db p.hprof
    copy_shop_database heap.db
    for kind in collapsed pprof; do
        refused "named 'cp'.*: wall, cpu, .*, monitors, retained$" hprof-export --to $kind --profile cp profile.db
        refused 'cpu=wall.*: cpu, allocated, allocated-objects, live, live-objects$' \
            hprof-export --to $kind --profile wall profile.db
        refused 'no CPU samples.*: retained$' hprof-export --to $kind --profile cpu heap.db
        refused 'no stack matches' hprof-export --to $kind --method absent profile.db
        refused 'only --class' hprof-export --to $kind --thread main heap.db
    done
    refused 'no profile' hprof-export --to text heap.db
}

test_retained_bytes_add_up_to_the_reachable_heap() {
    copy_shop_database db
    run 0 hprof-export --to collapsed db
    expect_match "$OUT" ';.*ShopHeap\$Order;'
    expect_equal "$(awk '{ sum += $NF } END { print sum }' "$OUT")" \
        "$(sqlite3 db 'SELECT sum(reachable_bytes) FROM class')"
}

# Without our own lines, as every other reader sees it.
test_classic_tables_hold_the_numbers() {
    copy_profile p.hprof
    hprof-export --to text p.hprof | grep -v '^HPROF-TOOLKIT' >classic.txt
    run 0 hprof-validate classic.txt
    findings_of --methods --sites --cpu p.hprof >expected
    findings_of --methods --sites --cpu classic.txt >actual
    expect_same actual expected
    expect_match classic.txt '^   1 60.00% 60.00%      60 1 com.shop.Cart.price$'
}

test_text_keeps_a_recording_exactly() {
    record_java cpu=times,exact=y,monitor=y,thread=y Contention waiter 2
    hprof-export --to text -o again.txt "$OUTPUT/db"
    run 0 hprof-validate again.txt
    findings_of --times --sites --monitors "$OUTPUT/db" >expected
    findings_of --times --sites --monitors again.txt >actual
    expect_match actual '"class":"Contention\$Gate"'
    expect_same actual expected
}

# Each export is several times what a pipe holds.
test_closed_pipe_ends_it_quietly() {
    local kind status
    copy_profile p.hprof
    hprof-import -o db p.hprof
    sqlite3 db 'INSERT INTO sample SELECT value, abs(random() >> 24) FROM generate_series(10, 60000)'
    for kind in collapsed pprof text; do
        status=0
        env --default-signal=PIPE hprof-export --to $kind db 2>errors | head -c 1 >/dev/null || status=$?
        expect_equal "$status" 141
        expect_empty errors
    done
}
