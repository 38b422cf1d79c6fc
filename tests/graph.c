#include "graph.h"

/* Beyond this, trying every removal takes too long. */
enum { MAX_REMOVALS = 500 };

const struct graph_kind graph_kinds[GRAPH_KINDS] = {
    {"One", 1, 16, REACH_STRONG},
    {"Three", 3, 24, REACH_STRONG},
    {"Heavy", 2, 40, REACH_STRONG},
    {"java.lang.Object[]", 4, 32, REACH_STRONG},
    {"java.lang.ref.SoftReference", 2, 24, REACH_SOFT},
    {"java.lang.ref.WeakReference", 2, 24, REACH_WEAK},
    {"java.lang.ref.FinalReference", 2, 24, REACH_FINALIZER},
    {"java.lang.ref.PhantomReference", 2, 24, REACH_PHANTOM},
};

/* Mostly a little further on, which makes deep trees; else anywhere, which makes cycles. */
static uint32_t random_target(uint64_t *seed, uint32_t from, uint32_t count, uint32_t far_percent) {
    if (random_below(seed, 100) < far_percent)
        return random_below(seed, count);
    return (from + 1 + random_below(seed, 4)) % count;
}

struct graph graph_random(uint64_t seed, uint32_t objects) {
    static const uint32_t far_percents[] = {30, 100, 5};
    struct graph graph = {NEW_ARRAY(struct vertex, objects + 1), objects + 1};
    uint32_t kinds = seed % 2 ? GRAPH_KINDS : 4, far_percent = far_percents[seed % 3];
    uint32_t null_percent = seed % 5 * 8;
    for (uint32_t v = 1; v < graph.count; v++) {
        struct vertex *vertex = &graph.vertices[v];
        vertex->id = 0x10000000 + 264 * ((uint64_t)v * 1000003 % graph.count); /* shuffled */
        vertex->kind = random_below(&seed, random_below(&seed, 2) ? kinds : 4);
        vertex->is_root = v == 1 || random_below(&seed, 60) == 0;
        for (uint32_t slot = 0; slot < graph_kinds[vertex->kind].slots; slot++)
            if (random_below(&seed, 100) >= null_percent)
                vertex->to[slot] = random_target(&seed, v, graph.count, far_percent);
    }
    return graph;
}

struct dump *graph_dump(const struct graph *graph) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t classes[GRAPH_KINDS] = {DUMP_CLASS(dump, "One", "a"),
                                     DUMP_CLASS(dump, "Three", "a, b, c"),
                                     DUMP_CLASS(dump, "Heavy", "a, b, long c, long d"),
                                     0,
                                     dump_reference_class(dump, "Soft"),
                                     dump_reference_class(dump, "Weak"),
                                     dump_reference_class(dump, "Final"),
                                     dump_reference_class(dump, "Phantom")};
    for (uint32_t v = 1; v < graph->count; v++) {
        const struct vertex *vertex = &graph->vertices[v];
        uint64_t ids[GRAPH_SLOTS], slots = graph_kinds[vertex->kind].slots;
        for (size_t slot = 0; slot < slots; slot++)
            ids[slot] = graph->vertices[vertex->to[slot]].id;
        if (classes[vertex->kind])
            dump_instance(dump_at(dump, vertex->id), classes[vertex->kind], ids, slots);
        else
            dump_object_array(dump_at(dump, vertex->id), ids, slots);
        if (vertex->is_root)
            dump_root(dump, vertex->id);
    }
    return dump;
}

/* The weakest link on the best path that ends with this slot. */
static enum reachability offered(const struct vertex *holder, uint32_t slot) {
    enum reachability link = slot == 0 ? graph_kinds[holder->kind].strength : REACH_STRONG;
    return holder->reachability ? max_u64(holder->reachability, link) : REACH_UNREACHABLE;
}

static void solve_reachability(struct graph *graph) {
    struct vertex *all = graph->vertices;
    for (uint32_t v = 1; v < graph->count; v++)
        all[v].reachability = all[v].is_root ? REACH_STRONG : REACH_UNREACHABLE;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t edge = GRAPH_SLOTS; edge < graph->count * GRAPH_SLOTS; edge++) {
            const struct vertex *holder = &all[edge / GRAPH_SLOTS];
            struct vertex *target = &all[holder->to[edge % GRAPH_SLOTS]];
            enum reachability offer = offered(holder, edge % GRAPH_SLOTS);
            if (target->id && offer && (!target->reachability || offer < target->reachability)) {
                target->reachability = offer;
                changed = true;
            }
        }
    }
}

/* The slot's target, or 0 if that has a stronger path and so is not held from here. */
static uint32_t held(const struct graph *graph, uint32_t v, uint32_t slot) {
    uint32_t to = graph->vertices[v].to[slot];
    return offered(&graph->vertices[v], slot) == graph->vertices[to].reachability ? to : 0;
}

/* A breadth-first search. Every vertex comes after all of its dominators. */
struct search {
    uint32_t *order, *rank, *parent; /* ranks count from 1; 0 is "not found" */
    uint32_t found;
};

static void discover(struct search *search, uint32_t from, uint32_t to, uint32_t removed) {
    if (!to || to == removed || search->rank[to])
        return;
    search->rank[to] = ++search->found;
    search->order[search->found] = to;
    search->parent[to] = from;
}

static struct search search_without(const struct graph *graph, uint32_t removed) {
    struct search search = {NEW_ARRAY(uint32_t, graph->count), NEW_ARRAY(uint32_t, graph->count),
                            NEW_ARRAY(uint32_t, graph->count)};
    for (uint32_t v = 1; v < graph->count; v++)
        if (graph->vertices[v].is_root)
            discover(&search, 0, v, removed);
    for (uint32_t i = 1; i <= search.found; i++)
        for (uint32_t slot = 0; slot < GRAPH_SLOTS; slot++)
            discover(&search, search.order[i], held(graph, search.order[i], slot), removed);
    return search;
}

/* The definition: a dominator takes the object with it when it goes. The nearest comes last. */
static void dominate_by_removal(struct graph *graph, const struct search *whole) {
    for (uint32_t i = 1; i <= whole->found; i++) {
        struct search rest = search_without(graph, whole->order[i]);
        for (uint32_t j = i + 1; j <= whole->found; j++)
            if (!rest.rank[whole->order[j]])
                graph->vertices[whole->order[j]].dominator = whole->order[i];
    }
}

static uint32_t common_ancestor(const struct search *search, uint32_t a, uint32_t b) {
    while (a != b) {
        if (search->rank[a] > search->rank[b])
            a = search->parent[a];
        else
            b = search->parent[b];
    }
    return a;
}

/* Lifts each vertex of the search tree until its parent is above all of its holders. */
static void dominate_by_iteration(struct graph *graph, struct search *search) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t edge = GRAPH_SLOTS; edge < (search->found + 1) * GRAPH_SLOTS; edge++) {
            uint32_t from = search->order[edge / GRAPH_SLOTS];
            uint32_t to = held(graph, from, edge % GRAPH_SLOTS);
            uint32_t above = to ? common_ancestor(search, from, search->parent[to]) : 0;
            changed |= above != search->parent[to];
            search->parent[to] = above;
        }
    }
    for (uint32_t v = 1; v < graph->count; v++)
        graph->vertices[v].dominator = search->parent[v];
}

void graph_solve(struct graph *graph) {
    struct vertex *all = graph->vertices;
    solve_reachability(graph);
    struct search whole = search_without(graph, 0);
    if (graph->count <= MAX_REMOVALS)
        dominate_by_removal(graph, &whole);
    else
        dominate_by_iteration(graph, &whole);
    for (uint32_t v = 1; v < graph->count; v++)
        for (uint32_t up = v; up && all[v].reachability; up = all[up].dominator)
            all[up].retained_bytes += graph_kinds[all[v].kind].bytes;
}
