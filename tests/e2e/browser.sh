# shellcheck shell=bash
# Makes HTML reports, and has tests/browser try them in Chromium.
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

test_recording() {
    run_java "$(agent cpu=wall,heap=sites,verbose=n,file=wall.hprof)" Bias 2 >/dev/null
    run_java "$(agent cpu=times,verbose=n,file=times.hprof)" Calls 100 >/dev/null
    hprof-report --html -o wall.html wall.hprof
    hprof-report --html -o times.html times.hprof
    in_browser recording
}

test_markup_stays_text() {
    export MARKUP='</script><!--<script>"'\''><img src=x onerror=alert(1)>&amp;'
    run_java "$(agent heap=all,cpu=wall,thread=y,verbose=n)" ShopHeap 20000 >/dev/null
    hprof-import --label "host=$MARKUP" java.hprof
    local name="('${MARKUP//\'/\'\'}' || char(27))"
    sqlite3 java.hprof.db "UPDATE class SET name = $name; UPDATE thread SET name = $name;
        UPDATE method SET full_name = $name || id; UPDATE site SET class_name = $name;
        UPDATE dominator SET field = $name; UPDATE suspect SET holder = $name, path = $name;
        UPDATE source SET file = replace($name, '/', '')"
    hprof-report --html -o markup.html java.hprof.db
    in_browser markup
}
