/* Finds the line that allocated most of each suspect. */
#include "analysis/suspects.h"

#include "format/application.h"

enum { SAMPLE_BYTES = 64 << 10 }; /* about what a sampled object stands for */

/* The suspect that each node is under, from the dominators. */
static uint32_t suspect_above(struct finder *finder, uint32_t node, uint8_t *known,
                              u32_vec *trail) {
    struct objects *objects = finder->objects;
    uint32_t found = 0;
    for (trail->count = 0;
         node && !found && !known[node] && VEC_PUSH(*trail, &objects->error, node);) {
        uint32_t above = dominator_above(objects, node);
        for (uint32_t i = 0; i < finder->suspects.count &&
                             (!found || finder->suspects.items[found - 1].objects > 1);
             i++) {
            const struct row *row = &finder->rows.items[finder->suspects.items[i].row];
            if (node == row->node || (finder->suspects.items[i].objects > 1 &&
                                      above == finder->rows.items[row->parent].node &&
                                      class_of(objects, node) == class_of(objects, row->node)))
                found = i + 1;
        }
        node = found ? node : above;
    }
    found = found || !node ? found : known[node] - 1u;
    for (size_t i = 0; i < trail->count; i++)
        known[trail->items[i]] = (uint8_t)(found + 1);
    return found;
}

/* The innermost frame in the application, or else the innermost; 0 for an empty trace. */
static uint32_t line_of_trace(struct finder *finder, sqlite3_stmt *frames, uint64_t trace) {
    struct error *err = &finder->objects->error;
    uint32_t line = 0;
    for (bool more = SQL_FIND(frames, err, sql_int(trace)); more; more = sql_next(frames, err)) {
        bool is_own = is_application_class(sql_column_text(frames, 1));
        line =
            is_own || !line ? name_printf(&finder->namer, "%s", sql_column_text(frames, 0)) : line;
        if (is_own)
            break;
    }
    return line;
}

/* Returns the key's sum so far, or 0 on failure. */
static uint64_t add_weight(struct map *places, u64_vec *weights, uint64_t key, uint64_t weight,
                           struct error *err) {
    uint32_t place = map_get(places, key);
    if (place < weights->count)
        return weights->items[place] += weight;
    return map_put(places, key, weights->count, err) && VEC_PUSH(*weights, err, weight) ? weight
                                                                                        : 0;
}

void find_allocating_lines(struct finder *finder) {
    struct objects *objects = finder->objects;
    struct error *err = &objects->error;
    AUTO_STMT sqlite3_stmt *frames = sql_prepare(
        objects->db, "SELECT text, class_name FROM stack WHERE trace_serial = ? ORDER BY depth",
        err);
    int64_t is_sampled = 0;
    sql_read_int(objects->db, "SELECT 1 FROM property WHERE name = 'sites' AND value = 'sampled'",
                 &is_sampled, err);
    CLEANUP(map_free) struct map lines = {0}, places = {0};
    AUTO_BIG uint8_t *known = big_new(objects->nodes, 1, err);
    u64_vec weights = {0};
    u32_vec trail = {0};
    uint64_t heaviest[100 / BESIDE_SUSPECT_PERCENT + 1] = {0};
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        uint64_t trace = stored(objects, COLUMN_TRACE, node);
        if (map_get(&lines, trace) == MAP_MISSING)
            map_put(&lines, trace, line_of_trace(finder, frames, trace), err);
        uint32_t line = map_get(&lines, trace),
                 number =
                     line && objects_ok(objects) ? suspect_above(finder, node, known, &trail) : 0;
        if (!number || number >= COUNT_OF(heaviest))
            continue;
        uint64_t weight =
            add_weight(&places, &weights, (uint64_t)number << 32 | line,
                       bytes_of(objects, node) + (is_sampled ? SAMPLE_BYTES : 0), err);
        if (weight > heaviest[number]) {
            heaviest[number] = weight;
            finder->suspects.items[number - 1].allocated_at = line;
            finder->suspects.items[number - 1].trace = (uint32_t)trace;
        }
    }
    VEC_FREE(weights);
    VEC_FREE(trail);
}
