#include "analysis/backlogs.h"

#include "analysis/drainers.h"
#include "analysis/owners.h"
#include "analysis/search.h"
#include "base/sort.h"

/* A few waiting tasks are normal, and for a scheduler so are many. */
enum { BACKED_UP = 10, SCHEDULED_BACKED_UP = 1000, MAX_WRAPPERS = 8 };
/* For a queue that no executor owns. */
enum { LONG_QUEUE = 1000, LEAST_QUEUE_BYTES = 16 << 10, MAX_QUEUES_WITH_DRAINERS = 100 };

static const struct object_class *class_of_task(struct objects *objects, uint32_t task) {
    for (uint32_t inner, depth = 0;
         depth < MAX_WRAPPERS && (inner = role_node(objects, task, ROLE_TASK_WRAPPER, FIELD_TASK));
         depth++)
        task = inner;
    return class_of(objects, task);
}

const char *task_name(struct analysis *analysis, uint32_t task) {
    struct objects *objects = analysis->objects;
    return tables_keep(&analysis->tables,
                       stable_name(class_of_task(objects, task)->name, &objects->error));
}

/* A future forgets its task when it is cancelled, but stays in the queue until its turn. */
static bool is_cancelled(struct objects *objects, uint32_t task) {
    enum { FUTURE_CANCELLED = 4 };
    return integer_or(role_value(objects, task, ROLE_FUTURE, FIELD_STATE), 0) >= FUTURE_CANCELLED;
}

/* A worker's locals can hold the inside of a queue, which then retains next to nothing. So the
 * tasks are summed too. */
static void count_tasks(struct objects *objects, const entry_vec *tasks, struct backlog *backlog) {
    AUTO_TALLY struct tally classes = {0};
    CLEANUP(map_free) struct map seen = {0};
    uint64_t bytes = 0;
    for (size_t i = 0; i < tasks->count && objects_ok(objects); i++) {
        uint32_t task = tasks->items[i].key;
        if (map_get(&seen, task) == MAP_MISSING && map_put(&seen, task, 0, &objects->error))
            bytes += retained_by(objects, task);
        if (is_cancelled(objects, task))
            backlog->cancelled_tasks++;
        else if (task)
            tally_add(objects, &classes,
                      (struct share){.class_name = class_of_task(objects, task)->name}, 1);
    }
    tally_sort_by_bytes(&classes);
    for (size_t i = 0; i < min_u64(MAX_TASK_CLASSES, classes.shares.count); i++)
        backlog->task_classes[i] = classes.shares.items[i];
    backlog->retained_bytes = max_u64(backlog->retained_bytes, bytes);
}

static void count_workers(struct analysis *analysis, const entry_vec *workers,
                          struct backlog *backlog) {
    struct objects *objects = analysis->objects;
    const struct rule *rule = rule_of(objects, backlog->executor, ROLE_EXECUTOR);
    CLEANUP(map_free) struct map count_by_stack = {0};
    for (size_t i = 0; i < workers->count && objects_ok(objects); i++) {
        uint32_t node =
            value_meaning(objects, workers->items[i].key, rule, FIELD_WORKER_THREAD).node;
        const struct thread *listed = thread_at(&analysis->tables, node);
        if (!node)
            continue;
        uint64_t stack = listed ? hash_of_stack(&analysis->tables, listed->trace) : 0;
        uint32_t before = map_get(&count_by_stack, stack),
                 alike = before == MAP_MISSING ? 1 : before + 1;
        map_put(&count_by_stack, stack, alike, &objects->error);
        backlog->workers++;
        if (alike > backlog->alike_workers) {
            backlog->alike_workers = alike;
            backlog->worker = listed ? *listed : (struct thread){node};
        }
    }
}

/* A capacity is a number, or the array that has it as its length. */
static int64_t bound_of(struct objects *objects, uint32_t queue) {
    struct value capacity = role_value(objects, queue, ROLE_BOUNDED_QUEUE, FIELD_CAPACITY);
    int64_t bound =
        capacity.node ? array_of(objects, capacity.node).length : integer_or(capacity, INT32_MAX);
    return bound < INT32_MAX ? bound : -1;
}

static void add_queue(struct objects *objects, uint32_t queue, entry_vec *tasks,
                      struct backlog *backlog) {
    backlog->queue = queue;
    backlog->retained_bytes += retained_by(objects, queue);
    collection_entries(objects, queue, SIZE_MAX, tasks);
}

/* Where there are several queues, each stands for its worker too. */
static void look_at_executor(struct analysis *analysis, uint32_t node, struct map *owned,
                             backlog_vec *backlogs) {
    struct objects *objects = analysis->objects;
    struct backlog backlog = {node};
    entry_vec tasks = {0}, workers = {0};
    add_queue(objects, role_node(objects, node, ROLE_EXECUTOR, FIELD_QUEUE), &tasks, &backlog);
    collection_entries(objects, role_node(objects, node, ROLE_EXECUTOR, FIELD_WORKERS), SIZE_MAX,
                       &workers);
    for (struct span span =
             references_from(objects, role_node(objects, node, ROLE_EXECUTOR, FIELD_QUEUES));
         span.next < span.end && objects_ok(objects); span.next++) {
        add_queue(objects, reference_target(objects, span.next), &tasks, &backlog);
        (void)PUSH(objects, workers, (struct entry){backlog.queue});
    }
    map_put(owned, backlog.queue, 0, &objects->error);
    backlog.tasks = tasks.count;
    backlog.bound = bound_of(objects, backlog.queue);
    bool is_scheduler = rule_of(objects, backlog.queue, ROLE_SCHEDULED_QUEUE);
    if (tasks.count >= (is_scheduler ? SCHEDULED_BACKED_UP : BACKED_UP) ||
        (backlog.bound > 0 && (int64_t)tasks.count >= backlog.bound)) {
        backlog.owner = best_owner_of(analysis, node, NULL);
        count_tasks(objects, &tasks, &backlog);
        count_workers(analysis, &workers, &backlog);
        (void)PUSH(objects, *backlogs, backlog);
    }
    VEC_FREE(tasks);
    VEC_FREE(workers);
}

static int by_tasks(const void *left, const void *right) {
    const struct backlog *a = left, *b = right;
    return a->tasks != b->tasks ? compare_u64(b->tasks, a->tasks) : compare_u64(a->queue, b->queue);
}

static uint64_t producers_blocked_on(struct objects *objects, const struct waits *waits,
                                     uint32_t queue) {
    uint32_t lock =
        map_get(&waits->lock_by_key, role_node(objects, queue, ROLE_BLOCKING_QUEUE, FIELD_FULL));
    return lock == MAP_MISSING ? 0 : waits->locks.items[lock - 1].waiters;
}

/* A pool of idle things is a full queue too, so being full counts only if someone waits for room or
 * it is long. A queue that knows no size is counted only if it is large. */
static void look_at_queue(struct analysis *analysis, const struct waits *waits, uint32_t node,
                          backlog_vec *backlogs) {
    struct objects *objects = analysis->objects;
    struct backlog backlog = {.blocked_producers = producers_blocked_on(objects, waits, node)};
    int64_t count = collection_count(objects, node);
    if (!backlog.blocked_producers &&
        (count < 0 ? retained_by(objects, node) < LEAST_QUEUE_BYTES && !is_passing(analysis, node)
                   : count < LONG_QUEUE))
        return;
    entry_vec items = {0};
    add_queue(objects, node, &items, &backlog);
    backlog.tasks = items.count;
    backlog.bound = bound_of(objects, node);
    if (backlog.blocked_producers || items.count >= LONG_QUEUE) {
        count_tasks(objects, &items, &backlog);
        (void)PUSH(objects, *backlogs, backlog);
    }
    VEC_FREE(items);
}

/* Many lists are queues by their class alone. Those count only if some thread seems to drain them.
 */
static void keep_real_queues(struct analysis *analysis, const struct waits *waits,
                             backlog_vec *backlogs) {
    struct objects *objects = analysis->objects;
    CLEANUP(graph_free) struct graph graph = {0};
    size_t kept = 0, tried = 0;
    for (size_t i = 0; i < backlogs->count && objects_ok(objects); i++) {
        struct backlog backlog = backlogs->items[i];
        bool blocks = rule_of(objects, backlog.queue, ROLE_BLOCKING_QUEUE);
        if (!backlog.executor && (blocks || tried < MAX_QUEUES_WITH_DRAINERS))
            backlog.owner = best_owner_of(analysis, backlog.queue, NULL);
        if (!backlog.executor && tried++ < MAX_QUEUES_WITH_DRAINERS &&
            (graph.by_class || graph_read(objects, &graph)))
            find_drainer(analysis, waits, &graph, &backlog);
        if (backlog.executor || blocks || backlog.workers)
            backlogs->items[kept++] = backlog;
    }
    backlogs->count = kept;
}

void find_backlogs(struct analysis *analysis, const struct waits *waits, backlog_vec *backlogs) {
    struct objects *objects = analysis->objects;
    CLEANUP(map_free) struct map owned = {0};
    FOR_EACH_INSTANCE (node, objects, ROLE_EXECUTOR)
        if (strength_of(objects, node) == REACH_STRONG)
            look_at_executor(analysis, node, &owned, backlogs);
    FOR_EACH_CLASS (cls, objects)
        if (class_is(objects, cls, ROLE_QUEUE) || class_is(objects, cls, ROLE_BLOCKING_QUEUE))
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index)
                if (strength_of(objects, node) == REACH_STRONG &&
                    map_get(&owned, node) == MAP_MISSING)
                    look_at_queue(analysis, waits, node, backlogs);
    VEC_SORT(*backlogs, by_tasks);
    keep_real_queues(analysis, waits, backlogs);
}
