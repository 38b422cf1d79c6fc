/* A hash map from any 64-bit key to an index. It starts zeroed. */
#pragma once

#include "base/error.h"

#define MAP_MISSING UINT32_MAX

struct map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 marks an empty slot */
};

struct map {
    struct map_slot *slots;
    size_t mask, count;
};

/* Mixes one more value into a hash, whose high bits are the best. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
    hash *= 0x9E3779B97F4A7C15u;
    return (hash ^ hash >> 32 ^ value) * 0x9E3779B97F4A7C15u;
}

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_add_text(uint64_t hash, const char *text);

static inline size_t map_home(const struct map *map, uint64_t key) {
    uint64_t hash = hash_add(key, 0);
    return (hash >> 32 | hash << 32) & map->mask;
}

static inline struct map_slot *map_slot_for(const struct map *map, uint64_t key) {
    size_t at = map_home(map, key);
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

static inline uint32_t map_get(const struct map *map, uint64_t key) {
    return map->slots ? map_slot_for(map, key)->value_plus_one - 1 : MAP_MISSING;
}

/* Adds or replaces. */
bool map_put(struct map *map, uint64_t key, size_t value, struct error *err);
void map_remove(struct map *map, uint64_t key); /* accepts a key that is not there */
void map_free(struct map *map);                 /* leaves it empty and usable */
