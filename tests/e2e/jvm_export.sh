# shellcheck shell=bash disable=SC2016 # classes have $ in their names
# hprof-export --redact, on real dumps with planted secrets.
on_each_jdk

# The serial collector leaves dead objects in place, as filler.
dump_secrets() {
    run_java -XX:+UseSerialGC -XX:MarkSweepAlwaysCompactCount=100 Secrets dump.hprof
}

copy_secrets() {
    local folder
    folder=$(once secrets dump_secrets)
    cp "$folder/dump.hprof" .
}

# secrets_in FILE: which are there, in any encoding. Filler is dumped as ints, with their bytes swapped.
secrets_in() {
    python3 - "$1" <<'END'
import sys
data = open(sys.argv[1], 'rb').read()
planted = {kind + ':' + code: ('hunter2-' + kind).encode(code)
           for kind in ('latin', 'wide', 'chars', 'little', 'literal', 'thread', 'group', 'parent')
           for code in ('latin1', 'utf-16le', 'utf-16be')}
planted.update({text: text.encode() for text in ('hunterLG', 'hunterBX', 'hunterLA', 'hunterST')})
planted.update(int=b'hU#2', filler=b'tnuh-2rellif', any=b'hunter')
print(*(name for name, secret in planted.items() if secret in data))
END
}

objects_in() {
    hprof-query --format csv "$1" 'SELECT * FROM object ORDER BY id'
    hprof-query --format csv "$1" 'SELECT * FROM reference ORDER BY 1, 2, 3'
    hprof-report --format csv --top 0 --histogram "$1"
    hprof-query --format csv "$1" 'SELECT layout, layout_basis, filler_bytes FROM heap'
    hprof-query --format csv "$1" 'SELECT serial, retained_bytes FROM thread'
    hprof-report --format ndjson --leaks "$1" | jq -c '[.id, .class, .retained_bytes]'
    hprof-query --format csv "$1" 'SELECT * FROM stack'
}

test_redaction_removes_secrets_and_keeps_sizes() {
    local secret
    copy_secrets
    secrets_in dump.hprof >before
    for secret in latin: wide:utf-16 chars:utf-16be little:utf-16le literal:latin1 hunter{LG,BX,LA,ST} int filler \
        thread: group: parent:; do
        expect_match before "(^| )$secret"
    done
    run 0 hprof-export --to hprof --redact -o clean.hprof dump.hprof
    expect_nothing secrets_in clean.hprof
    run 0 hprof-validate clean.hprof
    objects_in dump.hprof >expected
    objects_in clean.hprof >actual 2>"$ERR"
    expect_same actual expected
}

test_thread_names_stay_only_if_kept() {
    local sql='SELECT serial, name, group_name, parent_group_name FROM thread'
    copy_secrets
    hprof-export --to hprof --redact -o named.hprof dump.hprof --keep 'java.lang.Thread*.name'
    hprof-query --format csv named.hprof "$sql" >actual
    expect_match actual 'teller €'
    hprof-query --format csv dump.hprof "$sql" >expected
    expect_same actual expected
    hprof-export --to hprof --redact -o clean.hprof dump.hprof
    run 0 hprof-report --threads clean.hprof
    expect_match "$OUT" Finalizer
    expect_match "$OUT" '<redacted> +<thread [0-9]+>'
    expect_no_match "$OUT" 'teller|�'
}

test_the_agents_thread_names_go() {
    run 0 run_java "$(agent heap=all,cpu=wall,thread=y,file=agent.hprof)" Secrets dump.hprof
    expect_match agent.hprof hunter2-thread
    run 0 hprof-export --to hprof --redact -o clean.hprof agent.hprof
    expect_nothing secrets_in clean.hprof
    run 0 hprof-export --to collapsed clean.hprof
    expect_match "$OUT" '^<thread [0-9]+>;.*LockSupport.park'
}

test_kept_fields_can_be_read() {
    copy_secrets
    run 0 hprof-export --to hprof --redact -o clean.hprof dump.hprof \
        --keep 'Secrets$Account.s*|*.visits' --keep 'Secrets$Record.id|Secrets.limit|Secrets.region'
    expect_nothing secrets_in clean.hprof
    run 0 hprof-query --json clean.hprof "SELECT DISTINCT string(status) AS status, id, pin,
        field(scores, '[2]') AS score, field(visits, 'value') AS visits FROM \"Secrets\$Account\""
    expect_json .query.rows '[{status: "open €", id: 4711, pin: 0, score: 9, visits: 123456}]'
    run 0 hprof-query --json clean.hprof "SELECT field(id, 'limit') AS most, field(id, 'staticPin') AS pin,
        string(field(id, 'region')) AS region FROM class WHERE name = 'Secrets'"
    expect_json .query.rows '[{most: 99, pin: 0, region: "north"}]'
}

test_redaction_drops_the_agents_system_records() {
    local sql='SELECT class_name, trace_serial, allocated_bytes FROM site ORDER BY 1, 2' sites
    local system='SELECT (SELECT count(*) > 0 FROM system_reading), (SELECT count(*) > 0 FROM process),
        (SELECT count(*) FROM property WHERE name IN ("agent_options", "pid"))'
    run 0 run_java "$(agent heap=all,allocinterval=4096,cpu=samples,processes=y,file=hunter2.hprof)" Leak 2000
    load hunter2.hprof
    expect_rows "${system//\"/\'}" '1|1|2'
    sites=$(query "$sql")
    run 0 hprof-export --to hprof --redact -o clean.hprof hunter2.hprof
    expect_match hunter2.hprof hunter2
    expect_no_match clean.hprof hunter2
    load clean.hprof
    expect_rows "${system//\"/\'}" '0|0|0'
    ((JDK_RELEASE < 11)) || expect_rows "$sql" "$sites" # JDK 8 samples no allocations
    objects_in hunter2.hprof >expected
    objects_in clean.hprof >actual 2>"$ERR"
    expect_same actual expected
}
