# How long a browser takes to draw a large page. Needs `scripts/install-deps browser`.
# shellcheck disable=SC2154 # bench/run sets $bench

# A text profile of 600 stacks that share no frame. Each is 25 deep, so all are in view at once.
write_deep_profile() {
    awk 'BEGIN {
        print "JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024\n\n--------\n"
        for (trace = 1; trace <= 600; trace++) {
            print "TRACE " trace ":"
            for (depth = 0; depth < 25; depth++)
                print "\tcom.shop.Part" trace ".step" depth "(Part.java:1)"
        }
        print "SITES BEGIN (ordered by live bytes) Mon Jan  1 00:00:00 2024"
        print "          percent          live          alloc\047ed  stack class"
        print " rank   self  accum     bytes objs     bytes  objs trace name"
        for (trace = 1; trace <= 600; trace++)
            print trace, "0.00%", "0.00%", 0, 0, 3200, 200, trace, "com.shop.Cart"
        print "SITES END"
    }' >deep.hprof.txt
}

heading "The HTML report in a browser"
if has_peer chromium && has_peer npm; then
    make -s -C "$bench/.." node_modules
    write_deep_profile
    hprof-report --html -o deep.html deep.hprof.txt
    node "$bench/../tests/browser/draw_time.mjs" deep.html 15000 >draw.times
    target "Opening a flame graph of 15,000 frames" "$(median <draw.times)" s '<' 1
fi
