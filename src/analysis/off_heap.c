#include "analysis/off_heap.h"

#include <string.h>

#include "analysis/buffer_pools.h"
#include "analysis/buffers.h"
#include "analysis/owners.h"
#include "analysis/tally.h"
#include "base/sort.h"

/* A share's kind is a memory_kind plus these. */
enum { KIND_MASK = 7, IS_COLLECTABLE = 8, IS_LOST = 16 };
enum { MORE_VIEWS }; /* those among a share's objects that add no memory */

struct range {
    uint64_t start, bytes;
    uint32_t node; /* a buffer or an arena */
    uint8_t kind;  /* as of a share */
    bool is_view, is_held;
};

typedef VEC(struct range) range_vec;

/* A range that is held comes before one that is not, a buffer before its views, and one that tells
 * whose the memory is before one that does not. */
static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    int order = compare_u64(a->start, b->start);
    order = order ? order : compare_u64(b->bytes, a->bytes);
    order = order ? order : compare_u64(b->is_held, a->is_held);
    order = order ? order : compare_u64(a->is_view, b->is_view);
    order = order ? order : compare_u64(a->kind == MEMORY_FOREIGN, b->kind == MEMORY_FOREIGN);
    return order ? order : compare_u64(a->node, b->node);
}

/* A library's buffer that frees its memory itself. Once it has, it may still refer to it. */
static void claim_for_owner(struct objects *objects, uint32_t owner, struct map *claims) {
    uint32_t memory = role_node(objects, owner, ROLE_BUFFER_OWNER, FIELD_MEMORY);
    if (role_value(objects, owner, ROLE_BUFFER_OWNER, FIELD_BORROWED).bits)
        return;
    if (memory)
        add_claim(objects, claims, memory, CLAIM_DIRECT);
    else
        add_claim(objects, claims, role_node(objects, owner, ROLE_BUFFER_OWNER, FIELD_LEFT_OVER),
                  CLAIM_FREED);
}

static bool is_closed(struct objects *objects, uint32_t arena) {
    return integer_or(role_value(objects, arena, ROLE_ARENA, FIELD_STATE), 0) < 0;
}

/* A cleaner that has run links to itself, and its task forgets the address. Whatever its shape, the
 * JVM keeps it in a list until then, so one that only its buffer holds has run. */
static bool has_run(struct objects *objects, uint32_t buffer, uint32_t cleaner) {
    struct value address = in_buffer(objects, buffer, FIELD_CLEANER_ADDRESS);
    if (in_buffer(objects, buffer, FIELD_CLEANER_NEXT).node == cleaner)
        return true;
    if (address.type)
        return address.bits == 0;
    return objects->has_roots &&
           (dominator_above(objects, cleaner) == buffer || !is_held(objects, cleaner));
}

static enum memory_kind kind_of_buffer(struct objects *objects, uint32_t buffer, uint32_t claim) {
    if (claim == CLAIM_POOLED || claim == CLAIM_MODULE_IMAGE)
        return claim == CLAIM_POOLED ? MEMORY_POOL : MEMORY_MODULE_IMAGE;
    if (in_buffer(objects, buffer, FIELD_FILE).node)
        return MEMORY_MAPPED;
    return claim == CLAIM_DIRECT || in_buffer(objects, buffer, FIELD_CLEANER).node ? MEMORY_DIRECT
                                                                                   : MEMORY_FOREIGN;
}

/* Garbage counts only if collecting it frees memory: not if it is a view, or if native code owns
 * the memory. */
static void add_buffer(struct objects *objects, uint32_t buffer, const struct map *claims,
                       range_vec *ranges) {
    uint32_t base = buffer_beneath(objects, buffer), claim = map_get(claims, base),
             cleaner = in_buffer(objects, base, FIELD_CLEANER).node,
             arena = in_buffer(objects, buffer, FIELD_ARENA).node;
    struct range range = {in_buffer(objects, buffer, FIELD_ADDRESS).bits,
                          (uint32_t)in_buffer(objects, buffer, FIELD_CAPACITY).bits, buffer,
                          .is_view = base != buffer || arena, .is_held = is_held(objects, buffer)};
    bool is_garbage = objects->has_roots && strength_of(objects, buffer) == REACH_UNREACHABLE;
    if (!range.start || !range.bytes || in_buffer(objects, buffer, FIELD_ARRAY).node ||
        claim == CLAIM_FREED || is_closed(objects, arena) ||
        (cleaner && has_run(objects, base, cleaner)) || (range.is_view && !range.is_held) ||
        (is_garbage && !cleaner))
        return;
    range.kind =
        (uint8_t)(kind_of_buffer(objects, buffer, claim) | (range.is_held ? 0 : IS_COLLECTABLE));
    (void)PUSH(objects, *ranges, range);
}

/* An automatic arena's cleaner refers to it, so one that nothing reaches had to be closed by hand.
 * `budget` ends the lists of a damaged dump. */
static void add_blocks(struct objects *objects, uint32_t arena, enum meaning list, uint64_t *budget,
                       range_vec *ranges) {
    const struct rule *rule = rule_of(objects, arena, ROLE_ARENA);
    bool held = !objects->has_roots || is_held(objects, arena);
    unsigned fate = held                                               ? 0
                    : strength_of(objects, arena) == REACH_UNREACHABLE ? IS_LOST
                                                                       : IS_COLLECTABLE;
    for (uint32_t block = role_node(objects, arena, ROLE_ARENA, list);
         block && *budget && objects_ok(objects);
         block = value_meaning(objects, block, rule, FIELD_NEXT).node, --*budget) {
        bool is_mapped = role_value(objects, block, ROLE_ARENA_BLOCK, FIELD_FILE).type;
        struct range range = {role_value(objects, block, ROLE_ARENA_BLOCK, FIELD_ADDRESS).bits,
                              role_value(objects, block, ROLE_ARENA_BLOCK, FIELD_SIZE).bits, arena,
                              (uint8_t)((is_mapped ? MEMORY_MAPPED : MEMORY_ARENA) | fate),
                              .is_held = held};
        if (range.start && range.bytes)
            (void)PUSH(objects, *ranges, range);
    }
}

static void find_ranges(struct objects *objects, const struct map *claims, range_vec *ranges) {
    uint64_t budget = objects->nodes;
    FOR_EACH_INSTANCE (buffer, objects, ROLE_BUFFER)
        add_buffer(objects, buffer, claims, ranges);
    FOR_EACH_INSTANCE (arena, objects, ROLE_ARENA)
        if (!is_closed(objects, arena) && map_get(claims, arena) != CLAIM_POOLED) {
            add_blocks(objects, arena, FIELD_FIRST, &budget, ranges);
            add_blocks(objects, arena, FIELD_SECOND, &budget, ranges);
        }
    VEC_SORT(*ranges, compare_ranges);
}

/* A range that lies within an earlier one is a view of it. Pools have been counted already. */
static void tally_ranges(struct analysis *analysis, const range_vec *ranges, struct tally *tally) {
    uint64_t covered = 0;
    for (const struct range *range = ranges->items, *whole = range;
         range && range < ranges->items + ranges->count && objects_ok(analysis->objects); range++) {
        uint64_t end = range->start + range->bytes,
                 fresh = end > covered ? end - max_u64(covered, range->start) : 0;
        whole = fresh ? range : whole;
        covered = max_u64(covered, end);
        if ((whole->kind & KIND_MASK) == MEMORY_POOL)
            continue;
        struct share key = {whole->kind, whole->is_held ? owner_of(analysis, whole->node) : NULL};
        struct share *share = tally_add(analysis->objects, tally, key, fresh);
        share->more[MORE_VIEWS] += !fresh;
        share_consider(share, range->node, fresh);
    }
}

static struct memory_group group_of_share(struct objects *objects, const struct share *share) {
    return (struct memory_group){
        .kind = share->kind & KIND_MASK,
        .owner = share->owner,
        .example = share->example,
        .count = share->objects - share->more[MORE_VIEWS],
        .views = share->more[MORE_VIEWS],
        .bytes = share->bytes,
        .used_bytes = share->bytes,
        .is_collectable = share->kind & IS_COLLECTABLE,
        .is_lost = share->kind & IS_LOST,
        .has_cleaner = in_buffer(objects, share->example, FIELD_CLEANER).node != NO_NODE};
}

static const char *name_of_owner(const struct memory_group *group, bool wants_class) {
    const char *name = !group->owner ? NULL
                       : wants_class ? group->owner->declared_by
                                     : group->owner->name;
    return name ? name : "";
}

static int compare_groups(const void *left, const void *right) {
    const struct memory_group *a = left, *b = right;
    int order = compare_u64(a->kind == MEMORY_MODULE_IMAGE, b->kind == MEMORY_MODULE_IMAGE);
    order = order ? order : compare_u64(b->bytes, a->bytes);
    order = order ? order : strcmp(name_of_owner(a, true), name_of_owner(b, true));
    order = order ? order : strcmp(name_of_owner(a, false), name_of_owner(b, false));
    order = order ? order : compare_u64(a->is_collectable, b->is_collectable);
    order = order ? order : compare_u64(a->kind, b->kind);
    return order ? order : compare_u64(a->example, b->example);
}

/* The fields of these rules are statics. */
static struct memory_limit limit_in(struct objects *objects, struct object_class *cls,
                                    enum role role) {
    const struct rule *rule = fit_of(objects, cls, role).rule;
    uint32_t node = rule ? node_of(objects, cls->id) : NO_NODE;
    int64_t limit = integer_or(value_meaning(objects, node, rule, FIELD_CAPACITY), 0),
            used = integer_or(value_meaning(objects, node, rule, FIELD_USED), 0);
    return (struct memory_limit){limit > 0 ? (uint64_t)limit : 0, used > 0 ? (uint64_t)used : 0};
}

static void find_limits(struct objects *objects, struct off_heap *found) {
    for (uint32_t i = 0; i < objects->class_count && objects_ok(objects); i++) {
        struct object_class *cls = &objects->classes[i];
        if (!cls->is_listed)
            continue;
        struct memory_limit jvm = limit_in(objects, cls, ROLE_DIRECT_LIMIT),
                            library = limit_in(objects, cls, ROLE_POOL_LIMIT);
        found->jvm.limit_bytes = max_u64(found->jvm.limit_bytes, jvm.limit_bytes);
        found->jvm.reserved_bytes = max_u64(found->jvm.reserved_bytes, jvm.reserved_bytes);
        if (library.reserved_bytes > found->library.reserved_bytes)
            found->library = library;
    }
}

void find_off_heap(struct analysis *analysis, struct off_heap *found) {
    struct objects *objects = analysis->objects;
    CLEANUP(map_free) struct map claims = {0};
    FOR_EACH_INSTANCE (owner, objects, ROLE_BUFFER_OWNER)
        claim_for_owner(objects, owner, &claims);
    FOR_EACH_INSTANCE (image, objects, ROLE_MODULE_IMAGE)
        add_claim(objects, &claims, role_node(objects, image, ROLE_MODULE_IMAGE, FIELD_MEMORY),
                  CLAIM_MODULE_IMAGE);
    find_buffer_pools(analysis, found, &claims);

    range_vec ranges = {0};
    AUTO_TALLY struct tally tally = {0};
    find_ranges(objects, &claims, &ranges);
    tally_ranges(analysis, &ranges, &tally);
    VEC_FREE(ranges);
    for (size_t i = 0; i < tally.shares.count; i++)
        (void)PUSH(objects, found->groups, group_of_share(objects, &tally.shares.items[i]));

    VEC_SORT(found->groups, compare_groups);
    for (size_t i = 0; i < found->groups.count; i++)
        if (found->groups.items[i].kind == MEMORY_HEAP_POOL)
            map_put(&found->group_by_allocator, found->groups.items[i].pool.allocator, i,
                    &objects->error);
    find_limits(objects, found);
}

void off_heap_free(struct off_heap *found) {
    VEC_FREE(found->groups);
    map_free(&found->allocator_by_part);
    map_free(&found->group_by_allocator);
}

const struct memory_group *heap_pool_around(struct objects *objects, const struct off_heap *found,
                                            uint32_t node) {
    enum { MAX_DEPTH = 4 };
    for (int depth = 0; node && depth < MAX_DEPTH; depth++) {
        uint32_t allocator = map_get(&found->allocator_by_part, node),
                 index = map_get(&found->group_by_allocator,
                                 allocator == MAP_MISSING ? node : allocator);
        if (index != MAP_MISSING)
            return &found->groups.items[index];
        node = dominator_above(objects, node);
    }
    return NULL;
}
