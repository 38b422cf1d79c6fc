/* What threads keep: thread-local values, and the tasks that wait for them. */
#include <string.h>

#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "base/units.h"
#include "format/application.h"

/* A few waiting tasks are normal, and for a scheduler so are many. */
enum { BACKED_UP = 10, SCHEDULED_BACKED_UP = 1000, SHOWN_TASKS = 3, MAX_WRAPPERS = 8 };

typedef void instance_fn(struct rows *rows, struct namer *namer, uint32_t node, void *context);

static void for_live_instances(struct rows *rows, struct namer *namer, const char *class_name,
                               instance_fn *visit, void *context) {
    struct objects *objects = rows->objects;
    for (uint32_t i = 0; i < objects->class_count; i++)
        if (objects->classes[i].objects && class_ancestor(&objects->classes[i], class_name))
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, i)
                if (strength_of(objects, node) == REACH_STRONG)
                    visit(rows, namer, node, context);
}

struct seen {
    struct map holder_by_key, values;
};

static uint32_t declarer_of(struct namer *namer, struct seen *seen, uint32_t key) {
    uint32_t holder = map_get(&seen->holder_by_key, key);
    if (holder == MAP_MISSING)
        map_put(&seen->holder_by_key, key, holder = holder_of(namer, key, NULL),
                &namer->objects->error);
    return holder;
}

/* An entry is stale once its ThreadLocal has gone, whether or not a collection has cleared it. A
 * value that more than this thread holds is shared, and counts once for each declaring field. */
static void add_thread_locals(struct rows *rows, struct namer *namer, uint32_t map, void *context) {
    struct objects *objects = rows->objects;
    struct seen *seen = context;
    uint32_t thread = path_parent_of(objects, map);
    entry_vec entries = {0};
    collection_entries(objects, map, SIZE_MAX, &entries);
    for (size_t i = 0; i < entries.count && objects_ok(objects); i++) {
        uint32_t key = entries.items[i].key, value = entries.items[i].value;
        bool is_stale = strength_of(objects, key) != REACH_STRONG,
             is_own = dominates(objects, thread, value);
        uint32_t holder = is_stale ? 0 : declarer_of(namer, seen, key);
        uint64_t pair = (uint64_t)holder << 32 | value,
                 bytes =
                     map_get(&seen->values, pair) == MAP_MISSING ? retained_by(objects, value) : 0;
        map_put(&seen->values, pair, 0, &objects->error);
        ROW(rows, sql_text(name_text(namer, holder)), sql_int(is_stale),
            sql_id(id_of(objects, thread)), sql_id(id_of(objects, value)),
            sql_text(value ? class_of(objects, value)->name : NULL), sql_int(is_own ? bytes : 0),
            sql_int(is_own ? 0 : bytes));
    }
    VEC_FREE(entries);
}

static void fill_thread_locals(struct rows *rows) {
    AUTO_NAMER struct namer namer = {rows->objects};
    struct seen seen = {0};
    for_live_instances(rows, &namer, "java.lang.ThreadLocal$ThreadLocalMap", add_thread_locals,
                       &seen);
    map_free(&seen.holder_by_key);
    map_free(&seen.values);
}

const struct row_table thread_locals_table = {
    "_thread_locals",
    "CREATE TABLE x (holder, stale, thread_id, id, class, retained_bytes, shared_bytes)", 7, 0,
    fill_thread_locals};

/* The JDK wraps a task in futures and adapters. */
static struct object_class *class_of_task(struct objects *objects, uint32_t task) {
    static const char *const paths[] = {"callable", "sync.callable", "task", "runnable", "fn"};
    for (int depth = 0; depth < MAX_WRAPPERS &&
                        strncmp(class_of(objects, task)->name, "java.util.concurrent.", 21) == 0;
         depth++) {
        uint32_t inner = NO_NODE;
        for (size_t i = 0; i < COUNT_OF(paths) && !inner; i++)
            inner = node_at(objects, task, paths[i]);
        task = inner ? inner : task;
    }
    return class_of(objects, task);
}

/* A future forgets its task when it is cancelled, but stays in the queue until its turn. */
static bool is_cancelled(struct objects *objects, uint32_t task) {
    enum { FUTURE_CANCELLED = 4 };
    return is_instance_of(objects, task, "java.util.concurrent.FutureTask") &&
           number_at(objects, task, "state", 0) >= FUTURE_CANCELLED;
}

static int descending(const void *a, const void *b) {
    return compare_u64(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void print_tasks(struct objects *objects, const entry_vec *tasks, struct writer *text) {
    AUTO_BIG uint64_t *counts =
        big_new(objects->class_count, sizeof *counts, &objects->error); /* count << 32 | class */
    int64_t cancelled = 0;
    for (size_t i = 0; counts && i < tasks->count; i++) {
        const struct object_class *cls = class_of_task(objects, tasks->items[i].key);
        if (is_cancelled(objects, tasks->items[i].key))
            cancelled++;
        else if (cls->is_listed)
            counts[cls->index] = (counts[cls->index] + ((uint64_t)1 << 32)) | cls->index;
    }
    if (counts)
        qsort(counts, objects->class_count, sizeof *counts, descending);
    for (uint32_t i = 0; counts && i < min_u64(SHOWN_TASKS, objects->class_count) && counts[i]; i++)
        writer_printf(text, "%s%s %s", i ? ", " : "", units_count((int64_t)(counts[i] >> 32)).text,
                      objects->classes[(uint32_t)counts[i]].name);
    if (cancelled)
        writer_printf(text, "%s%s cancelled but not removed", printed(text) ? ", " : "",
                      units_count(cancelled).text);
}

static int64_t bound_of(struct objects *objects, uint32_t queue) {
    struct array items = array_of(objects, node_at(objects, queue, "items"));
    int64_t bound = items.type ? items.length : number_at(objects, queue, "capacity", INT32_MAX);
    return bound < INT32_MAX ? bound : -1;
}

struct pool {
    uint32_t node, queue;
    entry_vec tasks, workers;
    const char *thread_field;
    uint64_t retained;
    int64_t bound;
};

/* A worker's locals can hold the inside of a queue, which then retains next to nothing. */
static uint64_t bytes_waiting(struct objects *objects, const struct pool *pool) {
    CLEANUP(map_free) struct map seen = {0};
    uint64_t bytes = 0;
    for (size_t i = 0; i < pool->tasks.count && objects_ok(objects); i++) {
        uint32_t task = pool->tasks.items[i].key;
        if (map_get(&seen, task) == MAP_MISSING && map_put(&seen, task, 0, &objects->error))
            bytes += retained_by(objects, task);
    }
    return max_u64(bytes, pool->retained);
}

/* A row for each worker, or one with none. */
static void add_pool(struct rows *rows, struct namer *namer, struct pool *pool) {
    struct objects *objects = rows->objects;
    CLEANUP(writer_free) struct writer tasks = {0};
    bool is_scheduler = strstr(class_of(objects, pool->queue)->name, "Delay");
    if (pool->tasks.count >= (is_scheduler ? SCHEDULED_BACKED_UP : BACKED_UP) ||
        (pool->bound > 0 && (int64_t)pool->tasks.count >= pool->bound)) {
        uint32_t holder = holder_of(namer, pool->node, NULL);
        uint64_t bytes = bytes_waiting(objects, pool);
        print_tasks(objects, &pool->tasks, &tasks);
        for (size_t i = 0; i < max_u64(pool->workers.count, 1); i++) {
            uint32_t thread = i < pool->workers.count
                                  ? node_at(objects, pool->workers.items[i].key, pool->thread_field)
                                  : NO_NODE;
            ROW(rows, sql_int(id_of(objects, pool->node)),
                sql_text(class_of(objects, pool->node)->name), sql_text(name_text(namer, holder)),
                sql_text(class_of(objects, pool->queue)->name), sql_int(pool->tasks.count),
                sql_int_if(pool->bound >= 0, (uint64_t)pool->bound), sql_int(bytes),
                sql_text(printed(&tasks)), sql_id(id_of(objects, thread)));
        }
    }
    VEC_FREE(pool->tasks);
    VEC_FREE(pool->workers);
}

static void add_executor(struct rows *rows, struct namer *namer, uint32_t node) {
    struct objects *objects = rows->objects;
    struct pool pool = {node, node_at(objects, node, "workQueue"), .thread_field = "thread"};
    pool.retained = retained_by(objects, pool.queue);
    pool.bound = bound_of(objects, pool.queue);
    collection_entries(objects, pool.queue, SIZE_MAX, &pool.tasks);
    collection_entries(objects, node_at(objects, node, "workers"), SIZE_MAX, &pool.workers);
    add_pool(rows, namer, &pool);
}

static void add_fork_join_pool(struct rows *rows, struct namer *namer, uint32_t node) {
    struct objects *objects = rows->objects;
    struct pool pool = {node, .thread_field = "owner", .bound = -1};
    uint32_t queues = node_at(objects, node, "queues") ? node_at(objects, node, "queues")
                                                       : node_at(objects, node, "workQueues");
    for (struct span span = references_from(objects, queues);
         span.next < span.end && objects_ok(objects); span.next++) {
        pool.queue = reference_target(objects, span.next);
        pool.retained += retained_by(objects, pool.queue);
        collection_entries(objects, pool.queue, SIZE_MAX, &pool.tasks);
        if (node_at(objects, pool.queue, "owner"))
            (void)VEC_PUSH(pool.workers, &objects->error, (struct entry){pool.queue});
    }
    add_pool(rows, namer, &pool);
}

/* Tomcat and others have their own copy of ThreadPoolExecutor, so it is known by its fields. */
static void add_any_pool(struct rows *rows, struct namer *namer, uint32_t node,
                         void *context UNUSED) {
    if (is_instance_of(rows->objects, node, "java.util.concurrent.ForkJoinPool"))
        add_fork_join_pool(rows, namer, node);
    else if (node_at(rows->objects, node, "workQueue"))
        add_executor(rows, namer, node);
}

static void fill_queues(struct rows *rows) {
    AUTO_NAMER struct namer namer = {rows->objects};
    for_live_instances(rows, &namer, "java.util.concurrent.AbstractExecutorService", add_any_pool,
                       NULL);
}

const struct row_table queues_table = {
    "_queues",
    "CREATE TABLE x (id, class, holder, queue_class, size, bound, retained_bytes, tasks, worker_id)",
    9, 0, fill_queues};
