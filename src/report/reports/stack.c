/* One thread: its object, its locks, and its frames, each with its locals. */
#include "analysis/waits.h"
#include "base/units.h"
#include "report/object_rows.h"
#include "report/reports/reports.h"
#include "sql/vtab.h"

#define THREADS_NAMED(name) " FROM main.thread WHERE (name = " name " OR '=' || name = " name ")"

/* The thread in hand. One that the file does not list has only a node. */
struct subject {
    struct listing *listing;
    uint32_t node;
    struct sql_value serial;
    uint64_t trace;
};

static void take_thread(struct subject *subject, sqlite3_stmt *row) {
    uint64_t id = sql_column_u64(row, 1);
    subject->serial = sql_int(sql_column_u64(row, 0));
    subject->node = id ? node_of(subject->listing->objects, id) : NO_NODE;
    subject->trace = sql_column_u64(row, 2);
}

static json_t *row_of_object(const struct listing *listing, const char *kind, uint32_t node) {
    json_t *row = JSON_OBJECT({"kind", json_string(kind)},
                              {"retained_bytes", json_retained(listing->objects, node)});
    return node ? with_label(with_object(row, listing, node)) : row;
}

/* Takes `given_name` and `state`, which say what the object does not. */
static void add_thread(const struct subject *subject, json_t *given_name, json_t *state) {
    struct listing *listing = subject->listing;
    json_auto_t *name = given_name;
    json_t *row = row_of_object(listing, "thread", subject->node);
    state = state
                ? state
                : json_string(thread_state_name(thread_state_of(listing->objects, subject->node)));
    json_with(row, JSON_MEMBERS({"state", state}, {"detail", json_incref(state)}, {"value", NULL}));
    if (!subject->node)
        json_with(row, JSON_MEMBERS({"thread", json_incref(name)}, {"label", json_incref(name)}));
    if (listing_wants_next(listing))
        listing_add(listing, row);
    else
        json_decref(row);
}

static bool list_thread(struct subject *subject) {
    struct listing *listing = subject->listing;
    struct objects *objects = listing->objects;
    uint32_t node = subject->node = node_in_text(objects, listing->argument);
    uint64_t id; /* a profile names a thread's object, though it has no heap */
    bool is_id = id_in_text(listing->argument, &id);
    FOR_EACH_ROW (row, objects,
                  "SELECT serial, object_id, trace_serial, name, state" THREADS_NAMED(
                      "?1") " OR object_id = ?2 ORDER BY retained_bytes DESC, serial",
                  sql_text(listing->argument), sql_int_if(is_id, id)) {
        take_thread(subject, row);
        add_thread(subject, json_text_in(objects, row, 3), json_text_in(objects, row, 4));
        return true;
    }
    if (!rule_of(objects, node, ROLE_THREAD))
        return error_set(&objects->error, ERROR_INPUT,
                         "no thread has the name or the id %s; --threads lists them",
                         listing->argument);
    add_thread(subject, NULL, NULL);
    return true;
}

static json_t *row_of_lock(struct listing *listing, const struct waits *waits,
                           const struct lock *lock, bool is_owned) {
    const struct waiter *owner = waiter_numbered(waits, lock->owner);
    const char *name =
        owner ? name_of_thread(&listing->analysis->tables, owner->thread.node, owner->thread.name)
              : NULL;
    const char *cls = lock->class_name ? lock->class_name : "<synchronized>",
               *deadlock = lock->deadlock ? "deadlock: " : "";
    json_t *detail = is_owned
                         ? json_sprintf("%s%s waiting", deadlock, units_count(lock->waiters).text)
                     : name ? json_sprintf("%sowned by %s", deadlock, name)
                            : NULL;
    return json_with(
        row_of_object(listing, is_owned ? "owns" : "waits", lock->node),
        JSON_MEMBERS({"class", json_string(cls)}, {"label", json_string(cls)}, {"value", NULL},
                     {"owner", json_string(name)}, {"detail", detail},
                     {"owner_id", owner ? json_id_of(listing->objects, owner->thread.node) : NULL},
                     {"waiters", json_count(lock->waiters)},
                     {"deadlock", json_boolean(lock->deadlock)}));
}

static bool is_subject(const struct subject *subject, const struct waiter *waiter) {
    return waiter && waiter->thread.node == subject->node &&
           (subject->node || (subject->trace && waiter->thread.trace == subject->trace));
}

static void list_locks(const struct subject *subject) {
    struct listing *listing = subject->listing;
    CLEANUP(waits_free) struct waits waits = {0};
    find_waits(listing->analysis, &waits);
    for (size_t i = 0; i < waits.threads.count; i++) {
        const struct lock *lock = lock_of(&waits, &waits.threads.items[i]);
        if (lock && is_subject(subject, &waits.threads.items[i]) && listing_wants_next(listing))
            listing_add(listing, row_of_lock(listing, &waits, lock, false));
    }
    for (size_t i = 0; i < waits.locks.count; i++) {
        const struct lock *lock = &waits.locks.items[i];
        if (is_subject(subject, waiter_numbered(&waits, lock->owner)) &&
            listing_wants_next(listing))
            listing_add(listing, row_of_lock(listing, &waits, lock, true));
    }
}

/* A frame comes before its locals, and the roots that belong to no frame come last. */
static const char frames_sql[] =
    "SELECT * FROM (SELECT depth, text, method, NULL AS id, NULL AS retained_bytes"
    "    FROM main.stack WHERE trace_serial = ?2"
    "  UNION SELECT depth, text, method, id, retained_bytes FROM main.root"
    "    CROSS JOIN object ON id = object_id"
    "    LEFT JOIN main.stack ON stack.trace_serial = ?2 AND depth = frame_depth"
    "    WHERE thread_serial = ?1 AND kind != 'thread')"
    " ORDER BY depth NULLS LAST, id NOT NULL, retained_bytes DESC, id";

static json_t *row_of_frame(const struct subject *subject, sqlite3_stmt *found) {
    struct objects *objects = subject->listing->objects;
    uint64_t id = sql_column_u64(found, 3);
    uint32_t node = id ? node_of(objects, id) : NO_NODE;
    json_t *row = json_with(
        row_of_object(subject->listing, node ? "local" : "frame", node),
        JSON_MEMBERS(
            {"depth", sql_column_text(found, 1) ? json_count(sql_column_u64(found, 0)) : NULL},
            {"frame", json_text_in(objects, found, 1)},
            {"method", json_text_in(objects, found, 2)}));
    if (!node)
        return json_with(row, JSON_MEMBERS({"label", json_text_in(objects, found, 1)}));
    bool is_owned = subject->node && dominator_above(objects, node) == subject->node;
    return json_with(row, JSON_MEMBERS({"owned", json_boolean(is_owned)},
                                       {"detail", json_string(is_owned ? "only here" : NULL)}));
}

static void list_stack(struct listing *listing) {
    struct subject subject = {listing, .serial = SQL_NULL};
    if (!list_thread(&subject))
        return;
    list_locks(&subject);
    FOR_EACH_ROW (row, listing->objects, frames_sql, subject.serial, sql_id(subject.trace))
        if (listing_wants_next(listing))
            listing_add(listing, row_of_frame(&subject, row));
}

const struct report stack_report = {
    .name = "stack",
    .title = "Thread",
    .help = "one thread, by name or id: its locks, and its frames with their locals",
    .argument = "THREAD",
    .columns = (const struct column[]){{"kind", COL_TEXT, "Part"},
                                       {"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"id", COL_ID, "Id"},
                                       {"label", COL_NAME, "Frame or class", FOR_PEOPLE},
                                       {"detail", COL_TEXT, "Detail", FOR_PEOPLE},
                                       {"value", COL_TEXT, "Value", IS_VALUE},
                                       {"depth", COL_NUMBER},
                                       {"frame", COL_TEXT},
                                       {"method", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"class_object", COL_TEXT},
                                       {"thread", COL_TEXT},
                                       {"items", COL_COUNT},
                                       {"state", COL_TEXT},
                                       {"owned", COL_BOOL},
                                       {"owner", COL_TEXT, NULL, NAMES_THREAD},
                                       {"owner_id", COL_ID},
                                       {"waiters", COL_COUNT},
                                       {"deadlock", COL_BOOL},
                                       {COL_END}},
    .list = list_stack,
    .note_sql =
        "((SELECT printf('%d threads have this name; this is the one that retains most.', count(*))" THREADS_NAMED(
            ":argument") " GROUP BY name HAVING count(*) > 1))",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM thread)",
    .absent = "This file holds no threads.",
    .reads_objects = true,
    .takes_values = true,
};
