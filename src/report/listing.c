#include "report/listing.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH_ROWS = 1000 };

static void append(struct listing *listing, json_t *row) {
    if (json_array_append_new(listing->rows, row) != 0)
        error_no_memory(&listing->objects->error);
}

bool listing_passes(struct listing *listing, const json_t *row) {
    return !listing->match ||
           match_row(listing->match, listing->report->columns, row, &listing->objects->error);
}

/* Rows that come in their final order are on the page or not. Any other may yet be. */
static bool may_be_on_page(struct listing *listing, const json_t *row) {
    if (!listing_passes(listing, row)) {
        listing->unmatched++;
        return false;
    }
    int64_t place = listing->matched++;
    if (listing->only_keys) {
        row_order_add(listing->only_keys, row, &listing->objects->error);
        return false;
    }
    if (listing->only_places)
        return map_get(listing->only_places, (uint64_t)place) != MAP_MISSING;
    return !listing->match || listing->sort ||
           (place >= listing->kept_first && place < listing->kept_end);
}

/* Now and then it drops the rows that can no longer reach the page. */
void listing_add(struct listing *listing, json_t *row) {
    if (!may_be_on_page(listing, row)) {
        json_decref(row);
        return;
    }
    if (listing->leaders) {
        leaders_add(listing->leaders, row, &listing->objects->error);
        return;
    }
    if (listing->sort && json_array_size(listing->rows) / 2 > (uint64_t)listing->kept_end)
        listing_sort(listing, 0);
    append(listing, row);
    if (listing->write_early && json_array_size(listing->rows) >= BATCH_ROWS &&
        objects_ok(listing->objects))
        listing->write_early(listing);
}

void listing_sort(struct listing *listing, int64_t offset) {
    CLEANUP(row_order_free) struct row_order order = {listing->sort, listing->ascends};
    json_auto_t *all = listing->rows;
    listing->rows = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        row_order_add(&order, json_array_get(all, i), &listing->objects->error);
    row_order_sort(&order);
    for (size_t i = (size_t)offset; i < min_u64(order.keys.count, (uint64_t)listing->kept_end); i++)
        append(listing, json_incref(json_array_get(all, order.keys.items[i].place)));
}

void listing_find_page(const struct listing *listing, struct map *places) {
    CLEANUP(row_order_free) struct row_order order = {listing->sort, listing->ascends};
    AUTO_ANALYSIS(analysis, listing->objects);
    struct listing trial = *listing;
    trial.analysis = &analysis;
    trial.only_keys = &order;
    listing->report->list(&trial);
    if (listing->match)
        listing->match->rejected = 0;
    if (!objects_ok(listing->objects))
        return;
    row_order_sort(&order);
    size_t end = min_u64(order.keys.count, (uint64_t)listing->kept_end);
    for (size_t i = (size_t)listing->kept_first; i < end; i++)
        map_put(places, order.keys.items[i].place, 0, &listing->objects->error);
}

json_t *listing_note(const struct listing *listing) {
    static const char cut[] =
        "There are too many ThreadLocals to search far for the holder of each,"
        " so some may be named after another holder. --paths ID searches further.";
    char text[sizeof listing->note + sizeof cut];
    bool is_cut = listing->analysis->has_cut_search;
    snprintf(text, sizeof text, "%s%s%s", listing->note, listing->note[0] && is_cut ? " " : "",
             is_cut ? cut : "");
    return text[0] ? report_text(text, &listing->objects->error) : NULL;
}

json_t *json_with(json_t *object, const struct member *members) {
    for (; members->key; members++)
        json_object_set_new(object, members->key, members->value ? members->value : json_null());
    return object;
}

json_t *json_id(uint64_t id) {
    return id ? json_sprintf("0x%" PRIx64, id) : NULL;
}

json_t *json_id_of(struct objects *objects, uint32_t node) {
    return node ? json_sprintf("0x%" PRIx64, id_of(objects, node)) : NULL;
}

json_t *report_text(const char *text, struct error *err) {
    AUTO_FREE char *valid = text ? text_from_utf8((const uint8_t *)text, strlen(text), err) : NULL;
    return json_string(valid ? valid : "");
}

static json_t *value_of(const struct column *column, sqlite3_stmt *stmt, int index,
                        struct error *err) {
    if (sqlite3_column_type(stmt, index) == SQLITE_NULL)
        return json_null();
    if (column_is_text(column))
        return report_text(sql_column_text(stmt, index), err);
    switch (column->type) {
    case COL_JSON: {
        json_t *value = json_loads(sql_column_text(stmt, index), 0, NULL);
        return value ? value : json_null();
    }
    case COL_PERCENT:
        return json_real(sqlite3_column_double(stmt, index));
    case COL_ID:
        return json_sprintf("0x%" PRIx64, sql_column_u64(stmt, index));
    case COL_BOOL:
        return json_boolean(sqlite3_column_int(stmt, index));
    default:
        return json_integer(sqlite3_column_int64(stmt, index));
    }
}

/* The results usually come in the order of the columns, so the search starts there. */
json_t *row_of_query(sqlite3_stmt *stmt, const struct column *columns, struct error *err) {
    json_t *row = json_object();
    const struct column *next = columns;
    for (int i = 0; i < sqlite3_column_count(stmt); i++) {
        const char *name = sqlite3_column_name(stmt, i);
        const struct column *column =
            next->type && strcmp(next->name, name) == 0 ? next++ : column_named(columns, name);
        if (column && json_object_set_new(row, name, value_of(column, stmt, i, err)) != 0)
            error_no_memory(err);
    }
    return row;
}
