/* Samples for each method. One walk over the stacks takes a thirtieth of the time that SQL needs to
 * group their frames. Overloads share a name, and so a row. */
#include <string.h>

#include "base/interner.h"
#include "base/pattern.h"
#include "base/sort.h"
#include "report/figures/figures.h"
#include "report/figures/tree.h"
#include "report/frame_kinds.h"
#include "report/reports/profile.h"
#include "report/reports/reports.h"
#include "report/stacks.h"

struct method_row {
    const char *name; /* once all are there */
    int64_t self, total;
    uint64_t last_stack; /* that counted for it, from 1: a method that recurs counts once */
    bool is_listed;
    struct kind_counts self_kinds;
};

struct method_sums {
    const struct listing *listing;
    struct interner names;
    VEC(struct method_row) rows; /* by name */
    u32_vec row_by_method;       /* 1 plus the row */
    uint64_t stacks;
    struct frame_kinds kinds;
};

static void sums_free(struct method_sums *sums) {
    interner_free(&sums->names);
    frame_kinds_free(&sums->kinds);
    VEC_FREE(sums->rows);
    VEC_FREE(sums->row_by_method);
}

/* Finds or adds; MAP_MISSING on failure. The overview leaves failed walks to its note. */
static uint32_t row_named(struct method_sums *sums, const char *method, const char *class_name,
                          struct error *err) {
    const char *const *filters = sums->listing->request->filters;
    uint32_t row = interner_add(&sums->names, method, strlen(method), err);
    struct method_row added = {
        .is_listed = filter_passes(filters[FILTER_METHOD], method) &&
                     filter_passes(filters[FILTER_CLASS], class_name) &&
                     !(sums->listing->brief && strcmp(class_name, "<failed walk>") == 0)};
    return row != sums->rows.count || VEC_PUSH(sums->rows, err, added) ? row : MAP_MISSING;
}

static uint32_t row_of_frame(struct method_sums *sums, const struct stack_frame *frame,
                             struct error *err) {
    while (sums->row_by_method.count <= frame->method_number)
        if (!VEC_PUSH(sums->row_by_method, err, 0))
            return MAP_MISSING;
    uint32_t *known = &sums->row_by_method.items[frame->method_number];
    if (!*known)
        *known = 1 + row_named(sums, frame->method, frame->class_name, err);
    return *known - 1;
}

static void count(struct method_sums *sums, uint32_t number, int64_t samples, bool is_leaf) {
    struct method_row *row = number == MAP_MISSING ? NULL : &sums->rows.items[number];
    if (!row || row->last_stack == sums->stacks)
        return;
    row->last_stack = sums->stacks;
    add_weight(&row->total, samples);
    add_weight(&row->self, is_leaf ? samples : 0);
}

static bool count_stack(void *context, const struct weighted_stack *stack, struct error *err) {
    struct method_sums *sums = context;
    sums->stacks++;
    if (!stack->depth)
        count(sums, row_named(sums, "<empty trace>", "", err), stack->weight, true);
    for (size_t i = 0; i < stack->depth; i++)
        count(sums, row_of_frame(sums, stack->frames[i], err), stack->weight, i == 0);
    uint32_t leaf = stack->depth ? row_of_frame(sums, stack->frames[0], err) : MAP_MISSING;
    if (leaf != MAP_MISSING)
        frame_kinds_add(&sums->kinds, stack->trace, 0, &sums->rows.items[leaf].self_kinds);
    return !error_is_set(err);
}

/* Dalvik's native profiler keeps neither stacks nor threads. */
static void count_stackless(struct method_sums *sums, struct objects *objects) {
    FOR_EACH_ROW (row, objects,
                  "SELECT full_name, class_name, samples, is_leaf FROM method_count"
                  " JOIN method ON method.id = method_id WHERE ? IS NULL",
                  sql_text(sums->listing->request->filters[FILTER_THREAD])) {
        AUTO_FREE char *method = sql_valid_text(row, 0, &objects->error),
                       *class_name = sql_valid_text(row, 1, &objects->error);
        sums->stacks++;
        if (method && class_name)
            count(sums, row_named(sums, method, class_name, &objects->error),
                  sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3));
    }
}

static int by_samples(const void *left, const void *right) {
    const struct method_row *a = left, *b = right;
    int order = compare_u64((uint64_t)b->self, (uint64_t)a->self);
    order = order ? order : compare_u64((uint64_t)b->total, (uint64_t)a->total);
    return order ? order : strcmp(a->name, b->name);
}

static void list_methods(struct listing *listing) {
    struct objects *objects = listing->objects;
    struct error *err = &objects->error;
    CLEANUP(sums_free) struct method_sums sums = {listing};
    const char *filters[FILTER_LIMIT] = {[FILTER_THREAD] =
                                             listing->request->filters[FILTER_THREAD]};
    int64_t all = 0;
    sql_read_int(objects->db, "SELECT" ALL_SAMPLES, &all, err);
    frame_kinds_read(&sums.kinds, objects->db, false, err);
    stacks_each_cached(&listing->workspace->stacks, objects->db,
                       weight_kind(objects->db, WEIGHT_SAMPLES, err), filters, count_stack, &sums,
                       err);
    count_stackless(&sums, objects);
    for (size_t i = 0; i < sums.rows.count; i++)
        sums.rows.items[i].name = interner_key(&sums.names, i);
    VEC_SORT(sums.rows, by_samples);
    for (size_t i = 0; i < sums.rows.count; i++) {
        const struct method_row *row = &sums.rows.items[i];
        if (row->is_listed && listing_wants_next(listing))
            listing_add(listing, JSON_OBJECT({"self", json_integer(row->self)},
                                             {"self_percent", json_share(row->self, (double)all)},
                                             {"total", json_integer(row->total)},
                                             {"total_percent", json_share(row->total, (double)all)},
                                             {"method", json_string(row->name)},
                                             {"self_kinds", kind_counts_json(&row->self_kinds)}));
    }
}

const struct report methods_report = {
    .name = "methods",
    .title = "Methods by samples",
    .help = "CPU or wall-clock samples for each method: as the leaf, and anywhere on the stack",
    .columns =
        (const struct column[]){
            {"self", COL_COUNT, "Self"},
            {"self_percent", COL_PERCENT, "Share"},
            {"total", COL_COUNT, "Total"},
            {"total_percent", COL_PERCENT, "Share", OPTIONAL},
            {"method", COL_NAME, "Method"},
            {"self_kinds", COL_JSON},
            {COL_END},
        },
    .list = list_methods,
    .filters = {[FILTER_CLASS] = true, [FILTER_METHOD] = true, [FILTER_THREAD] = true},
    .takes_range = true,
    .takes_native = true,
    .note_sql = sample_notes,
    .present_sql = HAS_SAMPLES OR_METHOD_COUNTS,
    .absent = NO_SAMPLES,
    .in_overview = true,
    .figures = sample_figures,
};
