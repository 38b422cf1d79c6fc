/* What every walk reads of a node, in eight bytes: its class, its size and where its references
 * are. The few values that need more bits are kept apart. It starts zeroed. */
#pragma once

#include "base/big.h"
#include "base/map.h"

enum { KEPT_APART = UINT16_MAX, NODE_BLOCK = 1024 };

struct node {
    uint32_t cls;
    uint16_t size;  /* or KEPT_APART, in `large_sizes` */
    uint16_t start; /* of its references, from its block's; or KEPT_APART, in `far_starts` */
};

struct node_block {
    uint64_t start;
    uint64_t far; /* added to a node's number, its place in `far_starts` */
};

struct node_table {
    VEC(struct node) all; /* once it is finished, with one more, where the references end */
    VEC(struct node_block) blocks;
    u64_vec far_starts;
    struct map large_sizes;
};

static inline uint32_t nodes_size(const struct node_table *table, size_t node) {
    uint16_t size = table->all.items[node].size;
    return UNLIKELY(size == KEPT_APART) ? map_get(&table->large_sizes, node) : size;
}

static inline bool nodes_set_size(struct node_table *table, size_t node, uint64_t size,
                                  struct error *err) {
    table->all.items[node].size = (uint16_t)min_u64(size, KEPT_APART);
    return size < KEPT_APART ||
           map_put(&table->large_sizes, node, min_u64(size, MAP_MISSING - 1), err);
}

static inline uint64_t nodes_start(const struct node_table *table, size_t node) {
    const struct node_block *block = &table->blocks.items[node / NODE_BLOCK];
    uint16_t start = table->all.items[node].start;
    return UNLIKELY(start == KEPT_APART) ? table->far_starts.items[block->far + node]
                                         : block->start + start;
}

/* Where the node's references would start if all in its block had equally many. */
static inline uint64_t nodes_guess_start(const struct node_table *table, size_t node) {
    const struct node_block *block = &table->blocks.items[node / NODE_BLOCK];
    uint64_t end = block[node / NODE_BLOCK + 1 < table->blocks.count].start;
    return block->start + (end - block->start) * (node % NODE_BLOCK) / NODE_BLOCK;
}

static ALWAYS_INLINE bool nodes_add(struct node_table *table, uint32_t cls, uint32_t size,
                                    uint64_t start, struct error *err) {
    size_t node = table->all.count;
    if (UNLIKELY(node % NODE_BLOCK == 0) &&
        !VEC_PUSH(table->blocks, err, (struct node_block){start}))
        return false;
    struct node_block *block = &table->blocks.items[node / NODE_BLOCK];
    uint64_t offset = start - block->start;
    if (UNLIKELY(offset >= KEPT_APART)) {
        block->far = table->far_starts.count - node; /* all the rest of the block follows */
        offset = KEPT_APART;
        if (!VEC_PUSH(table->far_starts, err, start))
            return false;
    }
    return VEC_PUSH(table->all, err, (struct node){cls, (uint16_t)size, (uint16_t)offset}) &&
           (size < KEPT_APART || nodes_set_size(table, node, size, err));
}

static inline void nodes_free(struct node_table *table) {
    VEC_FREE(table->all);
    VEC_FREE(table->blocks);
    VEC_FREE(table->far_starts);
    map_free(&table->large_sizes);
}
