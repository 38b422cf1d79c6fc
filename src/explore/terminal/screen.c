#include "explore/terminal/screen.h"

#define NCURSES_WIDECHAR 1

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define USE_REPORT "; hprof-report prints the same reports as plain text"

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
                                    SIGUSR2, SIGXCPU, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT};

static struct {
    SCREEN *curses;
    FILE *keys;
    bool is_ascii;
    attr_t looks[INK_INVERSE + 1];

    /* Curses may not be called from a signal handler, so the way back is kept ready. */
    atomic_bool is_taken;
    struct termios modes;
    char farewell[256];
    struct sigaction actions_before[COUNT_OF(fatal_signals)];
} screen;

void screen_abandon_sigsafe(void) {
    pid_t owner = tcgetpgrp(STDOUT_FILENO);
    bool is_suspended = owner > 0 && owner != getpgrp(); /* so the shell has it back already */
    if (atomic_exchange(&screen.is_taken, false) && !is_suspended) {
        tcsetattr(STDOUT_FILENO, TCSANOW, &screen.modes);
        ssize_t written UNUSED = write(STDOUT_FILENO, screen.farewell, strlen(screen.farewell));
    }
}

static void on_fatal_signal(int number) {
    screen_abandon_sigsafe();
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &screen.actions_before[i], NULL);
    raise(number);
}

static int add_to_farewell(int byte) {
    size_t length = strlen(screen.farewell);
    if (length + 1 < sizeof screen.farewell)
        screen.farewell[length] = (char)byte;
    return byte;
}

static void prepare_for_signals(void) {
    const char *const steps[] = {exit_attribute_mode, cursor_normal, keypad_local,
                                 exit_ca_mode ? exit_ca_mode : clear_screen};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i])
            tputs(steps[i], 1, add_to_farewell);
    tcgetattr(STDOUT_FILENO, &screen.modes);
    screen.is_taken = true;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (sigaction(fatal_signals[i], NULL, &screen.actions_before[i]) == 0 &&
            screen.actions_before[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = on_fatal_signal}, NULL);
}

/* Ssh brings along the name of a locale, which a server often lacks. False if only ASCII is safe.
 */
static bool use_utf8(void) {
    static const char *const settings[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(settings) && !(name && name[0]); i++)
        name = getenv(settings[i]);
    if (!setlocale(LC_CTYPE, "") && name && strcasestr(name, "utf"))
        setlocale(LC_CTYPE, "C.UTF-8");
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

static void choose_looks(void) {
    static const short colours[][2] = {
        {INK_BAR, COLOR_GREEN}, {INK_LINK, COLOR_CYAN}, {INK_WARNING, COLOR_YELLOW}};
    screen.looks[INK_FAINT] = A_DIM;
    screen.looks[INK_STRONG] = screen.looks[INK_WARNING] = A_BOLD;
    screen.looks[INK_INVERSE] = A_REVERSE;
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && no_colour[0]) || !has_colors() || start_color() != OK)
        return;
    short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        if (init_pair(colours[i][0], colours[i][1], background) == OK)
            screen.looks[colours[i][0]] |= (attr_t)COLOR_PAIR(colours[i][0]);
}

/* Terminals often send other codes for these keys than $TERM says. */
static void accept_usual_codes(void) {
    static const struct {
        const char *code;
        int key;
    } usual[] = {{"\033[A", KEY_UP},   {"\033[B", KEY_DOWN}, {"\033[C", KEY_RIGHT},
                 {"\033[D", KEY_LEFT}, {"\033[H", KEY_HOME}, {"\033[1~", KEY_HOME},
                 {"\033[F", KEY_END},  {"\033[4~", KEY_END}, {"\033[5~", KEY_PPAGE},
                 {"\033OH", KEY_HOME}, {"\033OF", KEY_END},  {"\033[6~", KEY_NPAGE},
                 {"\033[Z", KEY_BTAB}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!key_defined(usual[i].code))
            define_key(usual[i].code, usual[i].key);
}

static bool check_terminal(struct error *err) {
    const char *name = getenv("TERM");
    int status;
    if (!screen.keys || !isatty(fileno(screen.keys)) || !isatty(STDOUT_FILENO))
        return error_set(err, ERROR_INPUT,
                         "this needs a terminal, as from ssh -t or kubectl exec -it" USE_REPORT);
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return error_set(err, ERROR_INPUT,
                         "this system knows no terminal of type '%s'; try TERM=xterm, or set "
                         "$TERMINFO to a folder that describes it" USE_REPORT,
                         name ? name : "");
    return cursor_address ||
           error_set(err, ERROR_INPUT, "a terminal of type '%s' cannot move its cursor" USE_REPORT,
                     name ? name : "");
}

bool screen_open(bool is_stdin_taken, struct error *err) {
    enum { ESCAPE_MS = 50 };
    screen.keys = is_stdin_taken ? fopen("/dev/tty", "re") : stdin;
    screen.is_ascii = !use_utf8();
    if (!check_terminal(err))
        return false;
    prepare_for_signals();
    del_curterm(cur_term);
    unsetenv("LINES"); /* or curses would keep to these after a resize */
    unsetenv("COLUMNS");
    if (!(screen.curses = newterm(NULL, stdout, screen.keys)))
        return error_set(err, ERROR_INPUT, "cannot use the terminal" USE_REPORT);
    raw();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    set_escdelay(ESCAPE_MS);
    accept_usual_codes();
    choose_looks();
    return true;
}

void screen_close(void) {
    endwin();
    screen.is_taken = false;
    delscreen(screen.curses);
    if (screen.keys != stdin)
        fclose(screen.keys);
}

void screen_prepare(struct canvas *canvas) {
    canvas->is_ascii = screen.is_ascii;
    canvas_reset(canvas, COLS, LINES);
}

/* A character that the C library measures in another way would push the rest of its line aside. */
static void show_spot(const struct spot *spot, int width, int y, int x) {
    wchar_t codes[SPOT_CODES + 1] = {L'?'};
    if (wcwidth((wchar_t)spot->codes[0]) == width)
        for (size_t i = 0, kept = 0; i < SPOT_CODES; i++)
            if (!i || wcwidth((wchar_t)spot->codes[i]) == 0)
                codes[kept++] = (wchar_t)spot->codes[i];
    attr_t look = screen.looks[spot->ink];
    cchar_t character;
    if (setcchar(&character, codes, look & ~A_COLOR, (short)PAIR_NUMBER((int)look), NULL) == OK)
        mvadd_wch(y, x, &character);
}

void screen_show(const struct canvas *canvas) {
    const struct spot *spot = canvas->spots;
    erase();
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++, spot++)
            if (spot->codes[0])
                show_spot(spot, x + 1 < canvas->width && !spot[1].codes[0] ? 2 : 1, y, x);
    refresh();
}

/* The code of a key that we do not know must not pass for Esc and some letters. */
static int after_escape(void) {
    timeout(0);
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return PRESS_ESCAPE;
    }
    do
        next = getch();
    while (next != ERR && next < '@');
    return PRESS_NONE;
}

static int press_of(int key) {
    static const int pairs[][2] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},       {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_ENTER, PRESS_ENTER},   {'\r', PRESS_ENTER},        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_RESIZE, PRESS_RESIZE}, {'\b', PRESS_BACKSPACE}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == key)
            return pairs[i][1];
    return key > 0 && key <= UINT8_MAX ? key : PRESS_NONE;
}

/* macOS cannot poll a terminal. */
static bool is_readable(int fd) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(fd, &set);
    return select(fd + 1, &set, NULL, NULL, &(struct timeval){0}) > 0;
}

/* Curses answers alike when no key has come and when none ever will. Then the terminal seems to
 * have more to read, however often it is tried. */
static int next_key(int wait_ms, bool *is_gone) {
    enum { MOST_TRIES = 20 };
    int key, tries = 0;
    timeout(wait_ms);
    while ((key = getch()) == ERR && is_readable(fileno(screen.keys)) && !*is_gone)
        *is_gone = ++tries == MOST_TRIES;
    return key;
}

int screen_press(int wait_ms) {
    bool is_gone = false;
    int key = next_key(wait_ms, &is_gone);
    if (is_gone)
        return PRESS_HANG_UP;
    if (key == CONTROL('Z'))
        kill(0, SIGTSTP); /* curses gives the terminal back, and takes it again after fg */
    if (key == CONTROL('L'))
        clearok(curscr, TRUE);
    if (key == CONTROL('Z') || key == CONTROL('L'))
        return PRESS_RESIZE;
    return key == PRESS_ESCAPE ? after_escape() : press_of(key);
}
