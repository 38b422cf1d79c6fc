# Opening a level of a large recording's call tree, and searching its stacks.
# shellcheck disable=SC2154 # lib.bash sets $seconds and $megabytes

# 100,000 traces of 30 to 70 frames, in 20,000 methods. They share their outer 20 frames, and then
# branch at random.
write_large_profile() {
    awk 'BEGIN {
        srand(1)
        print "JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024\n\n--------\n"
        for (trace = 1; trace <= 100000; trace++) {
            deepest = 30 + int(rand() * 41)
            for (depth = method = 0; depth < deepest; depth++)
                stack[depth] = method = (method * 7 + 1 + (depth < 20 ? 0 : int(rand() ^ 3 * 4))) % 20000
            print "TRACE " trace ":"
            while (depth--)
                print "\tcom.shop.Part" int(stack[depth] / 10) ".step" stack[depth] "(Part.java:1)"
        }
        print "CPU SAMPLES BEGIN (total = 550000) Mon Jan  1 00:00:00 2024"
        print "rank   self  accum   count trace method"
        for (trace = 1; trace <= 100000; trace++)
            print trace, "0.00%", "0.00%", 1 + trace % 10, trace, "step"
        print "CPU SAMPLES END"
    }'
}

heading "A recording of 100,000 traces, with 5 million frames"
[[ -f calls.hprof.txt ]] || write_large_profile >calls.hprof.txt
rm -f calls.db
hprof-import -o calls.db calls.hprof.txt >/dev/null
path=$(hprof-report --call-tree all --json calls.db | jq -r '."call-tree".rows[0].open')
for flags in all "$path" 'all --inverted'; do
    # shellcheck disable=SC2086 # several words
    measure hprof-report --call-tree $flags calls.db
    target "--call-tree ${flags/$path/PATH}" "$seconds" s '<' 1
done
measure hprof-report --call-tree all --inverted --html calls.db
figure "The same with its flame graph" "$seconds" s
figure "Its memory" "$megabytes" MB
measure hprof-report --cpu --match 'step1234 step77' calls.db
figure "--cpu --match" "$seconds" s
