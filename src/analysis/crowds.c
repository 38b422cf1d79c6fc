#include "analysis/crowds.h"

/* How many threads make a crowd. A pool of some hundred idle ones is normal, if it is one pool. */
enum {
    AT_KNOWN_WAIT = 4,
    AT_ONE_MONITOR = 10,
    AT_ONE_LOCK = 40,
    AT_ONE_PLACE = 200,
    IDLE_IN_ONE_POOL = 1000
};

static const struct rule *known_wait(struct analysis *analysis, uint32_t trace) {
    const frame_vec *stack = stack_of(&analysis->tables, trace);
    const struct rule *rule = NULL;
    for (size_t i = 0; !rule && i < stack->count && stack->items[i].tier != TIER_APPLICATION; i++)
        rule = knowledge_method_rule(analysis->objects->knowledge, ROLE_KNOWN_WAIT,
                                     stack->items[i].class_name, stack->items[i].method);
    return rule;
}

/* Settles its kind, and tells whether it is large enough for that. */
static bool is_crowd(struct analysis *analysis, const struct waits *waits, struct crowd *crowd) {
    const struct waiter *owner = crowd->lock ? waiter_numbered(waits, crowd->lock->owner) : NULL;
    uint32_t trace = crowd->typical->thread.trace;
    if (owner && owner->state == STATE_TERMINATED) {
        crowd->kind = CROWD_ORPHANED;
        return true;
    }
    if (owner && owner->state == STATE_BLOCKED) {
        crowd->kind = CROWD_BEHIND_MONITOR;
        return true;
    }
    if (crowd->kind == CROWD_AT_MONITOR)
        return crowd->threads >= AT_ONE_MONITOR ||
               (crowd->places > 1 &&
                frame_to_blame(&analysis->tables, trace).tier != TIER_PLUMBING);
    if (crowd->threads < AT_KNOWN_WAIT)
        return false;
    if ((crowd->known = known_wait(analysis, trace)))
        return true;
    if (!is_idle(analysis, trace))
        return crowd->threads >= (owner         ? AT_ONE_MONITOR
                                  : crowd->lock ? AT_ONE_LOCK
                                                : AT_ONE_PLACE);
    crowd->kind = CROWD_IDLE;
    return crowd->threads >= (crowd->lock ? IDLE_IN_ONE_POOL : AT_ONE_PLACE);
}

/* Threads go by their lock where many share it, and else by their stack. */
static void add_thread(struct objects *objects, const struct waits *waits,
                       const struct waiter *waiter, struct map *places, crowd_vec *all) {
    const struct lock *lock = lock_of(waits, waiter);
    const struct waiter *owner = lock ? waiter_numbered(waits, lock->owner) : NULL;
    if (waiter->state == STATE_TERMINATED || (lock && lock->deadlock))
        return;
    struct crowd crowd = {CROWD_AT_PLACE, .typical = waiter};
    if (lock && !lock->class_name)
        crowd.kind = CROWD_AT_MONITOR;
    else if (lock && (lock->waiters >= AT_ONE_LOCK || owner))
        crowd = (struct crowd){CROWD_AT_LOCK, .typical = waiter, lock};
    uint64_t key = hash_add(crowd.kind == CROWD_AT_MONITOR ? 0
                            : crowd.lock                   ? waiter->lock
                                                           : waiter->stack,
                            crowd.kind);
    if (map_get(places, key) == MAP_MISSING &&
        !(map_put(places, key, all->count, &objects->error) && PUSH(objects, *all, crowd)))
        return;
    if (map_get(places, key) >= all->count)
        return;
    struct crowd *known = &all->items[map_get(places, key)];
    known->threads++;
    known->retained_bytes += retained_by(objects, waiter->thread.node);
    known->places += lock && waiter_numbered(waits, lock->first_waiter) == waiter;
}

void find_crowds(struct analysis *analysis, const struct waits *waits, crowd_vec *crowds) {
    struct objects *objects = analysis->objects;
    CLEANUP(map_free) struct map places = {0};
    crowd_vec all = {0};
    for (size_t i = 0; i < waits->threads.count && objects_ok(objects); i++)
        add_thread(objects, waits, &waits->threads.items[i], &places, &all);
    for (size_t i = 0; i < all.count && objects_ok(objects); i++) {
        struct crowd *crowd = &all.items[i];
        const struct lock *lock = lock_of(waits, crowd->typical);
        if (lock && lock->class_name && lock->waiters >= crowd->threads)
            crowd->lock = lock;
        if (crowd->lock && crowd->kind == CROWD_AT_LOCK)
            crowd->typical = typical_waiter(waits, crowd->lock);
        if (is_crowd(analysis, waits, crowd))
            (void)PUSH(objects, *crowds, *crowd);
    }
    VEC_FREE(all);
}
