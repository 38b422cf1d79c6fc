#include "base/interner.h"

#include <string.h>

/* A hash that another key has taken is passed over. Leaves `hash` at the key's own. */
static uint32_t search(const struct interner *interner, const void *key, size_t length,
                       uint64_t *hash) {
    for (*hash = hash_bytes(key, length);; ++*hash) {
        uint32_t number = map_get(&interner->by_hash, *hash);
        if (number == MAP_MISSING || (interner->keys.items[number].length == length &&
                                      memcmp(interner_key(interner, number), key, length) == 0))
            return number;
    }
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t length) {
    uint64_t hash;
    return search(interner, key, length, &hash);
}

uint32_t interner_add(struct interner *interner, const void *key, size_t length,
                      struct error *err) {
    uint64_t hash;
    uint32_t number = search(interner, key, length, &hash);
    if (number != MAP_MISSING)
        return number;
    size_t start = interner->bytes.count, room = round_up(length + 1, 4);
    if (!VEC_RESERVE(interner->bytes, room, err) || !VEC_RESERVE(interner->keys, 1, err) ||
        !map_put(&interner->by_hash, hash, interner->keys.count, err))
        return MAP_MISSING;
    memcpy(interner->bytes.items + start, key, length); /* new room is zeroed */
    interner->bytes.count += room;
    interner->keys.items[interner->keys.count] = (struct interned){start, length};
    return (uint32_t)interner->keys.count++;
}

void interner_free(struct interner *interner) {
    VEC_FREE(interner->bytes);
    VEC_FREE(interner->keys);
    map_free(&interner->by_hash);
}
