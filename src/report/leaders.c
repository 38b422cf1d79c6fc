#include "report/leaders.h"

enum {
    LEADING_ROWS = 100, /* of each amount */
    WHOLE_ROWS = 500,   /* a table this short is not cut */
    HELD_ROWS = 8192,   /* far more than can lead, so that dropping is rare */
};

struct leaders leaders_new(const struct column *columns, size_t first_rows) {
    return (struct leaders){columns, first_rows, json_array(), json_object()};
}

void leaders_free(struct leaders *leaders) {
    json_decref(leaders->rows);
    json_decref(leaders->ranges);
}

static bool is_shown_amount(const struct column *column) {
    return column->heading && (column->type == COL_COUNT || column->type == COL_BYTES ||
                               column->type == COL_DURATION || column->type == COL_PERCENT);
}

struct entry {
    double value;
    size_t place;
};

static int by_value(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return a->value != b->value ? (a->value < b->value ? 1 : -1) : compare_u64(a->place, b->place);
}

/* Marks the rows with the largest values, or with a `sign` of -1 the smallest. */
static void mark_leading(const json_t *rows, const char *name, int sign, struct entry *entries,
                         bool *is_kept) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), name);
        if (json_is_number(value))
            entries[count++] = (struct entry){sign * json_number_value(value), i};
    }
    qsort(entries, count, sizeof *entries, by_value);
    for (size_t i = 0; i < min_u64(count, LEADING_ROWS); i++)
        is_kept[entries[i].place] = true;
}

static void widen_range(json_t *ranges, const char *name, json_t *value) {
    json_t *range = json_object_get(ranges, name);
    if (!range)
        json_object_set_new(ranges, name, json_pack("[OO]", value, value));
    else if (json_number_value(value) < json_number_value(json_array_get(range, 0)))
        json_array_set(range, 0, value);
    else if (json_number_value(value) > json_number_value(json_array_get(range, 1)))
        json_array_set(range, 1, value);
}

static void note_dropped(struct leaders *leaders, const json_t *row) {
    leaders->dropped++;
    for (const struct column *column = leaders->columns; column->type; column++) {
        json_t *value = json_object_get(row, column->name);
        if (is_shown_amount(column) && json_is_number(value))
            widen_range(leaders->ranges, column->name, value);
    }
}

static void drop_the_rest(struct leaders *leaders, struct error *err) {
    json_auto_t *all = leaders->rows;
    size_t count = json_array_size(all);
    AUTO_FREE struct entry *entries = allocate((count + 1) * sizeof *entries, err);
    AUTO_FREE bool *is_kept = allocate(count + 1, err);
    leaders->rows = json_array();
    if (!entries || !is_kept)
        return;
    for (const struct column *column = leaders->columns; column->type; column++) {
        if (is_shown_amount(column))
            mark_leading(all, column->name, 1, entries, is_kept);
        if (column->flags & IS_CHANGE)
            mark_leading(all, column->name, -1, entries, is_kept);
    }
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
