/* The first screen: what is wrong, as results.c stored it; and what threads wait for. */
#include <string.h>

#include "analysis/owners.h"
#include "analysis/waits.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/reports/reports.h"
#include "report/wording.h"

static bool is_unexplained(const json_t *row) {
    return text_at(row, "kind") && strcmp(text_at(row, "kind"), "unexplained") == 0;
}

static void list_problems(struct listing *listing) {
    FOR_EACH_ROW (
        stmt, listing->objects,
        "SELECT *, trace_serial AS frames, coalesce(holder, iif(kind = 'unexplained', '(unknown)', '" NO_HOLDER
        "')) AS shown_holder,"
        " nullif(bytes, 0) AS shown_bytes, _next AS next FROM problem ORDER BY rank",
        SQL_NULL) {
        if (!listing_wants_next(listing))
            continue;
        json_t *row = row_of_query(stmt, listing->report->columns, &listing->objects->error);
        json_t *next = next_command(listing->request, text_at(row, "next")), *story = json_array();
        if (!listing->brief && json_array_size(json_object_get(row, "steps"))) {
            json_array_append_new(story, json_string("path"));
            add_path_lines(story, json_object_get(row, "steps"), "  ");
        }
        json_array_append_new(story, json_sprintf("next: %s", json_string_value(next)));
        bool is_short = listing->brief &&
                        json_array_size(listing->rows); /* one screen has room for one story */
        bool repeats_caveat = listing->for_people && is_unexplained(row);
        if (is_short || repeats_caveat)
            json_object_del(row, "evidence");
        listing_add(
            listing,
            json_with(row,
                      JSON_MEMBERS(
                          {"next", next}, {"story", story},
                          {"path", add_path_lines(json_array(), json_object_get(row, "steps"), "")},
                          {"shown_advice",
                           is_short ? NULL : json_sprintf("Fix: %s", text_at(row, "advice"))})));
    }
}

const struct report problems_report = {
    .name = "problems",
    .title = "Problems",
    .help =
        "what is wrong, the likeliest cause first: heap, off-heap, loaders, threads, backlogs and deadlocks",
    .columns = (const struct column[]){{"shown_bytes", COL_BYTES, "Size", FOR_PEOPLE},
                                       {"kind", COL_TEXT, "Kind"},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"summary", COL_PROSE, "Summary"},
                                       {"holder", COL_TEXT},
                                       {"bytes", COL_BYTES},
                                       {"id", COL_ID},
                                       {"evidence", COL_PROSE, "Evidence"},
                                       {"shown_advice", COL_PROSE, "Advice", FOR_PEOPLE},
                                       {"advice", COL_TEXT},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"next", COL_TEXT},
                                       {"class", COL_TEXT},
                                       {"items", COL_COUNT},
                                       {"estimated_bytes", COL_BYTES},
                                       {"ran_out", COL_TEXT},
                                       {"thread", COL_TEXT},
                                       {"frames", COL_FRAMES},
                                       {"path", COL_LINES},
                                       {"steps", COL_JSON},
                                       {"held_by", COL_JSON},
                                       {"content_classes", COL_JSON},
                                       {COL_END}},
    .list = list_problems,
    .note_sql = NO_ROOTS_NOTE,
    .no_match =
        "No problem stands out. --leaks lists the largest structures even so, and a slow leak shows in hprof-diff.",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM reachability) OR EXISTS (SELECT 1 FROM dominator)",
    .absent = "Problems cannot be looked for: this file holds no heap dump with its roots.",
    .reads_results = true,
    .rests_on_paths = true,
    .in_overview = true,
};

static int by_trouble(const void *left, const void *right) {
    const struct lock *a = left, *b = right;
    int order = compare_u64(a->deadlock - 1, b->deadlock - 1);
    order = order ? order : compare_u64(!a->owner && a->class_name, !b->owner && b->class_name);
    order = order ? order : compare_u64(b->waiters, a->waiters);
    return order ? order : compare_u64(a->first_waiter, b->first_waiter);
}

static json_t *names_of_waiters(struct tables *tables, const struct waits *waits,
                                const struct lock *lock, size_t most) {
    json_t *names = json_array();
    for (const struct waiter *waiter = waiter_numbered(waits, lock->first_waiter);
         waiter && json_array_size(names) < most; waiter = waiter_numbered(waits, waiter->next))
        json_array_append_new(
            names, json_string(name_of_thread(tables, waiter->thread.node, waiter->thread.name)));
    return names;
}

static json_t *lock_as_json(struct listing *listing, const struct waits *waits,
                            const struct lock *lock) {
    size_t told = listing->match ? SIZE_MAX : 4; /* a search must find each waiter */
    struct tables *tables = &listing->analysis->tables;
    const struct waiter *owner = waiter_numbered(waits, lock->owner),
                        *typical = typical_waiter(waits, lock);
    const char *owner_at = owner ? frame_to_blame(tables, owner->thread.trace).text : NULL,
               *waiting_at = typical ? frame_to_blame(tables, typical->thread.trace).text : NULL;
    json_auto_t *first = joined(names_of_waiters(tables, waits, lock, told), ", ");
    json_t *story = json_array();
    if (owner && (owner_at || owner->state == STATE_TERMINATED))
        json_array_append_new(story, owner_at ? json_sprintf("the owner is at %s", owner_at)
                                              : json_string("the owner has ended"));
    if (first)
        json_array_append_new(story, json_sprintf("waiting: %s%s", json_string_value(first),
                                                  lock->waiters > told ? " and others" : ""));
    if (waiting_at)
        json_array_append_new(
            story, json_sprintf("%s at %s", lock->waiters > 1 ? "mostly" : "it is", waiting_at));
    json_t *row = JSON_OBJECT(
        {"waiters", json_count(lock->waiters)}, {"deadlock", json_boolean(lock->deadlock)},
        {"id", json_id_of(listing->objects, lock->node)},
        {"class", json_string(lock->class_name ? lock->class_name : "<synchronized>")},
        {"owner", json_string(owner ? name_of_thread(tables, owner->thread.node, owner->thread.name)
                                    : NULL)},
        {"owner_at", json_string(owner_at)}, {"waiting_at", json_string(waiting_at)},
        {"story", story},
        {"waiter_names", names_of_waiters(tables, waits, lock, listing->for_people ? 0 : SIZE_MAX)},
        {"frames", typical && typical->thread.trace ? json_count(typical->thread.trace) : NULL});
    return with_holder(row, lock->node ? best_owner_of(listing->analysis, lock->node, NULL) : NULL,
                       NULL);
}

static void list_locks(struct listing *listing) {
    CLEANUP(waits_free) struct waits waits = {0};
    VEC(struct lock) locks = {0};
    find_waits(listing->analysis, &waits);
    for (size_t i = 0; i < waits.locks.count; i++)
        (void)PUSH(listing->objects, locks, waits.locks.items[i]);
    VEC_SORT(locks, by_trouble);
    for (size_t i = 0; i < locks.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, lock_as_json(listing, &waits, &locks.items[i]));
    VEC_FREE(locks);
}

#define HAS_MONITOR_DUMP                                                                           \
    " (EXISTS (SELECT 1 FROM thread_monitor) OR" PROPERTY("monitor_dump_ms") "NOT NULL) "

const struct report locks_report = {
    .name = "locks",
    .title = "Locks",
    .help = "what threads wait for, who owns it, and deadlocks",
    .columns = (const struct column[]){{"waiters", COL_COUNT, "Waiters"},
                                       {"deadlock", COL_BOOL, "Deadlock"},
                                       {"id", COL_ID, "Id", OPTIONAL},
                                       {"owner", COL_TEXT, "Owner", NAMES_THREAD},
                                       {"class", COL_TEXT, "Lock"},
                                       {"holder", COL_NAME, "Held by"},
                                       {"story", COL_LINES, "Details", FOR_PEOPLE},
                                       {"owner_at", COL_TEXT},
                                       {"waiting_at", COL_TEXT},
                                       {"waiter_names", COL_LINES},
                                       {"frames", COL_FRAMES},
                                       {"held_by", COL_JSON},
                                       {COL_END}},
    .list = list_locks,
    .note_sql =
        "((SELECT 'A heap dump shows that a thread is blocked on synchronized, but not on which object or who owns that,"
        " so such a deadlock is not marked. hprof-record -p PID --monitor dump finds it. Of a lock''s readers, only the first is known.'"
        " WHERE NOT" HAS_MONITOR_DUMP ")),"
        "((SELECT 'Java does not tell which monitors virtual threads own or wait for, so a deadlock of those is not marked.'"
        " WHERE" HAS_MONITOR_DUMP "AND EXISTS (SELECT 1 FROM thread WHERE is_virtual))),"
        "((SELECT 'Threads that did not fit in maxsize are left out.' WHERE" HAS_MONITOR_DUMP
        "AND" PROPERTY("unrecorded_threads") "))",
    .no_match = "No thread waits for a lock.",
    /* With a heap, --problems tells of deadlocks. */
    .urgent_sql =
        "SELECT NOT EXISTS (SELECT 1 FROM heap) FROM thread_monitor WHERE relation = 'enters'",
    .present_sql = "SELECT EXISTS (SELECT 1 FROM heap) OR" HAS_MONITOR_DUMP,
    .absent =
        "This file holds no heap dump and no monitor dump; hprof-record -p PID --monitor dump takes both.",
    .reads_objects = true,
    .in_page = true,
};
