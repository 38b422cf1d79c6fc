/* Who refers to an object: other objects, the frames of threads, and the JVM itself. */
#include "report/object_rows.h"
#include "report/picker.h"
#include "report/reports/reports.h"
#include "sql/vtab.h"

enum { MANY_REFERRERS = 100 };

static json_t *row_of_edge(const struct listing *listing, struct edge edge, bool is_on_path) {
    struct objects *objects = listing->objects;
    char buffer[16];
    json_t *row =
        JSON_OBJECT({"on_path", json_boolean(is_on_path)},
                    {"path_mark", json_string(is_on_path ? "shortest" : NULL)},
                    {"strength", json_string(reachability_name(edge_strength(objects, edge)))});
    if (!edge.holder)
        return json_with(row, JSON_MEMBERS({"field", json_string("<root>")}));
    enum reachability own = objects->has_roots ? strength_of(objects, edge.holder) : REACH_LIMIT,
                      weakest = own == REACH_STRONG ? edge_strength(objects, edge) : own;
    json_with(row, JSON_MEMBERS(
                       {"open", json_id_of(objects, edge.holder)},
                       {"field", json_string(edge_name(objects, edge, buffer))},
                       {"reachability", json_string(reachability_name(own))},
                       {"weakness",
                        json_string(weakest == REACH_STRONG ? NULL : reachability_name(weakest))},
                       {"retained_bytes", json_retained(objects, edge.holder)},
                       {"holder", is_part(objects, class_of(objects, edge.holder))
                                      ? near_holder_of(listing->analysis, edge.holder)
                                      : NULL}));
    return with_label(with_object(row, listing, edge.holder));
}

static bool wants(struct listing *listing, uint32_t holder) {
    return passes_class_filter(listing, holder) && listing_wants_next(listing);
}

/* `thread` and `frame` may be NULL. */
static json_t *with_root(json_t *row, const char *kind, const char *thread, const char *frame,
                         struct error *err) {
    json_with(row, JSON_MEMBERS({"root", kind ? report_text(kind, err) : NULL},
                                {"frame", frame ? report_text(frame, err) : NULL}));
    if (thread)
        json_object_set_new(row, "thread", report_text(thread, err));
    if (!text_at(row, "label"))
        json_object_set_new(row, "label", json_string("(the JVM itself)"));
    return row;
}

/* A thread holds its frames' locals, and the JVM the other roots. Those of `?2` come first. */
static const char roots_sql[] =
    "SELECT DISTINCT iif(kind = 'thread', NULL, thread.object_id) AS holder, kind, thread.name,"
    "  text, serial, frame_depth"
    " FROM main.root LEFT JOIN main.thread ON serial = thread_serial"
    "  LEFT JOIN main.stack ON stack.trace_serial = thread.trace_serial AND depth = frame_depth"
    " WHERE root.object_id = ?1 ORDER BY coalesce(holder, 0) != ?2, serial, frame_depth DESC, kind";

static struct edge edge_of_root(struct objects *objects, sqlite3_stmt *root, uint32_t node) {
    uint64_t holder = sql_column_u64(root, 0);
    return (struct edge){holder ? node_of(objects, holder) : NO_NODE, node, NO_SLOT};
}

#define FOR_EACH_ROOT(root, objects, path)                                                         \
    FOR_EACH_ROW (root, objects, roots_sql, sql_int(id_of(objects, (path).node)),                  \
                  sql_int(id_of(objects, (path).holder)))

/* Whether the edge is the first row of that query. */
static bool is_listed_root(struct objects *objects, struct edge path) {
    if (path.slot == NO_SLOT)
        FOR_EACH_ROOT(root, objects, path)
    return edge_of_root(objects, root, path.node).holder == path.holder;
    return false;
}

static void list_roots(struct listing *listing, struct edge path, bool is_on_path) {
    struct objects *objects = listing->objects;
    FOR_EACH_ROOT(root, objects, path) {
        struct edge edge = edge_of_root(objects, root, path.node);
        if (wants(listing, edge.holder))
            listing_add(listing, with_root(row_of_edge(listing, edge, is_on_path),
                                           sql_column_text(root, 1), sql_column_text(root, 2),
                                           sql_column_text(root, 3), &objects->error));
        is_on_path = false;
    }
}

static void list_path(struct listing *listing, struct edge path) {
    if (!wants(listing, path.holder))
        return;
    json_t *row = row_of_edge(listing, path, true);
    listing_add(listing, path.holder
                             ? row
                             : with_root(row, root_kind_of(&listing->analysis->tables, path.node),
                                         NULL, NULL, &listing->objects->error));
}

/* A loader holds its classes, though it may have no reference to them. */
static void list_loader(struct listing *listing, struct edge path) {
    struct objects *objects = listing->objects;
    const struct object_class *cls = class_described_by(objects, path.node);
    uint32_t loader = cls && cls->loader_id ? node_of(objects, cls->loader_id) : NO_NODE;
    if (loader && (loader != path.holder || path.slot != NO_SLOT) && wants(listing, loader))
        listing_add(listing,
                    row_of_edge(listing, (struct edge){loader, path.node, NO_SLOT}, false));
    if (cls && cls->objects)
        snprintf(listing->note, sizeof listing->note,
                 "Each of its instances holds the class too; --instances %s lists them.",
                 listing->argument);
}

/* Where the path's own reference is among the referrers; at their end if it is none. */
static uint64_t place_of_path(struct objects *objects, struct span span, struct edge path) {
    if (path.slot == NO_SLOT)
        return span.end;
    for (uint64_t start = references_from(objects, path.holder).next, end = span.end;
         span.next < end && objects_ok(objects);) {
        uint64_t middle = span.next + (end - span.next) / 2;
        if (stored(objects, COLUMN_REFERRER, middle) < start)
            span.next = middle + 1;
        else
            end = middle;
    }
    while (span.next < span.end && objects_ok(objects) &&
           reference_slot(objects, stored(objects, COLUMN_REFERRER, span.next)) != path.slot)
        span.next++;
    return span.next;
}

static struct edge referrer_at(struct objects *objects, uint64_t place) {
    struct edge edge = {0};
    next_referrer(objects, &(struct span){place, place + 1}, &edge);
    return edge;
}

static json_t *row_of_candidate(const void *context, struct candidate candidate) {
    const struct listing *listing = context;
    return row_of_edge(listing, referrer_at(listing->objects, candidate.item), false);
}

/* Without a filter or an order, those that are not on the page need only be counted. A record that
 * repeats an id is no object. */
static void list_references(struct listing *listing, struct edge path) {
    struct objects *objects = listing->objects;
    struct span span = referrers_of(objects, path.node);
    struct picker picker = {listing, row_of_candidate, listing};
    uint64_t of_path = place_of_path(objects, span, path);
    bool takes_all = !listing->request->filters[FILTER_CLASS] && !objects->has_repeats;
    for (uint64_t place = span.next; place < span.end && objects_ok(objects); place++) {
        bool is_off_page = listing->total < listing->first || listing->total >= listing->end;
        if (place == of_path || (takes_all && is_off_page)) {
            listing->total += place != of_path;
            continue;
        }
        struct edge edge = referrer_at(objects, place);
        if (!class_of(objects, edge.holder)->is_listed ||
            !passes_class_filter(listing, edge.holder))
            continue;
        if (listing->sort)
            picker_offer(&picker, (struct candidate){place, edge.holder, 1,
                                                     retained_by(objects, edge.holder)});
        else if (listing_wants_next(listing))
            listing_add(listing, row_of_edge(listing, edge, false));
    }
    picker_finish(&picker);
}

static void list_referrers(struct listing *listing) {
    struct objects *objects = listing->objects;
    uint32_t node = node_in_text(objects, listing->argument);
    bool has_path = objects->has_roots && strength_of(objects, node) != REACH_UNREACHABLE;
    struct edge path =
        holding_edge(objects, has_path ? path_parent_of(objects, node) : NO_NODE, node);
    bool starts_with_root = has_path && is_listed_root(objects, path);
    if (has_path && !starts_with_root)
        list_path(listing, path);
    list_roots(listing, path, starts_with_root);
    list_loader(listing, path);
    list_references(listing, path);
    if (listing->total > MANY_REFERRERS && has_path && !listing->note[0])
        snprintf(listing->note, sizeof listing->note,
                 "--paths %s groups these by their field and by what holds them.",
                 listing->argument);
}

static void check_object(struct objects *objects, const struct request *request UNUSED,
                         const char *argument) {
    node_or_refuse(objects, argument);
}

const struct report referrers_report = {
    .name = "referrers",
    .title = "What refers to it",
    .help = "the objects, locals and roots that refer to an object, nearest to a root first",
    .argument = "ID",
    .columns =
        (const struct column[]){{"path_mark", COL_TEXT, "Path", FOR_PEOPLE},
                                {"retained_bytes", COL_BYTES, "Retained", OPTIONAL | NEEDS_GRAPH},
                                {"id", COL_ID, "Id"},
                                {"field", COL_TEXT, "Field"},
                                {"weakness", COL_TEXT, "Only", FOR_PEOPLE},
                                {"root", COL_TEXT, "Root"},
                                {"label", COL_NAME, "Class", FOR_PEOPLE},
                                {"frame", COL_TEXT, "Frame"},
                                {"value", COL_TEXT, "Value", IS_VALUE},
                                {"open", COL_TEXT},
                                {"class", COL_TEXT},
                                {"class_object", COL_TEXT},
                                {"thread", COL_TEXT},
                                {"items", COL_COUNT},
                                {"holder", COL_TEXT},
                                {"reachability", COL_TEXT},
                                {"strength", COL_TEXT},
                                {"on_path", COL_BOOL},
                                {"application", COL_BOOL},
                                {COL_END}},
    .list = list_referrers,
    .filters = {[FILTER_CLASS] = true},
    .check = check_object,
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "Nothing refers to it.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .takes_values = true,
};
