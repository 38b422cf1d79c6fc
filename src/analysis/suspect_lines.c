#include "analysis/suspect_lines.h"

enum { SAMPLE_BYTES = 64 << 10 }; /* about what a sampled object stands for */

/* A sample of one object is known by that, and one of many by their class and their dominator. */
static uint64_t key_of(struct objects *objects, uint32_t node, bool is_of_many) {
    return is_of_many ? (uint64_t)(class_of(objects, node)->index + 1) << 32 |
                            dominator_above(objects, node)
                      : node;
}

/* Goes up the dominators. `known` has 1 plus the answer for each node that was passed before. */
static uint32_t suspect_above(struct analysis *analysis, const struct map *sampled, uint32_t node,
                              uint8_t *known) {
    struct objects *objects = analysis->objects;
    u32_vec *trail = &analysis->trail;
    uint32_t found = MAP_MISSING;
    for (trail->count = 0; node && found == MAP_MISSING && !known[node] &&
                           trail->count < objects->nodes && PUSH(objects, *trail, node);
         node = dominator_above(objects, node))
        if ((found = map_get(sampled, node)) == MAP_MISSING)
            found = map_get(sampled, key_of(objects, node, true));
    if (found == MAP_MISSING)
        found = known[node] ? known[node] - 1u : 0;
    for (size_t i = 0; i < trail->count; i++)
        known[trail->items[i]] = (uint8_t)(found + 1);
    return found;
}

/* A line is kept as the link that a local in that frame would have. */
static const struct link *line_of_trace(struct analysis *analysis, struct map *lines,
                                        uint64_t trace) {
    uint32_t number = map_get(lines, trace);
    if (number == MAP_MISSING) {
        struct frame_name frame = frame_to_blame(&analysis->tables, trace);
        struct link line = {LINK_LOCAL, frame.text, .tier = frame.tier};
        number = frame.text ? number_of_link(link_like(analysis, line)) : 0;
        map_put(lines, trace, number, &analysis->objects->error);
    }
    return link_numbered(analysis, number);
}

void find_allocating_lines(struct analysis *analysis, const sample_vec *samples,
                           suspect_vec *suspects) {
    struct objects *objects = analysis->objects;
    uint64_t extra = has_sampled_sites(objects) ? SAMPLE_BYTES : 0;
    uint64_t heaviest[MAX_SUSPECTS + 1] = {0};
    CLEANUP(map_free) struct map lines = {0}, sampled = {0};
    for (const struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        uint64_t key = key_of(objects, sample->member, sample->copies > 1 || sample->is_guess);
        if (sample->pile || map_get(&sampled, key) == MAP_MISSING)
            map_put(&sampled, key, sample->pile, &objects->error);
    }
    AUTO_TALLY struct tally weights = {0};
    AUTO_BIG uint8_t *known = big_new(objects->nodes, 1, &objects->error);
    for (uint32_t node = 1; known && node < objects->nodes && objects_ok(objects); node++) {
        uint64_t trace = stored(objects, COLUMN_TRACE, node);
        const struct link *line = line_of_trace(analysis, &lines, trace);
        uint32_t number = line ? suspect_above(analysis, &sampled, node, known) : 0;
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
