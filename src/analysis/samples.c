#include "analysis/samples.h"

#include <string.h>

enum {
    SMALLEST_PART = 1000, /* of the heap; a smaller row counts as its parent's */
    PICKS_IN_HEAP = 400,
    LEAST_PICKS = 4,
    MOST_PICKS = 48,
    CHILDREN_SEEN = 64,
    MAX_DESCENT = 24,
};

/* A row of objects that are picked from. */
struct picking {
    uint32_t rank;
    uint64_t step, passed; /* bytes between picks, and since the last */
    bool is_done;
};

struct sampler {
    struct objects *objects;
    struct tables *tables;
    const struct tree_row *rows;
    uint64_t
        *weights; /* by rank: its bytes without what the collector may take, or other samples do */
    uint64_t live_bytes;
    sample_vec *samples;
    VEC(struct picking) pickings;
};

/* What waits for a finalizer does not count as free: a backlog of those is a leak. */
static bool collector_may_free(struct objects *objects, uint32_t node) {
    enum reachability strength = strength_of(objects, node);
    return strength == REACH_SOFT || strength == REACH_WEAK || strength == REACH_PHANTOM;
}

static bool is_notable(const struct sampler *sampler, uint32_t rank) {
    return sampler->rows[rank].retained >= max_u64(sampler->live_bytes / SMALLEST_PART, 1);
}

/* From the last row up, so that children come before their parent. Until a row's own turn, its
 * weight sums what the collector may free below it. */
static void weigh_rows(struct sampler *sampler, size_t count) {
    for (uint32_t rank = (uint32_t)count; rank-- > 1;) {
        const struct tree_row *row = &sampler->rows[rank];
        uint64_t freed =
            is_notable(sampler, rank) &&
                    collector_may_free(sampler->objects, node_of(sampler->objects, row->id))
                ? row->retained
                : min_u64(sampler->weights[rank], row->retained);
        sampler->weights[rank] = row->retained - freed;
        sampler->weights[row->parent] += freed;
    }
}

/* Goes down through the heaviest children, so that the sample's path shows what is in it. */
static uint32_t heavy_leaf(struct objects *objects, uint32_t node) {
    for (int depth = 0; depth < MAX_DESCENT; depth++) {
        struct span span = list_of(objects, COLUMN_DOMINATED_START, node);
        uint32_t best = NO_NODE;
        for (uint64_t step = (span.end - span.next) / CHILDREN_SEEN + 1; span.next < span.end;
             span.next += step) {
            uint32_t child = stored_node(objects, COLUMN_DOMINATED, span.next);
            if (retained_by(objects, child) > retained_by(objects, best) &&
                !collector_may_free(objects, child))
                best = child;
        }
        if (!best)
            break;
        node = best;
    }
    return node;
}

static void add_member(struct sampler *sampler, uint32_t rank, uint32_t node, uint64_t weight,
                       bool is_guess) {
    uint64_t copies = is_guess ? weight / max_u64(retained_by(sampler->objects, node), 1)
                               : sampler->rows[rank].objects;
    (void)PUSH(sampler->objects, *sampler->samples,
               (struct sample){heavy_leaf(sampler->objects, node), weight, max_u64(copies, 1), 0,
                               rank, node, is_guess});
}

/* Roots that the import restored have one holder, as the items of a collection do. */
static bool has_only_restored_roots(const struct sampler *sampler, const struct tree_row *row) {
    struct objects *objects = sampler->objects;
    const char *kind = root_kind_of(sampler->tables, node_of(objects, row->id));
    if (!kind || (strcmp(kind, ROOT_CLASS_VALUE) != 0 && strcmp(kind, ROOT_VIRTUAL_FRAME) != 0))
        return false;
    FOR_EACH_NODE (node, objects, COLUMN_DOMINATED_START, NO_NODE)
        if (class_of(objects, node) == row->cls && path_parent_of(objects, node))
            return false;
    return true;
}

/* What a collection shares among its own parts stays in it, so there the largest will do. */
static bool is_mixed(const struct sampler *sampler, const struct tree_row *row) {
    struct object_class *above = sampler->rows[row->parent].cls;
    return !row->parent || strcmp(row->field, "<local>") == 0 ||
           (strcmp(row->field, "<shared>") == 0 &&
            !class_is(sampler->objects, above, ROLE_COLLECTION) &&
            !is_part(sampler->objects, above));
}

static uint64_t key_of(const char *class_name, bool is_local) {
    return hash_add_text(is_local, class_name);
}

/* Of the pickings with the parent of the `first`, two for each class: that of its shared objects,
 * and that of its locals. */
static uint32_t *pickings_by_class(struct sampler *sampler, size_t first) {
    struct objects *objects = sampler->objects;
    uint32_t rank = sampler->rows[sampler->pickings.items[first].rank].parent;
    CLEANUP(map_free) struct map by_key = {0};
    for (size_t i = first; i < sampler->pickings.count; i++) {
        const struct tree_row *row = &sampler->rows[sampler->pickings.items[i].rank];
        if (row->parent == rank)
            map_put(&by_key, key_of(row->cls->name, row->field[0] && row->field[1] == 'l'), i,
                    &objects->error);
    }
    size_t count = 2 * (size_t)objects->class_count;
    uint32_t *by_class = big_new(count, sizeof *by_class, &objects->error);
    for (size_t i = 0; by_class && i < count; i++)
        if (objects->classes[i / 2].is_listed)
            by_class[i] = map_get(&by_key, key_of(objects->classes[i / 2].name, i % 2));
    return by_class;
}

/* One pass over the parent's children serves all its rows, from `first` on. */
static void pick_below(struct sampler *sampler, size_t first) {
    struct objects *objects = sampler->objects;
    uint32_t rank = sampler->rows[sampler->pickings.items[first].rank].parent,
             parent = rank ? node_of(objects, sampler->rows[rank].id) : NO_NODE;
    bool is_thread = rule_of(objects, parent, ROLE_THREAD);
    AUTO_BIG uint32_t *by_class = pickings_by_class(sampler, first);
    if (!by_class)
        return;
    FOR_EACH_NODE (node, objects, COLUMN_DOMINATED_START, parent) {
        const struct object_class *cls = class_of(objects, node);
        const uint32_t *own = cls->is_listed ? &by_class[2 * (size_t)cls->index] : NULL;
        if (!own || (own[0] == MAP_MISSING && own[1] == MAP_MISSING))
            continue;
        uint64_t bytes = retained_by(objects, node);
        bool is_direct = parent && bytes && path_parent_of(objects, node) == parent;
        uint32_t index = bytes && bytes <= sampler->live_bytes / 100 && (!is_direct || is_thread)
                             ? own[is_direct]
                             : MAP_MISSING;
        if (index == MAP_MISSING)
            continue;
        struct picking *picking = &sampler->pickings.items[index];
        uint64_t *left = &sampler->weights[picking->rank],
                 steps = (picking->passed += bytes) / picking->step;
        uint64_t weight = min_u64(steps * picking->step, *left);
        picking->passed %= picking->step;
        weight = *left - weight < picking->step ? *left : weight;
        if (!steps || !weight)
            continue;
        *left -= weight;
        if (!collector_may_free(objects, node))
            add_member(sampler, picking->rank, node, weight, true);
    }
    for (size_t i = first; i < sampler->pickings.count; i++)
        sampler->pickings.items[i].is_done |=
            sampler->rows[sampler->pickings.items[i].rank].parent == rank;
}

static void pick_members(struct sampler *sampler) {
    for (size_t i = 0; i < sampler->pickings.count && objects_ok(sampler->objects); i++) {
        uint32_t rank = sampler->pickings.items[i].rank;
        if (!sampler->pickings.items[i].is_done)
            pick_below(sampler, i);
        if (sampler->weights[rank]) /* members that hang from a folded chain are not met */
            add_member(sampler, rank, node_of(sampler->objects, sampler->rows[rank].id),
                       sampler->weights[rank], true);
    }
}

static void add_group(struct sampler *sampler, uint32_t rank) {
    uint64_t weight = sampler->weights[rank], picks = weight * PICKS_IN_HEAP / sampler->live_bytes;
    const struct tree_row *row = &sampler->rows[rank];
    if (!is_mixed(sampler, row) ||
        (!row->parent && picks >= LEAST_PICKS && has_only_restored_roots(sampler, row))) {
        add_member(sampler, rank, node_of(sampler->objects, row->id), weight, false);
    } else if (picks >= LEAST_PICKS) {
        uint64_t step = weight / min_u64(picks, MOST_PICKS);
        (void)PUSH(sampler->objects, sampler->pickings, (struct picking){rank, step, step / 2});
    }
}

/* Only the rows of single objects are gone into. Each keeps the weight that its children leave. */
static void add_rows(struct sampler *sampler, size_t count, uint8_t *is_open) {
    is_open[0] = true;
    for (uint32_t rank = 1; rank < count; rank++) {
        const struct tree_row *row = &sampler->rows[rank];
        uint64_t weight = sampler->weights[rank];
        if (!is_open[row->parent] || !is_notable(sampler, rank) || !weight)
            continue;
        size_t before = sampler->samples->count + sampler->pickings.count;
        if (!(is_open[rank] = row->objects == 1))
            add_group(sampler, rank);
        if (is_open[rank] || sampler->samples->count + sampler->pickings.count > before)
            sampler->weights[row->parent] -= min_u64(weight, sampler->weights[row->parent]);
    }
    for (uint32_t rank = 1; rank < count; rank++) {
        uint32_t node = is_open[rank] ? node_of(sampler->objects, sampler->rows[rank].id) : NO_NODE;
        if (node)
            (void)PUSH(sampler->objects, *sampler->samples,
                       (struct sample){node, sampler->weights[rank], 1, 0, rank, node});
    }
}

void sample_heap(struct analysis *analysis, sample_vec *samples) {
    struct objects *objects = analysis->objects;
    size_t count = analysis->tables.tree.count;
    AUTO_BIG uint64_t *weights = big_new(count, sizeof *weights, &objects->error);
    AUTO_BIG uint8_t *is_open = big_new(count, 1, &objects->error);
    if (!objects_ok(objects))
        return;
    struct sampler sampler = {objects,
                              &analysis->tables,
                              analysis->tables.tree.items,
                              weights,
                              analysis->tables.tree.items->retained,
                              samples};
    weigh_rows(&sampler, count);
    add_rows(&sampler, count, is_open);
    pick_members(&sampler);
    VEC_FREE(sampler.pickings);
}
