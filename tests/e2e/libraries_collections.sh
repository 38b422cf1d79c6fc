# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# The collections of real libraries, against what each says that it holds. It needs Maven and JDK 17.

compile() {
    mvn -q -B -f "$TESTDATA/collections/pom.xml" dependency:copy-dependencies -DoutputDirectory="$PWD/lib"
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -nowarn -proc:none -cp 'lib/*' -d . \
        "$TESTDATA/collections/LibraryCollections.java"
}

# expect_decoded SIZE
expect_decoded() {
    local folder id size order name
    folder=$(once collections compile)
    "$JDK/bin/java" -Xmx256m -XX:TieredStopAtLevel=1 -cp "$folder:$folder/lib/*" LibraryCollections dump.hprof "$1"
    hprof-import -o db dump.hprof
    hprof-query --format ndjson db 'SELECT subject, length_of(subject), string(name) FROM "LibraryCollections$Case"' |
        jq -r '[.[] | tostring] | join(" ")' >cases
    while read -r id size order name; do
        echo "{\"name\": \"${name:-$order}\", \"size\": $size, \"ordered\": ${#name}}"
        hprof-report --entries "$id" --top 0 --format ndjson db
    done <cases >rows
    jq -nr 'foreach inputs as $row (null; if $row.name then $row else . end;
        if $row.name then "\(.name) size \(.size)"
        else [.name, " ", (select(.ordered > 0) | "\($row.position) "), ($row.key // empty | . + "="), $row.value]
             | join("") end)' rows | LC_ALL=C sort >decoded
    LC_ALL=C sort expected.txt >expected
    expect_same decoded expected
}

test_empty() {
    expect_decoded 0
}

test_one_item() {
    expect_decoded 1
}

test_three_items() {
    expect_decoded 3
}

test_many_items() {
    expect_decoded 1100
    # Primitives have no id, so SQL has them in columns of their own.
    run 0 hprof-query --json db "SELECT count(key) AS ids, sum(key_number + value_number) AS sum, max(key_number) AS most
        FROM \"LibraryCollections\$Case\", entries(subject) WHERE class_name(subject) GLOB '*.IntIntHashMap'"
    expect_json '.query.rows[0]' '{ids: 0, sum: 0, most: 1099}'
}
