/* The figures that are trees: stacks as flame graphs, and dominators as a treemap. */
#include <string.h>

#include "format/names.h"
#include "objects/origins.h"
#include "report/figures/figures.h"
#include "report/figures/tree.h"
#include "report/stacks.h"

struct builder {
    struct objects *objects;
    struct tree tree;
    enum side side;
    bool compares;
    struct map method_names; /* by a method's number, on this side */
};

static void builder_free(struct builder *builder) {
    tree_free(&builder->tree);
    map_free(&builder->method_names);
}

static uint32_t name_of(struct builder *builder, enum node_kind kind, const char *text,
                        struct error *err) {
    AUTO_FREE char *stable = builder->compares ? stable_name(text, err) : NULL;
    return tree_name(&builder->tree, kind, stable ? stable : text, err);
}

static enum node_kind kind_of(const struct builder *builder, const char *class_name) {
    return tier_of_name(builder->objects, class_name) == TIER_APPLICATION ? NODE_APPLICATION
                                                                          : NODE_LIBRARY;
}

static uint32_t method_name(struct builder *builder, const struct stack_frame *frame,
                            struct error *err) {
    uint32_t name = map_get(&builder->method_names, frame->method_number);
    if (name == MAP_MISSING) {
        name = name_of(builder, kind_of(builder, frame->class_name), frame->method, err);
        map_put(&builder->method_names, frame->method_number, name, err);
    }
    return name;
}

static void add_weight(int64_t *sum, int64_t weight) {
    if (__builtin_add_overflow(*sum, weight, sum))
        *sum = INT64_MAX;
}

/* Threads get other names in another run, so a comparison leaves them out. */
static bool add_stack(void *context, const struct weighted_stack *stack, struct error *err) {
    struct builder *builder = context;
    struct tree *tree = &builder->tree;
    uint32_t node = TREE_ROOT;
    if (stack->thread && !builder->compares)
        node = tree_child(tree, node, name_of(builder, NODE_THREAD, stack->thread, err), err);
    if (!stack->depth && !stack->class_name)
        node = tree_child(tree, node, name_of(builder, NODE_LIBRARY, "<empty trace>", err), err);
    for (size_t i = stack->depth; i--;)
        node = tree_child(tree, node, method_name(builder, stack->frames[i], err), err);
    if (stack->class_name)
        node = tree_child(tree, node, name_of(builder, NODE_CLASS, stack->class_name, err), err);
    if (node == MAP_MISSING)
        return false;
    struct tree_node *leaf = &tree->nodes.items[node];
    add_weight(builder->side == NEW ? &leaf->self : &leaf->old_self, stack->weight);
    for (; node != TREE_ROOT; node = tree->nodes.items[node].parent)
        add_weight(&tree->nodes.items[node].total[builder->side], stack->weight);
    add_weight(&tree->nodes.items[TREE_ROOT].total[builder->side], stack->weight);
    return true;
}

/* Takes `about`. A tree with no weight gives no figure. */
static bool add_figure(const struct builder *builder, json_t *about, json_t *figures,
                       struct error *err) {
    json_auto_t *figure = about;
    const struct tree_node *root = &builder->tree.nodes.items[TREE_ROOT];
    if (builder->tree.nodes.count == 1 || !root->total[NEW] ||
        (builder->compares && !root->total[OLD]))
        return true;
    json_auto_t *tree = tree_json(&builder->tree, err);
    json_object_set_new(figure, "compares", json_boolean(builder->compares));
    return tree && json_object_update(figure, tree) == 0 && json_array_append(figures, figure) == 0;
}

/* What shares are of. As in the table below the figure, filters do not change that, except that
 * method times are shares of the chosen threads' time. */
static double whole_of(sqlite3 *db, int which, const struct request *request, struct error *err) {
    const char *thread = which == PROFILE_TIMES ? request->filters[FILTER_THREAD] : NULL;
    AUTO_FREE char *sql = allocate_text(
        err,
        "SELECT total(weight) FROM (%s) AS r LEFT JOIN trace ON trace.serial = r.trace_serial"
        " LEFT JOIN thread ON thread.serial = thread_serial WHERE weight > 0 AND matches(?, thread.name)",
        profile_kinds[which].sql);
    AUTO_STMT sqlite3_stmt *sum = db && sql ? sql_prepare(db, sql, err) : NULL;
    return sum && SQL_FIND(sum, err, sql_text(thread)) ? sqlite3_column_double(sum, 0) : 0;
}

static bool add_flame(const struct figure_source *source, int which, json_t *figures,
                      struct error *err) {
    const struct profile_kind *kind = &profile_kinds[which];
    if (!profile_is_present(source->db, kind, err))
        return !error_is_set(err);
    CLEANUP(builder_free)
    struct builder builder = {source->workspace->objects, .compares = source->old != NULL};
    if (!tree_start(&builder.tree, err) ||
        !stacks_each(source->db, kind, source->request->filters, add_stack, &builder, err))
        return false;
    builder.side = OLD;
    map_free(&builder.method_names);
    if (source->old &&
        !stacks_each(source->old, kind, source->request->filters, add_stack, &builder, err))
        return false;
    /* Two runs seldom take equally long, so samples and times are compared as shares. */
    return add_figure(&builder,
                      json_pack("{ss ss ss ss ss sb sf sf}", "kind", "flame", "name", kind->name,
                                "title", kind->title, "type", figure_type(kind->type), "unit",
                                kind->unit, "byShare", kind->type != COL_BYTES, "whole",
                                whole_of(source->db, which, source->request, err), "oldWhole",
                                whole_of(source->old, which, source->request, err)),
                      figures, err);
}

/* Wall time comes second, next to the table that has the same samples. */
bool sample_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_flame(source, PROFILE_CPU, figures, err) &&
           add_flame(source, PROFILE_WALL, figures, err);
}

bool time_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_flame(source, PROFILE_TIMES, figures, err);
}

bool site_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_flame(source, PROFILE_LIVE, figures, err) &&
           add_flame(source, PROFILE_ALLOCATED, figures, err);
}

bool monitor_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_flame(source, PROFILE_MONITORS, figures, err);
}

/* A comparison leaves out holders: a row may have one in only one of the files. */
static const char dominators_sql[] =
    "SELECT rank, coalesce(parent_rank, 0), d.retained_bytes, d.bytes, coalesce(own.name, class.name),"
    "  coalesce(field || ' ', '') || coalesce('class ' || own.name, class.name) ||"
    "    coalesce(' (held by ' || iif(?, NULL,"
    "      coalesce(holder, (SELECT suspect.holder FROM suspect WHERE suspect.id = d.id))) || ')', '') "
    "FROM dominator AS d JOIN class ON class.id = class_id"
    "  LEFT JOIN class AS own ON own.id = d.id AND d.objects = 1 ORDER BY rank";

static bool add_dominators(struct builder *builder, sqlite3 *db, struct error *err) {
    struct tree *tree = &builder->tree;
    CLEANUP(map_free) struct map by_rank = {0};
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(db, dominators_sql, err);
    int64_t top_bytes = 0, live_bytes = 0, unlisted = 0;
    for (bool more = SQL_FIND(rows, err, sql_int(builder->compares)); more;
         more = sql_next(rows, err)) {
        const char *text = sql_column_text(rows, 5);
        AUTO_FREE char *label = text_from_utf8((const uint8_t *)text, strlen(text), err);
        uint32_t parent =
            sql_column_u64(rows, 1) ? map_get(&by_rank, sql_column_u64(rows, 1)) : TREE_ROOT;
        uint32_t name =
            label ? name_of(builder, kind_of(builder, sql_column_text(rows, 4)), label, err)
                  : MAP_MISSING;
        uint32_t node = tree_child(tree, parent, name, err);
        if (node == MAP_MISSING || !map_put(&by_rank, sql_column_u64(rows, 0), node, err))
            break;
        add_weight(&tree->nodes.items[node].total[builder->side], sqlite3_column_int64(rows, 2));
        add_weight(&tree->nodes.items[node].self,
                   builder->side == NEW ? sqlite3_column_int64(rows, 3) : 0);
        add_weight(&top_bytes, parent == TREE_ROOT ? sqlite3_column_int64(rows, 2) : 0);
    }
    sql_read_int(db, "SELECT sum(bytes) FROM reachability WHERE name != 'unreachable'", &live_bytes,
                 err);
    sql_read_int(db, "SELECT _dominator_rows - (SELECT count(*) FROM dominator) FROM heap",
                 &unlisted, err);
    tree->nodes.items[TREE_ROOT].total[builder->side] =
        live_bytes > top_bytes ? live_bytes : top_bytes;
    tree->omitted += unlisted;
    return !error_is_set(err);
}

bool dominator_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    CLEANUP(builder_free)
    struct builder builder = {source->workspace->objects, .compares = source->old != NULL};
    if (!tree_start(&builder.tree, err) || !add_dominators(&builder, source->db, err))
        return false;
    builder.side = OLD;
    return (!source->old || add_dominators(&builder, source->old, err)) &&
           add_figure(&builder,
                      json_pack("{ss ss ss ss ss sb}", "kind", source->old ? "flame" : "treemap",
                                "name", "retained", "title", "Retained bytes", "type", "bytes",
                                "unit", "bytes", "byShare", false),
                      figures, err);
}
