/* A profile's call tree, one level at a time. */
#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "base/units.h"
#include "report/figures/figures.h"
#include "report/figures/stack_tree.h"
#include "report/reports/profile.h"
#include "report/reports/reports.h"
#include "report/wording.h"

enum { TOLD_TRACES = 3, TOLD_STEPS = 3 };

struct level {
    struct listing *listing;
    struct stack_tree *stacks;
    enum weight weight;
    double whole;
    bool is_estimate;
};

struct child {
    struct branch branch;
    const char *text;
};

static int by_weight(const void *left, const void *right) {
    const struct child *a = left, *b = right;
    int order = compare_u64((uint64_t)b->branch.total[NEW], (uint64_t)a->branch.total[NEW]);
    order = order ? order : strcmp(a->text, b->text);
    return order ? order : compare_u64(a->branch.name, b->branch.name);
}

static const char *kind_in_words(enum node_kind kind) {
    return kind == NODE_THREAD ? "thread" : kind == NODE_CLASS ? "class" : "method";
}

static bool weighs_objects(enum weight weight) {
    return weight == WEIGHT_LIVE || weight == WEIGHT_ALLOCATED;
}

/* A row has the nearest method, class and thread on the way to it, itself included. */
static void add_names(json_t *row, const struct stack_tree *stacks, uint32_t name) {
    for (size_t i = stacks->trail.count + 1; i-- > 0;) {
        uint32_t step = i < stacks->trail.count ? stacks->trail.items[i] : name;
        const char *key = kind_in_words(tree_kind(&stacks->tree, step));
        if (!json_object_get(row, key))
            json_object_set_new(row, key, json_string(tree_text(&stacks->tree, step)));
    }
}

/* The traces that end at a row come first among its runs, with the heaviest in front. They differ
 * in their lines or their threads. */
static void add_traces(json_t *row, const struct stack_tree *stacks, const struct branch *branch) {
    const struct step_run *runs = stacks->runs.items;
    json_auto_t *traces = json_array();
    json_t *told = json_array();
    for (size_t i = branch->first; i < branch->end && runs[i].count == branch->depth; i++) {
        json_array_append_new(traces, json_sprintf("%" PRIu64, runs[i].trace));
        if (json_array_size(told) < TOLD_TRACES)
            json_array_append(told, json_array_get(traces, i - branch->first));
    }
    size_t count = json_array_size(traces);
    if (count > TOLD_TRACES)
        json_array_append_new(told, json_sprintf("… (%s)", units_count((int64_t)count).text));
    json_with(row, JSON_MEMBERS({"trace", count ? json_count(runs[branch->first].trace) : NULL},
                                {"traces", joined(json_incref(traces), ",")},
                                {"shown_traces", joined(told, ",")}));
}

static json_t *row_of(const struct level *level, const struct branch *branch) {
    const struct stack_tree *stacks = level->stacks;
    const struct step_run *runs = stacks->runs.items;
    int64_t self = 0, objects = 0;
    for (size_t i = branch->first; i < branch->end; i++) {
        add_weight(&self, runs[i].leaf == branch->depth ? runs[i].weight : 0);
        add_weight(&objects, runs[i].objects);
    }
    bool has_children = runs[branch->end - 1].count > branch->depth;
    struct kind_counts kinds = kinds_of_branch(stacks, branch);
    json_t *row = JSON_OBJECT(
        {"total", json_integer(branch->total[NEW])}, {"self", json_integer(self)},
        {"percent", json_share(branch->total[NEW], level->whole)},
        {"objects", weighs_objects(level->weight) ? json_integer(objects) : NULL},
        {"open",
         has_children ? path_as_json(path_below(stacks, stacks->path, branch->name)) : NULL},
        {"name", json_string(tree_text(&stacks->tree, branch->name))},
        {"kind", json_string(kind_in_words(tree_kind(&stacks->tree, branch->name)))},
        {"weight", json_string(weight_names[level->weight])},
        {"estimated", json_boolean(level->is_estimate)}, {"frame_kinds", kind_counts_json(&kinds)});
    add_names(row, stacks, branch->name);
    add_traces(row, stacks, branch);
    return row;
}

/* A path says nothing to people, so they are told where they are. */
static json_t *place_in_words(const struct stack_tree *stacks) {
    size_t count = stacks->trail.count, first = count - min_u64(count, TOLD_STEPS);
    json_t *steps = json_array();
    if (first)
        json_array_append_new(steps, json_string("…"));
    for (size_t i = first; i < count; i++)
        json_array_append_new(steps, json_string(tree_text(&stacks->tree, stacks->trail.items[i])));
    return joined(steps, stacks->choice.is_inverted ? " ← " : " → ");
}

static void write_note(const struct level *level, const struct profile_kind *kind, int64_t total) {
    struct listing *listing = level->listing;
    const struct stack_tree *stacks = level->stacks;
    json_auto_t *place = place_in_words(stacks);
    struct short_text amount = kind->type == COL_BYTES      ? units_bytes(total)
                               : kind->type == COL_DURATION ? units_duration(total)
                                                            : units_count(total);
    bool lacks_threads = stacks->choice.is_by_thread && !place;
    for (size_t i = 0; i < stacks->runs.count && lacks_threads; i++)
        lacks_threads = tree_kind(&stacks->tree, stacks->runs.items[i].steps[0]) != NODE_THREAD;
    snprintf(listing->note, sizeof listing->note, "%s%s%.400s: %s%s%s.%s", kind->title,
             place ? " in " : "", place ? json_string_value(place) : "",
             level->is_estimate ? "about " : "", amount.text,
             kind->type != COL_COUNT ? ""
             : total == 1            ? " sample"
                                     : " samples",
             lacks_threads ? " These stacks do not say whose they are; record with thread=y." : "");
}

static void list_level(struct listing *listing) {
    struct objects *objects = listing->objects;
    struct error *err = &objects->error;
    const struct request *request = listing->request;
    /* The second step tells whether a row opens. */
    AUTO_STACK_TREE struct stack_tree stacks = {request->calls, .most_steps = 2};
    struct level level = {listing, &stacks, weight_chosen(objects->db, request->calls.weight, err)};
    const struct profile_kind *kind = weight_kind(objects->db, level.weight, err);
    if (!path_in_text(listing->argument, &stacks.path) ||
        !stack_tree_read(&stacks, listing->workspace, NULL, kind, request->filters, err))
        return;
    level.whole = profile_whole(objects->db, kind, request->filters, err);
    level.is_estimate = weighs_objects(level.weight) && has_sampled_sites(objects);
    VEC(struct child) children = {0};
    struct branch root = root_branch(&stacks), child = {0};
    while (next_child(&stacks, &root, &child))
        (void)PUSH(objects, children, (struct child){child, tree_text(&stacks.tree, child.name)});
    VEC_SORT(children, by_weight);
    for (size_t i = 0; i < children.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, row_of(&level, &children.items[i].branch));
    if (root.end)
        write_note(&level, kind, root.total[NEW]);
    if (!children.count)
        listing->remark = root.end ? "Nothing is below it." : "No stack here passes the filters.";
    VEC_FREE(children);
}

#define CALL_TREE(type, traces)                                                                    \
    .name = "call-tree", .title = "Call tree", .argument = "PATH",                                 \
    .columns = (const struct column[]){{"total", type, "Total"},                                   \
                                       {"percent", COL_PERCENT, "Share"},                          \
                                       {"self", type, "Self"},                                     \
                                       {"objects", COL_COUNT, "Objects", OPTIONAL},                \
                                       {"shown_traces", COL_TEXT, traces, FOR_PEOPLE},             \
                                       {"open", COL_TEXT, "Open"},                                 \
                                       {"name", COL_NAME, "Name"},                                 \
                                       {"kind", COL_TEXT},                                         \
                                       {"method", COL_TEXT},                                       \
                                       {"class", COL_TEXT},                                        \
                                       {"thread", COL_TEXT},                                       \
                                       {"trace", COL_NUMBER},                                      \
                                       {"traces", COL_TEXT},                                       \
                                       {"weight", COL_TEXT},                                       \
                                       {"estimated", COL_BOOL},                                    \
                                       {"frame_kinds", COL_JSON},                                  \
                                       {COL_END}},                                                 \
    .list = list_level,                                                                            \
    .filters = {[FILTER_CLASS] = true, [FILTER_METHOD] = true, [FILTER_THREAD] = true},            \
    .takes_range = true, .takes_native = true, .figures = call_tree_figures

#define HAS(rows) "SELECT EXISTS (SELECT 1 FROM " rows ")"

static const struct report by_weights[WEIGHTS] = {
    [WEIGHT_SAMPLES] = {CALL_TREE(COL_COUNT, NULL), .note_sql = sample_notes,
                        .present_sql = HAS("sample"),
                        .absent = "This file holds no samples with stacks; our agent records them "
                                  "with cpu=samples."},
    [WEIGHT_TIME] = {CALL_TREE(COL_DURATION, NULL), .note_sql = times_notes,
                     .present_sql = HAS("timing WHERE self_ns > 0"),
                     .absent = "This file holds no method times for whole stacks; our agent "
                               "records them with cpu=times."},
    [WEIGHT_LIVE] = {CALL_TREE(COL_BYTES, "Traces"), .note_sql = allocation_notes,
                     .present_sql = HAS("site WHERE live_bytes > 0"),
                     .absent = "This file holds no allocation sites with live objects; our agent "
                               "records them with heap=sites."},
    [WEIGHT_ALLOCATED] = {CALL_TREE(COL_BYTES, "Traces"), .note_sql = allocation_notes,
                          .present_sql = HAS("site WHERE allocated_bytes > 0"),
                          .absent = "This file holds no allocation sites; our agent records them "
                                    "with heap=sites."},
    [WEIGHT_WAITS] = {CALL_TREE(COL_DURATION, NULL), .note_sql = monitor_notes,
                      .present_sql = HAS("monitor WHERE waited_ns > 0"),
                      .absent = "This file holds no waits for monitors; our agent records them "
                                "with monitor=y."},
    [WEIGHT_RUNNING] = {CALL_TREE(COL_COUNT, NULL), .note_sql = running_notes,
                        .present_sql = HAS("sample_state WHERE state = 'running'") " OR (" HAS(
                            "sample") " AND" PROPERTY("cpu") "IS NOT 'wall')",
                        .absent = "This file holds no samples of running threads."},
};

/* The weight decides the units and the notes. */
static const struct report *tree_by_weight(struct workspace *workspace,
                                           const struct request *request, const char *argument,
                                           struct error *err) {
    enum weight weight = weight_chosen(workspace->db, request->calls.weight, err);
    const struct profile_kind *kind = weight_kind(workspace->db, weight, err);
    AUTO_STACK_TREE struct stack_tree stacks = {request->calls};
    if (weight == WEIGHT_TIME && request_has_range(request))
        error_record(err, ERROR_INPUT,
                     "--from and --until do not apply to --weight time: " NO_TIMES_OF_CALLS);
    else if (request->scope.shows_native && !profile_is_of_samples(kind))
        error_record(err, ERROR_INPUT,
                     "--native does not apply to --weight %s, only to CPU samples",
                     weight_names[weight]);
    else if (!path_in_text(argument, &stacks.path))
        error_record(err, ERROR_INPUT, "--call-tree takes 'all', or a row's 'open', not '%s'",
                     argument);
    else if (stacks.path.depth && !stack_tree_has_path(&stacks, workspace, kind, err))
        error_record(err, ERROR_INPUT,
                     "this call tree has no row %s; give the --weight, --inverted, --by-thread, "
                     "--focus, --native and range that listed it, or start from 'all'",
                     argument);
    return &by_weights[weight];
}

const struct report call_tree_report = {
    CALL_TREE(COL_COUNT, NULL),
    .help = "one level of a profile's call tree: PATH is 'all' for the top, or a row's 'open'",
    .variant = tree_by_weight,
    .present_sql = HAS("sample UNION ALL SELECT 1 FROM timing WHERE self_ns > 0"
                       " UNION ALL SELECT 1 FROM site UNION ALL SELECT 1 FROM monitor"),
    .absent = "This file holds no profile.",
};
