#include "report/stacks.h"

#include <string.h>

#include "base/interner.h"
#include "base/pattern.h"
#include "format/names.h"

#define IS_WALL "(" PROPERTY("cpu") "IS 'wall')"
#define FROM_TIMING(column)                                                                        \
    "SELECT trace_serial, " column " AS weight, NULL AS class_name FROM timing"
#define FROM_SITES(column) "SELECT trace_serial, " column " AS weight, class_name FROM site"
#define NO_SITES "this file holds no allocation sites"

// clang-format off
const struct profile_kind profile_kinds[PROFILE_KINDS] = {
    [PROFILE_WALL] = {"wall", "Wall time", COL_COUNT, "samples",
        "SELECT trace_serial, samples AS weight, NULL AS class_name FROM sample WHERE" IS_WALL,
        "this file holds no wall-clock samples; our agent records them with cpu=wall"},
    [PROFILE_CPU] = {"cpu", "CPU", COL_COUNT, "samples",
        "SELECT trace_serial, samples AS weight, NULL AS class_name FROM sample WHERE NOT" IS_WALL
        "UNION ALL SELECT trace_serial, sum(samples), NULL FROM sample_state"
        "  WHERE state = 'running' AND" IS_WALL "GROUP BY trace_serial",
        "this file holds no CPU samples with stacks"},
    [PROFILE_TIMES] = {"times", "Method times", COL_DURATION, "nanoseconds", FROM_TIMING("self_ns"),
        "this file holds no method times for whole stacks; our agent records them with cpu=times"},
    [PROFILE_CALLS] = {"calls", "Calls", COL_COUNT, "calls", FROM_TIMING("calls"),
        "this file holds no call counts; our agent records them with cpu=times"},
    [PROFILE_ALLOCATED] = {"allocated", "Allocated bytes", COL_BYTES, "bytes",
        FROM_SITES("allocated_bytes"), NO_SITES},
    [PROFILE_ALLOCATED_OBJECTS] = {"allocated-objects", "Allocated objects", COL_COUNT, "objects",
        FROM_SITES("allocated_objects"), NO_SITES},
    [PROFILE_LIVE] = {"live", "Live bytes", COL_BYTES, "bytes",
        FROM_SITES("live_bytes"), NO_SITES " with live objects"},
    [PROFILE_LIVE_OBJECTS] = {"live-objects", "Live objects", COL_COUNT, "objects",
        FROM_SITES("live_objects"), NO_SITES " with live objects"},
    [PROFILE_MONITORS] = {"monitors", "Waits for monitors", COL_DURATION, "nanoseconds",
        "SELECT trace_serial, waited_ns AS weight, class_name FROM monitor",
        "this file holds no waits for monitors; our agent records them with monitor=y"},
};
// clang-format on

/* Every frame is read once: a join for each frame of each stack takes several times as long. */
struct walk {
    VEC(struct stack_frame) frames;
    VEC(char *) texts;
    struct map by_id;
    struct interner methods;
    VEC(const struct stack_frame *) stack;
};

static void walk_free(struct walk *walk) {
    for (size_t i = 0; i < walk->texts.count; i++)
        free(walk->texts.items[i]);
    VEC_FREE(walk->frames);
    VEC_FREE(walk->texts);
    VEC_FREE(walk->stack);
    map_free(&walk->by_id);
    interner_free(&walk->methods);
}

static const char *kept_text(struct walk *walk, sqlite3_stmt *stmt, int column, struct error *err) {
    char *text = VEC_RESERVE(walk->texts, 1, err) ? sql_valid_text(stmt, column, err) : NULL;
    return text ? walk->texts.items[walk->texts.count++] = text : "";
}

static bool read_frames(struct walk *walk, sqlite3 *db, struct error *err) {
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(db,
                    "SELECT frame.id, full_name, class_name, source_file, line"
                    " FROM frame JOIN method ON method.id = method_id ORDER BY frame.id",
                    err);
    while (rows && !error_is_set(err) && sql_next(rows, err)) {
        struct stack_frame frame = {.number = (uint32_t)walk->frames.count,
                                    .line = sqlite3_column_int64(rows, 4)};
        frame.method = kept_text(walk, rows, 1, err);
        frame.class_name = kept_text(walk, rows, 2, err);
        frame.file = kept_text(walk, rows, 3, err);
        frame.method_number = interner_add(&walk->methods, frame.method, strlen(frame.method), err);
        if (VEC_PUSH(walk->frames, err, frame))
            map_put(&walk->by_id, sql_column_u64(rows, 0), frame.number, err);
    }
    return !error_is_set(err);
}

static bool read_stack(struct walk *walk, sqlite3_stmt *ids, uint64_t trace, struct error *err) {
    walk->stack.count = 0;
    for (bool more = SQL_FIND(ids, err, sql_int(trace)); more; more = sql_next(ids, err)) {
        uint32_t number = map_get(&walk->by_id, sql_column_u64(ids, 0));
        if (number != MAP_MISSING && !VEC_PUSH(walk->stack, err, &walk->frames.items[number]))
            return false;
    }
    return !error_is_set(err);
}

static bool is_chosen(const struct weighted_stack *stack, const char *const *filters) {
    bool has_method = !filters[FILTER_METHOD];
    bool has_class = filter_passes(filters[FILTER_CLASS], stack->class_name);
    for (size_t i = 0; i < stack->depth && !(has_method && has_class); i++) {
        has_method |= filter_passes(filters[FILTER_METHOD], stack->frames[i]->method);
        has_class |= !stack->class_name &&
                     filter_passes(filters[FILTER_CLASS], stack->frames[i]->class_name);
    }
    return has_method && has_class && filter_passes(filters[FILTER_THREAD], stack->thread);
}

bool profile_is_present(sqlite3 *db, const struct profile_kind *kind, struct error *err) {
    AUTO_FREE char *sql =
        allocate_text(err, "SELECT EXISTS (SELECT 1 FROM (%s) WHERE weight > 0)", kind->sql);
    int64_t present = 0;
    return sql && sql_read_int(db, sql, &present, err) && present;
}

bool stacks_each(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                 stack_visitor *visit, void *context, struct error *err) {
    CLEANUP(walk_free) struct walk walk = {0};
    AUTO_FREE char *sql = allocate_text(
        err,
        "SELECT r.trace_serial, weight, thread.name, class_name, %s FROM (%s) AS r"
        " LEFT JOIN trace ON trace.serial = r.trace_serial"
        " LEFT JOIN thread ON thread.serial = thread_serial WHERE weight > 0 ORDER BY 1, 4",
        kind->values ? kind->values : "0", kind->sql);
    AUTO_STMT sqlite3_stmt *rows = sql ? sql_prepare(db, sql, err) : NULL;
    AUTO_STMT sqlite3_stmt *ids = sql_prepare(
        db, "SELECT frame_id FROM trace_frame WHERE trace_serial = ? ORDER BY depth", err);
    if (!rows || !ids || !read_frames(&walk, db, err))
        return false;
    while (sql_next(rows, err) && read_stack(&walk, ids, sql_column_u64(rows, 0), err)) {
        AUTO_FREE char *thread = sql_valid_text(rows, 2, err);
        AUTO_FREE char *class_name = sql_valid_text(rows, 3, err);
        struct weighted_stack stack = {.trace = sql_column_u64(rows, 0),
                                       .weight = sqlite3_column_int64(rows, 1),
                                       .thread = thread,
                                       .class_name = class_name,
                                       .frames = walk.stack.items,
                                       .depth = walk.stack.count};
        for (int i = 0; i < MAX_STACK_VALUES && 4 + i < sqlite3_column_count(rows); i++)
            stack.values[i] = sqlite3_column_int64(rows, 4 + i);
        if (is_chosen(&stack, filters) && !visit(context, &stack, err))
            break;
    }
    return !error_is_set(err);
}
