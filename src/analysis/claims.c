#include "analysis/claims.h"

#include <string.h>

#include "analysis/ownership.h"
#include "analysis/stable.h"
#include "base/queue.h"

/* Who gets an object that several hold: the first of these that reaches it. */
enum rank {
    BY_APPLICATION_FIELD,
    BY_LIBRARY_STATIC, /* or it is a thread, a class or a built-in loader that is a root */
    BEHIND_APPLICATION_FIELD,
    BY_PASSING_FIELD,
    BEHIND_LIBRARY,
    BY_LOCAL,
    BY_ANY_MEANS, /* a loader, a thread or a class, which lead to too much */
    BY_REFERENT,  /* plus its strength */
};

enum { MAX_HOPS = 15 }; /* the shared objects since an owner that are told apart */

/* A chain, and how far it has come since its last link. */
struct claim {
    uint32_t chain, hops;
};

/* The objects that wait for one claim to have its turn. */
struct turn {
    struct claim claim;
    u32_vec nodes;
};

struct claimed {
    uint32_t node;
    struct claim claim;
};

/* What the walk needs to know of a class. */
struct traits {
    bool is_known, may_own, is_entry, is_part, is_top_by_nature;
    bool was_asked_for;   /* its class object, by an instance */
    bool statics_started; /* before the walk, so its class object need not lead to them */
};

struct mark {
    uint32_t winner, asker; /* its chain, and the last other chain that came to it */
};

struct walk {
    struct analysis *analysis;
    struct objects *objects;
    struct claims *claims;
    struct graph graph;
    struct traits *traits; /* by class, and one more for NO_NODE's */
    struct mark *marks;    /* by node */
    struct map chain_by_hash, chain_by_step, turn_by_key, contest_by_pair;
    VEC(struct turn) turns;
    struct queue queue;
    VEC(struct claimed) stack; /* whose edges are still to be followed */

    /* The holder in hand. */
    struct claim claim;
    struct traits *holder_traits;
    struct object_class *described;
    uint32_t entry_chain; /* a thread-local entry counts with its value, not with its thread */
};

static struct traits *traits_of(struct walk *walk, struct object_class *cls) {
    struct objects *objects = walk->objects;
    struct traits *traits =
        &walk->traits[cls == &objects->nothing ? objects->class_count : cls->index];
    if (UNLIKELY(!traits->is_known) && cls->is_listed) {
        traits->is_known = true;
        for (struct object_class *ancestor = cls; ancestor; ancestor = ancestor->super)
            traits->may_own |= !cls->is_array && !is_plumbing(objects, ancestor);
        traits->is_entry = class_is(objects, cls, ROLE_THREAD_LOCAL_ENTRY);
        traits->is_part = !cls->is_array && is_part(objects, cls);
        traits->is_top_by_nature = is_top_by_nature(objects, cls);
    }
    return traits;
}

static struct owner_chain *chain_at(const struct walk *walk, uint32_t chain) {
    return &walk->claims->chains.items[chain];
}

/* Finds or adds it; 0 on failure. */
static uint32_t chain_like(struct walk *walk, struct owner_chain chain) {
    const struct owner_chain *before = chain_at(walk, chain.before);
    chain.hash = hash_add(before->hash, chain.last_hash);
    chain.length = chain.start ? 0 : is_static_chain(&chain) ? 1 : before->length + 1;
    chain.is_passing |= before->is_passing && !is_static_chain(&chain);
    uint64_t key = chain.hash + chain.is_passing;
    uint32_t index = map_get(&walk->chain_by_hash, key);
    if (index != MAP_MISSING)
        return index;
    index = (uint32_t)walk->claims->chains.count;
    return PUSH(walk->objects, walk->claims->chains, chain) &&
                   map_put(&walk->chain_by_hash, key, index, &walk->objects->error)
               ? index
               : 0;
}

static uint32_t start_chain(struct walk *walk, enum start_kind start, uint32_t node) {
    const char *name = class_of(walk->objects, node)->name;
    return chain_like(
        walk, (struct owner_chain){.start = start,
                                   .class_name = name,
                                   .last_hash = hash_add(stable_hash(walk->objects, name), start),
                                   .is_passing = start == START_LOCAL});
}

/* In a tree of the application's own the same fields come round again, and add nothing. */
static uint32_t chain_after(struct walk *walk, uint32_t before, const struct link *link) {
    uint64_t step = (uint64_t)before << 32 | link->number;
    uint32_t chain = map_get(&walk->chain_by_step, step);
    if (chain != MAP_MISSING)
        return chain;
    uint64_t hash = stable_link_hash(walk->objects, link);
    for (chain = before; chain && chain_at(walk, chain)->last_hash != hash;)
        chain = is_static_chain(chain_at(walk, chain)) ? 0 : chain_at(walk, chain)->before;
    chain = chain ? chain : chain_like(walk, (struct owner_chain){before, link, .last_hash = hash});
    map_put(&walk->chain_by_step, step, chain, &walk->objects->error);
    return chain;
}

static uint32_t thread_local_chain(struct walk *walk, struct edge edge) {
    struct route route = {{(uint32_t[]){edge.holder, edge.node}, 2}, edge.slot};
    const struct link *link = owner_on_route(walk->analysis, &route);
    return link ? chain_like(
                      walk, (struct owner_chain){.link = link,
                                                 .last_hash = stable_link_hash(walk->objects, link),
                                                 .is_passing = true})
                : 0;
}

/* Of an edge from a class object: its link if that is an owner, or else NULL. */
static const struct link *static_link(struct walk *walk, struct edge edge) {
    const struct link *link = link_of_edge(walk->analysis, edge);
    return link_owns(link) ? link : NULL;
}

/* The chain that a reference begins or makes longer, or 0. As for owner_of, a field between two
 * objects of one class only continues a list. An inner class's `this$0` only leads back. */
static uint32_t chain_of_reference(struct walk *walk, struct edge edge) {
    struct objects *objects = walk->objects;
    if (walk->holder_traits->is_entry)
        return walk->entry_chain = thread_local_chain(walk, edge);
    const struct object_field *field = edge_field(objects, edge);
    const struct link *link = field ? link_of_field(walk->analysis, field, walk->described) : NULL;
    if (!link_owns(link) ||
        (!walk->described && (class_of(objects, edge.holder) == class_of(objects, edge.node) ||
                              strncmp(link->name, "this$", 5) == 0)))
        return 0;
    return chain_after(walk, walk->claim.chain, link);
}

static enum rank rank_of(struct walk *walk, struct claim claim, uint32_t node) {
    const struct owner_chain *chain = chain_at(walk, claim.chain);
    bool is_application = chain->link && chain->link->tier == TIER_APPLICATION;
    if (traits_of(walk, class_of(walk->objects, node))->is_top_by_nature)
        return BY_ANY_MEANS;
    if (chain->is_passing)
        return is_application && !claim.hops ? BY_PASSING_FIELD : BY_LOCAL;
    if (is_application)
        return claim.hops ? BEHIND_APPLICATION_FIELD : BY_APPLICATION_FIELD;
    return claim.hops ? BEHIND_LIBRARY : chain->link ? BY_LIBRARY_STATIC : BY_LOCAL;
}

/* Within a rank the nearest owner goes first, and then the shortest chain. Names settle the rest,
 * since ids and the order of the file change between dumps. */
static void wait_for_turn(struct walk *walk, unsigned rank, struct claim claim, uint32_t node) {
    struct objects *objects = walk->objects;
    uint64_t order = ((uint64_t)rank << 8 | claim.hops) << 32;
    uint32_t index = map_get(&walk->turn_by_key, order | claim.chain);
    if (index == MAP_MISSING) {
        index = (uint32_t)walk->turns.count;
        if (!PUSH(objects, walk->turns, (struct turn){claim}) ||
            !map_put(&walk->turn_by_key, order | claim.chain, index, &objects->error))
            return;
    }
    const struct owner_chain *chain = chain_at(walk, claim.chain);
    if (!walk->turns.items[index].nodes.count)
        queue_push(&walk->queue, (struct queued){order | chain->length, chain->hash, index},
                   &objects->error);
    (void)PUSH(objects, walk->turns.items[index].nodes, node);
}

static void take(struct walk *walk, struct claim claim, uint32_t node) {
    walk->marks[node].winner = claim.chain;
    (void)PUSH(walk->objects, walk->stack, (struct claimed){node, claim});
}

static void note_contest(struct walk *walk, uint32_t loser, uint32_t node) {
    struct objects *objects = walk->objects;
    struct contest contest = {walk->marks[node].winner, loser};
    uint64_t pair = (uint64_t)contest.winner << 32 | loser;
    if (contest.winner == loser)
        return;
    uint32_t index = map_get(&walk->contest_by_pair, pair);
    if (index == MAP_MISSING) {
        index = (uint32_t)walk->claims->contests.count;
        if (!PUSH(objects, walk->claims->contests, contest) ||
            !map_put(&walk->contest_by_pair, pair, index, &objects->error))
            return;
    }
    walk->claims->contests.items[index].bytes += retained_by(objects, node);
}

/* What only this holder leads to has no need to wait, and nor have a collection's own parts. */
static void ask_for(struct walk *walk, struct claim claim, bool is_direct, struct edge edge) {
    struct objects *objects = walk->objects;
    uint32_t node = edge.node;
    if (walk->marks[node].winner == claim.chain || walk->marks[node].asker == claim.chain)
        return;
    if (!walk->marks[node].winner &&
        (dominator_above(objects, node) == edge.holder ||
         (!is_direct && traits_of(walk, class_of(objects, node))->is_part))) {
        take(walk, claim, node);
        return;
    }
    walk->marks[node].asker = claim.chain;
    claim.hops += !is_direct && claim.hops < MAX_HOPS;
    if (walk->marks[node].winner)
        note_contest(walk, claim.chain, node);
    else
        wait_for_turn(walk, rank_of(walk, claim, node), claim, node);
}

static void follow_root(struct walk *walk, uint32_t node) {
    struct claim claim = {start_chain(walk, START_TOP, node)};
    bool is_own = traits_of(walk, class_of(walk->objects, node))->is_top_by_nature;
    wait_for_turn(walk, is_own ? BY_LIBRARY_STATIC : BY_LOCAL, claim, node);
}

/* The chain that an edge which is no reference begins, or 0. */
static uint32_t chain_of_tie(struct walk *walk, struct edge edge) {
    return !class_described_by(walk->objects, edge.node) ? start_chain(walk, START_LOCAL, edge.node)
                                                         : 0;
}

static void follow(void *context, uint32_t holder, uint32_t node, uint64_t position) {
    struct walk *walk = context;
    struct objects *objects = walk->objects;
    struct edge edge = {holder, node, NO_SLOT};
    uint32_t chain = 0;
    if (!node)
        return;
    if (!holder) {
        follow_root(walk, node);
        return;
    }
    if (position == NO_POSITION_OF_EDGE) {
        const struct object_class *cls = class_of(objects, holder);
        bool is_to_class = cls->is_listed && walk->graph.by_class[cls->index].class_node == node;
        if (is_to_class && walk->holder_traits->was_asked_for)
            return;
        walk->holder_traits->was_asked_for |= is_to_class;
        chain = chain_of_tie(walk, edge);
    } else if (walk->holder_traits->may_own || walk->holder_traits->is_entry || walk->described) {
        edge.slot = reference_slot(objects, position);
        if (walk->described && traits_of(walk, walk->described)->statics_started &&
            static_link(walk, edge))
            return;
        chain = chain_of_reference(walk, edge);
    }
    chain_at(walk, chain)->references++;
    ask_for(walk, chain ? (struct claim){chain} : walk->claim, chain != 0, edge);
}

static void follow_edges(struct walk *walk, struct claimed holder) {
    struct objects *objects = walk->objects;
    struct object_class *cls = class_of(objects, holder.node);
    walk->claim = holder.claim;
    walk->holder_traits = traits_of(walk, cls);
    walk->described = class_described_by(objects, holder.node);
    walk->entry_chain = 0;
    for_each_strong_edge(objects, &walk->graph, holder.node, follow, walk);
    chain_at(walk, walk->entry_chain ? walk->entry_chain : holder.claim.chain)->bytes +=
        bytes_of(objects, holder.node);
    uint32_t referent = cls->referent_slot == NO_SLOT
                            ? NO_NODE
                            : target_in_slot(objects, holder.node, cls->referent_slot);
    if (referent && strength_of(objects, referent) != REACH_STRONG)
        wait_for_turn(walk, BY_REFERENT + cls->referent_strength, holder.claim, referent);
}

static void start_statics(struct walk *walk, struct object_class *cls, uint32_t holder) {
    struct objects *objects = walk->objects;
    traits_of(walk, cls)->statics_started = true;
    for (struct span span = references_from(objects, holder);
         span.next < span.end && objects_ok(objects); span.next++) {
        struct edge edge = {holder, reference_target(objects, span.next),
                            reference_slot(objects, span.next)};
        const struct link *link = edge.node ? static_link(walk, edge) : NULL;
        if (!link)
            continue;
        struct claim claim = {chain_after(walk, 0, link)};
        chain_at(walk, claim.chain)->references++;
        wait_for_turn(walk, rank_of(walk, claim, edge.node), claim, edge.node);
    }
}

/* Statics do not wait until their class is reached, unless the class has copies. Those may be a
 * leak, which belongs to whatever holds them. */
static void start_classes(struct walk *walk) {
    struct objects *objects = walk->objects;
    CLEANUP(map_free) struct map copies = {0};
    AUTO_BIG uint64_t *names = big_new(objects->class_count, sizeof *names, &objects->error);
    for (uint32_t i = 0; names && i < objects->class_count && objects_ok(objects); i++) {
        names[i] = stable_hash(objects, objects->classes[i].name);
        map_put(&copies, names[i], map_get(&copies, names[i]) != MAP_MISSING, &objects->error);
    }
    for (uint32_t i = 0; names && i < objects->class_count && objects_ok(objects); i++) {
        struct object_class *cls = &objects->classes[i];
        uint32_t node = cls->is_listed ? node_of(objects, cls->id) : NO_NODE;
        if (strength_of(objects, node) == REACH_STRONG && !map_get(&copies, names[i]))
            start_statics(walk, cls, node);
    }
    FOR_EACH_INSTANCE (loader, objects, ROLE_BUILT_IN_LOADER)
        if (strength_of(objects, loader) == REACH_STRONG)
            follow_root(walk, loader);
}

static void take_turn(struct walk *walk, uint32_t index) {
    struct turn turn = walk->turns.items[index];
    walk->turns.items[index].nodes = (u32_vec){0};
    for (size_t i = 0; i < turn.nodes.count && objects_ok(walk->objects); i++) {
        uint32_t node = turn.nodes.items[i];
        if (walk->marks[node].winner)
            note_contest(walk, turn.claim.chain, node);
        else
            take(walk, turn.claim, node);
        while (walk->stack.count && objects_ok(walk->objects))
            follow_edges(walk, walk->stack.items[--walk->stack.count]);
    }
    VEC_FREE(turn.nodes);
}

static void walk_free(struct walk *walk) {
    graph_free(&walk->graph);
    big_free(walk->traits);
    big_free(walk->marks);
    map_free(&walk->chain_by_hash);
    map_free(&walk->chain_by_step);
    map_free(&walk->turn_by_key);
    map_free(&walk->contest_by_pair);
    for (size_t i = 0; i < walk->turns.count; i++)
        VEC_FREE(walk->turns.items[i].nodes);
    VEC_FREE(walk->turns);
    queue_free(&walk->queue);
    VEC_FREE(walk->stack);
}

void find_claims(struct analysis *analysis, struct claims *claims) {
    struct objects *objects = analysis->objects;
    struct error *err = &objects->error;
    CLEANUP(walk_free) struct walk walk = {analysis, objects, claims};
    if (!PUSH(objects, claims->chains, (struct owner_chain){0}) ||
        !graph_read(objects, &walk.graph) || !BIG_NEW(walk.traits, objects->class_count + 1, err) ||
        !BIG_NEW(walk.marks, objects->nodes, err))
        return;
    start_classes(&walk);
    for_each_strong_edge(objects, &walk.graph, NO_NODE, follow, &walk);
    while (walk.queue.heap.count && objects_ok(objects))
        take_turn(&walk, queue_pop(&walk.queue));
}
