#include "explore/terminal/table.h"

#include "base/units.h"
#include "report/output/output.h"
#include "report/wording.h"

enum {
    MOST_COLUMNS = 32,
    GAP = 2,
    MARGIN = 1,
    INDENT = 2,
    ROOMY_TEXT = 44,
    FAIR_TEXT = 32,
    NARROWEST_TEXT = 12,
    SPARSE_SHARE = 3
};

/* A column goes before those that are needed more. */
enum need { SPARE, USEFUL, WANTED, ESSENTIAL };

struct layout {
    struct shown {
        struct column column;
        const char *arrow; /* after the heading of the one that it is sorted by; or "" */
        int width, bar;    /* the bar comes after the cell, and includes a space */
        enum need need;
        bool is_sparse; /* few rows have a value, so it gets less room */
    } columns[MOST_COLUMNS];
    int count, width;
    bool is_tree, is_lazy;
};

static int indent_of(const struct layout *layout, const struct column *column, const json_t *row) {
    if (column->type != COL_NAME)
        return 0;
    int64_t depth = layout->is_tree ? clamp(integer_at(row, "depth"), 0, 1000) : 0;
    return INDENT * ((int)depth + layout->is_lazy + is_text(text_at(row, "kind"), "local"));
}

/* 0 if no row has a value. */
static int widest_cell(const struct layout *layout, const struct column *column, const json_t *rows,
                       const struct canvas *canvas) {
    int widest = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct short_text buffer;
        int width = canvas_measure(canvas, output_cell(column, row, &buffer));
        width += width ? indent_of(layout, column, row) : 0;
        widest = width > widest ? width : widest;
    }
    return widest;
}

static bool is_sparse(const json_t *rows, const char *key) {
    size_t filled = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        filled += !json_is_null(json_object_get(json_array_get(rows, i), key));
    return filled * SPARSE_SHARE < json_array_size(rows);
}

static int width_within(const struct shown *shown, int text_limit) {
    text_limit = shown->is_sparse ? (text_limit + SPARSE_SHARE - 1) / SPARSE_SHARE : text_limit;
    return column_is_text(&shown->column) && shown->width > text_limit ? text_limit : shown->width;
}

/* By how much the table is too wide, if texts took `text_limit` at most. */
static int excess(const struct layout *layout, int text_limit) {
    int total = -GAP;
    for (int i = 0; i < layout->count; i++)
        total += GAP + width_within(&layout->columns[i], text_limit) + layout->columns[i].bar;
    return total - layout->width;
}

/* Drops columns from the right for as long as texts of that width do not fit. */
static void drop_columns(struct layout *layout, int text_limit, enum need need) {
    for (int i = layout->count; i-- > 0 && layout->count > 1 && excess(layout, text_limit) > 0;) {
        struct shown *shown = &layout->columns[i];
        if (shown->need == need)
            memmove(shown, shown + 1, (size_t)(--layout->count - i) * sizeof *shown);
    }
}

static void narrow_bar(struct layout *layout, int text_limit, int least) {
    for (int i = 0; i < layout->count; i++)
        while (layout->columns[i].bar > least && excess(layout, text_limit) > 0)
            layout->columns[i].bar--;
}

static void fit(struct layout *layout) {
    enum { SHORT_BAR = 7 };
    drop_columns(layout, ROOMY_TEXT, SPARE);
    narrow_bar(layout, ROOMY_TEXT, SHORT_BAR);
    drop_columns(layout, FAIR_TEXT, USEFUL);
    drop_columns(layout, NARROWEST_TEXT, WANTED);
    narrow_bar(layout, NARROWEST_TEXT, 0);
    int limit = SPARSE_SHARE * layout->width;
    while (limit > 1 && excess(layout, limit) > 0)
        limit--;
    for (int i = 0; i < layout->count; i++)
        layout->columns[i].width = width_within(&layout->columns[i], limit);
}

static const char *arrow_of(const struct place *place, const json_t *column) {
    if (!place_is_sorted_by(place, column))
        return "";
    return strstr(link_flag(place->link, "sort"), ":asc") ? "↑" : "↓";
}

/* Whether many rows all have the same there, which the lines below the table show anyway. */
static bool is_uniform(const json_t *rows, const char *key) {
    enum { MANY = 10 };
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (!json_equal(json_object_get(json_array_get(rows, i), key),
                        json_object_get(json_array_get(rows, 0), key)))
            return false;
    return json_array_size(rows) >= MANY;
}

static enum need need_of(const struct shown *shown, const json_t *rows, const json_t *link) {
    const struct column *column = &shown->column;
    if (shown->bar || shown->arrow[0] || is_text(column->name, "key"))
        return ESSENTIAL;
    if (column->type == COL_NAME) /* the key of an entry names it better */
        return text_at(json_array_get(rows, 0), "key") && is_uniform(rows, column->name) &&
                       !json_object_get(json_array_get(rows, 0), "open")
                   ? USEFUL
                   : ESSENTIAL;
    const char *first = text_at(json_array_get(rows, 0), column->name);
    bool is_subject =
        first && is_text(column->name, "method") && is_text(text_at(link, "name"), first);
    if (column->flags & OPTIONAL || column->type == COL_ID || is_subject)
        return column->type == COL_PERCENT ? USEFUL : SPARE;
    return WANTED;
}

static void lay_out(struct layout *layout, const struct place *place, const struct canvas *canvas) {
    const json_t *columns = place_columns(place),
                 *rows = json_object_get(place_table(place), "rows");
    const char *measure = place->largest > 0 ? place_measure(place) : NULL;
    *layout = (struct layout){.width = canvas->width - 2 * MARGIN,
                              .is_tree = is_true_at(place_table(place), "is_tree"),
                              .is_lazy = json_object_get(json_array_get(rows, 0), "open") != NULL};
    for (size_t i = 0; i < json_array_size(columns) && layout->count < MOST_COLUMNS; i++) {
        const json_t *column = json_array_get(columns, i);
        struct shown shown = {column_in_view(column), arrow_of(place, column)};
        if (!shown.column.heading || column_is_detail(&shown.column) ||
            !(shown.width = widest_cell(layout, &shown.column, rows, canvas)))
            continue;
        shown.width = (int)clamp(canvas_measure(canvas, shown.column.heading) +
                                     canvas_measure(canvas, shown.arrow),
                                 shown.width, INT32_MAX);
        if (is_text(measure, shown.column.name))
            shown.bar = 1 + (int)clamp(canvas->width / 8, 0, 20);
        shown.is_sparse = is_sparse(rows, shown.column.name);
        shown.need = need_of(&shown, rows, place->link);
        layout->columns[layout->count++] = shown;
    }
    fit(layout);
}

static void draw_heading(struct canvas *canvas, struct strip strip, const struct shown *shown) {
    json_auto_t *heading = json_sprintf("%s%s", shown->column.heading, shown->arrow);
    (column_is_text(&shown->column) ? canvas_put : canvas_put_right)(
        canvas, &strip, json_string_value(heading), INK_STRONG);
}

static void draw_cell(struct canvas *canvas, struct strip strip, const struct layout *layout,
                      const struct column *column, const json_t *row) {
    struct short_text buffer;
    const char *text = output_cell(column, row, &buffer);
    if (!column_is_text(column)) {
        canvas_put_right(canvas, &strip, text, column->type == COL_ID ? INK_FAINT : INK_PLAIN);
        return;
    }
    int indent = (int)clamp(indent_of(layout, column, row), 0, strip.width / 2);
    if (indent >= INDENT && text_at(row, "open"))
        canvas_put(canvas, &(struct strip){strip.y, strip.x + indent - INDENT, 1}, "▸", INK_LINK);
    strip.x += indent;
    strip.width -= indent;
    /* Of a value or a field's name the start says most, and it has no packages to shorten. */
    bool is_value = is_text(column->name, "value") || is_text(column->name, "text") ||
                    is_text(column->name, "detail") || is_text(column->name, "key") ||
                    (is_text(column->name, "name") && column->type == COL_TEXT);
    (is_value ? canvas_put : canvas_put_name)(canvas, &strip, text, INK_PLAIN);
}

/* With no row, draws the headings. */
static void draw_row(struct canvas *canvas, int y, const struct layout *layout,
                     const struct place *place, const json_t *row) {
    int x = MARGIN;
    for (const struct shown *shown = layout->columns; shown < layout->columns + layout->count;
         shown++) {
        struct strip strip = {y, x, (int)clamp(shown->width, 0, canvas->width - x)};
        if (row)
            draw_cell(canvas, strip, layout, &shown->column, row);
        else
            draw_heading(canvas, strip, shown);
        x += shown->width;
        if (row && shown->bar)
            canvas_bar(canvas, (struct strip){y, x + 1, shown->bar - 1},
                       json_number_value(json_object_get(row, shown->column.name)) /
                           place->largest);
        x += shown->bar + GAP;
    }
}

void table_draw(const struct place *place, struct canvas *canvas, int y, int count) {
    struct layout layout;
    lay_out(&layout, place, canvas);
    draw_row(canvas, y, &layout, place, NULL);
    for (int i = 0; i < count && place_row(place, place->top + i); i++)
        draw_row(canvas, y + 1 + i, &layout, place, place_row(place, place->top + i));
}

json_t *table_row_text(const struct place *place, const json_t *row) {
    const json_t *columns = place_columns(place);
    json_t *parts = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        struct column column = column_in_view(json_array_get(columns, i));
        if (column.heading && !column_is_detail(&column) && text_at(row, column.name))
            json_array_append(parts, json_object_get(row, column.name));
    }
    return joined(parts, "  ");
}
