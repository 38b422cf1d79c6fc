/* From an allocation site to the objects that it made and that still live, and to their holders. */
#include <string.h>

#include "analysis/owners.h"
#include "base/pattern.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/reports/reports.h"
#include "report/wording.h"

#define WHAT_TO_RECORD "Record with heap=all, which gives a dump's objects their traces."

/* Puts each serial of a list like "12,13" in `traces`. False if it is no such list. */
static bool read_traces(const char *text, struct map *traces, struct error *err) {
    for (size_t digits;; text += digits + 1) {
        digits = strspn(text, "0123456789");
        if (!digits || digits > 10 || (text[digits] && text[digits] != ','))
            return error_set(err, ERROR_INPUT,
                             "--allocated-at takes a trace's number, as --sites shows it, or "
                             "several with commas between");
        if (!map_put(traces, strtoull(text, NULL, 10), 0, err) || !text[digits])
            return !error_is_set(err);
    }
}

/* A file without sites needs advice, whatever the number. Trace 0 stands for none. */
static void check_traces(struct objects *objects, const struct request *request UNUSED,
                         const char *argument) {
    CLEANUP(map_free) struct map traces = {0};
    if (!read_traces(argument, &traces, &objects->error))
        return;
    for (const char *at = argument; at; at = strchr(at + 1, ',')) {
        unsigned long long serial = strtoull(at + (*at == ','), NULL, 10);
        FOR_EACH_ROW (unknown, objects,
                      "SELECT 1 WHERE ?1 AND EXISTS (SELECT 1 FROM site) AND NOT EXISTS"
                      " (SELECT 1 FROM trace WHERE serial = ?1) AND NOT EXISTS"
                      " (SELECT 1 FROM site WHERE trace_serial = ?1)",
                      sql_int(serial))
            error_record(&objects->error, ERROR_INPUT, "there is no trace %llu; see --sites",
                         serial);
    }
}

struct survivor {
    uint64_t retained_bytes;
    uint32_t node;
};

typedef VEC(struct survivor) survivor_vec;

static int by_retained(const void *left, const void *right) {
    const struct survivor *a = left, *b = right;
    int order = compare_u64(b->retained_bytes, a->retained_bytes);
    return order ? order : compare_u64(a->node, b->node);
}

static void find_survivors(struct listing *listing, survivor_vec *found) {
    struct objects *objects = listing->objects;
    const char *pattern = listing->request->filters[FILTER_CLASS];
    CLEANUP(map_free) struct map traces = {0};
    read_traces(listing->argument, &traces, &objects->error);
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        if (map_get(&traces, stored(objects, COLUMN_TRACE, node)) == MAP_MISSING)
            continue;
        const struct object_class *cls = class_of(objects, node);
        if (cls->is_listed && filter_passes(pattern, cls->name) &&
            (!objects->has_roots || strength_of(objects, node) != REACH_UNREACHABLE))
            (void)PUSH(objects, *found, (struct survivor){retained_by(objects, node), node});
    }
    VEC_SORT(*found, by_retained);
}

/* A JVM's own dump gives every object one trace, which has no frames. */
static bool objects_have_traces(struct objects *objects) {
    AUTO_STMT sqlite3_stmt *frame = sql_prepare(
        objects->db, "SELECT 1 FROM trace_frame WHERE trace_serial = ?", &objects->error);
    uint64_t last = UINT64_MAX;
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++) {
        uint64_t trace = stored(objects, COLUMN_TRACE, node);
        if (trace != last && SQL_FIND(frame, &objects->error, sql_int(last = trace)))
            return true;
    }
    return false;
}

static json_t *row_of(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    bool has_roots = objects->has_roots;
    json_t *row = JSON_OBJECT(
        {"retained_bytes", has_roots ? json_count(retained_by(objects, node)) : NULL},
        {"bytes", json_count(bytes_of(objects, node))}, {"id", json_id_of(objects, node)},
        {"class", json_string(class_of(objects, node)->name)},
        {"reachability",
         has_roots ? json_string(reachability_name(strength_of(objects, node))) : NULL},
        {"trace", json_count(stored(objects, COLUMN_TRACE, node))});
    return has_roots ? with_holder(row, owner_of(listing->analysis, node), NO_HOLDER) : row;
}

/* The page shows a few objects, so this names the holder of most of them all. */
static void note_main_holder(struct listing *listing, const survivor_vec *found) {
    struct objects *objects = listing->objects;
    AUTO_TALLY struct tally tally = {0};
    struct share most = {0};
    for (size_t i = 0; i < found->count && objects_ok(objects); i++) {
        uint32_t node = found->items[i].node;
        const struct share *share =
            tally_add(objects, &tally, (struct share){0, owner_of(listing->analysis, node)},
                      bytes_of(objects, node));
        most = share->objects > most.objects ? *share : most;
    }
    json_auto_t *holder = most.owner ? words_of_link(most.owner) : NULL;
    if (holder)
        snprintf(listing->note, sizeof listing->note, "Held by %.400s: %s of these %s objects.",
                 json_string_value(holder), units_count((int64_t)most.objects).text,
                 units_count((int64_t)found->count).text);
}

static void list_survivors(struct listing *listing) {
    struct objects *objects = listing->objects;
    survivor_vec found = {0};
    find_survivors(listing, &found);
    for (size_t i = 0; i < found.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, row_of(listing, found.items[i].node));
    if (found.count > 1 && listing->for_people && objects->has_roots &&
        !listing->request->withholds_paths)
        note_main_holder(listing, &found);
    if (!found.count && !objects_have_traces(objects))
        listing->remark =
            "The objects in this dump do not say where they were allocated. " WHAT_TO_RECORD;
    VEC_FREE(found);
}

const struct report allocated_at_report = {
    .name = "allocated-at",
    .title = "Live objects of a site",
    .help = "the live objects that were allocated at a trace of --sites, with their holders",
    .argument = "TRACE",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
                                       {"bytes", COL_BYTES, "Shallow", OPTIONAL},
                                       {"id", COL_ID, "Id"},
                                       {"class", COL_TEXT, "Class"},
                                       {"shown_holder", COL_NAME, "Held by", FOR_PEOPLE},
                                       {"holder", COL_TEXT},
                                       {"held_by", COL_JSON},
                                       {"reachability", COL_TEXT},
                                       {"trace", COL_NUMBER},
                                       {COL_END}},
    .list = list_survivors,
    .filters = {[FILTER_CLASS] = true},
    .check = check_traces,
    .note_sql = NO_ROOTS_NOTE
    ",((SELECT 'Only the objects that were sampled have a trace, so the site has more; exact=y"
    " gives one to each.' FROM heap WHERE" PROPERTY("sites") "IS 'sampled'))",
    .no_match = "No live object in the dump has that trace.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP " " WHAT_TO_RECORD,
    .reads_objects = true,
    .rests_on_paths = true,
};
