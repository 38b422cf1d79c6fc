/* The rows of a report that come from an analysis. A row is a JSON object with the columns' names
 * as keys. One that is missing is null, and a COL_FRAMES is a trace's serial. */
#pragma once

#include "analysis/links.h"
#include "report/leaders.h"
#include "report/match.h"
#include "report/request.h"
#include "report/row_order.h"

/* What a report's `list` is given. Failures go in the objects' error. */
struct listing {
    struct objects *objects;
    struct analysis *analysis;
    const struct request *request;
    const struct report *report;
    const char *argument;
    bool for_people, brief;

    json_t *rows;
    int64_t total;      /* of the rows so far, kept or not */
    int64_t first, end; /* those to make */

    const struct column *sort; /* or NULL. With one, all rows are made, and few are kept */
    bool ascends;
    int64_t page_end;        /* in that order, no later row is wanted */
    struct leaders *leaders; /* or NULL. With them, all rows are made, and go there */

    struct match *match;          /* or NULL. With one, all rows are made, and few are kept */
    int64_t kept_first, kept_end; /* the page, among the rows that match */
    int64_t matched, unmatched;   /* of those that were added */

    /* For the two runs of listing_find_page; or NULL. */
    struct row_order *only_keys;
    const struct map *only_places;

    struct workspace *workspace;
    bool is_text;            /* so its reader types commands, and has nothing to click on */
    uint32_t under;          /* the node of --under, or NO_NODE */
    bool has_uncounted_rows; /* the report sets this if `total` is only what it came across */
    char note[1200];         /* and this, to tell people something below the rows */
    const char *remark;      /* and this, if it knows why there are none */

    /* Or NULL. Writes and clears `rows` now and then, so that they need not all be held. */
    void (*write_early)(struct listing *listing);
    void *writer;
    bool has_written;
};

/* Call this for each row, in the report's own order, and make the row only if it is true. */
static inline bool listing_wants_next(struct listing *listing) {
    return listing->total++ >= listing->first && listing->total <= listing->end &&
           objects_ok(listing->objects);
}

/* Whether to make the cells that only people see. --match reads them in any format. */
static inline bool listing_wants_words(const struct listing *listing) {
    return listing->for_people || listing->match;
}

/* Whether --match lets the row in. listing_add asks this, so it is only for a report that picks its
 * best rows first. That leaves the others out of `total`, and needs no more than `kept_end`. */
bool listing_passes(struct listing *listing, const json_t *row);
/* Takes the row. */
void listing_add(struct listing *listing, json_t *row);
/* Sorts the rows, stably and with nulls last, and keeps those from `offset` to the page's end. */
void listing_sort(struct listing *listing, int64_t offset);
/* For a sorted page that is far down, so that the rows before it need not be held. Runs the report
 * for its keys alone, and finds the places of the page's rows, for `only_places` in a second run.
 */
void listing_find_page(const struct listing *listing, struct map *places);

/* What to tell people below the rows, or NULL. */
json_t *listing_note(const struct listing *listing);

/* JSON_OBJECT({"bytes", json_count(n)}, …) takes the values, and makes NULL null. */
#define JSON_OBJECT(...) json_with(json_object(), JSON_MEMBERS(__VA_ARGS__))
#define JSON_MEMBERS(...)                                                                          \
    (const struct member[]) {                                                                      \
        __VA_ARGS__, {                                                                             \
            NULL                                                                                   \
        }                                                                                          \
    }
struct member {
    const char *key;
    json_t *value;
};
/* Adds the members to `object`, and returns it. */
json_t *json_with(json_t *object, const struct member *members);

static inline json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

/* "0x…"; NULL for 0 and NO_NODE. */
json_t *json_id(uint64_t id);
json_t *json_id_of(struct objects *objects, uint32_t node);

static inline const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* Someone may have edited the database, so its text is checked again. Accepts NULL. */
json_t *report_text(const char *text, struct error *err);
/* The current row of a query. A result that no column names is left out. */
json_t *row_of_query(sqlite3_stmt *stmt, const struct column *columns, struct error *err);
