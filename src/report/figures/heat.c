#include "report/figures/heat.h"

#include "base/sort.h"
#include "report/figures/tree.h"
#include "report/intervals.h"
#include "report/listing.h"

/* Intervals grow longer to keep within the second, which is about 300 KB of page. */
enum { MOST_INTERVALS = 500, MOST_CELLS = 40000, LEAST_INTERVALS = 10 };

struct cell {
    uint32_t interval, place;
    int64_t weight;
};

struct heat {
    const struct map *places;
    struct map by_activity; /* the places of those that pass the filters */
    struct intervals intervals;
    VEC(struct cell) cells;
    int64_t values[MOST_INTERVALS], pauses[MOST_INTERVALS];
};

static void heat_free(struct heat *heat) {
    map_free(&heat->by_activity);
    VEC_FREE(heat->cells);
}

static bool add_activity(void *context, const struct weighted_stack *stack, struct error *err) {
    struct heat *heat = context;
    uint32_t place = heat->places ? map_get(heat->places, stack_key(stack)) : 0;
    return place == MAP_MISSING ||
           map_put(&heat->by_activity, (uint64_t)stack->values[0], place, err);
}

static int by_interval(const void *left, const void *right) {
    const struct cell *a = left, *b = right;
    return compare_u64((uint64_t)a->interval << 32 | a->place,
                       (uint64_t)b->interval << 32 | b->place);
}

static void merge_cells(struct heat *heat) {
    struct cell *cells = heat->cells.items;
    size_t kept = 0;
    VEC_SORT(heat->cells, by_interval);
    for (size_t i = 0; i < heat->cells.count; i++)
        if (kept && by_interval(&cells[kept - 1], &cells[i]) == 0)
            add_weight(&cells[kept - 1].weight, cells[i].weight);
        else
            cells[kept++] = cells[i];
    heat->cells.count = kept;
}

static bool read_moments(struct heat *heat, sqlite3 *db, bool weighs_count, struct error *err) {
    const struct intervals *intervals = &heat->intervals;
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(db,
                    "SELECT time_ms, activity_id, count, amount, activity_id IN"
                    " (SELECT id FROM activity WHERE kind = 'pause')"
                    " FROM main.moment WHERE time_ms >= ? AND time_ms < ?",
                    err);
    heat->cells.count = 0;
    for (size_t i = 0; i < MOST_INTERVALS; i++)
        heat->values[i] = heat->pauses[i] = 0;
    for (bool more = SQL_FIND(rows, err, sql_int((uint64_t)intervals->from_ms),
                              sql_int((uint64_t)intervals->until_ms));
         more; more = sql_next(rows, err)) {
        struct cell cell = {(uint32_t)interval_at(intervals, sqlite3_column_int64(rows, 0)),
                            map_get(&heat->by_activity, sql_column_u64(rows, 1)),
                            sqlite3_column_int64(rows, weighs_count ? 2 : 3)};
        if (cell.interval >= MOST_INTERVALS)
            continue;
        if (sqlite3_column_int(rows, 4))
            add_weight(&heat->pauses[cell.interval], sqlite3_column_int64(rows, 3));
        if (cell.place == MAP_MISSING)
            continue;
        add_weight(&heat->values[cell.interval], cell.weight);
        if (heat->places && !VEC_PUSH(heat->cells, err, cell))
            return false;
    }
    merge_cells(heat);
    return !error_is_set(err);
}

static json_t *numbers_json(const int64_t *numbers, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(numbers[i]));
    return list;
}

static json_t *cells_json(const struct heat *heat) {
    json_t *lists = json_array();
    for (int64_t i = 0; i < interval_count(&heat->intervals); i++)
        json_array_append_new(lists, json_array());
    for (size_t i = 0; i < heat->cells.count; i++) {
        json_t *list = json_array_get(lists, heat->cells.items[i].interval);
        json_array_append_new(list, json_integer(heat->cells.items[i].place));
        json_array_append_new(list, json_integer(heat->cells.items[i].weight));
    }
    return lists;
}

json_t *heat_of(const struct figure_source *source, const struct profile_kind *kind,
                const struct map *places, struct error *err) {
    CLEANUP(heat_free) struct heat heat = {places};
    struct intervals *intervals = &heat.intervals;
    struct profile_kind activities = {.sql = kind->activities, .values = "r.id"};
    if (!kind->activities || !intervals_read(intervals, source->db, MOST_INTERVALS, err) ||
        !stacks_each_cached(&source->workspace->stacks, source->db, &activities,
                            source->request->filters, add_activity, &heat, err) ||
        !heat.by_activity.count)
        return NULL;
    while (read_moments(&heat, source->db, kind->type == COL_COUNT, err) &&
           heat.cells.count > MOST_CELLS && interval_count(intervals) > 2 * LEAST_INTERVALS)
        intervals_read(intervals, source->db, interval_count(intervals) / 2, err);
    if (error_is_set(err))
        return NULL;
    return JSON_OBJECT(
        {"kind", json_string("heat")}, {"name", json_string(kind->name)},
        {"title", json_sprintf("%s over time", kind->title)},
        {"type", json_string(figure_type(kind->type))}, {"unit", json_string(kind->unit)},
        {"started", json_integer(intervals->started_ms)},
        {"from", json_integer(intervals->from_ms)}, {"until", json_integer(intervals->until_ms)},
        {"step", json_integer(intervals->step_ms)},
        {"values", numbers_json(heat.values, interval_count(intervals))},
        {"pauses", numbers_json(heat.pauses, interval_count(intervals))},
        {"cells", places ? cells_json(&heat) : NULL});
}

/* Among other reports, each flame graph has its own. */
bool timeline_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    for (enum weight weight = 0; weight < WEIGHTS && source->request->count == 1; weight++) {
        json_t *heat = weight_is_offered(source->db, weight, err)
                           ? heat_of(source, weight_kind(source->db, weight, err), NULL, err)
                           : NULL;
        if (heat)
            json_array_append_new(
                figures,
                json_with(heat, JSON_MEMBERS({"weight", json_string(weight_names[weight])})));
    }
    return !error_is_set(err);
}
