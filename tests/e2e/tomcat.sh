# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# A program that we did not write: Debian's Tomcat, which redeploys a leaking application.
# It needs `scripts/install-deps tomcat`.

TOMCAT=/usr/share/tomcat10
WEBAPP_LOADER=org.apache.catalina.loader.ParallelWebappClassLoader

make_base() {
    mkdir -p conf webapps temp shop/WEB-INF/classes
    printf '%s\n' "common.loader=$TOMCAT/lib/*.jar" \
        'tomcat.util.scan.StandardJarScanFilter.jarsToSkip=*.jar' >conf/catalina.properties
    cat >conf/server.xml <<'END'
<Server port="-1">
  <Listener className="org.apache.catalina.core.JreMemoryLeakPreventionListener"/>
  <Listener className="org.apache.catalina.core.ThreadLocalLeakPreventionListener"/>
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="0"/>
    <Engine name="Catalina" defaultHost="localhost" backgroundProcessorDelay="1">
      <Host name="localhost" appBase="webapps"/>
    </Engine>
  </Service>
</Server>
END
    "$1/javac" -J-XX:TieredStopAtLevel=1 -cp "$TOMCAT/lib/servlet-api.jar" \
        -d shop/WEB-INF/classes "$TESTDATA/webapp/Shop.java"
    (cd shop && zip -qr ../webapps/shop.war .)
}

has_deployed() {
    kill -0 "$tomcat_pid" || fail "Tomcat ended:" "$(excerpt log)"
    (($(grep -c 'Deployment of web application archive .* has finished' log) >= $1))
}

# Dumps it after the first deployment, and after three more.
redeploy() {
    local tools count
    [[ -d $TOMCAT ]] || fail "Tomcat is missing; run scripts/install-deps tomcat"
    tools=$("$TESTDATA/../scripts/find-jdks" 17)/bin
    make_base "$tools"
    : >log
    "$tools/java" -Xmx256m -XX:TieredStopAtLevel=1 -XX:+StartAttachListener -Duser.language=en \
        -cp "$TOMCAT/bin/bootstrap.jar:$TOMCAT/bin/tomcat-juli.jar" -Djava.io.tmpdir="$PWD/temp" \
        -Dcatalina.home="$TOMCAT" -Dcatalina.base="$PWD" org.apache.catalina.startup.Bootstrap \
        start >>log 2>&1 &
    tomcat_pid=$!
    trap 'kill "$tomcat_pid"' EXIT
    wait_until grep -q 'Server startup in' log
    "$tools/jcmd" "$tomcat_pid" GC.heap_dump "$PWD/old.hprof"
    for count in 2 3 4; do
        touch -d "$((10 - count)) hours ago" webapps/shop.war
        wait_until has_deployed "$count"
    done
    "$tools/jcmd" "$tomcat_pid" GC.heap_dump "$PWD/new.hprof"
}

copy_dumps() {
    local folder
    folder=$(once tomcat redeploy)
    cp "$folder"/{old,new}.hprof .
}

test_overview_leads_to_the_loaders() {
    copy_dumps
    run 0 hprof-report --top new.hprof
    expect_match "$OUT" ' java.lang.ApplicationShutdownHooks.hooks$'
    expect_match "$OUT" 'class-loaders +java.lang.ApplicationShutdownHooks.hooks$'
    expect_match "$OUT" '3 stopped org.apache.catalina.loader.ParallelWebappClassLoader'
    expect_match "$OUT" 'through their Shop.Farewell'
    expect_no_match "$OUT" ' heap +Shop.CATALOG'
    expect_match "$OUT" 'next: hprof-report --loaders new.hprof$'
    run 0 hprof-report --leaks --json old.hprof
    expect_json '.leaks.rows' '[]'
}

test_loaders_name_the_pin() {
    copy_dumps
    run 0 hprof-report --loaders --json new.hprof
    expect_json '[.loaders.rows[:4][] | [.class, .state]]' \
        "[\"$WEBAPP_LOADER\"] | [(. + [\"DESTROYED\"] | ., ., .), . + [\"STARTED\"]]"
    expect_json '[.loaders.rows[:3][] | [(.pinned_bytes / 1048576 | floor), (.pinned_by[] | .holder, .path[-1])]]' \
        '[3, "java.lang.ApplicationShutdownHooks.hooks", "[…] → Shop$Farewell"] | [., ., .]'
    expect_json 'row("duplicate-classes"; "class"; "Shop").loaders' 4
}

test_paths_of_a_stopped_loader() {
    local id
    copy_dumps
    id=$(hprof-report --loaders --json new.hprof | jq -r '.loaders.rows[0].id')
    run 0 hprof-report --paths "$id" --json new.hprof
    expect_json '[.paths.rows[] | select(.strength == "strong") | .holder] | unique' \
        '["java.lang.ApplicationShutdownHooks.hooks"]'
}

test_diff_names_the_hooks() {
    copy_dumps
    run 1 hprof-diff --fail-on-growth 8M --json old.hprof new.hprof
    expect_json '.owners.rows[0] | [.owner, (.growth_bytes / 1048576 | floor)]' \
        '["java.lang.ApplicationShutdownHooks.hooks", 9]'
}
