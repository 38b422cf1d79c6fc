#include "explore/terminal/keys.h"

#include "explore/terminal/menus.h"
#include "explore/terminal/prompt.h"

static const json_t *selected_row(const struct browser *browser) {
    return place_row(browser_place(browser), browser_place(browser)->cursor);
}

/* Takes the link. */
static void go_instead(struct browser *browser, json_t *link) {
    browser_go(browser, json_with(link, JSON_MEMBERS({"replaces", json_true()})));
}

/* --- Following links --- */

/* The fields of a large collection or array have only its first entries. */
static void prefer_entries(struct browser *browser) {
    const struct place *place = browser_place(browser);
    const char *id = link_flag(place->link, "object");
    if (!place->unlisted || !is_text(text_at(place->link, "subject"), "object"))
        return;
    for (int64_t i = 0; id && place_row(place, i); i++) {
        const char *part = text_at(place_row(place, i), "section");
        if (is_text(part, "entry") || is_text(part, "element")) {
            go_instead(browser,
                       link_to_subject("object", id, text_at(place->link, "title"), "entries"));
            return;
        }
    }
}

/* Takes the link, which may be NULL. False if it leads nowhere in this file. */
static bool follow(struct browser *browser, json_t *given) {
    json_t *link = browser_reachable(browser, given);
    json_decref(given);
    if (link && text_at(link, "asks") && !link_flag(link, text_at(link, "report"))[0])
        prompt_start(browser, text_at(link, "asks"), link, text_at(link, "report"));
    else if (link && browser_go(browser, link))
        prefer_entries(browser);
    return link != NULL;
}

static void show_row(struct browser *browser, int press UNUSED) {
    const struct place *place = browser_place(browser);
    const json_t *row = selected_row(browser);
    if (row)
        browser_go(browser, link_to_sheet("Details", sheet_of_row(place_columns(place), row)));
}

static json_t *link_to_search(const char *text) {
    return json_with(link_to_report("Search", "search", text),
                     JSON_MEMBERS({"is_home", json_true()}));
}

static void open_selected(struct browser *browser, int press) {
    const struct place *place = browser_place(browser);
    const json_t *row = selected_row(browser);
    if (place->items) {
        if (!follow(browser,
                    json_incref(json_object_get(place_item(place, place->cursor), "link"))))
            browser_say(browser, "This line leads nowhere.");
    } else if (!row && link_flag(place->link, "match")) {
        go_instead(browser, link_to_search(link_flag(place->link, "match")));
    } else if (row && !follow(browser, link_of_row(place->link, place_columns(place), row))) {
        show_row(browser, press);
    }
}

/* Goes down for as long as the first row has most of what its parent has. */
static void dive(struct browser *browser, int press UNUSED) {
    enum { MOST_LEVELS = 200 };
    const char *key = place_dive_key(browser_place(browser));
    if (!key)
        browser_say(browser, "This row has nothing below it.");
    for (int level = 0; key && level < MOST_LEVELS; level++) {
        int64_t whole = integer_at(selected_row(browser), key);
        if (!browser_go(browser, link_below(browser_place(browser)->link, selected_row(browser))))
            return;
        const json_t *first = selected_row(browser);
        bool is_group = is_text(key, "retained_bytes") && integer_at(first, "objects") > 1;
        if (!text_at(first, "open") || integer_at(first, key) <= whole / 2 || is_group)
            return;
    }
}

/* The object under the cursor, or else the one that the place is about. */
static json_t *selected_object(const struct browser *browser) {
    const struct place *place = browser_place(browser);
    json_t *linked = json_object_get(place_item(place, place->cursor), "link"),
           *own = link_to_object_of(selected_row(browser), NULL);
    if (own)
        return own;
    json_t *link = is_text(text_at(linked, "subject"), "object") ? linked : place->link;
    return is_text(text_at(link, "subject"), "object") ? json_incref(link) : NULL;
}

static void show_object(struct browser *browser, int press) {
    static const char *const reports[] = {['o'] = "object",
                                          ['e'] = "entries",
                                          ['d'] = "retains",
                                          ['r'] = "referrers",
                                          ['p'] = "paths"};
    json_auto_t *object = selected_object(browser),
                *cls = link_to_named(place_columns(browser_place(browser)), selected_row(browser),
                                     "class");
    const json_t *subject = object ? object : cls;
    json_t *link = link_to_subject(text_at(subject, "subject"), text_at(subject, "name"),
                                   text_at(subject, "title"), reports[press]);
    if (link)
        browser_go(browser, link);
    else
        browser_say(browser, "This row names no object.");
}

static void show_named(struct browser *browser, int press) {
    const char *names = press == 'c' ? "class" : press == 't' ? "thread" : "method";
    if (!follow(browser,
                link_to_named(place_columns(browser_place(browser)), selected_row(browser), names)))
        browser_say(browser, "This row names no %s.", names);
}

static void change_tab(struct browser *browser, int press) {
    const json_t *link = browser_place(browser)->link;
    int64_t count = 0, at = integer_at(link, "tab");
    while (tabs[count].subject)
        count++;
    for (int64_t tried = 1; tried < count; tried++) {
        at = (at + (press == '\t' ? 1 : count - 1)) % count;
        if (!browser_has_tab(browser, link, &tabs[at]))
            continue;
        if (is_text(tabs[at].subject, "calls")) /* another tree, so it starts from the top */
            browser_go(browser, json_with(link_in_scope(link_to_tab(link, &tabs[at]), link),
                                          JSON_MEMBERS({"title", json_string("Calls")},
                                                       {"is_home", json_true()})));
        else
            go_instead(browser, link_to_tab(link, &tabs[at]));
        return;
    }
    browser_say(browser, "This view has no other tab.");
}

static void go_home(struct browser *browser, int press) {
    browser_go(browser, link_to_home(&homes[press - '1']));
}

static void go_back(struct browser *browser, int press UNUSED) {
    browser_back(browser);
}

static void quit(struct browser *browser, int press) {
    if (press == 'q' && is_true_at(browser_place(browser)->link, "is_popup"))
        browser_back(browser);
    else
        browser->is_done = true;
}

/* --- Changing the question --- */

static void search_here(struct browser *browser, int press UNUSED) {
    const struct place *place = browser_place(browser);
    json_t *link =
        json_with(json_copy(place->link),
                  JSON_MEMBERS({"items", json_incref(place->items)},
                               {"replaces", json_boolean(link_flag(place->link, "match"))}));
    prompt_start(browser, place->items ? "Show the lines with" : "Show the rows with", link,
                 "match");
}

static void search_file(struct browser *browser, int press UNUSED) {
    prompt_start(browser, "Find a class, thread, method or id", link_to_search(""), "search");
}

static void sort(struct browser *browser, int press UNUSED) {
    const struct place *place = browser_place(browser);
    if (selected_row(browser))
        browser_go(browser, menu_of_orders(place));
    else
        browser_say(browser, "There are no rows to sort.");
}

static void toggle_values(struct browser *browser, int press UNUSED) {
    const struct place *place = browser_place(browser);
    int64_t cursor = place->cursor;
    if (!link_takes(place->link, "values", "")) {
        browser_say(browser, "This view has no values to show or hide.");
        return;
    }
    go_instead(browser,
               link_with(place->link, "values", link_flag(place->link, "values") ? NULL : ""));
    browser_move(browser, cursor);
}

/* "0" keeps the next place from taking the flag over. A path holds only within one tree. */
static void toggle_native(struct browser *browser, int press UNUSED) {
    const json_t *link = browser_place(browser)->link;
    if (!link_takes(link, "native", "")) {
        browser_say(browser, "Only CPU samples have native frames.");
        return;
    }
    json_auto_t *other =
        link_with(link, "native", is_text(link_flag(link, "native"), "") ? "0" : "");
    go_instead(browser, link_with(other, "call-tree", link_flag(link, "call-tree") ? "all" : NULL));
}

static void narrow(struct browser *browser, int press) {
    const json_t *link = browser_place(browser)->link;
    const char *flag = press == '[' ? "from" : press == ']' ? "until" : "step";
    if (link_takes(link, flag, press == '[' ? "0" : "1000h"))
        prompt_start(browser,
                     press == 'z'   ? "Step, such as 250ms"
                     : press == '[' ? "From, such as 3.5s"
                                    : "Until, such as 3.5s",
                     link_with(link, "match", NULL), flag);
    else
        browser_say(browser,
                    press == 'z' ? "Only the timeline has a step." : "This view has no time.");
}

static void group(struct browser *browser, int press UNUSED) {
    const json_t *link = browser_place(browser)->link;
    if (link_flag(link, "instances"))
        prompt_start(browser, "Group by a field, a.b.c, or this", link_with(link, "match", NULL),
                     "group-by");
    else
        browser_say(browser, "Only a class's instances can be grouped.");
}

static void weigh(struct browser *browser, int press UNUSED) {
    if (link_flag(browser_place(browser)->link, "call-tree"))
        browser_go(browser, menu_of_weights(browser));
    else
        browser_say(browser, "Only a call tree has a weight.");
}

static void show_menu(struct browser *browser, int press) {
    browser_go(browser, (press == 'm'   ? menu_of_reports
                         : press == 'y' ? menu_of_command
                                        : menu_of_caveats)(browser));
}

/* --- Moving --- */

/* The screen moves with the cursor. */
static void scroll_by(struct browser *browser, int64_t rows) {
    struct place *place = browser_place(browser);
    int64_t before = place->cursor;
    browser_move(browser, before + rows);
    place->top += place->cursor - before;
}

/* In a menu, an item's later lines are passed over. */
static void step(struct browser *browser, int press) {
    const struct place *place = browser_place(browser);
    int by = press == 'j' || press == PRESS_DOWN || press == CONTROL('N') ? 1 : -1;
    int64_t line = place->cursor + by;
    while (is_true_at(place->link, "is_popup") && line > 0 && place_item(place, line) &&
           place_item(place, line) == place_item(place, line - 1) &&
           json_is_object(json_object_get(place_item(place, line), "link")))
        line += by;
    browser_move(browser, line);
}

static void page(struct browser *browser, int press) {
    bool is_down = press == PRESS_PAGE_DOWN || press == ' ' || press == CONTROL('F');
    scroll_by(browser, is_down ? browser->page_rows : -browser->page_rows);
}

static void half_page(struct browser *browser, int press) {
    scroll_by(browser, (press == CONTROL('D') ? 1 : -1) * (int64_t)(browser->page_rows + 1) / 2);
}

static void jump(struct browser *browser, int press) {
    browser_move(browser, press == 'g' || press == PRESS_HOME ? 0 : INT64_MAX);
}

static void show_help(struct browser *browser, int press);

static const struct binding {
    const char *keys, *help;
    void (*act)(struct browser *browser, int press);
    int presses[7]; /* end with 0 */
} bindings[] = {
    {"↓ ↑ j k", "move", step, {PRESS_DOWN, PRESS_UP, 'j', 'k', CONTROL('N'), CONTROL('P')}},
    {"PgDn PgUp",
     "move by a page; so do Space, Ctrl-F and Ctrl-B",
     page,
     {PRESS_PAGE_DOWN, PRESS_PAGE_UP, ' ', CONTROL('F'), CONTROL('B')}},
    {"Ctrl-D Ctrl-U", "move by half a page", half_page, {CONTROL('D'), CONTROL('U')}},
    {"Home End g G", "go to the first or the last row", jump, {PRESS_HOME, PRESS_END, 'g', 'G'}},
    {"Enter Right l", "open what the row names", open_selected, {PRESS_ENTER, PRESS_RIGHT, 'l'}},
    {"Esc Left h",
     "go back; Esc and Ctrl-C also cancel slow work",
     go_back,
     {PRESS_ESCAPE, PRESS_LEFT, 'h', PRESS_BACKSPACE}},
    {"Tab Shift-Tab",
     "another tab of this object, class, thread or call tree",
     change_tab,
     {'\t', PRESS_BACK_TAB}},
    {"1 2 3 4 5 6",
     "problems, dominator tree, classes, threads, call tree, timeline",
     go_home,
     {'1', '2', '3', '4', '5', '6'}},
    {"m", "a menu of all reports", show_menu, {'m'}},
    {"/", "search all rows of this view for some words", search_here, {'/'}},
    {"f", "find a class, thread, method or id anywhere in the file", search_file, {'f'}},
    {"i", "the whole row, with its story and its links", show_row, {'i'}},
    {"o e d r p",
     "the row's object: fields, entries, retains, referrers, paths",
     show_object,
     {'o', 'e', 'd', 'r', 'p'}},
    {"c t M", "the row's class, thread or method", show_named, {'c', 't', 'M'}},
    {">", "dive down a tree while one row holds most of it", dive, {'>'}},
    {"s", "sort; choose a column again to reverse it", sort, {'s'}},
    {"v", "show or hide values; after f, search the text of strings", toggle_values, {'v'}},
    {"b", "group instances by a field's value", group, {'b'}},
    {"w", "weigh the call tree by samples, time, bytes or waits", weigh, {'w'}},
    {"[ ] z", "a profile from or until a time; the timeline's step", narrow, {'[', ']', 'z'}},
    {"n", "show or hide native frames", toggle_native, {'n'}},
    {"! y", "caveats and notes in full; the command line of this view", show_menu, {'!', 'y'}},
    {"? q", "this help; quit, or close a menu", show_help, {'?'}},
    {NULL, NULL, quit, {'q', 'Q', CONTROL('C')}},
};

static void show_help(struct browser *browser, int press UNUSED) {
    json_t *items = json_array();
    for (const struct binding *binding = bindings; binding->keys; binding++)
        sheet_add(items, binding->keys, binding->help, NULL);
    browser_go(browser,
               json_with(link_to_sheet("Help", items), JSON_MEMBERS({"is_popup", json_true()})));
}

static const struct binding *binding_of(int press) {
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        for (const int *bound = bindings[i].presses; *bound; bound++)
            if (*bound == press)
                return &bindings[i];
    return NULL;
}

void keys_press(struct browser *browser, int press) {
    const struct binding *binding = binding_of(press);
    if (press == PRESS_RESIZE) {
        browser_move(browser, browser_place(browser)->cursor);
        return;
    }
    browser->message[0] = '\0';
    if (press == PRESS_HANG_UP)
        browser->is_done = true;
    else if (browser->prompt.link)
        prompt_press(browser, press);
    else if (binding)
        binding->act(browser, press);
    else
        browser_say(browser, "That key does nothing; ? lists the keys.");
}
