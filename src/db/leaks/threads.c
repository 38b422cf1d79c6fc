/* What threads keep: thread-local values, and the tasks that wait for them. */
#include <string.h>

#include "base/units.h"
#include "db/leaks/leaks.h"
#include "db/leaks/namer.h"

/* A few waiting tasks are normal, and for a scheduler so are many. */
enum { BACKED_UP = 10, SCHEDULED_BACKED_UP = 1000, SHOWN_TASKS = 3, MAX_WRAPPERS = 4 };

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

/* An entry is stale once its ThreadLocal has gone, whether or not a collection has cleared it. */
static void add_thread_locals(struct rows *rows, struct namer *namer, uint32_t map, void *context) {
    struct objects *objects = rows->objects;
    struct seen *seen = context;
    entry_vec entries = {0};
    collection_entries(objects, map, SIZE_MAX, &entries);
    for (size_t i = 0; i < entries.count && objects_ok(objects); i++) {
        struct entry entry = entries.items[i];
        bool is_stale = strength_of(objects, entry.key) != REACH_STRONG,
             is_new = map_get(&seen->values, entry.value) == MAP_MISSING;
        if (!is_stale && map_get(&seen->holder_by_key, entry.key) == MAP_MISSING)
            map_put(&seen->holder_by_key, entry.key, holder_of(namer, entry.key, NULL),
                    &objects->error);
        map_put(&seen->values, entry.value, 0, &objects->error);
        ROW(rows,
            sql_text(is_stale || !objects_ok(objects)
                         ? NULL
                         : name_text(namer, map_get(&seen->holder_by_key, entry.key))),
            sql_int(is_stale), sql_int(map), sql_id(id_of(objects, entry.value)),
            sql_text(entry.value ? class_of(objects, entry.value)->name : NULL),
            sql_int(is_new ? retained_by(objects, entry.value) : 0));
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
    "_thread_locals", "CREATE TABLE x (holder, stale, map, id, class, retained_bytes)", 6, 0,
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

static int descending(const void *a, const void *b) {
    return compare_u64(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void print_tasks(struct objects *objects, const entry_vec *tasks, struct writer *text) {
    AUTO_BIG uint64_t *counts =
        big_new(objects->class_count, sizeof *counts, &objects->error); /* count << 32 | class */
    for (size_t i = 0; counts && i < tasks->count; i++) {
        const struct object_class *cls = class_of_task(objects, tasks->items[i].key);
        if (cls->is_listed)
            counts[cls->index] = (counts[cls->index] + ((uint64_t)1 << 32)) | cls->index;
    }
    if (counts)
        qsort(counts, objects->class_count, sizeof *counts, descending);
    for (uint32_t i = 0; counts && i < min_u64(SHOWN_TASKS, objects->class_count) && counts[i]; i++)
        writer_printf(text, "%s%s %s", i ? ", " : "", units_count((int64_t)(counts[i] >> 32)).text,
                      objects->classes[(uint32_t)counts[i]].name);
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

/* A row for each worker, or one with none. */
static void add_pool(struct rows *rows, struct namer *namer, struct pool *pool) {
    struct objects *objects = rows->objects;
    CLEANUP(writer_free) struct writer tasks = {0};
    bool is_scheduler = strstr(class_of(objects, pool->queue)->name, "Delay");
    if (pool->tasks.count >= (is_scheduler ? SCHEDULED_BACKED_UP : BACKED_UP) ||
        (pool->bound > 0 && (int64_t)pool->tasks.count >= pool->bound)) {
        uint32_t holder = holder_of(namer, pool->node, NULL);
        print_tasks(objects, &pool->tasks, &tasks);
        for (size_t i = 0; i < max_u64(pool->workers.count, 1); i++) {
            uint32_t thread = i < pool->workers.count
                                  ? node_at(objects, pool->workers.items[i].key, pool->thread_field)
                                  : NO_NODE;
            ROW(rows, sql_int(id_of(objects, pool->node)),
                sql_text(class_of(objects, pool->node)->name), sql_text(name_text(namer, holder)),
                sql_text(class_of(objects, pool->queue)->name), sql_int(pool->tasks.count),
                sql_int_if(pool->bound >= 0, (uint64_t)pool->bound), sql_int(pool->retained),
                sql_text(printed(&tasks)), sql_id(id_of(objects, thread)));
        }
    }
    VEC_FREE(pool->tasks);
    VEC_FREE(pool->workers);
}

static void add_executor(struct rows *rows, struct namer *namer, uint32_t node,
                         void *context UNUSED) {
    struct objects *objects = rows->objects;
    struct pool pool = {node, node_at(objects, node, "workQueue"), .thread_field = "thread"};
    pool.retained = retained_by(objects, pool.queue);
    pool.bound = bound_of(objects, pool.queue);
    collection_entries(objects, pool.queue, SIZE_MAX, &pool.tasks);
    collection_entries(objects, node_at(objects, node, "workers"), SIZE_MAX, &pool.workers);
    add_pool(rows, namer, &pool);
}

static void add_fork_join_pool(struct rows *rows, struct namer *namer, uint32_t node,
                               void *context UNUSED) {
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

static void fill_queues(struct rows *rows) {
    AUTO_NAMER struct namer namer = {rows->objects};
    for_live_instances(rows, &namer, "java.util.concurrent.ThreadPoolExecutor", add_executor, NULL);
    for_live_instances(rows, &namer, "java.util.concurrent.ForkJoinPool", add_fork_join_pool, NULL);
}

const struct row_table queues_table = {
    "_queues",
    "CREATE TABLE x (id, class, holder, queue_class, size, bound, retained_bytes, tasks, worker_id)",
    9, 0, fill_queues};
