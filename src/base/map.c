#include "base/map.h"

#define XXH_INLINE_ALL /* compiles xxHash into this file, so that the agent needs only libc */
#include <string.h>
#include <xxhash.h>

#include "base/big.h"

uint64_t hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

uint64_t hash_add_text(uint64_t hash, const char *text) {
    return hash_add(hash, hash_bytes(text, strlen(text)));
}

static bool double_slots(struct map *map, struct error *err) {
    size_t old_size = map->slots ? map->mask + 1 : 0;
    struct map grown = {.mask = old_size ? old_size * 2 - 1 : 63, .count = map->count};
    if (!BIG_NEW(grown.slots, grown.mask + 1, err))
        return false;
    for (size_t i = 0; i < old_size; i++)
        if (map->slots[i].value_plus_one)
            *map_slot_for(&grown, map->slots[i].key) = map->slots[i];
    big_free(map->slots);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t key, size_t value, struct error *err) {
    if (value >= MAP_MISSING)
        return error_set(err, ERROR_INPUT, "more than %u records of one kind", MAP_MISSING);
    if ((!map->slots || map->count * 2 > map->mask) && !double_slots(map, err))
        return false;
    struct map_slot *slot = map_slot_for(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct map_slot){key, (uint32_t)value + 1};
    return true;
}

/* Later entries that had to pass the hole move back into it, so no marker is left. */
void map_remove(struct map *map, uint64_t key) {
    if (map_get(map, key) == MAP_MISSING)
        return;
    size_t mask = map->mask, hole = (size_t)(map_slot_for(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value_plus_one; at = (at + 1) & mask) {
        if (((at - map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
}

void map_free(struct map *map) {
    big_free(map->slots);
    *map = (struct map){0};
}
