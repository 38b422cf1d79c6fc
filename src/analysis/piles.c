#include "analysis/piles.h"

#include "analysis/stops.h"
#include "analysis/tally.h"

enum {
    TOGETHER_PERCENT = 70, /* of the weight, with one object among many of its kind */
    FEW = 32,              /* structures, such as shards, in each of which things may pile up */
    MANY_TIMES_MORE = 16,
    MAX_DEPTH = 100,
};

/* A sample, with its stop at the depth in hand. */
struct member {
    struct sample *sample;
    uint32_t stop, shape;
};

/* Members that have the same path so far. */
struct group {
    struct member *members;
    size_t count;
};

struct finder {
    struct objects *objects;
    struct stops stops;
    pile_vec *piles;
    uint64_t least, least_diffuse;
    uint32_t *samples_at; /* by stop: how many pass it */
};

static const struct stop *stop_at(const struct finder *finder, uint32_t number) {
    return &finder->stops.all.items[number];
}

static uint64_t free_weight(struct group group) {
    uint64_t weight = 0;
    for (size_t i = 0; i < group.count; i++)
        weight += group.members[i].sample->pile ? 0 : group.members[i].sample->weight;
    return weight;
}

static int by_step(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    int order = compare_u64((uint64_t)a->shape << 32 | a->stop, (uint64_t)b->shape << 32 | b->stop);
    return order ? order : (a->sample > b->sample) - (a->sample < b->sample);
}

/* Sorts the members by their stop at that depth. Those whose path has ended come first. */
static void sort_at(const struct finder *finder, struct group group, uint32_t depth) {
    for (struct member *member = group.members; member < group.members + group.count; member++) {
        uint32_t stop = member->sample->stop;
        while (stop_at(finder, stop)->depth > depth)
            stop = stop_at(finder, stop)->parent;
        member->stop = stop_at(finder, stop)->depth == depth ? stop : 0;
        member->shape = stop_at(finder, member->stop)->shape;
    }
    qsort(group.members, group.count, sizeof *group.members, by_step);
}

/* Takes from the front of `rest` the members that have one shape, or with `by_stop` one object. */
static struct group next_run(struct group *rest, bool by_stop) {
    struct group run = {rest->members};
    while (run.count < rest->count && run.members[run.count].shape == run.members->shape &&
           (!by_stop || run.members[run.count].stop == run.members->stop))
        run.count++;
    *rest = (struct group){rest->members + run.count, rest->count - run.count};
    return run;
}

static struct group heaviest_run(struct group rest, bool by_stop) {
    struct group best = {0};
    for (uint64_t most = 0; rest.count;) {
        struct group run = next_run(&rest, by_stop);
        uint64_t weight = run.members->stop ? free_weight(run) : 0;
        if (weight > most) {
            best = run;
            most = weight;
        }
    }
    return best;
}

/* A stop that only one sample passes stands for as many objects as the sample does. */
static uint64_t objects_at(const struct finder *finder, struct group rest) {
    uint64_t objects = 0;
    while (rest.count) {
        struct member *first = next_run(&rest, true).members;
        objects += finder->samples_at[first->stop] == 1 ? first->sample->copies : 1;
    }
    return objects;
}

/* Small items can be heavy because one of their fields leads to far more than was meant. */
static void find_heavy_field(struct finder *finder, struct group group, uint32_t top,
                             struct pile *pile) {
    AUTO_TALLY struct tally fields = {0};
    for (size_t i = 0; i < group.count; i++) {
        const struct sample *sample = group.members[i].sample;
        const struct stop *stop = stop_at(finder, sample->stop);
        while (stop->depth > stop_at(finder, top)->depth &&
               !(stop->link->kind == LINK_FIELD && stop->link->tier == TIER_APPLICATION))
            stop = stop_at(finder, stop->parent);
        if (!sample->pile && stop->depth > stop_at(finder, top)->depth)
            share_consider(
                tally_add(finder->objects, &fields, (struct share){0, stop->link}, sample->weight),
                stop->node, sample->weight);
    }
    tally_sort_by_bytes(&fields);
    if (fields.shares.count &&
        fields.shares.items->bytes * 100 >= free_weight(group) * TOGETHER_PERCENT) {
        pile->through = fields.shares.items->owner;
        pile->kept = fields.shares.items->example;
    }
}

/* Takes the members that are in no pile yet. */
static void add_pile(struct finder *finder, struct group group, uint32_t stop, uint64_t objects,
                     bool is_diffuse) {
    struct pile pile = {stop_at(finder, stop)->node, NO_NODE, objects, .is_diffuse = is_diffuse};
    uint64_t heaviest = 0;
    find_heavy_field(finder, group, stop, &pile);
    for (size_t i = 0; i < group.count; i++) {
        struct sample *sample = group.members[i].sample;
        if (sample->pile)
            continue;
        sample->pile = (uint32_t)finder->piles->count + 1;
        pile.weight += sample->weight;
        uint32_t inner = sample->stop;
        while (inner && stop_at(finder, inner)->parent != stop)
            inner = stop_at(finder, inner)->parent;
        if (inner && sample->weight > heaviest) {
            heaviest = sample->weight;
            pile.inner = stop_at(finder, inner)->node;
        }
    }
    (void)PUSH(finder->objects, *finder->piles, pile);
}

/* Over how many things the object spreads its weight, if `child` is one of them. */
static uint64_t fan_of(struct finder *finder, const struct stop *child) {
    struct objects *objects = finder->objects;
    const struct stop *stop = stop_at(finder, child->parent);
    struct span span = references_from(objects, class_of(objects, stop->node)->is_array
                                                    ? stop->node
                                                    : collection_array(objects, stop->node));
    int64_t count = collection_count(objects, stop->node);
    if (2 * retained_by(objects, child->node) > retained_by(objects, stop->node))
        return 1;
    return max_u64(count >= 0 ? (uint64_t)count : span.end - span.next, stop->rounds + 1);
}

static bool is_thread_local(const struct finder *finder, const struct stop *stop) {
    return rule_of(finder->objects, stop_at(finder, stop->parent)->node, ROLE_THREAD_LOCAL_MAP);
}

/* The stops below some like objects, along the way that most of their weight takes. */
struct descent {
    uint32_t widest, first_owned; /* the stop that fans out most; the first that an owner holds */
    uint64_t fan;
    bool is_applications; /* an owner of the application's leads to the widest */
};

static struct descent descend(struct finder *finder, struct group group, uint32_t depth) {
    struct descent descent = {0};
    uint64_t weight = free_weight(group);
    for (bool passed_application = false; depth < MAX_DEPTH;) {
        sort_at(finder, group, ++depth);
        group = heaviest_run(group, false);
        if (2 * free_weight(group) < weight || !group.count)
            break;
        uint32_t number = heaviest_run(group, true).members->stop;
        const struct stop *stop = stop_at(finder, number);
        uint64_t fan = fan_of(finder, stop);
        if (fan > descent.fan * (descent.fan < FEW ? 1 : MANY_TIMES_MORE))
            descent = (struct descent){stop->parent, descent.first_owned, fan, passed_application};
        bool is_owned = link_owns(stop->link) || is_thread_local(finder, stop);
        passed_application |= is_owned && stop->link->tier != TIER_LIBRARY;
        descent.first_owned = descent.first_owned || !is_owned ? descent.first_owned : number;
    }
    return descent;
}

/* Makes a pile of the members whose paths have the shape of this stop's. */
static void add_alike(struct finder *finder, struct group group, uint32_t stop) {
    sort_at(finder, group, stop_at(finder, stop)->depth);
    while (group.count) {
        struct group run = next_run(&group, false);
        if (run.members->shape != stop_at(finder, stop)->shape)
            continue;
        struct group heaviest = heaviest_run(run, true);
        if (heaviest.count)
            add_pile(finder, run, heaviest.members->stop, objects_at(finder, run), false);
    }
}

/* For like objects that one structure holds. It is seldom they that pile up if they are threads or
 * roots, or a few shards or workers that each hold far more: then the pile is further down. */
static void examine_alike(struct finder *finder, struct group group, uint32_t depth) {
    const struct stop *first = stop_at(finder, group.members->stop);
    bool is_of_jvm = depth == 1 || rule_of(finder->objects, first->node, ROLE_THREAD) ||
                     (first->link->kind == LINK_LOCAL);
    bool says_enough = depth == 1 && !rule_of(finder->objects, first->node, ROLE_THREAD) &&
                       is_application(finder->objects, class_of(finder->objects, first->node));
    uint64_t count = objects_at(finder, group);
    for (uint64_t weight; (weight = free_weight(group)) >= finder->least;) {
        struct descent descent = descend(finder, group, depth);
        bool is_inner = is_of_jvm ? descent.fan >= MANY_TIMES_MORE
                                  : count < FEW && descent.fan >= count * MANY_TIMES_MORE &&
                                        descent.is_applications;
        if (is_inner ||
            (is_of_jvm && descent.first_owned && !link_owns(first->link) && !says_enough))
            add_alike(finder, group, is_inner ? descent.widest : descent.first_owned);
        else if (is_of_jvm && !class_described_by(finder->objects, first->node))
            add_alike(finder, group, (uint32_t)(first - finder->stops.all.items));
        if (free_weight(group) == weight)
            break;
    }
}

/* A string's or a buffer's array is better known as that. */
static bool is_inside(struct finder *finder, uint32_t number) {
    const struct stop *stop = stop_at(finder, number);
    return stop->link->kind == LINK_FIELD && !link_owns(stop->link) &&
           class_of(finder->objects, stop->node)->is_array;
}

static uint64_t examine(struct finder *finder, struct group group, uint32_t stop);

/* For the children of one shape. Returns the weight that has spread over them. */
static uint64_t examine_run(struct finder *finder, struct group run, uint32_t depth) {
    uint64_t weight = free_weight(run);
    struct group one = heaviest_run(run, true);
    if (one.count && objects_at(finder, one) == 1 &&
        free_weight(one) * 100 >= weight * TOGETHER_PERCENT) {
        uint64_t others = weight - free_weight(one);
        return others + examine(finder, one, one.members->stop);
    }
    if (weight >= finder->least)
        examine_alike(finder, run, depth);
    return free_weight(run);
}

static bool may_be_diffuse(struct objects *objects, uint32_t node) {
    return !rule_of(objects, node, ROLE_LOADER) && !rule_of(objects, node, ROLE_CONTEXT);
}

/* For the members that pass one object. Returns the weight that its parent is to take as its own.
 */
static uint64_t examine(struct finder *finder, struct group group, uint32_t stop) {
    struct objects *objects = finder->objects;
    uint32_t depth = stop_at(finder, stop)->depth + 1, node = stop_at(finder, stop)->node;
    bool is_container = rule_of(objects, node, ROLE_COLLECTION) ||
                        class_of(objects, node)->is_array ||
                        stop_at(finder, stop)->rounds > MANY_TIMES_MORE;
    uint64_t whole = free_weight(group), spread = 0;
    if (whole < finder->least)
        return 0;
    sort_at(finder, group, depth);
    for (struct group rest = group; rest.count && objects_ok(objects);) {
        struct group run = next_run(&rest, false);
        if (depth < MAX_DEPTH && run.members->stop)
            spread += examine_run(finder, run, depth);
        else if (is_container)
            spread += free_weight(run);
    }
    uint64_t left = free_weight(group);
    if (stop && is_inside(finder, stop))
        return left;
    if (stop && (is_container ? left : spread) >= finder->least &&
        !class_described_by(objects, node))
        add_pile(finder, group, stop, 1, false);
    else if (stop && left >= finder->least_diffuse && 2 * left > whole &&
             may_be_diffuse(objects, node))
        add_pile(finder, group, stop, 1, true);
    return 0;
}

void find_piles(struct analysis *analysis, sample_vec *samples, uint64_t least,
                uint64_t least_diffuse, pile_vec *piles) {
    struct objects *objects = analysis->objects;
    struct finder finder = {objects, {{analysis}}, piles, max_u64(least, 1), least_diffuse};
    AUTO_BIG struct member *members = big_new(samples->count, sizeof *members, &objects->error);
    for (size_t i = 0; members && i < samples->count; i++) {
        members[i].sample = &samples->items[i];
        samples->items[i].stop = stop_of(&finder.stops, samples->items[i].node);
    }
    if (samples->count && objects_ok(objects) &&
        BIG_NEW(finder.samples_at, finder.stops.all.count, &objects->error)) {
        for (size_t i = 0; i < samples->count; i++)
            for (uint32_t stop = samples->items[i].stop; stop;
                 stop = stop_at(&finder, stop)->parent)
                finder.samples_at[stop]++;
        examine(&finder, (struct group){members, samples->count}, 0);
    }
    big_free(finder.samples_at);
    stops_free(&finder.stops);
}
