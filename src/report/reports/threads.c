/* What threads keep: locals, thread-local values, and the tasks that wait for them. */
#include "analysis/backlogs.h"
#include "analysis/surveys.h"
#include "base/units.h"
#include "report/reports/reports.h"
#include "report/wording.h"

// clang-format off
/* People see each object once, in the outermost of the application's frames that hold it. */
static const char locals_sql[] =
    "SELECT *, iif(:values, value_text('object', id), NULL) AS value FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY tier, serial, depth DESC) AS place"
    "  FROM (SELECT DISTINCT thread.name AS thread, serial, frame_depth AS depth, text AS frame, object.id,"
    "      class_name(object.id) AS class, iif(:withheld, NULL, object.retained_bytes) AS retained_bytes,"
    "      iif(:withheld, NULL, dominator_id IS thread.object_id) AS owned,"
    "      tier(stack.class_name) AS tier"
    "    FROM thread JOIN root ON thread_serial = serial AND kind != 'thread'"
    "      JOIN object ON object.id = root.object_id AND object.id != thread.object_id"
    "      LEFT JOIN stack ON stack.trace_serial = thread.trace_serial AND stack.depth = frame_depth"
    "    WHERE matches(:thread, thread.name) AND matches(:method, method) AND matches(:class, class))) "
    "WHERE place = 1 OR NOT :people";
// clang-format on

const struct report locals_report = {
    .name = "locals",
    .title = "Local variables",
    .help = "what each frame's locals retain",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"owned", COL_BOOL, "Only here"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"class", COL_TEXT, "Class"},
                                       {"thread", COL_TEXT, "Thread"},
                                       {"depth", COL_NUMBER},
                                       {"frame", COL_NAME, "Frame"},
                                       {"value", COL_TEXT, "Value", IS_VALUE},
                                       {COL_END}},
    .sql = locals_sql,
    .takes_values = true,
    .order = "retained_bytes DESC, id, serial, depth",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

static void list_thread_locals(struct listing *listing) {
    const char *const *filters = listing->request->filters;
    AUTO_TALLY struct tally tally = {0};
    find_thread_locals(listing->analysis, filters[FILTER_CLASS], filters[FILTER_THREAD], &tally);
    for (size_t i = 0; i < tally.shares.count; i++) {
        const struct share *share = &tally.shares.items[i];
        const struct thread *thread = thread_at(&listing->analysis->tables, share->example_holder);
        if (listing_wants_next(listing))
            listing_add(
                listing,
                with_holder(
                    JSON_OBJECT({"retained_bytes",
                                 json_count(share->bytes - share->more[MORE_SHARED_BYTES])},
                                {"shared_bytes", json_count(share->more[MORE_SHARED_BYTES])},
                                {"threads", json_count(share->more[MORE_THREADS])},
                                {"entries", json_count(share->objects)},
                                {"id", json_id_of(listing->objects, share->example)},
                                {"thread", json_string(thread ? thread->name : NULL)},
                                {"class", json_string(share->class_name)},
                                {"stale", json_boolean(share->kind)}),
                    share->owner, share->kind ? "(stale: the ThreadLocal is gone)" : NO_HOLDER));
    }
}

const struct report thread_locals_report = {
    .name = "thread-locals",
    .title = "Thread-local values",
    .help = "thread-local values, by the field that declares the ThreadLocal",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"shared_bytes", COL_BYTES, "Shared", NEEDS_GRAPH},
                                       {"threads", COL_COUNT, "Threads"},
                                       {"entries", COL_COUNT, "Entries"},
                                       {"id", COL_ID, "Largest", OPTIONAL},
                                       {"thread", COL_TEXT, "In thread", OPTIONAL},
                                       {"class", COL_TEXT, "Value"},
                                       {"shown_holder", COL_NAME, "ThreadLocal", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"stale", COL_BOOL},
                                       {"held_by", COL_JSON},
                                       {COL_END}},
    .list = list_thread_locals,
    .filters = {[FILTER_CLASS] = true, [FILTER_THREAD] = true},
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};

static json_t *tasks_in_words(const json_t *classes, uint64_t cancelled) {
    json_t *parts = json_array();
    json_array_append_new(parts, contents_in_words(classes));
    if (cancelled)
        json_array_append_new(parts, json_sprintf("%s cancelled but not removed",
                                                  units_count((int64_t)cancelled).text));
    return joined(parts, ", ");
}

static json_t *workers_in_words(const struct backlog *backlog) {
    const char *name = backlog->worker.name ? backlog->worker.name : "";
    if (!backlog->executor)
        return backlog->workers ? json_sprintf("%s seems to drain it, and is at:", name)
                                : json_string("no thread was found that drains it");
    if (backlog->alike_workers > 1)
        return json_sprintf("%s of its workers, such as %s, are at:",
                            units_count((int64_t)backlog->alike_workers).text, name);
    return backlog->workers ? json_sprintf("its worker %s is at:", name)
                            : json_string("it has no workers");
}

static json_t *backlog_as_json(struct objects *objects, const struct backlog *backlog) {
    const char *queue = class_of(objects, backlog->queue)->name;
    uint32_t node = backlog->executor ? backlog->executor : backlog->queue;
    json_t *classes = contents_as_json(backlog->task_classes, MAX_TASK_CLASSES, false),
           *tasks = tasks_in_words(classes, backlog->cancelled_tasks), *story = json_array();
    json_array_append_new(
        story, json_sprintf("waiting in a %s: %s", queue, tasks ? json_string_value(tasks) : ""));
    json_array_append_new(story, workers_in_words(backlog));
    return JSON_OBJECT(
        {"tasks", json_count(backlog->tasks)},
        {"cancelled_tasks", json_count(backlog->cancelled_tasks)},
        {"bound", backlog->bound < 0 ? NULL : json_integer(backlog->bound)},
        {"retained_bytes", json_count(backlog->retained_bytes)},
        {"workers", json_count(backlog->workers)}, {"id", json_id_of(objects, node)},
        {"class", json_string(class_of(objects, node)->name)}, {"queue_class", json_string(queue)},
        {"contents", tasks}, {"content_classes", classes},
        {"worker", json_string(backlog->worker.name)}, {"story", story},
        {"frames", backlog->worker.trace ? json_count(backlog->worker.trace) : NULL});
}

static void list_queues(struct listing *listing) {
    backlog_vec backlogs = {0};
    CLEANUP(waits_free) struct waits waits = {0};
    find_waits(listing->analysis, &waits);
    find_backlogs(listing->analysis, &waits, &backlogs);
    for (size_t i = 0; i < backlogs.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, with_holder(backlog_as_json(listing->objects, &backlogs.items[i]),
                                             backlogs.items[i].owner, NO_HOLDER));
    VEC_FREE(backlogs);
}

const struct report queues_report = {
    .name = "queues",
    .title = "Backed-up queues",
    .help = "queues that are backed up, with their items and the threads that should drain them",
    .columns = (const struct column[]){{"tasks", COL_COUNT, "Tasks"},
                                       {"bound", COL_COUNT, "Bound"},
                                       {"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"workers", COL_COUNT, "Workers"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"queue_class", COL_TEXT},
                                       {"contents", COL_TEXT},
                                       {"worker", COL_TEXT},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"frames", COL_FRAMES, "Stack"},
                                       {"held_by", COL_JSON},
                                       {"content_classes", COL_JSON},
                                       {"cancelled_tasks", COL_COUNT},
                                       {COL_END}},
    .list = list_queues,
    .no_match = "No queue is backed up.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .in_page = true,
};
