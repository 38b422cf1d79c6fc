/* Gives each distinct run of bytes a dense number, from 0. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/map.h"

struct interned {
    size_t start, length;
};

struct interner {
    byte_vec bytes; /* each key starts on a multiple of 4, and a NUL follows it */
    VEC(struct interned) keys;
    struct map by_hash;
};

/* MAP_MISSING if the key is not there. */
uint32_t interner_find(const struct interner *interner, const void *key, size_t length);
/* Finds or adds. MAP_MISSING on failure. */
uint32_t interner_add(struct interner *interner, const void *key, size_t length, struct error *err);
void interner_free(struct interner *interner);

/* Valid until the next key is added. */
static inline const void *interner_key(const struct interner *interner, size_t number) {
    return interner->bytes.items + interner->keys.items[number].start;
}
