#include "base/map.h"

#include "base/big.h"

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

void map_free(struct map *map) {
    big_free(map->slots);
    *map = (struct map){0};
}
