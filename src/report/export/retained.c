/* The dominator tree as weighted stacks. */
#include <string.h>

#include "base/interner.h"
#include "base/pattern.h"
#include "report/export/profile.h"
#include "report/reports/reports.h"

const struct profile_kind retained_kind = {
    .name = "retained",
    .title = "Retained bytes",
    .type = COL_BYTES,
    .unit = "bytes",
    .sql = "SELECT retained_bytes AS weight FROM dominator",
    .absent = "this file holds no heap dump with reachable objects",
};

/* The last row stands for the top rows that the database left out. */
#define ROWS_SQL                                                                                   \
    "SELECT depth, label, class, class_object, retained_bytes - coalesce(below, 0), position"      \
    " FROM (%s) LEFT JOIN (SELECT parent_rank, total(retained_bytes) AS below FROM dominator"      \
    "   GROUP BY parent_rank) ON parent_rank = rank "                                              \
    "UNION ALL SELECT 0, '<smaller objects>', NULL, NULL, total(bytes) -"                          \
    "   (SELECT total(retained_bytes) FROM dominator WHERE parent_rank IS NULL), NULL"             \
    " FROM reachability WHERE name != 'unreachable' ORDER BY 6 NULLS LAST"

struct step {
    uint32_t label;
    bool is_chosen;
};

struct tree_walk {
    struct interner labels;
    VEC(struct step) path;
    VEC(struct stack_frame) frames;
    VEC(const struct stack_frame *) stack;
};

static void tree_walk_free(struct tree_walk *walk) {
    interner_free(&walk->labels);
    VEC_FREE(walk->path);
    VEC_FREE(walk->frames);
    VEC_FREE(walk->stack);
}

static bool column_matches(const char *pattern, sqlite3_stmt *row, int column) {
    const char *text = sql_column_text(row, column);
    return text && pattern_matches(pattern, text);
}

static bool step_to(struct tree_walk *walk, sqlite3_stmt *row, const char *filter,
                    struct error *err) {
    AUTO_FREE char *label = sql_valid_text(row, 1, err);
    if (!label)
        return error_set(err, ERROR_INPUT, "a row of the dominator tree has no name");
    size_t depth = walk->path.count = min_u64(walk->path.count, sql_column_u64(row, 0));
    struct step step = {interner_add(&walk->labels, label, strlen(label), err),
                        !filter || (depth && walk->path.items[depth - 1].is_chosen) ||
                            column_matches(filter, row, 2) || column_matches(filter, row, 3)};
    return !error_is_set(err) && VEC_PUSH(walk->path, err, step);
}

/* Anew for each row, since adding a label moves the others. */
static bool stack_up(struct tree_walk *walk, struct error *err) {
    size_t depth = walk->path.count;
    if (!VEC_RESERVE(walk->frames, depth, err) || !VEC_RESERVE(walk->stack, depth, err))
        return false;
    for (size_t i = 0; i < depth; i++) {
        uint32_t label = walk->path.items[depth - 1 - i].label;
        walk->frames.items[i] =
            (struct stack_frame){label, label, interner_key(&walk->labels, label), "", ""};
        walk->stack.items[i] = &walk->frames.items[i];
    }
    return true;
}

bool retained_each(sqlite3 *db, const char *class_filter, stack_visitor *visit, void *context,
                   struct error *err) {
    CLEANUP(tree_walk_free) struct tree_walk walk = {0};
    AUTO_FREE char *sql = allocate_text(err, ROWS_SQL, dominators_report.sql);
    AUTO_STMT sqlite3_stmt *rows = sql ? sql_prepare(db, sql, err) : NULL;
    while (rows && sql_next(rows, err) && step_to(&walk, rows, class_filter, err)) {
        struct weighted_stack stack = {.weight = sqlite3_column_int64(rows, 4),
                                       .depth = walk.path.count};
        if (stack.weight <= 0 || !walk.path.items[stack.depth - 1].is_chosen)
            continue;
        if (!stack_up(&walk, err))
            break;
        stack.frames = walk.stack.items;
        stack.values[0] = stack.weight;
        if (!visit(context, &stack, err))
            break;
    }
    return !error_is_set(err);
}
