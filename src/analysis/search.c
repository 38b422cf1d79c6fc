#include "analysis/search.h"

#include <string.h>

#include "base/bits.h"

enum {
    MAX_SEARCHED = 4000,
    MAX_FOLLOWED = 500, /* of a crowd of referrers; the rest are only looked at */
    RARE_CLASS = 16,    /* but for those with so few instances, as an owner is among what it owns */
    MAX_REFERRERS = 1000000,
    HASTY_REFERRERS = 12,
    MAX_CLIMB = 64,
    FEW_REFERRERS = 8,
    DULL_BITS = 31,
};

struct search search_from(struct analysis *analysis, uint32_t node) {
    struct search search = {analysis};
    if (PUSH(analysis->objects, search.found, (struct searched){node}))
        map_put(&search.seen, node, 0, &analysis->objects->error);
    return search;
}

void search_free(struct search *search) {
    VEC_FREE(search->found);
    map_free(&search->seen);
}

bool counts_as_distance(struct objects *objects, uint32_t holder, uint32_t node) {
    struct object_class *cls = class_of(objects, holder);
    return cls != class_of(objects, node) && !is_part(objects, cls) &&
           !is_part(objects, class_of(objects, node));
}

/* Whether the holder's own stored path comes through the start, or through what leads from the edge
 * to the start. A local can make a real owner look so, but not a crowd. */
static bool is_downstream(struct search *search, uint32_t holder, uint32_t place) {
    struct objects *objects = search->analysis->objects;
    for (int steps = 0; holder && steps < MAX_CLIMB;
         steps++, holder = path_parent_of(objects, holder)) {
        uint32_t met = map_get(&search->seen, holder), at = place;
        while (met != MAP_MISSING && at > met)
            at = search->found.items[at].towards;
        if (at == met)
            return true;
    }
    return false;
}

/* The same crowds come up in search after search, so it is noted where a judge has found nothing:
 * in a bit for each of DULL_BITS referrers, and for each field. */
static uint64_t key_of_referrer(struct judge judge, uint64_t referrer) {
    return hash_add((uintptr_t)judge.verdict, referrer / DULL_BITS);
}

static bool goes_by_field(struct objects *objects, struct judge judge, struct edge edge) {
    return judge.goes_by_field && !class_described_by(objects, edge.holder);
}

static uint64_t key_of_field(struct objects *objects, struct judge judge, struct edge edge) {
    const struct object_class *cls = class_of(objects, edge.holder);
    uint64_t classes = (uint64_t)cls->index << 32 | class_of(objects, edge.node)->index;
    return hash_add(hash_add(~(uintptr_t)judge.verdict, classes), cls->is_array ? 0 : edge.slot);
}

static uint32_t dull_bits(const struct analysis *analysis, uint64_t key) {
    uint32_t bits = map_get(&analysis->dull_referrers, key);
    return bits == MAP_MISSING ? 0 : bits;
}

static void note_dull(struct analysis *analysis, uint64_t key, uint32_t bits) {
    if (bits && objects_ok(analysis->objects))
        map_put(&analysis->dull_referrers, key, dull_bits(analysis, key) | bits,
                &analysis->objects->error);
}

static bool next_is_in_dull_field(struct analysis *analysis, struct judge judge, uint32_t node,
                                  struct span span) {
    struct edge edge = {.node = node};
    return judge.goes_by_field && next_referrer(analysis->objects, &span, &edge) &&
           goes_by_field(analysis->objects, judge, edge) &&
           dull_bits(analysis, key_of_field(analysis->objects, judge, edge));
}

/* How many of the node's referrers, from the start of `span`, are known to be dull. */
static uint64_t count_dull(struct analysis *analysis, struct judge judge, uint32_t node,
                           struct span span) {
    uint64_t first = span.next;
    for (uint64_t end = first; span.next == end && end < span.end;) {
        uint64_t key = key_of_referrer(judge, span.next);
        uint32_t known = dull_bits(analysis, key), added = 0, bit = 1U << span.next % DULL_BITS;
        end = min_u64(span.end, span.next - span.next % DULL_BITS + DULL_BITS);
        for (;
             span.next < end && (known & bit || next_is_in_dull_field(analysis, judge, node, span));
             span.next++, bit <<= 1)
            added |= bit & ~known;
        note_dull(analysis, key, added);
    }
    return span.next - first;
}

/* Takes the next of `span`. After MAX_FOLLOWED, it is `in_crowd`. */
static enum verdict judge_next(struct search *search, struct judge judge, struct span *span,
                               bool in_crowd, struct searched *holder) {
    struct analysis *analysis = search->analysis;
    struct objects *objects = analysis->objects;
    struct searched from = search->found.items[holder->towards];
    struct edge edge = {.node = from.node};
    uint64_t referrer = span->next;
    if (!next_referrer(objects, span, &edge) ||
        map_get(&search->seen, edge.holder) != MAP_MISSING ||
        strength_of(objects, edge.holder) != REACH_STRONG ||
        edge_strength(objects, edge) != REACH_STRONG)
        return PASS_OVER;
    holder->node = edge.holder;
    holder->distance = from.distance + counts_as_distance(objects, edge.holder, edge.node);
    enum verdict verdict = judge.verdict(search, edge, holder->distance);
    if (verdict != GO_ON || !in_crowd || class_of(objects, edge.holder)->objects <= RARE_CLASS)
        return verdict;
    note_dull(analysis, key_of_referrer(judge, referrer), 1U << referrer % DULL_BITS);
    if (goes_by_field(objects, judge, edge))
        note_dull(analysis, key_of_field(objects, judge, edge), 1);
    return PASS_OVER;
}

/* Adds the holders of the node at that place, among its referrers in `span`, and moves that on.
 * True if the last one is FOUND. */
static bool add_holders(struct search *search, struct judge judge, uint32_t at, struct span *span,
                        bool is_crowd) {
    struct analysis *analysis = search->analysis;
    struct objects *objects = analysis->objects;
    for (uint64_t crowd = span->next + MAX_FOLLOWED;
         span->next < span->end && objects_ok(objects);) {
        bool in_crowd = span->next >= crowd;
        if (in_crowd)
            span->next += count_dull(analysis, judge, search->found.items[at].node, *span);
        struct searched holder = {.towards = at};
        enum verdict verdict = judge_next(search, judge, span, in_crowd, &holder);
        if (verdict == PASS_OVER || dominates(objects, search->found.items[0].node, holder.node) ||
            (verdict == FOUND && (is_crowd || !is_passing(analysis, holder.node)) &&
             is_downstream(search, holder.node, at)))
            continue;
        if (map_put(&search->seen, holder.node, search->found.count, &objects->error) &&
            PUSH(objects, search->found, holder) && verdict == FOUND)
            return true;
    }
    return false;
}

uint32_t search_back(struct search *search, struct judge judge) {
    struct analysis *analysis = search->analysis;
    uint64_t budget = analysis->is_hasty ? HASTY_REFERRERS : MAX_REFERRERS;
    for (uint32_t at = 0; at < search->found.count && search->found.count < MAX_SEARCHED; at++) {
        struct span all = referrers_of(analysis->objects, search->found.items[at].node);
        uint64_t count = all.end - all.next;
        /* Every thread that has set a ThreadLocal refers to it, so its holder may come late. */
        budget += analysis->is_hasty && !at ? count : 0;
        struct span span = {all.next, all.next + min_u64(count, budget)};
        bool is_found = add_holders(search, judge, at, &span, count > FEW_REFERRERS);
        analysis->referrers_seen += span.next - all.next;
        if (is_found)
            return (uint32_t)search->found.count - 1;
        budget -= span.next - all.next;
        analysis->has_cut_search |= analysis->is_hasty && span.next < all.end;
    }
    return 0;
}

bool is_local_edge(struct objects *objects, uint32_t holder, uint32_t node) {
    return rule_of(objects, holder, ROLE_THREAD) &&
           edge_kind_of(objects, edge_between(objects, holder, node)) == EDGE_LOCAL;
}

/* A local is two steps from the roots or nearer, so only those objects are looked up. */
static bool may_be_local(struct objects *objects, uint32_t node) {
    uint32_t holder = path_parent_of(objects, node);
    return !path_parent_of(objects, holder) || rule_of(objects, holder, ROLE_THREAD);
}

uint32_t best_local(struct search *search, struct frame_name *best) {
    uint32_t found = MAP_MISSING;
    for (uint32_t at = 0; at < search->found.count; at++) {
        uint32_t node = search->found.items[at].node;
        if (!may_be_local(search->analysis->objects, node))
            continue;
        struct frame_name frame = frame_holding(&search->analysis->tables, node);
        bool is_outer = frame.thread == best->thread && frame.depth > best->depth;
        if (frame.thread && (found == MAP_MISSING || frame.tier < best->tier ||
                             (frame.tier == best->tier && is_outer))) {
            *best = frame;
            found = at;
        }
    }
    return found;
}

void start_at_local(struct objects *objects, u32_vec *route, uint32_t local, uint32_t thread) {
    u32_vec fresh = {0};
    size_t at = 0;
    while (at < route->count && route->items[at] != local)
        at++;
    append_route(objects, thread, &fresh);
    while (at < route->count && PUSH(objects, fresh, route->items[at]))
        at++;
    VEC_FREE(*route);
    *route = fresh;
}

/* It remembers each node on the way, so that many paths down one chain take little time. */
bool is_passing(struct analysis *analysis, uint32_t node) {
    enum { IS_KNOWN, IS_PASSING, BITS };
    struct objects *objects = analysis->objects;
    if (!analysis->passing &&
        !BIG_NEW(analysis->passing, objects->nodes * BITS / 8 + 1, &objects->error))
        return false;
    uint8_t *bits = analysis->passing;
    u32_vec *trail = &analysis->passing_trail;
    bool answer = false;
    for (trail->count = 0; node && !answer && !bit_at(bits, (uint64_t)node * BITS + IS_KNOWN) &&
                           trail->count < objects->nodes && PUSH(objects, *trail, node);) {
        uint32_t holder = path_parent_of(objects, node);
        answer = is_local_edge(objects, holder, node);
        node = holder;
    }
    answer |= bit_at(bits, (uint64_t)node * BITS + IS_PASSING);
    for (size_t i = 0; i < trail->count; i++) {
        set_bit(bits, (uint64_t)trail->items[i] * BITS + IS_KNOWN);
        if (answer)
            set_bit(bits, (uint64_t)trail->items[i] * BITS + IS_PASSING);
    }
    return answer;
}
