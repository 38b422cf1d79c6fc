/* Finds the line that allocated most of each suspect. */
#include "analysis/piles.h"

enum { SAMPLE_BYTES = 64 << 10 }; /* about what a sampled object stands for */

/* The number of the suspect that is this node, or has it in its group; or 0. */
static uint32_t suspect_at(struct objects *objects, const suspect_vec *suspects, uint32_t node) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < min_u64(suspects->count, 100 / LEAST_PERCENT); i++) {
        const struct suspect *suspect = &suspects->items[i];
        if (suspect->objects == 1 && node == suspect->node)
            return i + 1;
        if (suspect->objects > 1 && dominator_above(objects, node) == suspect->parent_node &&
            class_of(objects, node) == class_of(objects, suspect->node))
            found = i + 1;
    }
    return found;
}

/* Goes up the dominators. `known` has 1 plus the answer for each node that was passed before. */
static uint32_t suspect_above(struct analysis *analysis, const suspect_vec *suspects, uint32_t node,
                              uint8_t *known) {
    struct objects *objects = analysis->objects;
    u32_vec *trail = &analysis->trail;
    uint32_t found = 0;
    for (trail->count = 0; node && !found && !known[node] && trail->count < objects->nodes &&
                           PUSH(objects, *trail, node);
         node = dominator_above(objects, node))
        found = suspect_at(objects, suspects, node);
    found = found || !known[node] ? found : known[node] - 1u;
    for (size_t i = 0; i < trail->count; i++)
        known[trail->items[i]] = (uint8_t)(found + 1);
    return found;
}

/* A line is kept as the link that a local in that frame would have. */
static const struct link *line_of_trace(struct analysis *analysis, struct map *lines,
                                        uint64_t trace) {
    uint32_t number = map_get(lines, trace);
    if (number == MAP_MISSING) {
        const char *frame = frame_to_blame(&analysis->tables, trace).text;
        number = frame ? number_of_link(link_like(analysis, (struct link){LINK_LOCAL, frame})) : 0;
        map_put(lines, trace, number, &analysis->objects->error);
    }
    return link_numbered(analysis, number);
}

void find_allocating_lines(struct analysis *analysis, suspect_vec *suspects) {
    struct objects *objects = analysis->objects;
    uint64_t extra = has_sampled_sites(objects) ? SAMPLE_BYTES : 0;
    uint64_t heaviest[100 / LEAST_PERCENT + 1] = {0};
    CLEANUP(map_free) struct map lines = {0};
    AUTO_TALLY struct tally weights = {0};
    AUTO_BIG uint8_t *known = big_new(objects->nodes, 1, &objects->error);
    for (uint32_t node = 1; known && node < objects->nodes && objects_ok(objects); node++) {
        uint64_t trace = stored(objects, COLUMN_TRACE, node);
        const struct link *line = line_of_trace(analysis, &lines, trace);
        uint32_t number = line ? suspect_above(analysis, suspects, node, known) : 0;
        if (!number)
            continue;
        uint64_t weight = tally_add(objects, &weights, (struct share){number, line},
                                    bytes_of(objects, node) + extra)
                              ->bytes;
        if (weight > heaviest[number]) {
            heaviest[number] = weight;
            suspects->items[number - 1].allocated_at = line->name;
            suspects->items[number - 1].trace = (uint32_t)trace;
        }
    }
}
