#include "agent/walk/memo_sigsafe.h"

#include <stdatomic.h>

#include "base/map.h"

enum { SLOT_BITS = 16 };

static struct slot { atomic_uint_fast64_t check, first, second; } slots[1 << SLOT_BITS];

static uint64_t hash_key(struct memo_key key) {
    return hash_add(hash_add(key.address, (uint64_t)key.version << 8 | key.topic), 0);
}

static uint64_t check_of(uint64_t hash, struct memo_value value) {
    return hash_add(hash_add(hash, value.first), value.second) | 1; /* an empty slot has 0 */
}

bool memo_get_sigsafe(struct memo_key key, struct memo_value *value) {
    uint64_t hash = hash_key(key);
    struct slot *slot = &slots[hash >> (64 - SLOT_BITS)];
    value->first = atomic_load_explicit(&slot->first, memory_order_relaxed);
    value->second = atomic_load_explicit(&slot->second, memory_order_relaxed);
    return atomic_load_explicit(&slot->check, memory_order_relaxed) == check_of(hash, *value);
}

void memo_put_sigsafe(struct memo_key key, struct memo_value value) {
    uint64_t hash = hash_key(key);
    struct slot *slot = &slots[hash >> (64 - SLOT_BITS)];
    atomic_store_explicit(&slot->first, value.first, memory_order_relaxed);
    atomic_store_explicit(&slot->second, value.second, memory_order_relaxed);
    atomic_store_explicit(&slot->check, check_of(hash, value), memory_order_relaxed);
}
