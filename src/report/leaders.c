#include "report/leaders.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    LEADING_ROWS = 100,
    FEW_ROWS = 25,    /* twice what a table shows at first */
    WHOLE_ROWS = 500, /* a table this short is not cut */
    HELD_ROWS = 8192, /* far more than can lead, so that dropping is rare */
};

struct leaders leaders_new(const struct column *columns, size_t first_rows) {
    return (struct leaders){columns, first_rows, json_array(), json_object()};
}

void leaders_free(struct leaders *leaders) {
    json_decref(leaders->rows);
    json_decref(leaders->ranges);
}

static bool is_sortable(const struct column *column) {
    return column->heading && !column_is_detail(column);
}

/* How many rows to keep from one end of a column. Readers mostly look for large amounts. */
static size_t rows_to_keep(const struct column *column, int sign) {
    bool is_amount = column->type == COL_COUNT || column->type == COL_BYTES ||
                     column->type == COL_DURATION || column->type == COL_PERCENT;
    return column->flags & IS_CHANGE || (is_amount && sign < 0) ? LEADING_ROWS : FEW_ROWS;
}

/* A run of digits counts by its length first, so that "pool-9" comes before "pool-10". Capitals
 * count as small letters. The page must sort alike: see textKey in html/script/table.js. */
static int compare_texts(const char *a, const char *b) {
    for (bool in_number = false; *a && *b; a++, b++) {
        bool are_digits = isdigit((uint8_t)*a) && isdigit((uint8_t)*b);
        int order =
            are_digits && !in_number ? compare_u64(strspn(a, DIGITS), strspn(b, DIGITS)) : 0;
        if (order || (order = tolower((uint8_t)*a) - tolower((uint8_t)*b)))
            return order;
        in_number = are_digits;
    }
    return (*a != 0) - (*b != 0);
}

/* A cell, as the page sorts it. */
struct entry {
    const char *text; /* or else it goes by `number` */
    long double number;
    int sign; /* 1 to ascend */
    size_t place;
};

/* False for an empty cell, which comes last in either direction. */
static bool read_entry(const struct column *column, const json_t *value, struct entry *entry) {
    const char *text =
        json_is_boolean(value) ? (json_is_true(value) ? "yes" : "no") : json_string_value(value);
    bool is_id = text && column->type == COL_ID;
    entry->text = is_id ? NULL : text;
    entry->number = is_id ? (long double)strtoull(text, NULL, 16) : json_number_value(value);
    return text ? *text != 0 : json_is_number(value);
}

static int compare_cells(const struct entry *a, const struct entry *b) {
    return a->text && b->text   ? compare_texts(a->text, b->text)
           : a->text || b->text ? (a->text ? 1 : -1)
                                : (a->number > b->number) - (a->number < b->number);
}

static int by_cell(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    int order = a->sign * compare_cells(a, b);
    return order ? order : compare_u64(a->place, b->place);
}

/* Marks the rows that a sort by this column puts first. */
static void mark_leading(const json_t *rows, const struct column *column, int sign,
                         struct entry *entries, bool *is_kept) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        entries[count] = (struct entry){.sign = sign, .place = i};
        count += read_entry(column, json_object_get(json_array_get(rows, i), column->name),
                            &entries[count]);
    }
    qsort(entries, count, sizeof *entries, by_cell);
    for (size_t i = 0; i < min_u64(count, rows_to_keep(column, sign)); i++)
        is_kept[entries[i].place] = true;
}

static void widen_range(json_t *ranges, const struct column *column, json_t *value) {
    json_t *range = json_object_get(ranges, column->name);
    struct entry cell, least, most;
    if (!read_entry(column, value, &cell))
        return;
    read_entry(column, json_array_get(range, 0), &least);
    read_entry(column, json_array_get(range, 1), &most);
    if (!range)
        json_object_set_new(ranges, column->name, json_pack("[OO]", value, value));
    else if (compare_cells(&cell, &least) < 0)
        json_array_set(range, 0, value);
    else if (compare_cells(&cell, &most) > 0)
        json_array_set(range, 1, value);
}

static void note_dropped(struct leaders *leaders, const json_t *row) {
    leaders->dropped++;
    for (const struct column *column = leaders->columns; column->type; column++)
        if (is_sortable(column))
            widen_range(leaders->ranges, column, json_object_get(row, column->name));
}

static void drop_the_rest(struct leaders *leaders, struct error *err) {
    json_auto_t *all = leaders->rows;
    size_t count = json_array_size(all);
    AUTO_FREE struct entry *entries = allocate((count + 1) * sizeof *entries, err);
    AUTO_FREE bool *is_kept = allocate(count + 1, err);
    leaders->rows = json_array();
    if (!entries || !is_kept)
        return;
    for (const struct column *column = leaders->columns; column->type; column++)
        for (int sign = -1; sign <= 1 && is_sortable(column); sign += 2)
            mark_leading(all, column, sign, entries, is_kept);
    for (size_t i = 0; i < count; i++)
        if (i >= leaders->first_rows && !is_kept[i])
            note_dropped(leaders, json_array_get(all, i));
        else if (json_array_append(leaders->rows, json_array_get(all, i)) != 0)
            error_no_memory(err);
}

void leaders_add(struct leaders *leaders, json_t *row, struct error *err) {
    if (json_array_append_new(leaders->rows, row) != 0)
        error_no_memory(err);
    if (json_array_size(leaders->rows) >= HELD_ROWS)
        drop_the_rest(leaders, err);
}

void leaders_finish(struct leaders *leaders, struct error *err) {
    if (leaders->dropped || json_array_size(leaders->rows) > WHOLE_ROWS)
        drop_the_rest(leaders, err);
}
