/* Says what holds each suspect, and what is in it. */
#include "analysis/piles.h"

enum { LARGEST_CLASSES = 3 };
enum { MORE_RETAINED };                                   /* it counts twice what is nested */
enum { OF_APPLICATION = 1, OF_LOADER = 2, OF_CLASS = 4 }; /* the kinds of a share */

void suspects_free(suspect_vec *suspects) {
    for (size_t i = 0; i < suspects->count; i++)
        path_free(&suspects->items[i].path);
    VEC_FREE(*suspects);
}

static void sum_classes(struct analysis *analysis, const struct pile *piles, uint32_t number,
                        struct tally *tally) {
    struct objects *objects = analysis->objects;
    for (const struct pile *pile = piles; pile < piles + analysis->tables.tree.count; pile++) {
        if (pile->suspect != number)
            continue;
        struct object_class *cls = pile->row->cls;
        uint32_t kind = class_is(objects, cls, ROLE_LOADER)      ? OF_LOADER
                        : class_ancestor(cls, "java.lang.Class") ? OF_CLASS
                                                                 : is_application(objects, cls);
        struct share *share =
            tally_add(objects, tally, (struct share){kind, NULL, cls->name}, pile->row->bytes);
        share->objects += pile->row->objects + pile->row->folded - 1;
        share->more[MORE_RETAINED] += pile->retained;
    }
    tally_sort_by_bytes(tally);
}

/* Of the shares of those kinds, the one that retains most, if that is at least `least`. */
static const struct share *heaviest(const struct tally *tally, unsigned kinds, uint64_t least) {
    const struct share *best = NULL;
    for (size_t i = 0; i < tally->shares.count; i++) {
        const struct share *share = &tally->shares.items[i];
        if ((share->kind & kinds) &&
            share->more[MORE_RETAINED] >= (best ? best->more[MORE_RETAINED] + 1 : least))
            best = share;
    }
    return best;
}

/* The largest classes, and two that say more than their size: the application's class that holds
 * most, and the loader where classes hold the memory. */
static void choose_contents(const struct tally *tally, struct suspect *suspect) {
    uint64_t whole = suspect->retained_bytes;
    const struct share *own = heaviest(tally, OF_APPLICATION, whole / 100),
                       *loader = heaviest(tally, OF_CLASS | OF_LOADER, whole / 2)
                                     ? heaviest(tally, OF_LOADER, 0)
                                     : NULL;
    for (size_t i = 0, count = 0; i < tally->shares.count; i++) {
        const struct share *share = &tally->shares.items[i];
        if (!i || (i < LARGEST_CLASSES && share->bytes >= whole / 100) || share == own ||
            share == loader)
            suspect->contents[count++] = *share;
    }
    suspect->kind = loader ? SUSPECT_LOADERS : SUSPECT_PLAIN;
}

/* Threads and the like are held by nothing of note, but what fills them may be. */
static uint32_t node_to_explain(struct analysis *analysis, const struct pile *piles,
                                uint32_t rank) {
    struct objects *objects = analysis->objects;
    uint32_t node = piles[rank].node;
    const struct link *owner = best_owner_of(analysis, node, NULL);
    if (owner && !rule_of(objects, node, ROLE_THREAD) &&
        !rule_of(objects, node, ROLE_THREAD_LOCAL_MAP) &&
        !rule_of(objects, node, ROLE_THREAD_LOCAL_ENTRY))
        return node;
    for (uint32_t child; (child = piles[rank].first_child) && piles[child].node &&
                         piles[child].retained * 2 >= piles[rank].retained;
         rank = child) {
        const struct link *inner = best_owner_of(analysis, piles[child].node, NULL);
        if (inner && inner != owner)
            return piles[child].node;
    }
    return node;
}

static enum suspect_kind kind_by_path(struct objects *objects, const struct path *path) {
    enum suspect_kind kind = SUSPECT_PLAIN;
    for (size_t i = 1; i < path->steps.count; i++) {
        uint32_t node = path->steps.items[i].node;
        if (rule_of(objects, node, ROLE_THREAD_LOCAL_MAP))
            return SUSPECT_THREAD_LOCAL;
        if (role_node(objects, path->steps.items[i - 1].node, ROLE_EXECUTOR, FIELD_QUEUE) == node)
            kind = SUSPECT_QUEUE;
    }
    return kind;
}

void find_suspects(struct analysis *analysis, suspect_vec *suspects) {
    struct objects *objects = analysis->objects;
    AUTO_BIG struct pile *piles = find_piles(analysis, suspects);
    for (uint32_t i = 0; piles && i < suspects->count && objects_ok(objects); i++) {
        struct suspect *suspect = &suspects->items[i];
        AUTO_TALLY struct tally classes = {0};
        sum_classes(analysis, piles, i + 1, &classes);
        choose_contents(&classes, suspect);
        path_to(analysis, node_to_explain(analysis, piles, suspect->row), &suspect->path);
        suspect->kind = suspect->kind ? suspect->kind : kind_by_path(objects, &suspect->path);
        suspect->items = suspect->objects == 1 ? collection_count(objects, suspect->node) : -1;
    }
    if (suspects->count && has_allocation_traces(objects))
        find_allocating_lines(analysis, suspects);
}
