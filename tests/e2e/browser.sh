# shellcheck shell=bash
# Makes HTML reports and the explorer's files, and has tests/browser try them in Chromium and Firefox.
# Needs `scripts/install-deps browser`.

in_browser() {
    node --test-reporter=spec "$TESTDATA/../tests/browser/$1.mjs"
}

test_heap() {
    copy_shop_dump shop.hprof 20000
    copy_shop_dump small.hprof
    hprof-report --html -o heap.html shop.hprof
    hprof-report --html --top 5 --dominators -o top.html shop.hprof
    hprof-diff --html -o growth.html small.hprof shop.hprof
    hprof-query --html -o query.html shop.hprof \
        "SELECT column1 AS n, column2 AS word FROM (VALUES (9, 'b'), (-1.5, NULL), (100, 'a10'), (10, 'a9'))"
    hprof-query --html -o long.html shop.hprof \
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 1200)
         SELECT n, (1 << 62) + n AS big, 'row' AS word FROM r"
    hprof-report --html --top 300 -o more.html shop.hprof
    hprof-diff --html -o shrunk.html shop.hprof small.hprof
    hprof-diff --html -o same.html shop.hprof shop.hprof
    copy_profile profile.hprof
    hprof-diff --html -o unlike.html shop.hprof profile.hprof
    in_browser heap
}

test_profile() {
    copy_profile profile.hprof
    hprof-report --html -o profile.html profile.hprof
    hprof-report --html --thread worker -o worker.html profile.hprof
    cp profile.hprof.db later.db
    sqlite3 later.db 'UPDATE sample SET samples = CASE trace_serial WHEN 1 THEN 20 WHEN 2 THEN 60 ELSE 120 END'
    hprof-diff --html -o change.html profile.hprof later.db
    cp profile.hprof.db deep.db
    sqlite3 deep.db "WITH RECURSIVE r(n) AS (SELECT 10 UNION ALL SELECT n + 1 FROM r WHERE n < 100)
        INSERT INTO trace_frame (trace_serial, depth, frame_id)
        SELECT serial, n, (SELECT frame_id FROM trace_frame WHERE trace_serial = 1 ORDER BY depth DESC) FROM r, trace"
    hprof-report --html -o deep.html deep.db
    in_browser profile
}

# Adds 9,000 stacks to the small profile. Stack n is Leaf<n>.run, called by Caller<n / 30>.call, and
# has n samples. Its site has n live bytes, and the first allocated most. No caller is ever on top.
write_wide_profile() {
    copy_profile profile.hprof
    hprof-import profile.hprof
    cp profile.hprof.db wide.db
    sqlite3 wide.db "CREATE TEMP TABLE r AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9000) SELECT n FROM r;
        INSERT INTO method (id, class_name, name, signature, source_file, full_name)
            SELECT 10000 + n, 'Leaf' || n, 'run', '()V', '', 'Leaf' || n || '.run' FROM r UNION ALL
            SELECT DISTINCT 20000 + n / 30, 'Caller' || (n / 30), 'call', '()V', '', 'Caller' || (n / 30) || '.call' FROM r;
        INSERT INTO frame (id, method_id, is_native) SELECT id, id, 0 FROM method WHERE id >= 10000;
        INSERT INTO trace (serial, thread_serial) SELECT 10000 + n, 1 FROM r;
        INSERT INTO trace_frame (trace_serial, depth, frame_id)
            SELECT 10000 + n, 0, 10000 + n FROM r UNION ALL SELECT 10000 + n, 1, 20000 + n / 30 FROM r;
        INSERT INTO sample (trace_serial, samples) SELECT 10000 + n, n FROM r;
        INSERT INTO site (class_name, trace_serial, live_bytes, live_objects, allocated_bytes, allocated_objects)
            SELECT 'Made' || n, 10000 + n, n, 1, iif(n = 1, 1 << 30, n), 1 FROM r;
        INSERT INTO property VALUES ('interval_ns', 1000)"
}

test_long_tables() {
    write_wide_profile
    hprof-report --html -o wide.html wide.db
    hprof-report --html --top 50 --methods -o fifty.html wide.db
    cp wide.db twice.db
    sqlite3 twice.db 'UPDATE sample SET samples = 2 * samples'
    hprof-diff --html -o twice.html wide.db twice.db
    cp wide.db moved.db
    sqlite3 moved.db 'UPDATE sample SET samples = iif(trace_serial < 10030, samples + 100000, samples) WHERE trace_serial > 10000'
    hprof-diff --html -o moved.html wide.db moved.db
    cp wide.db tall.db
    sqlite3 tall.db "WITH RECURSIVE r(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM r WHERE n < 199)
        INSERT INTO trace_frame (trace_serial, depth, frame_id)
            SELECT serial, n, 20000 + n + serial % 100 FROM r, trace WHERE serial > 18900;
        DELETE FROM sample WHERE trace_serial <= 18900"
    hprof-report --html --methods --cpu -o tall.html tall.db
    in_browser long_tables
}

test_firefox() {
    copy_shop_dump shop.hprof 20000
    copy_profile profile.hprof
    hprof-report --html -o heap.html shop.hprof
    hprof-report --html -o profile.html profile.hprof
    write_timed_profile timed.txt
    hprof-report --html -o timed.html timed.txt
    in_browser firefox
}

test_recording() {
    run_java "$(agent cpu=wall,heap=sites,verbose=n,file=wall.hprof)" Bias 2 >/dev/null
    run_java "$(agent cpu=times,verbose=n,file=times.hprof)" Calls 100 >/dev/null
    hprof-report --html -o wall.html wall.hprof
    hprof-report --html -o times.html times.hprof
    in_browser recording
}

test_timeline() {
    write_timed_profile timed.txt
    hprof-report --html -o timed.html timed.txt
    hprof-report --html --from 2s --until 3s -o range.html timed.txt
    in_browser timeline
}

export MARKUP='</script><!--<script>"'\''><img src=x onerror=alert(1)>&amp;'

# A recording with everything in it, and a copy in which all names are markup.
write_recordings() {
    run_java "$(agent heap=all,cpu=wall,thread=y,verbose=n)" ShopHeap 20000 >/dev/null
    hprof-import --label "host=$MARKUP" -o recorded.db java.hprof
    rm java.hprof
    cp recorded.db markup.db
    local name="('${MARKUP//\'/\'\'}' || char(27))"
    sqlite3 markup.db "UPDATE class SET name = $name; UPDATE thread SET name = $name;
        UPDATE method SET full_name = $name || id; UPDATE site SET class_name = $name;
        UPDATE dominator SET field = $name; UPDATE suspect SET holder = $name, path = $name;
        UPDATE source SET file = replace($name, '/', '')"
}

test_markup_stays_text() {
    hprof-report --html -o markup.html "$(once recordings write_recordings)/markup.db"
    in_browser markup
}

explore_in() {
    cp "$(once recordings write_recordings)"/*.db .
    copy_shop_dump shop.hprof 20000
    copy_shop_dump small.hprof
    copy_profile profile.hprof
    copy_threads_dump threads.hprof
    write_timed_profile timed.txt
    sqlite3 recorded.db "UPDATE property SET value = 'n' WHERE name = 'reported'"
    hprof-import shop.hprof
    hprof-import small.hprof
    BROWSER=$1 in_browser explorer
}

test_explorer_in_chromium() {
    explore_in chromium
}

test_explorer_in_firefox() {
    explore_in firefox
}
