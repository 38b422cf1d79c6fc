#include "analysis/drainers.h"

#include <string.h>

#include "analysis/search.h"
#include "base/pattern.h"

enum { MAX_DISTANCE = 3 };

/* What speaks for a thread. It takes one of the first two. */
enum sign { IS_NEAR = 4, RUNS_IN_CLASS = 2, HOLDS_ITEM = 8, IS_STILL = 1 };

static enum verdict judge_near(struct search *search, struct edge edge, unsigned distance) {
    struct objects *objects = search->analysis->objects;
    return distance > MAX_DISTANCE || class_described_by(objects, edge.holder) ||
                   rule_of(objects, edge.node, ROLE_THREAD) ||
                   rule_of(objects, edge.holder, ROLE_CONTEXT)
               ? PASS_OVER
               : GO_ON;
}

/* Nested classes and lambdas count as their outermost class. */
static bool is_in_family(const char *name, const char *other) {
    size_t length = strcspn(other, "$");
    return strncmp(name, other, length) == 0 && (!name[length] || name[length] == '$');
}

/* 0 for a thread that is putting something into a queue, or waits for work from another. Any list
 * can be a queue by its class, so one that cannot block needs a thread that is stuck with an item.
 */
static unsigned signs_in_stack(struct analysis *analysis, const struct waiter *waiter,
                               const struct backlog *backlog, unsigned signs) {
    const frame_vec *stack = stack_of(&analysis->tables, waiter->thread.trace);
    const char *declared_by = backlog->owner ? backlog->owner->declared_by : NULL;
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame_name *frame = &stack->items[i];
        if (class_ancestor(class_of(analysis->objects, backlog->queue), frame->class_name) &&
            any_glob_matches("put*|offer*|add*", frame->method))
            return 0;
        signs |= declared_by && is_in_family(frame->class_name, declared_by) ? RUNS_IN_CLASS : 0;
    }
    bool blocks = rule_of(analysis->objects, backlog->queue, ROLE_BLOCKING_QUEUE);
    return signs & (IS_NEAR | RUNS_IN_CLASS) && (blocks || signs & HOLDS_ITEM) &&
                   !is_idle(analysis, waiter->thread.trace)
               ? signs | (waiter->state == STATE_RUNNABLE ? 0 : IS_STILL)
               : 0;
}

/* What a producer has in hand is in the queue too. */
static bool is_taken_out(struct objects *objects, uint32_t item) {
    struct span span = referrers_of(objects, item);
    for (struct edge edge; next_referrer(objects, &span, &edge);)
        if (is_part(objects, class_of(objects, edge.holder)) &&
            strength_of(objects, edge.holder) == REACH_STRONG)
            return false;
    return true;
}

static unsigned signs_in_locals(struct objects *objects, const struct graph *graph,
                                const struct search *near, uint32_t thread,
                                const char *item_class) {
    unsigned signs = map_get(&near->seen, thread) == MAP_MISSING ? 0 : IS_NEAR;
    for (size_t i = map_get(&graph->first_implied, thread);
         i < graph->implied.count && graph->implied.items[i] >> 32 == thread; i++) {
        uint32_t local = (uint32_t)graph->implied.items[i];
        struct object_class *cls = class_of(objects, local);
        signs |= map_get(&near->seen, local) == MAP_MISSING ? 0 : IS_NEAR;
        signs |= item_class && strcmp(cls->name, item_class) == 0 && !is_plumbing(objects, cls) &&
                         is_taken_out(objects, local)
                     ? HOLDS_ITEM
                     : 0;
    }
    return signs;
}

/* The main thread has everything at hand, and the one that ran out of memory was filling. */
static bool may_drain(const struct waiter *waiter, const struct thread *ran_out) {
    return waiter->thread.trace && waiter->state != STATE_TERMINATED &&
           (!ran_out || ran_out->node != waiter->thread.node) &&
           !(waiter->thread.name && strcmp(waiter->thread.name, "main") == 0);
}

void find_drainer(struct analysis *analysis, const struct waits *waits, const struct graph *graph,
                  struct backlog *backlog) {
    struct objects *objects = analysis->objects;
    AUTO_SEARCH struct search near = search_from(analysis, backlog->queue);
    CLEANUP(map_free) struct map signs_by_stack = {0};
    const struct thread *ran_out = thread_out_of_memory(&analysis->tables);
    const struct waiter *best = NULL;
    unsigned most = 0;
    search_back(&near, (struct judge){judge_near});
    for (size_t i = 0; i < waits->threads.count && objects_ok(objects); i++) {
        const struct waiter *waiter = &waits->threads.items[i];
        if (!may_drain(waiter, ran_out))
            continue;
        unsigned own = signs_in_locals(objects, graph, &near, waiter->thread.node,
                                       backlog->task_classes[0].class_name);
        uint64_t key = hash_add(waiter->stack, own);
        if (map_get(&signs_by_stack, key) == MAP_MISSING)
            map_put(&signs_by_stack, key, signs_in_stack(analysis, waiter, backlog, own),
                    &objects->error);
        unsigned signs = objects_ok(objects) ? map_get(&signs_by_stack, key) : 0;
        if (signs > most) {
            most = signs;
            best = waiter;
            backlog->workers = 0;
        }
        backlog->workers += best && signs == most && waiter->stack == best->stack;
    }
    backlog->alike_workers = backlog->workers;
    backlog->worker = best ? best->thread : (struct thread){0};
}
