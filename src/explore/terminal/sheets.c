#include "explore/terminal/sheets.h"

#include "base/units.h"
#include "report/output/output.h"
#include "report/wording.h"

struct column column_in_view(const json_t *column) {
    static const struct {
        const char *name;
        enum column_type type;
    } types[] = {{"name", COL_NAME},         {"note", COL_NOTE},       {"prose", COL_PROSE},
                 {"lines", COL_LINES},       {"count", COL_COUNT},     {"number", COL_NUMBER},
                 {"bytes", COL_BYTES},       {"percent", COL_PERCENT}, {"id", COL_ID},
                 {"duration", COL_DURATION}, {"bool", COL_BOOL},       {"json", COL_JSON},
                 {"frames", COL_FRAMES}};
    struct column plain = {text_at(column, "name"), COL_TEXT, text_at(column, "heading"),
                           is_true_at(column, "is_optional") ? OPTIONAL : 0};
    if (is_text(plain.name, "open")) /* it is for a command line; here Enter opens a row */
        plain.heading = NULL;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (is_text(text_at(column, "type"), types[i].name))
            plain.type = types[i].type;
    return plain;
}

void sheet_add(json_t *items, const char *label, const char *text, json_t *link) {
    json_array_append_new(items, JSON_OBJECT({"label", json_string(label)},
                                             {"text", report_text(text, &(struct error){0})},
                                             {"link", link}));
}

json_t *link_to_sheet(const char *title, json_t *items) {
    return JSON_OBJECT({"title", json_string(title)}, {"items", items});
}

/* Gives the lines of a path the objects of its steps. It goes from the end, since a long path is
 * worded without its start. */
static void link_steps(json_t *items, const json_t *steps) {
    size_t end = json_array_size(items);
    for (size_t left = json_array_size(steps); left > 0 && end > 0; left--) {
        json_t *step = json_array_get(steps, left - 1);
        json_auto_t *alone = json_pack("[O]", step),
                    *words = add_path_lines(json_array(), alone, "");
        const char *line = json_string_value(json_array_get(words, 0));
        for (size_t i = end; line && i-- > 0;) {
            json_t *item = json_array_get(items, i);
            if (is_true_at(item, "is_line") && strstr(text_at(item, "text"), line)) {
                json_object_set_new(item, "link", link_to_object_of(step, NULL));
                end = i;
                break;
            }
        }
    }
}

static void add_lines(json_t *items, const json_t *column, const json_t *lines) {
    const char *names = text_at(column, "names");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        if (!line)
            continue;
        json_auto_t *text = json_sprintf("%s%s", is_text(names, "frame") ? "at " : "", line);
        sheet_add(items, NULL, json_string_value(text), link_of_cell(names, line));
        json_object_set_new(json_array_get(items, json_array_size(items) - 1), "is_line",
                            json_true());
    }
}

static void add_story(json_t *items, const json_t *columns, const json_t *row) {
    for (size_t i = 0; i < json_array_size(columns); i++) {
        struct column column = column_in_view(json_array_get(columns, i));
        const json_t *value = json_object_get(row, column.name);
        if (!column.heading || !column_is_detail(&column))
            continue;
        if (json_is_string(value))
            sheet_add(items, NULL, json_string_value(value), NULL);
        add_lines(items, json_array_get(columns, i), value);
    }
    link_steps(items, json_object_get(row, "steps"));
}

json_t *sheet_of_story(const json_t *columns, const json_t *row) {
    json_t *items = json_array();
    add_story(items, columns, row);
    return items;
}

static bool sheet_says(const json_t *items, const char *text) {
    for (size_t i = 0; i < json_array_size(items); i++)
        if (strstr(text_at(json_array_get(items, i), "text"), text))
            return true;
    return false;
}

/* A key such as "retained_bytes" stands for a missing heading, as "Retained bytes". */
static struct short_text label_of(const struct column *column) {
    struct short_text label;
    snprintf(label.text, sizeof label.text, "%s", column->heading ? column->heading : column->name);
    for (char *at; (at = strchr(label.text, '_'));)
        *at = ' ';
    if (label.text[0] >= 'a' && label.text[0] <= 'z')
        label.text[0] -= 'a' - 'A';
    return label;
}

static void add_cell(json_t *items, const json_t *view_column, const json_t *row) {
    struct column column = column_in_view(view_column);
    struct short_text buffer;
    const char *text = output_cell(&column, row, &buffer), *names = text_at(view_column, "names");
    /* What is only for programs mostly repeats what is for people. */
    if (!text[0] || is_text(column.name, "open") ||
        (!column.heading && !names && column_is_text(&column) && sheet_says(items, text)))
        return;
    json_t *last = json_array_get(items, json_array_size(items) - 1);
    if (column.type == COL_NOTE && last)
        json_object_set_new(last, "text", json_sprintf("%s  %s", text_at(last, "text"), text));
    else
        sheet_add(items, label_of(&column).text, text,
                  is_text(column.name, "id") ? link_to_object_of(row, NULL)
                                             : link_of_cell(names, text));
}

static void add_gap(json_t *items) {
    const char *last = text_at(json_array_get(items, json_array_size(items) - 1), "text");
    if (last && last[0])
        sheet_add(items, NULL, "", NULL);
}

/* Takes the link, which may be NULL. */
static void add_lead(json_t *items, const char *words, json_t *link) {
    if (link)
        sheet_add(items, "See", words, link);
}

json_t *sheet_of_row(const json_t *columns, const json_t *row) {
    json_t *items = json_array();
    add_lead(items, "its live objects, and what holds them", link_to_live_objects(row));
    add_lead(items, "its classes", link_to_classes(row));
    for (size_t i = 0; i < json_array_size(columns); i++) {
        struct column column = column_in_view(json_array_get(columns, i));
        if (column.heading && !column_is_detail(&column))
            add_cell(items, json_array_get(columns, i), row);
    }
    add_gap(items);
    add_story(items, columns, row);
    add_gap(items);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        if (text_at(column, "heading"))
            continue;
        add_cell(items, column, row);
        if (is_text(text_at(column, "names"), "frame"))
            add_lines(items, column, json_object_get(row, text_at(column, "name")));
    }
    return items;
}

static int widest_label(const json_t *items, const struct canvas *canvas) {
    int widest = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *label = text_at(json_array_get(items, i), "label");
        int width = label ? canvas_measure(canvas, label) + 2 : 0;
        widest = width > widest ? width : widest;
    }
    return (int)clamp(widest, 0, canvas->width / 3);
}

/* The later lines of a frame or a step are indented, so that they do not pass for others. */
static void add_wrapped(json_t *lines, const json_t *item, size_t index,
                        const struct canvas *canvas, int indent, bool is_preview) {
    const char *text = text_at(item, "text"), *label = text_at(item, "label");
    int later_indent = indent + (is_true_at(item, "is_line") ? 4 : 0);
    bool stays_whole = is_preview &&
                       (is_text(text_at(json_object_get(item, "link"), "subject"), "method") ||
                        strstr(text, " → ")) &&
                       is_true_at(item, "is_line");
    do {
        size_t bytes =
            stays_whole ? strlen(text) : canvas_wrap(canvas, text, canvas->width - 2 - indent);
        json_array_append_new(lines, JSON_OBJECT({"item", json_count(index)},
                                                 {"label", json_string(label)},
                                                 {"indent", json_integer(indent)},
                                                 {"text", json_stringn(text, bytes)}));
        text += bytes + (text[bytes] == ' ');
        label = NULL;
        indent = later_indent;
    } while (*text);
}

/* A command starts at the very edge, and a backslash ends each line, so that it can be pasted. */
static void add_command(json_t *lines, const char *text, size_t index,
                        const struct canvas *canvas) {
    while (*text) {
        size_t bytes = canvas_wrap(canvas, text, canvas->width - 3);
        bytes += text[bytes] == ' ';
        json_array_append_new(lines,
                              JSON_OBJECT({"item", json_count(index)}, {"indent", json_integer(-1)},
                                          {"text", json_sprintf("%.*s%s", (int)bytes, text,
                                                                text[bytes] ? "\\" : "")}));
        text += bytes;
    }
}

json_t *sheet_lines(const json_t *items, const struct canvas *canvas, size_t most) {
    json_t *lines = json_array();
    int label_width = widest_label(items, canvas);
    for (size_t i = 0; i < json_array_size(items) && (!most || json_array_size(lines) <= most);
         i++) {
        const json_t *item = json_array_get(items, i);
        if (is_true_at(item, "is_command"))
            add_command(lines, text_at(item, "text"), i, canvas);
        else
            add_wrapped(lines, item, i, canvas, text_at(item, "label") ? label_width : 0, most > 0);
    }
    return lines;
}
