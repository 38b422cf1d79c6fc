#include "analysis/owners.h"
#include "analysis/samples.h"
#include "analysis/suspect_lines.h"
#include "base/sort.h"

enum {
    LEAST_BYTES = 4 << 20, /* a JVM's own start-up leaves less than this in any one place */
    LEAST_PERCENT = 10,
    LEAST_PERCENT_BESIDE = 100 / MAX_SUSPECTS, /* where there is a larger one */
    LARGEST_CLASSES = 3,
};
enum { MORE_RETAINED };           /* it counts twice what is nested */
enum { OF_LOADER = 4, OF_CLASS }; /* the kind of a share is one of these, or else its tier */

void suspects_free(suspect_vec *suspects) {
    for (size_t i = 0; i < suspects->count; i++)
        path_free(&suspects->items[i].path);
    VEC_FREE(*suspects);
}

static uint32_t kind_of_class(struct objects *objects, struct object_class *cls) {
    return class_is(objects, cls, ROLE_LOADER)      ? OF_LOADER
           : class_ancestor(cls, "java.lang.Class") ? OF_CLASS
                                                    : tier_of(objects, cls);
}

/* A row of the stored tree counts by the part of its samples that the suspect has. A row that has
 * no sample goes with its parent. */
static void sum_classes(struct analysis *analysis, const sample_vec *samples, uint32_t number,
                        struct tally *tally) {
    struct objects *objects = analysis->objects;
    const struct tree_row *rows = analysis->tables.tree.items;
    AUTO_BIG struct {
        double own, all;
    } *parts = big_new(analysis->tables.tree.count, sizeof *parts, &objects->error);
    for (size_t i = 0; parts && i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        parts[sample->row].own += sample->pile == number ? (double)sample->weight + 1 : 0;
        parts[sample->row].all += (double)sample->weight + 1;
    }
    for (uint32_t rank = 1; parts && rank < analysis->tables.tree.count; rank++) {
        const struct tree_row *row = &rows[rank];
        double part = parts[rank].own =
            parts[rank].all > 0 ? parts[rank].own / parts[rank].all : parts[row->parent].own;
        uint64_t count = (uint64_t)(part * (double)(row->objects + row->folded));
        if (!count)
            continue;
        struct share *share = tally_add(
            objects, tally, (struct share){kind_of_class(objects, row->cls), NULL, row->cls->name},
            (uint64_t)(part * (double)row->bytes));
        share->objects += count - 1;
        share->more[MORE_RETAINED] += (uint64_t)(part * (double)row->retained);
    }
    tally_sort_by_bytes(tally);
}

/* Of the shares of that kind, the one that retains most, if that is at least `least`. */
static const struct share *heaviest(const struct tally *tally, uint32_t kind, uint64_t least,
                                    uint64_t least_objects) {
    const struct share *best = NULL;
    for (size_t i = 0; i < tally->shares.count; i++) {
        const struct share *share = &tally->shares.items[i];
        if (share->kind == kind && share->objects >= least_objects &&
            share->more[MORE_RETAINED] >= (best ? best->more[MORE_RETAINED] + 1 : least))
            best = share;
    }
    return best;
}

/* The application's class says most even where it is small, as an entity is beside its strings, if
 * there are many of it. */
static const struct share *main_share(const struct tally *tally, const struct suspect *suspect) {
    enum { MANY = 100 };
    uint64_t many = suspect->items > 0 ? max_u64((uint64_t)suspect->items / 4, 2) : MANY;
    const struct share *best = heaviest(tally, TIER_APPLICATION, suspect->bytes / 100, 2);
    best = best ? best : heaviest(tally, TIER_APPLICATION, 0, many);
    best = best ? best : heaviest(tally, TIER_APPLICATION, suspect->bytes / 100, 1);
    return best ? best : heaviest(tally, TIER_LIBRARY, suspect->bytes / 10, 2);
}

/* The largest classes, and two that say more than their size: the main one, and the loader where
 * classes hold the memory. */
static void choose_contents(const struct tally *tally, struct suspect *suspect) {
    uint64_t whole = suspect->bytes;
    const struct share *own = main_share(tally, suspect),
                       *loader = heaviest(tally, OF_CLASS, whole / 2, 1) ||
                                         heaviest(tally, OF_LOADER, whole / 2, 1)
                                     ? heaviest(tally, OF_LOADER, 0, 1)
                                     : NULL;
    for (size_t i = 0, count = 0; i < tally->shares.count; i++) {
        const struct share *share = &tally->shares.items[i];
        if (!i || (i < LARGEST_CLASSES && share->bytes >= whole / 100) || share == own ||
            share == loader)
            suspect->contents[count++] = *share;
    }
    suspect->main_class = own ? *own : (struct share){0};
    suspect->kind = loader ? SUSPECT_LOADERS : SUSPECT_PLAIN;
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

/* A pile with its path, and with what it has taken from smaller piles of the same owner. */
struct owned {
    struct pile pile;
    uint32_t number; /* among the piles, from 1 */
    uint64_t bytes;
    struct path path;
};

static int by_bytes(const void *left, const void *right) {
    const struct owned *a = left, *b = right;
    return a->bytes != b->bytes ? compare_u64(b->bytes, a->bytes)
                                : compare_u64(a->number, b->number);
}

/* A thread's map of values has no owner, but the values in it do. */
static void find_path(struct analysis *analysis, struct owned *owned) {
    bool is_of_thread = rule_of(analysis->objects, owned->pile.node, ROLE_THREAD_LOCAL_MAP);
    path_to(analysis, is_of_thread && owned->pile.inner ? owned->pile.inner : owned->pile.node,
            &owned->path);
}

static void renumber(sample_vec *samples, uint32_t from, uint32_t to) {
    for (size_t i = 0; i < samples->count; i++)
        samples->items[i].pile = samples->items[i].pile == from ? to : samples->items[i].pile;
}

/* Two locals of one frame have the same link, but are two structures. */
static bool have_one_owner(const struct path *a, const struct path *b) {
    if (!a->owner || a->owner != b->owner)
        return false;
    return a->owner->kind != LINK_LOCAL || a->steps.count < 2 || b->steps.count < 2 ||
           a->steps.items[0].node != b->steps.items[0].node ||
           a->steps.items[1].node == b->steps.items[1].node;
}

static void merge_by_owner(struct owned *all, size_t count, sample_vec *samples) {
    qsort(all, count, sizeof *all, by_bytes);
    for (size_t i = 0; i < count; i++) {
        size_t larger = 0;
        while (larger < i &&
               !(all[larger].bytes && have_one_owner(&all[larger].path, &all[i].path)))
            larger++;
        if (larger == i)
            continue;
        all[larger].bytes += all[i].bytes;
        all[i].bytes = 0;
        renumber(samples, all[i].number, all[larger].number);
    }
    qsort(all, count, sizeof *all, by_bytes);
}

/* A few picked objects would make an exact size an estimate, and add little. */
static uint64_t settle_guesses(struct owned *owned, sample_vec *samples) {
    uint64_t guessed = 0;
    for (size_t i = 0; i < samples->count; i++)
        guessed += samples->items[i].pile == owned->number && samples->items[i].is_guess
                       ? samples->items[i].weight
                       : 0;
    if (guessed >= owned->bytes / 20)
        return guessed;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].pile == owned->number && samples->items[i].is_guess)
            samples->items[i].pile = 0;
    owned->bytes -= guessed;
    return 0;
}

/* Goes up from the node to the object that is shared, and looks at what refers to that. */
static const struct link *owner_besides(struct analysis *analysis, uint32_t node,
                                        const struct link *owner) {
    enum { MAX_STEPS = 64, MAX_REFERRERS = 8 };
    struct objects *objects = analysis->objects;
    for (int i = 0;
         i < MAX_STEPS && dominator_above(objects, node) == path_parent_of(objects, node); i++)
        node = path_parent_of(objects, node);
    struct span span = referrers_of(objects, node);
    struct edge edge;
    for (int i = 0; i < MAX_REFERRERS && next_referrer(objects, &span, &edge); i++) {
        const struct link *other = strength_of(objects, edge.holder) == REACH_STRONG &&
                                           is_part(objects, class_of(objects, edge.holder)) &&
                                           !dominates(objects, node, edge.holder)
                                       ? owner_of(analysis, edge.holder)
                                       : NULL;
        if (other && other != owner && other->tier == TIER_APPLICATION && other->kind != LINK_LOCAL)
            return other;
    }
    return NULL;
}

/* Asks of the heaviest sample that has several holders. */
static const struct link *other_holder(struct analysis *analysis, const struct suspect *suspect,
                                       const sample_vec *samples, uint32_t pile) {
    const struct sample *shared = NULL;
    for (const struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++)
        if (sample->pile == pile && sample->is_guess &&
            (!shared || sample->weight > shared->weight))
            shared = sample;
    return shared && 2 * suspect->estimated_bytes >= suspect->bytes
               ? owner_besides(analysis, shared->node, suspect->path.owner)
               : NULL;
}

static int64_t items_in(struct objects *objects, uint32_t node) {
    return collection_can_be_listed(objects, node) ? (int64_t)collection_size(objects, node)
                                                   : collection_count(objects, node);
}

static void add_suspect(struct analysis *analysis, struct owned *owned, sample_vec *samples,
                        suspect_vec *suspects) {
    struct objects *objects = analysis->objects;
    const struct pile *pile = &owned->pile;
    uint64_t guessed = settle_guesses(owned, samples);
    struct suspect suspect = {SUSPECT_PLAIN,
                              pile->node,
                              pile->inner,
                              pile->objects,
                              owned->bytes,
                              guessed,
                              pile->objects == 1 ? items_in(objects, pile->node) : -1,
                              pile->is_diffuse || pile->weight < owned->bytes / 10,
                              owned->path,
                              .through = pile->through,
                              .kept = pile->kept};
    AUTO_TALLY struct tally classes = {0};
    sum_classes(analysis, samples, owned->number, &classes);
    choose_contents(&classes, &suspect);
    suspect.also_held_by = other_holder(analysis, &suspect, samples, owned->number);
    suspect.kind = suspect.kind ? suspect.kind : kind_by_path(objects, &suspect.path);
    if (PUSH(objects, *suspects, suspect))
        owned->path = (struct path){0};
}

static void number_by_suspect(sample_vec *samples, const struct owned *all, size_t suspects) {
    for (struct sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        size_t i = 0;
        while (i < suspects && all[i].number != sample->pile)
            i++;
        sample->pile = i < suspects ? (uint32_t)i + 1 : 0;
    }
}

static void choose_suspects(struct analysis *analysis, const pile_vec *piles, sample_vec *samples,
                            uint64_t live_bytes, suspect_vec *suspects) {
    AUTO_BIG struct owned *all = big_new(piles->count, sizeof *all, &analysis->objects->error);
    if (!all)
        return;
    for (uint32_t i = 0; i < piles->count; i++) {
        all[i] = (struct owned){piles->items[i], i + 1, piles->items[i].weight};
        find_path(analysis, &all[i]);
    }
    merge_by_owner(all, piles->count, samples);
    for (size_t i = 0;
         i < min_u64(piles->count, MAX_SUSPECTS) && all[i].bytes >= LEAST_BYTES &&
         all[i].bytes * 100 >= live_bytes * (i ? LEAST_PERCENT_BESIDE : LEAST_PERCENT);
         i++)
        add_suspect(analysis, &all[i], samples, suspects);
    number_by_suspect(samples, all, suspects->count);
    for (size_t i = 0; i < piles->count; i++)
        path_free(&all[i].path);
}

uint64_t find_suspects(struct analysis *analysis, suspect_vec *suspects) {
    sample_vec samples = {0};
    pile_vec piles = {0};
    read_tree(&analysis->tables);
    uint64_t live_bytes = objects_ok(analysis->objects) ? analysis->tables.tree.items->retained : 0;
    if (live_bytes >= LEAST_BYTES)
        sample_heap(analysis, &samples);
    find_piles(analysis, &samples, live_bytes / 100, live_bytes / LEAST_PERCENT, &piles);
    if (piles.count)
        choose_suspects(analysis, &piles, &samples, live_bytes, suspects);
    if (suspects->count && has_allocation_traces(analysis->objects))
        find_allocating_lines(analysis, &samples, suspects);
    VEC_FREE(samples);
    VEC_FREE(piles);
    return live_bytes;
}
