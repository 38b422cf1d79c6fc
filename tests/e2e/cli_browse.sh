# shellcheck shell=bash
# hprof-browse in a terminal of tmux, on a JVM's dump of testdata/Browsed.java.
# shellcheck disable=SC2016 # patterns and commands have $ in them

dump_browsed() {
    start_java Browsed
    run_jcmd 'GC.heap_dump dump.hprof'
    hprof-import dump.hprof -o heap.db
}

copy_browsed() {
    local folder
    folder=$(once browsed dump_browsed)
    cp "$folder/$1" .
}

terminal() {
    tmux -u -S "$OUTPUT/tmux" "$@"
}

# A shell on a terminal of 80 by 24, whose prompt has the last exit status. The file
# `sent` gets all that the terminal is sent.
start_terminal() {
    trap 'terminal kill-server' EXIT
    terminal -f /dev/null set -s escape-time 0 \; set -g status off \; \
        new-session -d -x 80 -y 24 'PS1="status=\$?> " HISTFILE= bash --norc --noprofile --noediting'
    terminal pipe-pane "cat >>'$OUTPUT/sent'"
    see '^status=0>'
}

# see PATTERN...: waits until one screen has a line for each, and leaves that screen in OUT.
see() {
    local deadline=$((SECONDS + 60)) pattern missing=$1
    while [[ $missing ]]; do
        terminal capture-pane -p >"$OUT"
        missing=
        for pattern; do grep -Eq -- "$pattern" "$OUT" || missing=$pattern; done
        ((SECONDS < deadline)) || fail "the screen never showed $missing:" "$(<"$OUT")"
        [[ ! $missing ]] || sleep 0.02
    done
}

press() {
    terminal send-keys -- "$@"
}

# Types a line, and Enter.
enter() {
    terminal send-keys -l -- "$1"
    press Enter
}

# launch COMMAND: the file `pid` gets its process id.
launch() {
    enter "clear; (ulimit -c 0; echo \$BASHPID >pid; exec env $1)"
}

# browse [VARIABLE=VALUE...]
browse() {
    copy_browsed heap.db
    start_terminal
    launch "$* hprof-browse heap.db"
    see 'Browsed.ACCOUNTS'
}

modes() {
    stty -g -F "$(terminal display -p '#{pane_tty}')"
    terminal display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'
}

test_imports_a_dump_and_opens_on_the_whole_story() {
    copy_browsed dump.hprof
    start_terminal
    launch 'hprof-browse dump.hprof'
    see '^>.* MiB █+ +heap +Browsed.ACCOUNTS' 'LinkedHashMap has 5,000 items' 'Fix: ' \
        'Browsed.ACCOUNTS → java.util.LinkedHashMap'
    press y
    see 'hprof-report --problems dump.hprof'
    press q q
    see 'status=0'
    launch hprof-browse
    see 'dump.hprof.db$' 'Browsed.ACCOUNTS'
}

test_pages_searches_and_sorts_all_of_a_map() {
    browse
    press Enter
    see '\[Entries\]' '^> +0 +key-0 ' ' 1 of 5,000 '
    press End
    see '^> *4999 +key-4999 ' '5,000 of 5,000'
    press k k Enter
    see '\[Fields\]' 'owner .* owner-4997' 'history .* 2,000 items'
    press h
    see '^> *4997 +key-4997 '
    press g /
    enter 'KEY-4321'
    see '^> *4321 +key-4321 ' ' 1 of 1 '
    press y
    see 'hprof-report --entries 0x[0-9a-f]+ --match KEY-4321 heap.db'
    press q h s G k k k
    see '^>Retained +retained_bytes, descending'
    press Enter
    see '^> *3210 +key-3210 ' 'Retained↓'
}

test_goes_down_the_tree_and_back_up_the_referrers() {
    browse
    press 2 '>'
    see '^>.* 5,000 .*Browsed\$Account'
    press Enter Enter
    see '\[Retains\]' '^>.* history .*byte\[\]'
    press r
    see '\[Referrers\]' '^>.* history .*Browsed\$Account'
    press p
    see '\[Paths\]' 'Browsed.ACCOUNTS → java.util.LinkedHashMap'
    press Enter
    see 'Details'
    press /
    enter 'ACCOUNTS →'
    press Enter
    see '\[Entries\]' 'key-0 '
}

test_classes_lead_to_instances_and_search_to_anything() {
    browse
    press 3 /
    enter 'Browsed$Account'
    see '^>.* 5,000 .*Browsed\$Account' ' 1 of 1 '
    press Enter
    see '\[Instances\]' '^> *97\.[0-9] KiB' 'owner-3210' ' 1 of 5,000 '
    press b
    enter owner
    see 'group-by owner' '^>.* owner-3210'
    press 1 /
    enter teller
    see 'Enter looks for it in the whole file'
    press Enter
    see 'Search teller' '^>.*thread .*teller'
    press f
    enter owner-4242
    see 'v searches the text of strings'
    press v
    see '^>.*string .*owner-4242'
}

test_threads_have_frames_locals_and_locks() {
    browse
    press 4 /
    enter teller
    see '^>.*WAITING .*teller' 'at Browsed.guardVault\(Browsed.java:[0-9]+\)'
    press Enter
    see '\[Stack\]' 'Browsed.guardVault' '^ owns .*ReentrantLock +1 waiting' '^ local .*Browsed\$Receipt'
    press Tab
    see '\[Locals\]' 'Browsed\$Receipt'
    press Tab Tab
    see '\[All locks\]' '^> +1 .* teller .*Browsed.VAULT'
}

test_a_search_opens_a_thread_by_its_id_since_names_repeat() {
    browse
    press f
    enter teller
    see '^>thread.*teller'
    press Enter y
    see 'hprof-report --stack 0x'
}

test_the_menu_has_the_other_reports() {
    browse
    press m Enter
    see 'Summary' 'Heap .* MiB .* objects'
    press m /
    enter 'their values'
    press Enter
    see '^ --instances CLASS.*:'
    enter 'Browsed$Receipt'
    see '^>.*Browsed\$Receipt' ' 1 of 1 '
    press m /
    enter 'their values'
    press Enter
    enter 'NoSuchClass'
    see 'no class is named NoSuchClass'
    press '?'
    see 'search all rows of this view'
}

test_a_profile_opens_on_its_call_tree() {
    printf '%s\n' 'JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024' '' \
        'TRACE 1:' $'\tApp.hash(App.java:3)' $'\tApp.load(App.java:2)' $'\tApp.main(App.java:1)' \
        'TRACE 2:' $'\tApp.hash(App.java:3)' $'\tApp.save(App.java:4)' $'\tApp.main(App.java:1)' \
        'CPU SAMPLES BEGIN (total = 100) Mon Jan  1 00:00:00 2024' \
        'rank   self  accum   count trace method' \
        '   1 70.00% 70.00%      70     1 App.hash' '   2 30.00% 100.00%     30     2 App.hash' \
        'CPU SAMPLES END' >java.hprof.txt
    start_terminal
    launch 'hprof-browse java.hprof.txt'
    see '\[Top down\]' '^> +100 .*App.main'
    press Enter
    see '^> +70 .*70.0%.*App.load' ' 30 .*App.save'
    press Tab
    see '\[Inverted\]' '^> +100 .*App.hash'
    press l j M
    see '\[Callers\]' '^> +30 .*App.main'
    press h w
    see '^>samples'
}

visit_hostile_names() {
    press 4 /
    enter evil
    press Enter
    see '\[Stack\]' "evil.u001B\\]0;pwned.u0007.u001B\\[2J.u009B2J.u202E$1"
    press 3 /
    enter Guest
    see '^>.*Browsed\$Guest.u001Bc'
    press Enter Enter j i
    see "pwned.u0007.*$1"
    press q
    see status=0
    enter 'echo the $((1 + 1))nd prompt'
    wait_until grep -aq '2nd prompt' "$OUTPUT/sent"
    LC_ALL=C expect_no_match "$OUTPUT/sent" $'\e\\]0;|\ec|\a|\xc2\x9b|\xe2\x80\xae'
}

test_lets_no_escape_code_through() {
    browse
    visit_hostile_names 名前
    expect_match "$OUTPUT/sent" $'\e\\[32m'
}

test_a_c_locale_without_colour_gets_plain_ascii() {
    browse LC_ALL=C NO_COLOR=1
    see 'MiB #+ +heap' 'ACCOUNTS -> java.util.LinkedHashMap'
    visit_hostile_names '.u540D.u524D'
    LC_ALL=C expect_no_match "$OUTPUT/sent" $'[\x80-\xff]|\e\\[3[1-7]m'
}

test_a_missing_locale_or_an_old_terminal_will_do() {
    browse LC_ALL=xx_XX.UTF-8 TERM=vt100
    press Down Up Right
    see '^> +0 +key-0 .*█'
}

test_survives_any_size() {
    local size
    browse COLUMNS=80 LINES=24
    press Enter End
    see '^> *4999 '
    for size in '2 2' '20 3' '3 40'; do
        terminal resize-window -x "${size% *}" -y "${size#* }"
        see '^>'
    done
    terminal resize-window -x 160 -y 50
    see '^> *4999 +key-4999 .*Browsed\$Account .*owner-4999' '^ *4960 ' '^─ 5,000 of 5,000 (─){140}'
}

test_gives_the_terminal_back_however_it_ends() {
    local before ending status
    copy_browsed heap.db
    start_terminal
    before=$(modes)
    for ending in q:0 C-c:0 TERM:143 HUP:129 INT:130 ABRT:134 SEGV:139; do
        status=${ending#*:} ending=${ending%:*}
        launch 'ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0 UBSAN_OPTIONS=handle_segv=0 hprof-browse heap.db'
        see Browsed.ACCOUNTS
        [[ $(modes) != "$before" ]] || fail "it never took the terminal"
        if [[ $ending == [qC]* ]]; then press "$ending"; else kill -s "$ending" "$(<pid)"; fi
        see "^status=$status>"
        expect_equal "$(modes)" "$before"
    done
    echo 'not a dump' >notes.txt
    launch 'hprof-browse notes.txt'
    see '^hprof-browse: notes.txt: ' status=2
    expect_equal "$(modes)" "$before"
}

test_can_be_suspended() {
    local before
    copy_browsed heap.db
    start_terminal
    before=$(modes)
    enter 'hprof-browse heap.db'
    see Browsed.ACCOUNTS
    press C-z
    see Stopped
    expect_equal "$(modes)" "$before"
    enter fg
    see Browsed.ACCOUNTS
    press Right
    see key-0
}

has_ended() {
    [[ ! -e /proc/$1 || $(cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null || true) == Z ]]
}

# LeakSanitizer stops the process as it exits, and waits for ever if the hang-up's SIGCONT undoes that.
test_ends_when_its_terminal_goes_even_under_nohup() {
    browse --ignore-signal=HUP 'ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0'
    trap - EXIT
    terminal kill-server
    wait_until has_ended "$(<pid)"
}

test_an_import_shows_progress_and_can_be_cancelled() {
    local before
    copy_browsed dump.hprof
    start_terminal
    before=$(modes)
    mkfifo pipe
    exec 7<>pipe
    launch 'hprof-browse pipe'
    head -c 9000000 dump.hprof >&7
    see 'Importing: ' 'Esc cancels'
    press Escape
    see Cancelling
    exec 7>&-
    see status=130
    expect_equal "$(modes)" "$before"
    expect_files dump.hprof pid pipe
}

test_a_damaged_dump_from_a_pipe_says_so() {
    copy_browsed dump.hprof
    start_terminal
    enter 'head -c 9000000 dump.hprof | hprof-browse -'
    see '^ ! ' '3 Classes'
    press '!'
    see '^>Warning ' 'partial'
    press q q
    see 'the results are partial' status=3
}

test_without_a_fit_terminal_it_points_to_hprof_report() {
    local name
    copy_browsed heap.db
    refused 'needs a terminal.*hprof-report' hprof-browse heap.db
    refused 'name one file' hprof-browse heap.db other.db
    for name in no-such-terminal dumb ''; do
        run_on_terminal 2 80 env "TERM=$name" hprof-browse heap.db
        expect_match "$OUT" "^hprof-browse: .*'$name'.*hprof-report"
    done
}

test_the_timeline_leads_into_a_range() {
    write_timed_profile timed.txt
    start_terminal
    launch 'hprof-browse timed.txt'
    see '6 Timeline'
    press 6 z
    enter 250ms
    see '^> *0.00s' '2.00s +38 .*App.unpack' '3.00s .* 8.0 ms'
    press j j j j j j j j Enter
    see 'Timeline.* › 2s to 2.25s' '^> +25 .*65.8%.*App.unpack'
    press n
    see '^> +25 .*inflate'
    press Enter
    see '\[Callers\]' '^> +25 .*65.8%.*App.unpack'
    press y
    see '--from 2s --until 2.25s --native'
    press q 5 ']'
    enter 1s
    see '^> +50 .*App.main'
}
