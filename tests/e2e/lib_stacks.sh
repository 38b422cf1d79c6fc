# shellcheck shell=bash
# Checks a profile of testdata/Chains.java against that file. The soak uses it too.

# wrong_calls DATABASE SOURCE: prints "SAMPLES CALLER:LINE CALLEE" wherever a stack has a method of
# Chains under a line that does not name it. A missing frame, a frame too many and a wrong line all
# show that way. So does a stack that passes for whole but lacks its outermost method of Chains.
wrong_calls() {
    sqlite3 -separator ' ' "$1" "
        WITH own AS (SELECT trace_serial, method, lead(method) OVER outward AS caller,
                            lead(line) OVER outward AS line
                     FROM stack WHERE source_file = 'Chains.java' WINDOW outward AS (PARTITION BY trace_serial ORDER BY depth))
        SELECT sum(samples), method, coalesce(caller, '-'), coalesce(line, 0) FROM own JOIN sample USING (trace_serial)
        WHERE caller IS NOT NULL OR trace_serial NOT IN (SELECT trace_serial FROM stack WHERE method GLOB '<*')
        GROUP BY 2, 3, 4" |
        awk 'NR == FNR { text[FNR] = $0; next }
             { name = $2; sub(/.*\./, "", name) }
             name !~ /^(<|main$)/ && !($3 == "-" ? name == "enter" : index(text[$4], name "(")) { print $1, $3 ":" $4, $2 }
            ' "$2" -
}
