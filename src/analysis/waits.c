#include "analysis/waits.h"

#include <string.h>

enum { OF_MONITOR = 1, OF_STACK }; /* the kinds of a lock's key that is no node */

void waits_free(struct waits *waits) {
    VEC_FREE(waits->threads);
    VEC_FREE(waits->locks);
    map_free(&waits->thread_by_node);
    map_free(&waits->lock_by_key);
}

/* Returns its number. A virtual thread that has no stack in the file is known by its task. */
static uint32_t add_thread(struct analysis *analysis, struct waits *waits, struct thread thread,
                           uint64_t key) {
    struct objects *objects = analysis->objects;
    uint32_t number = map_get(&waits->thread_by_node, key);
    if (number != MAP_MISSING)
        return number;
    uint32_t task =
        thread.trace ? NO_NODE : role_node(objects, thread.node, ROLE_VIRTUAL_THREAD, FIELD_TASK);
    struct waiter waiter = {thread, thread_state_of(objects, thread.node),
                            .stack = thread.trace
                                         ? hash_of_stack(&analysis->tables, thread.trace)
                                         : class_of(objects, task ? task : thread.node)->index};
    return PUSH(objects, waits->threads, waiter) &&
                   map_put(&waits->thread_by_node, key, waits->threads.count, &objects->error)
               ? (uint32_t)waits->threads.count
               : 0;
}

static uint32_t add_thread_at(struct analysis *analysis, struct waits *waits, uint32_t node) {
    const struct thread *listed = thread_at(&analysis->tables, node);
    return add_thread(analysis, waits, listed ? *listed : (struct thread){node}, node);
}

/* Returns its number, or 0 on failure. */
static uint32_t add_lock(struct objects *objects, struct waits *waits, uint64_t key,
                         struct lock lock) {
    uint32_t number = map_get(&waits->lock_by_key, key);
    if (number != MAP_MISSING)
        return number;
    return PUSH(objects, waits->locks, lock) &&
                   map_put(&waits->lock_by_key, key, waits->locks.count, &objects->error)
               ? (uint32_t)waits->locks.count
               : 0;
}

static void add_wait(struct waits *waits, uint32_t thread, uint32_t number) {
    if (!thread || !number || waits->threads.items[thread - 1].lock)
        return;
    struct lock *lock = &waits->locks.items[number - 1];
    waits->threads.items[thread - 1].lock = number;
    waits->threads.items[thread - 1].next = lock->first_waiter;
    lock->first_waiter = thread;
    lock->waiters++;
}

/* People know the ReentrantLock, not the ReentrantLock$NonfairSync inside it. */
static uint32_t outer_lock(struct objects *objects, uint32_t blocker) {
    const char *name = class_of(objects, blocker)->name;
    size_t length = strcspn(name, "$");
    struct span span = referrers_of(objects, name[length] ? blocker : NO_NODE);
    for (struct edge edge; next_referrer(objects, &span, &edge);) {
        const char *outer = class_of(objects, edge.holder)->name;
        if (strlen(outer) == length && strncmp(outer, name, length) == 0)
            return edge.holder;
    }
    return blocker;
}

static void add_blocker(struct analysis *analysis, struct waits *waits, uint32_t thread,
                        uint32_t blocker) {
    struct objects *objects = analysis->objects;
    uint32_t number = map_get(&waits->lock_by_key, blocker);
    if (number == MAP_MISSING) {
        uint32_t node = outer_lock(objects, blocker),
                 owner = role_node(objects, blocker, ROLE_LOCK, FIELD_OWNER);
        owner = owner ? owner : role_node(objects, blocker, ROLE_LOCK, FIELD_SECOND);
        number = add_lock(objects, waits, blocker,
                          (struct lock){node, class_of(objects, node)->name,
                                        rule_of(objects, owner, ROLE_THREAD)
                                            ? add_thread_at(analysis, waits, owner)
                                            : 0});
    }
    add_wait(waits, thread, number);
}

/* A text file's threads need not be objects, so those are told apart by their stacks. */
static void add_monitors(struct analysis *analysis, struct waits *waits) {
    read_monitors(&analysis->tables);
    for (size_t i = 0; i < analysis->tables.monitors.count; i++) {
        const struct monitor_tie *tie = &analysis->tables.monitors.items[i];
        uint64_t key = tie->thread.node
                           ? tie->thread.node
                           : hash_add((uintptr_t)tie->thread.name, tie->thread.trace) | 1ull << 63;
        uint32_t thread = add_thread(analysis, waits, tie->thread, key),
                 lock = add_lock(analysis->objects, waits, hash_add(tie->monitor, OF_MONITOR),
                                 (struct lock){NO_NODE, tie->class_name ? tie->class_name : ""});
        if (thread && tie->is_timed)
            waits->threads.items[thread - 1].state = STATE_TIMED_WAITING;
        if (tie->owns && lock)
            waits->locks.items[lock - 1].owner = thread;
        else
            add_wait(waits, thread, lock);
    }
}

/* A thread that waits with a timeout will go on, so it closes no cycle. */
static uint32_t lock_behind(const struct waits *waits, uint32_t lock) {
    const struct waiter *owner = waiter_numbered(waits, waits->locks.items[lock - 1].owner);
    return owner && owner->state != STATE_TIMED_WAITING ? owner->lock : 0;
}

/* From each lock, follows its owner to the lock that this waits for. Meeting a lock of the same
 * walk again is a cycle. */
static void find_cycles(struct objects *objects, struct waits *waits) {
    AUTO_BIG uint32_t *walk_of = big_new(waits->locks.count + 1, sizeof *walk_of, &objects->error);
    for (uint32_t start = 1; walk_of && start <= waits->locks.count; start++) {
        uint32_t lock = start;
        for (; lock && !walk_of[lock]; lock = lock_behind(waits, lock))
            walk_of[lock] = start;
        waits->deadlocks += lock && walk_of[lock] == start;
        for (; lock && walk_of[lock] == start && !waits->locks.items[lock - 1].deadlock;
             lock = lock_behind(waits, lock))
            waits->locks.items[lock - 1].deadlock = waits->deadlocks;
    }
}

void find_waits(struct analysis *analysis, struct waits *waits) {
    struct objects *objects = analysis->objects;
    add_monitors(analysis, waits);
    FOR_EACH_INSTANCE (node, objects, ROLE_THREAD) {
        enum thread_state state = thread_state_of(objects, node);
        if (state == STATE_NEW || state == STATE_TERMINATED ||
            (!state && !thread_at(&analysis->tables, node)))
            continue;
        uint32_t thread = add_thread_at(analysis, waits, node),
                 blocker = role_node(objects, node, ROLE_THREAD, FIELD_BLOCKER);
        if (!thread || waits->threads.items[thread - 1].lock)
            continue;
        if (blocker && state != STATE_RUNNABLE && state != STATE_BLOCKED)
            add_blocker(analysis, waits, thread, blocker);
        else if (state == STATE_BLOCKED)
            add_wait(waits, thread,
                     add_lock(objects, waits,
                              hash_add(waits->threads.items[thread - 1].stack, OF_STACK),
                              (struct lock){0}));
    }
    find_cycles(objects, waits);
}

/* By the majority vote of Boyer and Moore. */
const struct waiter *typical_waiter(const struct waits *waits, const struct lock *lock) {
    const struct waiter *best = NULL;
    size_t lead = 0;
    for (const struct waiter *waiter = waiter_numbered(waits, lock->first_waiter); waiter;
         waiter = waiter_numbered(waits, waiter->next)) {
        best = lead ? best : waiter;
        lead += best && waiter->stack == best->stack ? 1 : (size_t)-1;
    }
    return best;
}

/* Only the frames above the application's innermost tell what it does now. */
bool is_idle(struct analysis *analysis, uint32_t trace) {
    const frame_vec *stack = stack_of(&analysis->tables, trace);
    for (size_t i = 0; i < stack->count && stack->items[i].tier != TIER_APPLICATION; i++)
        if (knowledge_method_rule(analysis->objects->knowledge, ROLE_IDLE,
                                  stack->items[i].class_name, stack->items[i].method))
            return true;
    return false;
}
