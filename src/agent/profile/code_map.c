#include "agent/profile/code_map.h"

/* No two pieces of code start in one cell. Beyond REACH from its start, one is not found. */
enum { CELL = 16, REACH = 256 << 10 };

static bool forget(struct code_map *map, uint64_t cell, struct error *err) {
    uint32_t index = map_get(&map->by_cell, cell);
    map_remove(&map->by_cell, cell);
    return index == MAP_MISSING || VEC_PUSH(map->unused, err, index);
}

bool code_map_add(struct code_map *map, struct code code, struct error *err) {
    uint64_t first = code.start / CELL, end = min_u64(code.end, code.start + REACH) / CELL;
    for (uint64_t cell = first; cell == first || cell < end; cell++)
        if (!forget(map, cell, err))
            return false;
    if (!map->unused.count && !VEC_RESERVE(map->all, 1, err))
        return false;
    size_t index = map->unused.count ? map->unused.items[--map->unused.count] : map->all.count++;
    map->all.items[index] = code;
    return map_put(&map->by_cell, first, index, err);
}

const struct code *code_map_find(const struct code_map *map, uint64_t address) {
    for (uint64_t back = 0; back < REACH && back <= address; back += CELL) {
        uint32_t index = map_get(&map->by_cell, (address - back) / CELL);
        if (index != MAP_MISSING && map->all.items[index].start <= address)
            return address < map->all.items[index].end ? &map->all.items[index] : NULL;
    }
    return NULL;
}

void code_map_free(struct code_map *map) {
    VEC_FREE(map->all);
    VEC_FREE(map->unused);
    map_free(&map->by_cell);
}
