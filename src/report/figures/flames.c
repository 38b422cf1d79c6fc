/* The figures that are trees: stacks as flame graphs, and dominators as a treemap. */
#include <string.h>

#include "report/figures/figures.h"
#include "report/figures/heat.h"
#include "report/figures/stack_tree.h"
#include "report/listing.h"

/* Takes `about`. A tree with no weight gives no figure. `drawn` is as for tree_json. */
static bool add_figure(const struct tree *tree, u32_vec *drawn, json_t *about, json_t *figures,
                       struct error *err) {
    json_auto_t *figure = about;
    const struct tree_node *root = &tree->nodes.items[TREE_ROOT];
    if ((tree->nodes.count == 1 && !root->self) || !root->total[NEW] ||
        (tree->compares && !root->total[OLD]))
        return true;
    json_auto_t *nodes = tree_json(tree, drawn, err);
    json_object_set_new(figure, "compares", json_boolean(tree->compares));
    return nodes && json_object_update(figure, nodes) == 0 &&
           json_array_append(figures, figure) == 0;
}

/* Two runs seldom take equally long, so samples and times are compared as shares. */
static json_t *about_flame(const struct figure_source *source, const struct profile_kind *kind,
                           struct error *err) {
    const char *const *filters = source->request->filters;
    return json_pack("{ss ss ss ss ss sb sf sf}", "kind", "flame", "name", kind->name, "title",
                     kind->title, "type", figure_type(kind->type), "unit", kind->unit, "byShare",
                     kind->type != COL_BYTES, "whole",
                     profile_whole(source->db, kind, filters, err), "oldWhole",
                     source->old ? profile_whole(source->old, kind, filters, err) : 0);
}

/* Where each stack ends among the nodes that are drawn, as heat.h has it. */
static bool place_stacks(const struct stack_tree *stacks, const u32_vec *drawn, struct map *places,
                         struct error *err) {
    CLEANUP(map_free) struct map by_node = {0};
    for (size_t i = 0; i < drawn->count; i++)
        map_put(&by_node, drawn->items[i], i, err);
    for (size_t i = 0; i < stacks->runs.count && !error_is_set(err); i++) {
        const struct step_run *run = &stacks->runs.items[i];
        uint32_t node = run->node;
        while (node != TREE_ROOT && map_get(&by_node, node) == MAP_MISSING)
            node = stacks->tree.nodes.items[node].parent;
        map_put(places, run->key,
                2 * (size_t)map_get(&by_node, node) + !(run->ends_there && node == run->node), err);
    }
    return !error_is_set(err);
}

/* Threads get other names in another run, so a comparison leaves them out. Live bytes get
 * no heat map, since the allocated ones beside them have one. */
static bool add_flame_of(const struct figure_source *source, const struct profile_kind *kind,
                         json_t *figures, struct error *err) {
    const struct request *request = source->request;
    if (!profile_is_present(source->db, kind, err))
        return !error_is_set(err);
    AUTO_STACK_TREE struct stack_tree stacks = {{.is_by_thread = !source->old}};
    CLEANUP(map_free) struct map places = {0};
    json_auto_t *figure = about_flame(source, kind, err);
    u32_vec drawn = {0};
    if (stack_tree_read(&stacks, source->workspace, request->old, kind, request->filters, err) &&
        stack_tree_grow(&stacks, err) &&
        add_figure(&stacks.tree, &drawn, json_incref(figure), figures, err) && drawn.count &&
        !source->old && kind != &profile_kinds[PROFILE_LIVE] &&
        place_stacks(&stacks, &drawn, &places, err))
        json_object_set_new(figure, "heat", heat_of(source, kind, &places, err));
    VEC_FREE(drawn);
    return !error_is_set(err);
}

static bool add_flame(const struct figure_source *source, int which, json_t *figures,
                      struct error *err) {
    return add_flame_of(source, &profile_kinds[which], figures, err);
}

static bool has_native_frames(sqlite3 *db, struct error *err) {
    int64_t has_some = 0;
    return sql_read_int(db, "SELECT 1 FROM main.activity WHERE native_trace_serial != trace_serial",
                        &has_some, err) &&
           has_some;
}

static bool add_native_flame(const struct figure_source *source, json_t *plain, struct error *err) {
    json_auto_t *found = json_array();
    if (plain && !source->old && !source->request->scope.shows_native &&
        has_native_frames(source->db, err) && add_flame_of(source, &native_kind, found, err))
        json_object_set(plain, "native", json_array_get(found, 0));
    return !error_is_set(err);
}

/* Wall time comes second, next to the table that has the same samples. */
bool sample_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_flame(source, PROFILE_CPU, figures, err) &&
           add_native_flame(source, json_array_get(figures, 0), err) &&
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

/* The path of each drawn node; null for one that has nothing below it. */
static json_t *opens_of(const struct stack_tree *stacks, const u32_vec *drawn, struct error *err) {
    AUTO_FREE struct node_path *paths = allocate(stacks->tree.nodes.count * sizeof *paths, err);
    json_t *opens = json_array();
    for (size_t i = 0; paths && i < drawn->count; i++) {
        const struct tree_node *node = &stacks->tree.nodes.items[drawn->items[i]];
        struct node_path *path = &paths[drawn->items[i]];
        *path = i ? path_below(stacks, paths[node->parent], node->name) : stacks->path;
        json_array_append_new(opens,
                              node->total[NEW] > node->self ? path_as_json(*path) : json_null());
    }
    return opens;
}

static json_t *trail_of(const struct stack_tree *stacks) {
    struct node_path path = {0};
    json_t *trail = json_array();
    for (size_t i = 0; i <= stacks->trail.count; i++) {
        uint32_t name = i ? stacks->trail.items[i - 1] : 0;
        path = i ? path_below(stacks, path, name) : path;
        json_array_append_new(trail,
                              JSON_OBJECT({"name", json_string(tree_text(&stacks->tree, name))},
                                          {"open", path_as_json(path)}));
    }
    return trail;
}

/* A flame graph whose nodes --call-tree can open, with the flags that it needs for that. */
static bool add_open_flame(const struct figure_source *source, struct stack_tree *stacks,
                           enum weight weight, json_t *figures, struct error *err) {
    const struct profile_kind *kind = weight_kind(source->db, weight, err);
    struct tree_choice choice = stacks->choice;
    json_t *title =
        json_sprintf("%s%s", kind->title,
                     !choice.focus        ? ""
                     : choice.is_inverted ? ", by the callers of each stack's innermost call"
                                          : ", below each stack's outermost call");
    json_t *present = json_array();
    for (enum weight other = 0; other < WEIGHTS; other++)
        if (weight_is_offered(source->db, other, err))
            json_array_append_new(present, json_string(weight_names[other]));
    json_auto_t *figure =
        json_with(about_flame(source, kind, err),
                  JSON_MEMBERS({"name", json_string(source->report->name)}, {"title", title},
                               {"weights", present}, {"weight", json_string(weight_names[weight])},
                               {"inverted", json_boolean(choice.is_inverted)},
                               {"byThread", json_boolean(choice.is_by_thread)},
                               {"focus", choice.focus ? report_text(choice.focus, err) : NULL},
                               {"trail", trail_of(stacks)},
                               {"hasNative", json_boolean(profile_is_of_samples(kind) &&
                                                          has_native_frames(source->db, err))}));
    u32_vec drawn = {0};
    if (stack_tree_grow(stacks, err) &&
        add_figure(&stacks->tree, &drawn, json_incref(figure), figures, err))
        json_object_set_new(figure, "opens", opens_of(stacks, &drawn, err));
    VEC_FREE(drawn);
    return !error_is_set(err);
}

bool call_tree_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    AUTO_STACK_TREE struct stack_tree stacks = {source->request->calls};
    enum weight weight = weight_chosen(source->db, stacks.choice.weight, err);
    return path_in_text(source->argument, &stacks.path) &&
           stack_tree_read(&stacks, source->workspace, NULL, weight_kind(source->db, weight, err),
                           source->request->filters, err) &&
           add_open_flame(source, &stacks, weight, figures, err);
}

/* As in the table below it, the weight is samples or time, and the one filter is --thread. */
static bool add_neighbours(const struct figure_source *source, bool is_inverted, json_t *figures,
                           struct error *err) {
    AUTO_STACK_TREE struct stack_tree stacks = {
        {.focus = source->argument, .is_inverted = is_inverted}};
    const char *filters[FILTER_LIMIT] = {[FILTER_THREAD] = source->request->filters[FILTER_THREAD]};
    enum weight weight =
        weight_is_offered(source->db, WEIGHT_SAMPLES, err) ? WEIGHT_SAMPLES : WEIGHT_TIME;
    if (!stack_tree_read(&stacks, source->workspace, NULL, weight_kind(source->db, weight, err),
                         filters, err))
        return false;
    stack_tree_descend(&stacks, err);
    return add_open_flame(source, &stacks, weight, figures, err);
}

bool caller_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_neighbours(source, true, figures, err);
}

bool callee_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    return add_neighbours(source, false, figures, err);
}

/* A comparison leaves out holders: a row may have one in only one of the files. */
static const char dominators_sql[] =
    "SELECT rank, coalesce(parent_rank, 0), d.retained_bytes, d.bytes, coalesce(own.name, class.name),"
    "  coalesce(field || ' ', '') || coalesce('class ' || own.name, class.name) ||"
    "    coalesce(' (held by ' || iif(?, NULL,"
    "      coalesce(holder, (SELECT suspect.holder FROM suspect WHERE suspect.id = d.id))) || ')', '') "
    "FROM dominator AS d JOIN class ON class.id = class_id"
    "  LEFT JOIN class AS own ON own.id = d.id AND d.objects = 1 ORDER BY rank";

static bool add_dominators(struct tree *tree, const struct figure_source *source, enum side side,
                           struct error *err) {
    sqlite3 *db = side == NEW ? source->db : source->old;
    CLEANUP(map_free) struct map by_rank = {0};
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(db, dominators_sql, err);
    int64_t top_bytes = 0, live_bytes = 0, unlisted = 0;
    for (bool more = SQL_FIND(rows, err, sql_int(tree->compares)); more;
         more = sql_next(rows, err)) {
        const char *text = sql_column_text(rows, 5);
        AUTO_FREE char *label = text_from_utf8((const uint8_t *)text, strlen(text), err);
        uint32_t parent =
            sql_column_u64(rows, 1) ? map_get(&by_rank, sql_column_u64(rows, 1)) : TREE_ROOT;
        enum node_kind kind = node_kind_of(source->workspace->objects, sql_column_text(rows, 4));
        uint32_t name = label ? tree_name(tree, kind, label, err) : MAP_MISSING;
        uint32_t node = tree_child(tree, parent, name, err);
        if (node == MAP_MISSING || !map_put(&by_rank, sql_column_u64(rows, 0), node, err))
            break;
        add_weight(&tree->nodes.items[node].total[side], sqlite3_column_int64(rows, 2));
        add_weight(&tree->nodes.items[node].self, side == NEW ? sqlite3_column_int64(rows, 3) : 0);
        add_weight(&top_bytes, parent == TREE_ROOT ? sqlite3_column_int64(rows, 2) : 0);
    }
    sql_read_int(db, "SELECT sum(bytes) FROM reachability WHERE name != 'unreachable'", &live_bytes,
                 err);
    sql_read_int(db, "SELECT _dominator_rows - (SELECT count(*) FROM dominator) FROM heap",
                 &unlisted, err);
    tree->nodes.items[TREE_ROOT].total[side] = live_bytes > top_bytes ? live_bytes : top_bytes;
    tree->omitted += unlisted;
    return !error_is_set(err);
}

bool dominator_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    CLEANUP(tree_free) struct tree tree = {.compares = source->old != NULL};
    return tree_start(&tree, err) && add_dominators(&tree, source, NEW, err) &&
           (!source->old || add_dominators(&tree, source, OLD, err)) &&
           add_figure(&tree, NULL,
                      json_pack("{ss ss ss ss ss sb}", "kind", source->old ? "flame" : "treemap",
                                "name", "retained", "title", "Retained bytes", "type", "bytes",
                                "unit", "bytes", "byShare", false),
                      figures, err);
}
