#include "explore/terminal/place.h"

enum { LEAST_PAGE_ROWS = 200, PART_ROWS = 100, TREE_ROWS = 2000 };

const json_t *place_table(const struct place *place) {
    return json_array_get(json_object_get(place->view, "tables"), 0);
}

const json_t *place_columns(const struct place *place) {
    return json_object_get(place_table(place), "columns");
}

const json_t *place_row(const struct place *place, int64_t index) {
    const json_t *table = place_table(place);
    return place->items ? NULL
                        : json_array_get(json_object_get(table, "rows"),
                                         (size_t)(index - integer_at(table, "offset")));
}

const json_t *place_item(const struct place *place, int64_t line) {
    const json_t *found = json_array_get(place->lines, (size_t)line);
    return found ? json_array_get(place->items, (size_t)integer_at(found, "item")) : NULL;
}

bool place_is_sorted_by(const struct place *place, const json_t *column) {
    const char *sort = link_flag(place->link, "sort"), *key = text_at(column, "sort_key");
    return sort && key && strncmp(sort, key, strlen(key)) == 0 && sort[strlen(key)] == ':';
}

static bool has_numbers(const json_t *rows, const char *key) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_number(json_object_get(json_array_get(rows, i), key)))
            return true;
    return false;
}

/* The amount that it is sorted by; or else a call's total; or the first that is not optional. */
const char *place_measure(const struct place *place) {
    const json_t *columns = place_columns(place),
                 *rows = json_object_get(place_table(place), "rows");
    const char *best = NULL;
    int best_rank = 0;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        struct column column = column_in_view(json_array_get(columns, i));
        bool is_amount =
            column.type == COL_BYTES || column.type == COL_COUNT || column.type == COL_DURATION;
        int rank = place_is_sorted_by(place, json_array_get(columns, i))                  ? 4
                   : is_text(column.name, "total") && link_flag(place->link, "call-tree") ? 3
                   : column.flags & OPTIONAL                                              ? 1
                                                                                          : 2;
        if (column.heading && is_amount && rank > best_rank && has_numbers(rows, column.name)) {
            best = column.name;
            best_rank = rank;
        }
    }
    return best;
}

const char *place_dive_key(const struct place *place) {
    return !text_at(place_row(place, place->cursor), "open") ? NULL
           : link_flag(place->link, "call-tree")             ? "total"
           : link_flag(place->link, "retains")               ? "retained_bytes"
                                                             : NULL;
}

/* In their own order, the pages of these two reports do not follow one another: those of --object
 * advance in each of its parts, and those of --dominators go by size. They get one page. 0 for the
 * others. */
static int64_t only_page_rows(const json_t *link) {
    if (link_flag(link, "sort") || link_flag(link, "match"))
        return 0;
    return link_flag(link, "object") ? PART_ROWS : link_flag(link, "dominators") ? TREE_ROWS : 0;
}

bool place_is_paged(const struct place *place) {
    return !only_page_rows(place->link);
}

static void take_view(struct place *place, json_t *view, int64_t asked_rows) {
    json_decref(place->view);
    place->view = view;
    const json_t *table = place_table(place), *rows = json_object_get(table, "rows");
    int64_t count = (int64_t)json_array_size(rows), all = count + integer_at(table, "omitted"),
            end = integer_at(table, "offset") + count;
    if (count < asked_rows || !place_is_paged(place))
        place->unlisted = all > end ? all - end : 0;
    place->total = all - place->unlisted;

    const char *measure = place_measure(place);
    for (size_t i = 0; measure && i < json_array_size(rows); i++) {
        double amount = json_number_value(json_object_get(json_array_get(rows, i), measure));
        place->largest = amount > place->largest ? amount : place->largest;
    }
    if (count && is_true_at(table, "is_list"))
        place->items = sheet_of_row(place_columns(place), json_array_get(rows, 0));
}

static bool load_page(struct place *place, int64_t row, struct asker asker, int height) {
    int64_t rows = only_page_rows(place->link), offset = 0;
    if (!rows) {
        rows = clamp(6 * (int64_t)height, LEAST_PAGE_ROWS, INT32_MAX);
        offset = clamp(row - rows / 2, 0, INT64_MAX);
    }
    json_auto_t *flags =
        json_with(json_copy(json_object_get(place->link, "flags")),
                  JSON_MEMBERS({"top", json_sprintf("%lld", (long long)rows)},
                               {"offset", json_sprintf("%lld", (long long)offset)}));
    struct error err = {0};
    json_t *view = asker.ask(asker.context, flags, &err);
    if (view) {
        take_view(place, view, rows);
    } else if (err.kind != ERROR_CANCELLED) {
        place_unload(place);
        place->failure = report_text(err.message, &(struct error){0});
        place->total = 0;
    }
    return err.kind != ERROR_CANCELLED;
}

static bool has_rows_around(const struct place *place, int64_t row, int height) {
    int64_t last = place->total - 1;
    return place->view && (last < 0 || (place_row(place, clamp(row - height, 0, last)) &&
                                        place_row(place, clamp(row + height, 0, last))));
}

/* The cursor stays on its item when the width changes. */
static void wrap_sheet(struct place *place, const struct canvas *canvas) {
    int64_t item = integer_at(json_array_get(place->lines, (size_t)place->cursor), "item");
    json_decref(place->lines);
    place->lines = sheet_lines(place->items, canvas, 0);
    place->lines_width = canvas->width;
    place->total = (int64_t)json_array_size(place->lines);
    place->cursor = 0;
    while (place->cursor + 1 < place->total &&
           integer_at(json_array_get(place->lines, (size_t)place->cursor), "item") < item)
        place->cursor++;
}

bool place_load(struct place *place, int64_t row, struct asker asker, const struct canvas *canvas) {
    if (!place->items && json_is_array(json_object_get(place->link, "items")))
        place->items = json_incref(json_object_get(place->link, "items"));
    while (!place->items && !place->failure && !has_rows_around(place, row, canvas->height)) {
        if (!load_page(place, row, asker, canvas->height))
            return false;
        place->cursor = clamp(row, 0, place->total - 1);
        if (place->cursor == row) /* or else there were fewer rows than it seemed */
            break;
        row = place->cursor;
    }
    place->cursor = row;
    if (place->items && (!place->lines || place->lines_width != canvas->width))
        wrap_sheet(place, canvas);
    return true;
}

void place_unload(struct place *place) {
    json_decref(place->view);
    place->view = NULL;
}

void place_free(struct place *place) {
    json_decref(place->link);
    json_decref(place->view);
    json_decref(place->failure);
    json_decref(place->items);
    json_decref(place->lines);
}
