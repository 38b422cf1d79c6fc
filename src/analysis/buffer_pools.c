#include "analysis/buffer_pools.h"

#include "analysis/buffers.h"
#include "analysis/owners.h"
#include "analysis/tally.h"

/* Whatever is not known to be free is in use, so what was lost with its chunk is too. */
struct pool {
    struct memory_group group;
    uint64_t counted_bytes; /* by the pool's counters */
    uint64_t seen_bytes;    /* of those, in chunks that are still there */
    int64_t free_bytes;
};

struct pools {
    struct analysis *analysis;
    struct objects *objects;
    struct off_heap *found;
    struct map *claims;
    VEC(struct pool) all;
    struct map by_key;  /* an allocator, and whether on the heap */
    struct map by_part; /* arenas and chunks */
};

static bool is_alive(struct objects *objects, uint32_t node) {
    return node && (!objects->has_roots || is_held(objects, node));
}

/* 0 if it is absent or negative. */
static uint32_t amount(struct objects *objects, uint32_t node, enum role role,
                       enum meaning meaning) {
    int64_t value = integer_or(role_value(objects, node, role, meaning), 0);
    return value > 0 && value <= INT32_MAX ? (uint32_t)value : 0;
}

static struct value in_chunk(struct objects *objects, uint32_t chunk, enum meaning meaning) {
    return role_value(objects, chunk, ROLE_POOL_CHUNK, meaning);
}

static struct pool *pool_of(struct pools *pools, uint32_t part) {
    uint32_t index = map_get(&pools->by_part, part);
    return index < pools->all.count ? &pools->all.items[index] : NULL;
}

static void add_part(struct pools *pools, const struct pool *pool, uint32_t part) {
    struct error *err = &pools->objects->error;
    map_put(&pools->by_part, part, (size_t)(pool - pools->all.items), err);
    if (pool->group.kind == MEMORY_HEAP_POOL)
        map_put(&pools->found->allocator_by_part, part, pool->group.pool.allocator, err);
}

static void add_arena(struct pools *pools, uint32_t arena) {
    struct objects *objects = pools->objects;
    uint32_t allocator = role_node(objects, arena, ROLE_POOL_ARENA, FIELD_OWNER),
             heap = role_node(objects, arena, ROLE_POOL_ARENA, FIELD_HEAP);
    bool is_on_heap = heap == arena || (heap && edge_between(objects, heap, arena).slot != NO_SLOT);
    uint64_t key = (uint64_t)allocator << 1 | is_on_heap;
    struct memory_group group = {is_on_heap ? MEMORY_HEAP_POOL : MEMORY_POOL, .example = allocator,
                                 .pool = {allocator}};
    if (allocator && map_get(&pools->by_key, key) == MAP_MISSING &&
        PUSH(objects, pools->all, (struct pool){group}))
        map_put(&pools->by_key, key, pools->all.count - 1, &objects->error);
    uint32_t index = map_get(&pools->by_key, key);
    if (index < pools->all.count)
        add_part(pools, &pools->all.items[index], arena);
}

/* It may be spread over cells, as a LongAdder is. */
static void add_counter(struct pools *pools, uint32_t counter) {
    struct objects *objects = pools->objects;
    const struct rule *rule = rule_of(objects, counter, ROLE_POOL_COUNTER);
    struct value arena = value_meaning(objects, counter, rule, FIELD_ARENA);
    struct pool *pool = pool_of(pools, arena.type ? arena.node : counter);
    if (!pool)
        return;
    uint64_t sum = value_meaning(objects, counter, rule, FIELD_BASE_COUNT).bits;
    uint32_t cells = value_meaning(objects, counter, rule, FIELD_COUNT_CELLS).node;
    for (struct span at = references_from(objects, cells); at.next < at.end && objects_ok(objects);
         at.next++)
        sum +=
            value_meaning(objects, reference_target(objects, at.next), rule, FIELD_CELL_COUNT).bits;
    pool->counted_bytes += (int64_t)sum > 0 ? sum : 0;
}

/* The chunk takes these pages for wholly used. */
static int64_t free_in_pages(struct objects *objects, uint32_t pages) {
    int64_t bytes = 0;
    for (struct span at = references_from(objects, pages); at.next < at.end && objects_ok(objects);
         at.next++) {
        uint32_t page = reference_target(objects, at.next);
        if (!role_value(objects, page, ROLE_POOL_PAGE, FIELD_USED).bits)
            continue;
        uint64_t size = amount(objects, page, ROLE_POOL_PAGE, FIELD_SIZE),
                 taken = amount(objects, page, ROLE_POOL_PAGE, FIELD_SLOTS) -
                         amount(objects, page, ROLE_POOL_PAGE, FIELD_FREE);
        taken *= amount(objects, page, ROLE_POOL_PAGE, FIELD_SLOT_SIZE);
        bytes += (int64_t)(size - min_u64(size, taken));
    }
    return bytes;
}

/* Where an arena keeps lists of its chunks, one that is in none has been freed. */
static bool is_unlisted(struct objects *objects, uint32_t chunk) {
    struct value first = in_chunk(objects, chunk, FIELD_FIRST);
    return first.type && first.node != chunk &&
           in_chunk(objects, chunk, FIELD_PREVIOUS).node != chunk;
}

static void add_chunk(struct pools *pools, uint32_t chunk) {
    struct objects *objects = pools->objects;
    struct pool *pool = pool_of(pools, in_chunk(objects, chunk, FIELD_ARENA).node);
    uint32_t memory = buffer_beneath(objects, in_chunk(objects, chunk, FIELD_MEMORY).node);
    if (!pool || !(rule_of(objects, memory, ROLE_BUFFER) || array_of(objects, memory).length))
        return;
    add_claim(objects, pools->claims, in_buffer(objects, memory, FIELD_ARENA).node, CLAIM_POOLED);
    if (!is_alive(objects, chunk))
        return;
    bool is_freed = is_unlisted(objects, chunk);
    add_claim(objects, pools->claims, memory, is_freed ? CLAIM_FREED : CLAIM_POOLED);
    if (is_freed)
        return;
    add_part(pools, pool, chunk);
    add_part(pools, pool, memory);
    uint32_t size = amount(objects, chunk, ROLE_POOL_CHUNK, FIELD_SIZE);
    struct value counted = in_chunk(objects, chunk, FIELD_COUNTED);
    bool tells_free = in_chunk(objects, chunk, FIELD_FREE).type;
    pool->group.count++;
    pool->group.bytes += size;
    pool->group.has_cleaner |= in_buffer(objects, memory, FIELD_CLEANER).node != NO_NODE;
    pool->group.pool.may_use_more |= !tells_free;
    pool->seen_bytes += counted.bits || counted.node ? size : 0;
    pool->free_bytes += tells_free ? amount(objects, chunk, ROLE_POOL_CHUNK, FIELD_FREE) : size;
    pool->free_bytes += free_in_pages(objects, in_chunk(objects, chunk, FIELD_PAGES).node);
}

/* A handle's low half numbers a node in a binary tree that halves the chunk again and again. The
 * leaves are the pages, and a high half means a slot in that page. */
static uint32_t size_by_handle(struct objects *objects, uint32_t chunk, uint64_t handle) {
    uint32_t place = (uint32_t)handle, size = amount(objects, chunk, ROLE_POOL_CHUNK, FIELD_SIZE);
    if (handle >> 32) {
        struct array pages = array_of(objects, in_chunk(objects, chunk, FIELD_PAGES).node);
        return amount(objects, array_element(objects, pages, place - pages.length).node,
                      ROLE_POOL_PAGE, FIELD_SLOT_SIZE);
    }
    for (; place > 1; place /= 2)
        size /= 2;
    return place ? size : 0;
}

static void add_cache_entry(struct pools *pools, uint32_t entry) {
    struct objects *objects = pools->objects;
    uint32_t chunk = role_node(objects, entry, ROLE_POOL_CACHE_ENTRY, FIELD_CHUNK);
    struct pool *pool = pool_of(pools, chunk);
    /* The cache of a thread that has ended waits for its finalizer, which gives the memory back. */
    if (!pool || (objects->has_roots && strength_of(objects, entry) == REACH_UNREACHABLE))
        return;
    uint32_t size = amount(objects, entry, ROLE_POOL_CACHE_ENTRY, FIELD_SIZE);
    uint64_t handle = role_value(objects, entry, ROLE_POOL_CACHE_ENTRY, FIELD_HANDLE).bits;
    pool->free_bytes += size ? size : size_by_handle(objects, chunk, handle);
}

/* `owners` gets the pool's index as its kind. */
static void add_live_buffer(struct pools *pools, uint32_t buffer, struct tally *owners) {
    struct objects *objects = pools->objects;
    uint32_t chunk = role_node(objects, buffer, ROLE_POOL_BUFFER, FIELD_CHUNK);
    struct pool *pool = pool_of(pools, chunk);
    if (!pool || !is_alive(objects, buffer))
        return;
    uint32_t size = amount(objects, buffer, ROLE_POOL_BUFFER, FIELD_SIZE);
    pool->group.pool.live_buffers++;
    pool->group.pool.live_bytes += size;
    pool->free_bytes -= pool->group.pool.may_use_more ? size : 0;
    struct share key = {(uint32_t)(pool - pools->all.items), owner_of(pools->analysis, buffer)};
    share_consider(tally_add(objects, owners, key, size), buffer, size);
}

/* An application's field says most, then a static or a local. */
static int merit_of(const struct link *link) {
    return link_owns(link) ? 1 + (link->tier == TIER_APPLICATION) : 0;
}

static void add_live_buffers(struct pools *pools) {
    AUTO_TALLY struct tally owners = {0};
    FOR_EACH_INSTANCE (buffer, pools->objects, ROLE_POOL_BUFFER)
        add_live_buffer(pools, buffer, &owners);
    for (size_t i = 0; i < owners.shares.count; i++) {
        const struct share *share = &owners.shares.items[i];
        struct pool_use *use = &pools->all.items[share->kind].group.pool;
        int lead = merit_of(share->owner) - merit_of(use->live_owner);
        if (lead > 0 || (lead == 0 && share->objects > use->live_owner_buffers)) {
            use->live_owner = share->owner;
            use->live_owner_buffers = share->objects;
            use->live_example = share->example;
        }
    }
}

/* Every buffer leads to its allocator, so a path may run through the owner of some buffer. A field
 * that holds the allocator itself is better. */
static const struct link *holder_of_allocator(struct analysis *analysis, uint32_t allocator) {
    struct objects *objects = analysis->objects;
    const struct link *best = NULL;
    struct edge edge = {.node = allocator};
    for (struct span span = referrers_of(objects, allocator);
         next_referrer(objects, &span, &edge);) {
        const struct link *link =
            is_alive(objects, edge.holder) ? link_of_edge(analysis, edge) : NULL;
        best = merit_of(link) > merit_of(best) ? link : best;
    }
    return best ? best : owner_of(analysis, allocator);
}

/* A chunk that is counted but gone was lost with its buffers. Unless it was an array or had a
 * cleaner, its memory is still taken. */
static void add_group(struct pools *pools, const struct pool *pool) {
    struct memory_group group = pool->group;
    uint64_t lost = pool->counted_bytes - min_u64(pool->counted_bytes, pool->seen_bytes);
    if (group.kind == MEMORY_HEAP_POOL || group.has_cleaner)
        group.pool.collected_bytes = lost;
    else
        group.bytes += lost;
    if (!group.bytes)
        return;
    group.used_bytes =
        group.bytes - min_u64(group.bytes, pool->free_bytes > 0 ? (uint64_t)pool->free_bytes : 0);
    group.owner = holder_of_allocator(pools->analysis, group.pool.allocator);
    (void)PUSH(pools->objects, pools->found->groups, group);
}

void find_buffer_pools(struct analysis *analysis, struct off_heap *found, struct map *claims) {
    struct objects *objects = analysis->objects;
    struct pools pools = {analysis, objects, found, claims};
    FOR_EACH_INSTANCE (arena, objects, ROLE_POOL_ARENA)
        if (is_alive(objects, arena))
            add_arena(&pools, arena);
    if (pools.all.count) {
        FOR_EACH_INSTANCE (counter, objects, ROLE_POOL_COUNTER)
            if (is_alive(objects, counter))
                add_counter(&pools, counter);
        FOR_EACH_INSTANCE (chunk, objects, ROLE_POOL_CHUNK)
            add_chunk(&pools, chunk);
        FOR_EACH_INSTANCE (entry, objects, ROLE_POOL_CACHE_ENTRY)
            add_cache_entry(&pools, entry);
        add_live_buffers(&pools);
    }
    for (size_t i = 0; i < pools.all.count; i++)
        add_group(&pools, &pools.all.items[i]);
    VEC_FREE(pools.all);
    map_free(&pools.by_key);
    map_free(&pools.by_part);
}
