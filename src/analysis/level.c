#include "analysis/level.h"

#include <string.h>

#include "base/sort.h"

enum {
    MANY_SIBLINGS = 10,            /* so many share a row */
    LARGE_SHARE = 20,              /* but one that retains 1/20 of their parent has its own */
    NEAR_NODES = 2 * CHUNK_VALUES, /* so near that their chunks are likely to be unpacked */
};

/* Ascending keys go by size, largest first, and then by node. */
static uint64_t key_by_size(uint64_t retained, uint32_t node) {
    return (UINT32_MAX - min_u64(retained / SIZE_UNIT, UINT32_MAX)) << 32 | node;
}

static int by_value(const void *left, const void *right) {
    return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

void sort_keys(struct objects *objects, u64_vec *keys) {
    enum { FEW_KEYS = 1000 };
    if (keys->count < FEW_KEYS)
        VEC_SORT(*keys, by_value);
    else if (objects_ok(objects))
        sort_by_bits(keys, 0, 64, &objects->error);
}

/* The members of one class name that are held in one way. */
struct kin {
    struct level_row totals;
    u64_vec keys;
    const void *tie; /* by which the first is held */
};

struct gathering {
    struct analysis *analysis;
    struct fold fold;
    VEC(struct kin) kins;
    struct map kin_by_class, kin_by_name;
    u64_vec near, far; /* folded nodes whose children are still to come */
    uint64_t member_count;
};

static void gathering_free(struct gathering *all) {
    for (size_t i = 0; i < all->kins.count; i++)
        VEC_FREE(all->kins.items[i].keys);
    VEC_FREE(all->kins);
    map_free(&all->kin_by_class);
    map_free(&all->kin_by_name);
    VEC_FREE(all->near);
    VEC_FREE(all->far);
}

/* By name, so that the copies of a class in several loaders are alike. NULL on failure. */
static struct kin *kin_of(struct gathering *all, const struct object_class *cls, enum way way) {
    struct objects *objects = all->analysis->objects;
    uint64_t key = (uint64_t)cls->index << 8 | way;
    uint32_t index = map_get(&all->kin_by_class, key);
    if (index != MAP_MISSING)
        return &all->kins.items[index];
    uint64_t name = hash_add_text(way, cls->name);
    if ((index = map_get(&all->kin_by_name, name)) == MAP_MISSING) {
        index = (uint32_t)all->kins.count;
        if (!PUSH(objects, all->kins, (struct kin){{.way = way, .is_held_alike = true}}) ||
            !map_put(&all->kin_by_name, name, index, &objects->error))
            return NULL;
    }
    return map_put(&all->kin_by_class, key, index, &objects->error) ? &all->kins.items[index]
                                                                    : NULL;
}

/* Equal for the edges that read the same. */
static const void *tie_of(struct analysis *analysis, enum way way, struct edge edge) {
    char unused[16]; /* the ties of the JVM have names of their own */
    if (way == WAY_OF_JVM)
        return edge_name(analysis->objects, edge, unused);
    return way == WAY_FIELD ? link_of_edge(analysis, edge) : NULL;
}

static void gather(struct gathering *all, uint32_t parent, uint32_t node) {
    struct objects *objects = all->analysis->objects;
    struct edge edge;
    enum way way = way_of(all->analysis, &all->fold, node, &edge);
    const void *tie = tie_of(all->analysis, way, edge);
    uint64_t bytes = bytes_of(objects, node), retained = retained_by(objects, node);
    struct kin *kin = kin_of(all, class_of(objects, node), way);
    if (!kin || !PUSH(objects, kin->keys, key_by_size(retained, node)))
        return;
    kin->tie = kin->totals.objects++ ? kin->tie : tie;
    kin->totals.is_held_alike &= kin->tie == tie;
    kin->totals.bytes += bytes;
    kin->totals.retained_bytes += way_is_folded(way) ? bytes : retained;
    u64_vec *next = llabs((int64_t)node - parent) < NEAR_NODES ? &all->near : &all->far;
    if (way_is_folded(way) && retained > bytes)
        (void)PUSH(objects, *next, node);
    if (++all->member_count > objects->nodes)
        error_record(&objects->error, ERROR_INPUT,
                     "the database is damaged in its dominator tree; import the dump again");
}

static void gather_children(struct gathering *all, uint32_t parent) {
    struct objects *objects = all->analysis->objects;
    FOR_EACH_NODE (node, objects, COLUMN_DOMINATED_START, parent)
        if (parent || strength_of(objects, node) != REACH_UNREACHABLE)
            gather(all, parent, node);
}

/* The nodes that lie far from their parent wait for the next round, so that each round reads the
 * database in order. */
static void gather_level(struct gathering *all) {
    struct objects *objects = all->analysis->objects;
    gather_children(all, all->fold.node);
    while (objects_ok(objects) && (all->near.count || all->far.count)) {
        if (all->near.count) {
            gather_children(all, (uint32_t)all->near.items[--all->near.count]);
            continue;
        }
        u64_vec round = all->far;
        all->far = all->near;
        all->near = round;
        sort_keys(objects, &all->near);
    }
}

typedef VEC(struct level_row) row_vec;

/* `rest.first` is the place of the kin's first member. */
static void add_rows(struct objects *objects, row_vec *rows, const struct kin *kin,
                     struct level_row rest, uint64_t whole) {
    for (size_t i = 0; rest.objects && !way_is_folded(rest.way); i++) {
        uint32_t node = (uint32_t)kin->keys.items[i];
        struct level_row own = {
            rest.first, 1, bytes_of(objects, node), retained_by(objects, node), rest.way, true};
        if ((rest.objects >= MANY_SIBLINGS && own.retained_bytes < whole / LARGE_SHARE) ||
            !PUSH(objects, *rows, own))
            break;
        rest.first++;
        rest.objects--;
        rest.bytes -= own.bytes;
        rest.retained_bytes -= own.retained_bytes;
    }
    if (rest.objects)
        (void)PUSH(objects, *rows, rest);
}

static int by_size(const void *left, const void *right) {
    const struct level_row *a = left, *b = right;
    int order = compare_u64(b->retained_bytes, a->retained_bytes);
    return order ? order : compare_u64(a->first, b->first);
}

/* A level as a memo. The members follow the rows. */
struct packed_level {
    size_t row_count;
    struct level_row rows[];
};

static const struct packed_level *pack(struct gathering *all, const row_vec *rows) {
    struct objects *objects = all->analysis->objects;
    size_t bytes = sizeof(struct packed_level) + rows->count * sizeof *rows->items +
                   all->member_count * sizeof(uint32_t);
    struct packed_level *level = objects_ok(objects) ? big_new(bytes, 1, &objects->error) : NULL;
    if (!level)
        return NULL;
    for (; level->row_count < rows->count; level->row_count++)
        level->rows[level->row_count] = rows->items[level->row_count];
    uint32_t *member = (uint32_t *)(level->rows + rows->count);
    for (size_t k = 0; k < all->kins.count; k++)
        for (size_t i = 0; i < all->kins.items[k].keys.count; i++)
            *member++ = (uint32_t)all->kins.items[k].keys.items[i];
    return memo_keep(&objects->memos, MEMO_LEVEL, all->fold.node, level, bytes);
}

static const struct packed_level *make_level(struct analysis *analysis, uint32_t node) {
    struct objects *objects = analysis->objects;
    CLEANUP(gathering_free) struct gathering all = {analysis, fold_of(objects, node)};
    gather_level(&all);
    uint64_t whole = 0;
    for (size_t i = 0; i < all.kins.count; i++)
        whole += all.kins.items[i].totals.retained_bytes;
    row_vec rows = {0};
    for (uint32_t i = 0, first = 0; i < all.kins.count && objects_ok(objects); i++) {
        struct kin *kin = &all.kins.items[i];
        sort_keys(objects, &kin->keys);
        kin->totals.first = first;
        first += kin->totals.objects;
        add_rows(objects, &rows, kin, kin->totals, whole);
    }
    VEC_SORT(rows, by_size);
    const struct packed_level *level = pack(&all, &rows);
    VEC_FREE(rows);
    return level;
}

struct level level_of(struct analysis *analysis, uint32_t node) {
    const struct packed_level *level = memo_find(&analysis->objects->memos, MEMO_LEVEL, node);
    if (!level && !(level = make_level(analysis, node)))
        return (struct level){0};
    return (struct level){(uint32_t)level->row_count, level->rows,
                          (const uint32_t *)(level->rows + level->row_count)};
}

/* The memo starts with the count. */
static const uint32_t *sort_children(struct objects *objects, uint32_t node) {
    u64_vec keys = {0};
    FOR_EACH_NODE (child, objects, COLUMN_DOMINATED_START, node)
        (void)PUSH(objects, keys,
                   key_by_size(objects->has_roots ? retained_by(objects, child) : 0, child));
    sort_keys(objects, &keys);
    size_t count = keys.count;
    uint32_t *sorted =
        objects_ok(objects) ? big_new(count + 1, sizeof *sorted, &objects->error) : NULL;
    for (size_t i = 0; sorted && i < count; i++)
        sorted[++sorted[0]] = (uint32_t)keys.items[i];
    VEC_FREE(keys);
    return sorted ? memo_keep(&objects->memos, MEMO_CHILDREN, node, sorted, count * sizeof *sorted)
                  : NULL;
}

const uint32_t *children_by_size(struct objects *objects, uint32_t node, uint32_t *count) {
    const uint32_t *sorted = memo_find(&objects->memos, MEMO_CHILDREN, node);
    sorted = sorted ? sorted : sort_children(objects, node);
    *count = sorted ? sorted[0] : 0;
    return sorted ? sorted + 1 : NULL;
}
