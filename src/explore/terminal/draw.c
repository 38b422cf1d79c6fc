#include "explore/terminal/draw.h"

#include "base/units.h"
#include "explore/terminal/menus.h"
#include "explore/terminal/table.h"

/* A lower screen has only the rows and the last line. */
enum { LEAST_FRAMED_HEIGHT = 10, LEAST_ROOMY_HEIGHT = 16 };

/* The lines from `top` up to `end` that are still free. */
struct room {
    int top, end;
};

static int height_of(struct room room) {
    return room.end - room.top;
}

static void put_line(struct canvas *canvas, int y, const char *text, enum ink ink) {
    struct strip strip = canvas_line(canvas, y, 1);
    canvas_put(canvas, &strip, text, ink);
}

/* Draws a text on at most `most` lines, the last of which shows that it is cut. Returns how many.
 * With `y` below 0, it only counts them. */
static int put_paragraph(struct canvas *canvas, int y, int most, const char *text, enum ink ink) {
    int count = 0;
    for (; text && *text && count < most; count++) {
        size_t bytes =
            count + 1 < most ? canvas_wrap(canvas, text, canvas->width - 2) : strlen(text);
        AUTO_FREE char *line = strndup(text, bytes);
        if (line && y >= 0)
            put_line(canvas, y + count, line, ink);
        text += bytes + strspn(text + bytes, " ");
    }
    return count;
}

/* Where the trail starts. */
static const struct place *home_place(const struct browser *browser) {
    const struct place *place = browser_place(browser);
    while (place > browser->places.items && !is_true_at(place->link, "is_home"))
        place--;
    return place;
}

static void draw_top_bar(struct browser *browser) {
    struct canvas *canvas = &browser->canvas;
    struct strip strip = canvas_line(canvas, 0, 0);
    const char *report =
                   browser->places.count ? text_at(home_place(browser)->link, "report") : NULL,
               *slash = strrchr(browser->file, '/');
    canvas_paint(canvas, strip, INK_INVERSE);
    for (const struct home *home = homes; home->title; home++) {
        char label[40];
        snprintf(label, sizeof label, " %d %s ", (int)(home - homes) + 1, home->title);
        if (browser_has(browser, home->report))
            canvas_put(canvas, &strip, label,
                       is_text(report, home->report) ? INK_STRONG : INK_INVERSE);
    }
    canvas_put(canvas, &strip, browser->present ? " m More  " : " hprof-browse  ", INK_INVERSE);
    const char *file = slash ? slash + 1 : browser->file;
    int width = (int)clamp(canvas_measure(canvas, file), 0, strip.width - 1);
    canvas_put_name(canvas, &(struct strip){0, canvas->width - 1 - width, width}, file,
                    INK_INVERSE);
}

/* A place's title, and what was typed to get there. Before the last, an object goes without its id.
 */
static json_t *title_of(const struct place *place, bool is_last) {
    const char *report = text_at(place->link, "report"), *title = text_at(place->link, "title"),
               *id = title && !is_last ? strstr(title, " 0x") : NULL;
    if (id)
        return json_stringn(title, (size_t)(id - title));
    bool was_typed = text_at(place->link, "asks") || is_text(report, "search");
    return json_sprintf("%s%s%s", title ? title : "", was_typed ? " " : "",
                        was_typed ? link_flag(place->link, report) : "");
}

/* The current place is shown whole if it can be, and as many before it as fit. */
static void draw_trail(struct browser *browser, int y) {
    enum { CRUMB = 26, BETWEEN = 3 };
    struct canvas *canvas = &browser->canvas;
    struct strip strip = canvas_line(canvas, y, 1);
    const struct place *last = browser_place(browser), *home = home_place(browser), *first = last;
    json_auto_t *own = title_of(last, true);
    int left = strip.width - canvas_measure(canvas, json_string_value(own)) - BETWEEN -
               canvas_measure(canvas, "…");
    for (; first > home; first--) {
        json_auto_t *title = title_of(first - 1, false);
        left -= (int)clamp(canvas_measure(canvas, json_string_value(title)), 0, CRUMB) + BETWEEN;
        if (left < 0)
            break;
    }
    if (first > home)
        canvas_put(canvas, &strip, "… › ", INK_FAINT);
    for (; first < last; first++) {
        json_auto_t *title = title_of(first, false);
        if (json_equal(json_object_get(first->link, "title"),
                       json_object_get(first[1].link, "title")) &&
            link_flag(first[1].link, "match"))
            continue;
        struct strip crumb = {y, strip.x, CRUMB};
        canvas_put_name(canvas, &crumb, json_string_value(title), INK_PLAIN);
        strip = (struct strip){y, crumb.x, strip.width - (crumb.x - strip.x)};
        canvas_put(canvas, &strip, " › ", INK_FAINT);
    }
    canvas_put_name(canvas, &strip, json_string_value(own), INK_STRONG);
}

static void draw_tabs(struct browser *browser, int y) {
    const json_t *link = browser_place(browser)->link;
    struct strip strip = canvas_line(&browser->canvas, y, 0);
    for (const struct tab *tab = tabs; tab->subject; tab++) {
        bool is_current = tab - tabs == integer_at(link, "tab");
        char label[40];
        snprintf(label, sizeof label, is_current ? " [%s]" : "  %s ", tab->title);
        if (browser_has_tab(browser, link, tab))
            canvas_put(&browser->canvas, &strip, label, is_current ? INK_STRONG : INK_LINK);
    }
}

static int draw_warnings(struct browser *browser, int y, int most) {
    json_auto_t *warnings = warnings_at(browser);
    if (browser->places.count == 1)
        json_array_extend(warnings, browser->notices);
    size_t count = json_array_size(warnings);
    if (!count)
        return 0;
    const char *first = json_string_value(json_array_get(warnings, 0));
    json_auto_t *text = count > 1 ? json_sprintf("! shows %zu warnings: %s", count, first)
                                  : json_sprintf("! Warning: %s", first);
    return put_paragraph(&browser->canvas, y, most, json_string_value(text), INK_WARNING);
}

/* Scrolls as little as it can to keep the cursor among `rows` lines. */
static void scroll(struct browser *browser, int rows) {
    struct place *place = browser_place(browser);
    browser->page_rows = rows = (int)clamp(rows, 1, INT32_MAX);
    place->top = clamp(place->top, place->cursor - rows + 1, place->cursor);
    place->top = clamp(place->top, 0, place->total - rows);
}

/* The mark shows the cursor on a terminal that cannot invert. */
static void draw_cursor(struct browser *browser, int first_y) {
    const struct place *place = browser_place(browser);
    struct strip strip =
        canvas_line(&browser->canvas, first_y + (int)(place->cursor - place->top), 0);
    canvas_paint(&browser->canvas, strip, INK_INVERSE);
    canvas_put(&browser->canvas, &strip, ">", INK_INVERSE);
}

static void draw_sheet_line(struct canvas *canvas, int y, const json_t *line, bool is_link) {
    int indent = (int)integer_at(line, "indent");
    if (text_at(line, "label"))
        canvas_put(canvas, &(struct strip){y, 1, indent - 1}, text_at(line, "label"), INK_STRONG);
    canvas_put_name(canvas, &(struct strip){y, 1 + indent, canvas->width - 2 - indent},
                    text_at(line, "text"), is_link ? INK_LINK : INK_PLAIN);
}

/* A rule, with the place in the rows and what chose them. */
static void draw_status(struct browser *browser, int y) {
    static const char *const told[] = {"match", "group-by", "sort", "weight", "values"};
    struct canvas *canvas = &browser->canvas;
    const struct place *place = browser_place(browser);
    struct strip strip = canvas_line(canvas, y, 1);
    canvas_rule(canvas, canvas_line(canvas, y, 0));
    char text[600];
    snprintf(text, sizeof text, " %s%s of %s%s ", place->items ? "line " : "",
             units_count(place->cursor + (place->total > 0)).text,
             is_true_at(place_table(place), "omitted_is_minimum") ? "at least " : "",
             units_count(place->total).text);
    canvas_put(canvas, &strip, text, INK_PLAIN);
    snprintf(text, sizeof text, "· %s more omitted%s ", units_count(place->unlisted).text,
             link_flag(place->link, "object") ? ": see the other tabs" : "");
    if (place->unlisted)
        canvas_put(canvas, &strip, text, INK_WARNING);
    for (size_t i = 0; i < COUNT_OF(told); i++) {
        const char *value = link_flag(place->link, told[i]);
        if (!value && is_text(told[i], "weight"))
            value = text_at(place_row(place, place->cursor), "weight");
        snprintf(text, sizeof text, "· %s %s%s", told[i], value ? value : "",
                 value && value[0] ? " " : "");
        if (value)
            canvas_put(canvas, &strip, text, INK_PLAIN);
    }
}

static void draw_sheet(struct browser *browser, struct room room) {
    const struct place *place = browser_place(browser);
    if (place->total > height_of(room) && browser->canvas.height >= LEAST_FRAMED_HEIGHT)
        draw_status(browser, --room.end);
    scroll(browser, height_of(room));
    for (int64_t i = place->top; i < place->total && i - place->top < height_of(room); i++) {
        json_auto_t *link =
            browser_reachable(browser, json_object_get(place_item(place, i), "link"));
        draw_sheet_line(&browser->canvas, room.top + (int)(i - place->top),
                        json_array_get(place->lines, (size_t)i), link != NULL);
    }
    draw_cursor(browser, room.top);
}

static void draw_story(struct canvas *canvas, struct room room, const json_t *story) {
    size_t most = (size_t)height_of(room);
    json_auto_t *lines = sheet_lines(story, canvas, most);
    bool is_cut = json_array_size(lines) > most;
    for (size_t i = 0; i < json_array_size(lines) && i + is_cut < most; i++)
        draw_sheet_line(canvas, room.top + (int)i, json_array_get(lines, i), false);
    if (is_cut)
        put_line(canvas, room.end - 1, "… i shows the rest", INK_FAINT);
}

static bool has_stories(const struct place *place) {
    const json_t *rows = json_object_get(place_table(place), "rows"),
                 *columns = place_columns(place);
    for (size_t c = 0; c < json_array_size(columns); c++) {
        struct column column = column_in_view(json_array_get(columns, c));
        for (size_t r = 0; column.heading && column_is_detail(&column) && r < json_array_size(rows);
             r++) {
            const json_t *value = json_object_get(json_array_get(rows, r), column.name);
            if (json_is_string(value) || json_array_size(value))
                return true;
        }
    }
    return false;
}

/* Below the rows comes more of the selected one: its story, or else its texts unshortened. */
static void draw_rows(struct browser *browser, struct room room) {
    enum { TEXT_LINES = 2 };
    struct canvas *canvas = &browser->canvas;
    const struct place *place = browser_place(browser);
    const json_t *row = place_row(place, place->cursor);
    bool is_roomy = canvas->height >= LEAST_ROOMY_HEIGHT, is_told = is_roomy && has_stories(place);
    struct room below = {room.end, room.end};
    if (is_told)
        below.top = room.top + 2 + (int)clamp(place->total, 1, (height_of(room) - 2) / 2);
    else if (is_roomy)
        below.top -= TEXT_LINES;
    room.end = below.top;
    if (canvas->height >= LEAST_FRAMED_HEIGHT)
        draw_status(browser, --room.end);
    room.top += height_of(room) > 1; /* for the headings */
    scroll(browser, height_of(room));
    table_draw(place, canvas, room.top - 1, height_of(room));
    draw_cursor(browser, room.top);

    json_auto_t *more =
        is_told ? sheet_of_story(place_columns(place), row) : table_row_text(place, row);
    if (is_told)
        draw_story(canvas, below, more);
    else
        put_paragraph(canvas, below.top, height_of(below), json_string_value(more), INK_PLAIN);
}

static void draw_remark(struct browser *browser, struct room room) {
    const struct place *place = browser_place(browser);
    struct canvas *canvas = &browser->canvas;
    room.top += height_of(room) > 2;
    room.top += put_paragraph(canvas, room.top, height_of(room),
                              place->failure ? json_string_value(place->failure)
                                             : text_at(place_table(place), "remark"),
                              place->failure ? INK_WARNING : INK_PLAIN) +
                1;
    const char *next = link_flag(place->link, "match") ? "Enter looks for it in the whole file."
                       : link_flag(place->link, "problems")
                           ? "2 shows what holds the memory, and m has the other reports."
                       : link_flag(place->link, "search") && !link_flag(place->link, "values")
                           ? "v searches the text of strings too."
                           : NULL;
    put_paragraph(canvas, room.top, height_of(room), next, INK_PLAIN);
}

static void draw_prompt(struct canvas *canvas, struct strip strip, const struct prompt *prompt) {
    const char *text = prompt->text;
    strip.width--;
    if (canvas_measure(canvas, prompt->label) + 10 < strip.width)
        canvas_put(canvas, &strip, prompt->label, INK_STRONG);
    canvas_put(canvas, &strip, ": ", INK_STRONG);
    while (*text && ((*text & 0xC0) == 0x80 || canvas_measure(canvas, text) > strip.width))
        text++;
    canvas_put(canvas, &strip, text, INK_PLAIN);
    canvas_paint(canvas, (struct strip){strip.y, strip.x, 1}, INK_INVERSE);
}

/* The keys that matter most here, as many as fit. */
static void draw_hints(struct browser *browser, struct strip strip) {
    struct canvas *canvas = &browser->canvas;
    const struct place *place = browser_place(browser);
    const json_t *row = place_row(place, place->cursor);
    bool is_popup = is_true_at(place->link, "is_popup"),
         is_calls = link_flag(place->link, "call-tree");
    const struct {
        const char *key, *word;
        bool applies;
    } hints[] = {{"?", "help", true},
                 {"q", is_popup ? "close" : "quit", true},
                 {"Enter", "open",
                  row || json_is_object(json_object_get(place_item(place, place->cursor), "link"))},
                 {"Esc", "back", browser->places.count > 1 && !is_popup},
                 {"Tab", "next tab", text_at(place->link, "subject")},
                 {"/", "search", true},
                 {"w", "weight", is_calls},
                 {"v", "strings", link_flag(place->link, "search")},
                 {">", "dive", place_dive_key(place)},
                 {"i", "details", row},
                 {"r", "referrers", text_at(row, "id")},
                 {"s", "sort", row},
                 {"p", "paths", text_at(row, "id")},
                 {"!", "notes", text_at(place_table(place), "note")},
                 {"f", "find", !is_popup},
                 {"y", "command", !is_popup}};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (!hints[i].applies || (int)(strlen(hints[i].key) + strlen(hints[i].word)) >= strip.width)
            continue;
        canvas_put(canvas, &strip, hints[i].key, INK_STRONG);
        canvas_put(canvas, &strip, " ", INK_PLAIN);
        canvas_put(canvas, &strip, hints[i].word, INK_FAINT);
        strip.x += 2;
        strip.width -= 2;
    }
}

/* All but the last line. */
static void draw_place(struct browser *browser) {
    struct canvas *canvas = &browser->canvas;
    const struct place *place = browser_place(browser);
    struct room room = {0, canvas->height - (canvas->height > 1)};
    int paragraph_lines = canvas->height / 8;
    if (canvas->height >= LEAST_FRAMED_HEIGHT) {
        draw_top_bar(browser);
        draw_trail(browser, 1);
        room.top = 2;
        if (text_at(place->link, "subject"))
            draw_tabs(browser, room.top++);
        if (!is_true_at(place->link, "is_popup"))
            room.top +=
                draw_warnings(browser, room.top, browser->places.count > 1 ? 1 : paragraph_lines);
        const char *note = text_at(place_table(place), "note");
        room.end -= put_paragraph(canvas, -1, paragraph_lines, note, INK_WARNING);
        put_paragraph(canvas, room.end, paragraph_lines, note, INK_WARNING);
    }
    (place->items ? draw_sheet : place->total ? draw_rows : draw_remark)(browser, room);
}

void draw_browser(struct browser *browser) {
    struct canvas *canvas = &browser->canvas;
    struct strip last = canvas_line(canvas, canvas->height - 1, 1);
    draw_place(browser);
    if (canvas->height < 2)
        return;
    if (browser->prompt.link)
        draw_prompt(canvas, last, &browser->prompt);
    else if (browser->message[0])
        canvas_put(canvas, &last, browser->message, INK_WARNING);
    else
        draw_hints(browser, last);
}

static void draw_import(struct browser *browser, const struct activity *activity) {
    struct canvas *canvas = &browser->canvas;
    int y = canvas->height / 2 - 1;
    struct strip strip = canvas_line(canvas, y, (int)clamp(canvas->width / 2 - 30, 1, INT32_MAX)),
                 bar = {y + 1, strip.x, strip.width};
    double share = activity->total ? (double)activity->done / (double)activity->total : 0;
    struct short_text amount =
        activity->done ? units_bytes((int64_t)activity->done) : (struct short_text){""};
    if (activity->total)
        snprintf(amount.text, sizeof amount.text, "%d%%",
                 (int)clamp((int64_t)(100 * share), 0, 100));
    draw_top_bar(browser);
    if (!activity->phase[0])
        return;
    canvas_put_right(canvas, &strip, amount.text, INK_PLAIN);
    canvas_put(canvas, &strip, "Importing: ", INK_STRONG);
    canvas_put(canvas, &strip, activity->phase, INK_PLAIN);
    canvas_rule(canvas, bar);
    canvas_bar(canvas, bar, share);
}

void draw_activity(struct browser *browser, const struct activity *activity) {
    char text[100];
    snprintf(text, sizeof text, "%c %s %.0f s   %s", "|/-\\"[(int)(activity->seconds * 8) % 4],
             activity -> is_cancelled ? "Cancelling…" : "Working…", activity->seconds,
             activity->is_cancelled ? "Ctrl-C quits at once" : "Esc cancels");
    if (browser->places.count)
        draw_place(browser);
    else
        draw_import(browser, activity);
    put_line(&browser->canvas, browser->canvas.height - 1, text, INK_WARNING);
}
