/* Memory outside the heap, and pools of buffers wherever they lie. Each address counts once,
 * however many buffers view it. The time goes with the number of classes, buffers and chunks. */
#pragma once

#include "analysis/links.h"

enum memory_kind {
    MEMORY_DIRECT,
    MEMORY_FOREIGN, /* a buffer views it, but native code owns it */
    MEMORY_MAPPED,
    MEMORY_ARENA,
    MEMORY_POOL,
    MEMORY_HEAP_POOL,    /* inside the heap, so its bytes are among the heap's too */
    MEMORY_MODULE_IMAGE, /* the JVM's own: a file that it maps */
};

/* What is known of one allocator's direct memory, or of its heap memory. */
struct pool_use {
    uint32_t allocator;
    /* The reachable buffers that were not released. What is in use beyond their bytes was lost with
     * buffers that were dropped without being released. */
    uint64_t live_buffers, live_bytes;
    const struct link *live_owner; /* their commonest, the application's if any is; or NULL */
    uint64_t live_owner_buffers;
    uint32_t live_example;    /* one that it owns */
    uint64_t collected_bytes; /* of lost chunks that a collection freed; not among `bytes` */
    bool may_use_more;        /* its chunks do not tell of lost buffers; only lost chunks show */
};

/* The memory of one kind that has one owner, or else one pool. */
struct memory_group {
    enum memory_kind kind;
    const struct link *owner; /* of a pool, what holds its allocator; may be NULL */
    uint32_t example;         /* the largest buffer, the largest block's arena, or the allocator */
    uint64_t count;           /* of buffers, blocks or chunks */
    uint64_t views;           /* further buffers, which add no memory; 0 for a pool */
    uint64_t bytes;           /* reserved */
    uint64_t used_bytes;      /* the same but for a pool, where what threads cache is not in use */
    bool is_collectable;      /* a collection would free it */
    bool is_lost;             /* arenas that are garbage but not closed, so nothing will free it */
    bool has_cleaner;     /* so it counts against the JVM's limit, and not against a library's */
    struct pool_use pool; /* zero but for a pool */
};

/* Each is 0 if the dump does not tell. */
struct memory_limit {
    uint64_t limit_bytes, reserved_bytes;
};

/* It starts zeroed. */
struct off_heap {
    VEC(struct memory_group) groups; /* largest first, but the module image last */
    struct memory_limit jvm;         /* -XX:MaxDirectMemorySize, and what counts against it */
    struct memory_limit library;     /* Netty's own count; of several copies, the largest */

    struct map allocator_by_part, group_by_allocator; /* for heap pools */
};

void find_off_heap(struct analysis *analysis, struct off_heap *found);
void off_heap_free(struct off_heap *found);
#define AUTO_OFF_HEAP CLEANUP(off_heap_free)

/* The heap pool of which the node is the allocator, an arena, a chunk or a chunk's array, or lies
 * just below one of those in the dominator tree; or NULL. */
const struct memory_group *heap_pool_around(struct objects *objects, const struct off_heap *found,
                                            uint32_t node);

static inline bool is_pool(const struct memory_group *group) {
    return group->kind == MEMORY_POOL || group->kind == MEMORY_HEAP_POOL;
}

/* In use, though no buffer is left to release it. */
static inline uint64_t unreleased_bytes(const struct memory_group *group) {
    return is_pool(group) ? group->used_bytes - min_u64(group->used_bytes, group->pool.live_bytes)
                          : 0;
}

/* Most of what is in use belongs to buffers that something still holds. */
static inline bool is_held_in_pool(const struct memory_group *group) {
    return group->pool.live_example &&
           group->pool.live_bytes > unreleased_bytes(group) + group->pool.collected_bytes;
}
