/* The dominator tree, one level at a time: down with --retains, and up with --retained-by. */
#include <inttypes.h>
#include <string.h>

#include "analysis/level.h"
#include "report/object_rows.h"
#include "report/picker.h"
#include "report/reports/reports.h"
#include "report/value_text.h"
#include "report/wording.h"

#define TOP "heap"

/* What an argument names: "heap", "ID", or one of those and "/ID" for the row of that object. */
struct place {
    uint32_t parent, member;
};

static struct place place_named(struct objects *objects, const char *argument) {
    AUTO_FREE char *parent = allocate_text(&objects->error, "%s", argument);
    char *slash = parent ? strchr(parent, '/') : NULL;
    if (slash)
        *slash = '\0';
    uint32_t node = parent && strcmp(parent, TOP) != 0 ? node_or_refuse(objects, parent) : NO_NODE;
    return (struct place){node, slash ? node_or_refuse(objects, slash + 1) : NO_NODE};
}

static void check_place(struct objects *objects, const struct request *request UNUSED,
                        const char *argument) {
    uint32_t node = place_named(objects, argument).parent;
    if (node && objects->has_roots && strength_of(objects, node) == REACH_UNREACHABLE)
        error_record(&objects->error, ERROR_INPUT,
                     "%s is unreachable, so it is not in the dominator tree; try --referrers",
                     argument);
}

/* The level whose rows are being made. */
struct tree {
    struct listing *listing;
    struct objects *objects;
    uint64_t live_bytes;
    struct fold fold;
    struct level level;
};

static struct tree tree_at(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    return (struct tree){listing, objects, live_bytes_of(objects), fold_of(objects, node)};
}

static bool has_tree(struct listing *listing) {
    if (!listing->objects->has_roots && listing->objects->nodes)
        listing->remark = "There is no dominator tree, since the dump has no roots.";
    return listing->objects->has_roots;
}

static json_t *parent_text(const struct tree *tree) {
    return tree->fold.node ? json_id_of(tree->objects, tree->fold.node) : json_string(TOP);
}

static json_t *field_text(const struct tree *tree, enum way way, struct edge edge, bool is_single) {
    static const char *const names[] = {
        [WAY_ITEM] = "[]",         [WAY_KEY] = "[key]",         [WAY_VALUE] = "[value]",
        [WAY_SHARED] = "<shared>", [WAY_INSIDES] = "<insides>", [WAY_CHAIN] = "<chain>"};
    char buffer[16];
    bool has_index =
        way == WAY_ITEM && is_single && (tree->fold.is_list || !tree->fold.is_collection);
    if (way == WAY_OF_JVM && !edge.holder)
        return json_string("<root>");
    return json_string(names[way] && !has_index ? names[way]
                                                : edge_name(tree->objects, edge, buffer));
}

static json_t *sizes_of(const struct tree *tree, struct level_row row) {
    return JSON_OBJECT({"retained_bytes", json_count(row.retained_bytes)},
                       {"percent", json_percent(row.retained_bytes, tree->live_bytes)},
                       {"bytes", json_count(row.bytes)}, {"objects", json_count(row.objects)});
}

/* What the field's name does not tell: which root or frame it is, or one of those that share it. */
static json_t *holder_text(const struct tree *tree, enum way way, struct edge edge) {
    struct analysis *analysis = tree->listing->analysis;
    if (way == WAY_SHARED)
        return near_holder_of(analysis, edge.node);
    const struct link *link = way == WAY_OF_JVM ? link_of_edge(analysis, edge) : NULL;
    return link && link->name && link->kind != LINK_OF_JVM ? words_of_link(link) : NULL;
}

static json_t *key_text(const struct tree *tree, enum way way, struct edge edge) {
    struct objects *objects = tree->objects;
    if (way != WAY_VALUE || !tree->listing->request->shows_values)
        return NULL;
    const struct rule *part = rule_of(objects, edge.holder, ROLE_PART);
    return value_summary(objects,
                         value_meaning(objects, edge.holder,
                                       part ? part : rule_of(objects, edge.holder, ROLE_COLLECTION),
                                       FIELD_KEY));
}

static json_t *row_of_object(const struct tree *tree, uint32_t node) {
    struct objects *objects = tree->objects;
    struct level_row sizes = {0, 1, bytes_of(objects, node), retained_by(objects, node)};
    struct edge edge;
    enum way way = way_of(tree->listing->analysis, &tree->fold, node, &edge);
    json_t *row = json_with(
        sizes_of(tree, sizes),
        JSON_MEMBERS(
            {"open", sizes.retained_bytes > sizes.bytes ? json_id_of(objects, node) : NULL},
            {"field", field_text(tree, way, edge, true)}, {"folded", json_false()},
            {"holder", holder_text(tree, way, edge)}, {"key", key_text(tree, way, edge)}));
    return with_label(with_object(row, tree->listing, node));
}

static json_t *row_of_group(const struct tree *tree, struct level_row group, uint32_t largest) {
    struct objects *objects = tree->objects;
    struct object_class *cls = class_of(objects, largest);
    struct edge edge;
    way_of(tree->listing->analysis, &tree->fold, largest, &edge);
    json_auto_t *parent = parent_text(tree);
    return with_label(json_with(
        sizes_of(tree, group),
        JSON_MEMBERS(
            {"open",
             json_sprintf("%s/0x%" PRIx64, json_string_value(parent), id_of(objects, largest))},
            {"id", json_id_of(objects, largest)}, {"class", json_string(cls->name)},
            {"field", group.is_held_alike ? field_text(tree, group.way, edge, false) : NULL},
            {"folded", json_boolean(way_is_folded(group.way))},
            {"application", json_boolean(is_application(objects, cls))})));
}

static bool is_group(const struct level_row *row) {
    return row->objects > 1 || way_is_folded(row->way);
}

/* The row that has the member; NULL after refusing. */
static const struct level_row *row_with(const struct tree *tree, uint32_t member) {
    const struct level *level = &tree->level;
    for (uint32_t i = 0; i < level->row_count; i++)
        if (level->members[level->rows[i].first] == member)
            return &level->rows[i];
    error_record(&tree->objects->error, ERROR_INPUT,
                 "%s names no row; after the slash goes the id that the row shows",
                 tree->listing->argument);
    return NULL;
}

static void explain(const struct tree *tree, bool has_groups, bool has_folded) {
    json_auto_t *parent = parent_text(tree);
    json_t *sentences = json_array();
    if (has_groups && parent && tree->listing->is_text)
        json_array_append_new(sentences, json_sprintf("--retains %s/ID lists the objects of a row.",
                                                      json_string_value(parent)));
    if (has_folded)
        json_array_append_new(
            sentences,
            json_sprintf(
                "A row of %s counts only its own bytes: what it holds is listed beside it.",
                tree->fold.is_collection ? "<insides>" : "<chain>"));
    json_auto_t *note = joined(sentences, " ");
    if (note)
        snprintf(tree->listing->note, sizeof tree->listing->note, "%s", json_string_value(note));
}

static void list_rows(const struct tree *tree) {
    struct listing *listing = tree->listing;
    bool has_groups = false, has_folded = false;
    for (uint32_t i = 0; i < tree->level.row_count; i++) {
        const struct level_row *row = &tree->level.rows[i];
        uint32_t node = tree->level.members[row->first];
        if (!listing_wants_next(listing))
            continue;
        has_groups |= row->objects > 1;
        has_folded |= way_is_folded(row->way);
        listing_add(listing,
                    is_group(row) ? row_of_group(tree, *row, node) : row_of_object(tree, node));
    }
    explain(tree, has_groups, has_folded);
}

static void list_members(const struct tree *tree, const struct level_row *row) {
    struct listing *listing = tree->listing;
    for (listing->total = listing->first;
         listing->total < row->objects && listing_wants_next(listing);)
        listing_add(listing,
                    row_of_object(tree, tree->level.members[row->first + listing->total - 1]));
    listing->total = row->objects;
}

static json_t *row_of_candidate(const void *tree, struct candidate candidate) {
    return row_of_object(tree, candidate.node);
}

static void pick_members(const struct tree *tree, const struct level_row *rows, uint32_t count) {
    struct objects *objects = tree->objects;
    struct picker picker = {tree->listing, row_of_candidate, tree};
    u64_vec nodes = {0}; /* in the order of the database, which is quickest to read */
    for (const struct level_row *row = rows; count && row < rows + count; row++)
        for (uint32_t i = 0; i < row->objects; i++)
            (void)PUSH(objects, nodes, tree->level.members[row->first + i]);
    sort_keys(objects, &nodes);
    for (size_t i = 0; i < nodes.count && objects_ok(objects); i++) {
        uint32_t node = (uint32_t)nodes.items[i];
        if (passes_class_filter(tree->listing, node))
            picker_offer(&picker, (struct candidate){node, node, 1, retained_by(objects, node)});
    }
    VEC_FREE(nodes);
    picker_finish(&picker);
}

/* A search goes through the objects one by one, since a group would hide them. */
static void list_retained(struct listing *listing) {
    struct place place = place_named(listing->objects, listing->argument);
    struct tree tree = tree_at(listing, place.parent);
    if (!has_tree(listing))
        return;
    tree.level = level_of(listing->analysis, place.parent);
    const struct level_row *row = place.member ? row_with(&tree, place.member) : NULL;
    if (!objects_ok(listing->objects))
        return;
    if (listing->request->filters[FILTER_CLASS] || listing->match || (row && listing->sort))
        pick_members(&tree, row ? row : tree.level.rows, row ? 1 : tree.level.row_count);
    else if (row)
        list_members(&tree, row);
    else
        list_rows(&tree);
}

static const struct column tree_columns[] = {{"retained_bytes", COL_BYTES, "Retained"},
                                             {"percent", COL_PERCENT, "Live", OPTIONAL},
                                             {"bytes", COL_BYTES, "Shallow", OPTIONAL},
                                             {"objects", COL_COUNT, "Objects"},
                                             {"id", COL_ID, "Id"},
                                             {"field", COL_TEXT, "Field"},
                                             {"key", COL_TEXT, "Key", IS_VALUE},
                                             {"label", COL_NAME, "Class", FOR_PEOPLE},
                                             {"value", COL_TEXT, "Value", IS_VALUE},
                                             {"open", COL_TEXT},
                                             {"class", COL_TEXT},
                                             {"class_object", COL_TEXT},
                                             {"thread", COL_TEXT},
                                             {"items", COL_COUNT},
                                             {"holder", COL_TEXT},
                                             {"folded", COL_BOOL},
                                             {"application", COL_BOOL},
                                             {COL_END}};

const struct report retains_report = {
    .name = "retains",
    .title = "What it retains",
    .help = "one level of the dominator tree: what an object keeps alive, or heap for the top",
    .argument = "ID",
    .columns = tree_columns,
    .list = list_retained,
    .filters = {[FILTER_CLASS] = true},
    .check = check_place,
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "It retains nothing but itself.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .takes_values = true,
    .rests_on_paths = true,
};

/* How many of the nodes, from the first on, the tree's level folds. The last is never folded. */
static size_t folded_run(const struct tree *tree, const uint32_t *nodes, size_t count) {
    size_t run = 0;
    struct edge edge;
    while (run + 1 < count && objects_ok(tree->objects) &&
           way_is_folded(way_of(tree->listing->analysis, &tree->fold, nodes[run], &edge)))
        run++;
    return run;
}

/* The row opens as the first of them does. */
static json_t *row_of_run(const struct tree *tree, const uint32_t *nodes, size_t count) {
    struct level_row run = {0,
                            (uint32_t)count,
                            0,
                            retained_by(tree->objects, nodes[0]),
                            tree->fold.is_collection ? WAY_INSIDES : WAY_CHAIN,
                            true};
    for (size_t i = 0; i < count; i++)
        run.bytes += bytes_of(tree->objects, nodes[i]);
    return json_with(row_of_group(tree, run, nodes[0]),
                     JSON_MEMBERS({"open", json_id_of(tree->objects, nodes[0])}));
}

static void list_dominators(struct listing *listing) {
    struct objects *objects = listing->objects;
    struct place place = place_named(objects, listing->argument);
    struct tree tree = tree_at(listing, NO_NODE);
    u32_vec route = {0};
    for (uint32_t node = has_tree(listing) ? place.parent : NO_NODE;
         node && route.count < objects->nodes && objects_ok(objects) && PUSH(objects, route, node);)
        node = dominator_above(objects, node);
    reverse_route(&route, 0);
    for (size_t at = 0; at < route.count && objects_ok(objects); at++) {
        size_t run = folded_run(&tree, route.items + at, route.count - at);
        if (run && listing_wants_next(listing))
            listing_add(listing, row_of_run(&tree, route.items + at, run));
        at += run;
        if (listing_wants_next(listing))
            listing_add(listing, row_of_object(&tree, route.items[at]));
        tree.fold = fold_of(objects, route.items[at]);
    }
    VEC_FREE(route);
    if (!place.member || !objects->has_roots)
        return;
    tree.level = level_of(listing->analysis, place.parent);
    const struct level_row *row = row_with(&tree, place.member);
    if (row && listing_wants_next(listing))
        listing_add(listing, is_group(row) ? row_of_group(&tree, *row, place.member)
                                           : row_of_object(&tree, place.member));
}

const struct report retained_by_report = {
    .name = "retained-by",
    .title = "What retains it",
    .help = "the objects that keep one alive, from the top of the dominator tree down to it",
    .argument = "ID",
    .columns = tree_columns,
    .list = list_dominators,
    .check = check_place,
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "Nothing is above it.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
    .takes_values = true,
    .rests_on_paths = true,
};
