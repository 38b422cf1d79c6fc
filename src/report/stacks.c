#include "report/stacks.h"

#include <string.h>

#include "base/interner.h"
#include "base/pattern.h"
#include "format/names.h"

#define IS_WALL "(" PROPERTY("cpu") "IS 'wall')"
#define FROM_TIMING(column)                                                                        \
    "SELECT trace_serial, " column " AS weight, NULL AS class_name FROM timing"
#define FROM_SITES(column) "SELECT *, " column " AS weight FROM site"
#define ACTIVITIES(which) .activities = "SELECT *, 1 AS weight FROM activity WHERE " which
#define NO_SITES "this file holds no allocation sites"

// clang-format off
const struct profile_kind profile_kinds[PROFILE_KINDS] = {
    [PROFILE_WALL] = {"wall", "Wall time", COL_COUNT, "samples",
        "SELECT trace_serial, samples AS weight, NULL AS class_name FROM sample WHERE" IS_WALL,
        "this file holds no wall-clock samples; our agent records them with cpu=wall",
        ACTIVITIES("kind = 'sample'")},
    [PROFILE_CPU] = {"cpu", "CPU", COL_COUNT, "samples",
        "SELECT trace_serial, samples AS weight, NULL AS class_name FROM sample WHERE NOT" IS_WALL
        "UNION ALL SELECT trace_serial, sum(samples), NULL FROM sample_state"
        "  WHERE state = 'running' AND" IS_WALL "GROUP BY trace_serial",
        "this file holds no CPU samples with stacks",
        ACTIVITIES("iif(" IS_WALL ", state IS 'running', kind = 'sample')")},
    [PROFILE_TIMES] = {"times", "Method times", COL_DURATION, "nanoseconds", FROM_TIMING("self_ns"),
        "this file holds no method times for whole stacks; our agent records them with cpu=times"},
    [PROFILE_CALLS] = {"calls", "Calls", COL_COUNT, "calls", FROM_TIMING("calls"),
        "this file holds no call counts; our agent records them with cpu=times"},
    [PROFILE_ALLOCATED] = {"allocated", "Allocated bytes", COL_BYTES, "bytes",
        FROM_SITES("allocated_bytes"), NO_SITES, "allocated_objects", ACTIVITIES("kind = 'allocation'")},
    [PROFILE_ALLOCATED_OBJECTS] = {"allocated-objects", "Allocated objects", COL_COUNT, "objects",
        FROM_SITES("allocated_objects"), NO_SITES},
    [PROFILE_LIVE] = {"live", "Live bytes", COL_BYTES, "bytes",
        FROM_SITES("live_bytes"), NO_SITES " with live objects", "live_objects", ACTIVITIES("kind = 'live'")},
    [PROFILE_LIVE_OBJECTS] = {"live-objects", "Live objects", COL_COUNT, "objects",
        FROM_SITES("live_objects"), NO_SITES " with live objects"},
    [PROFILE_MONITORS] = {"monitors", "Waits for monitors", COL_DURATION, "nanoseconds",
        "SELECT trace_serial, waited_ns AS weight, class_name FROM monitor",
        "this file holds no waits for monitors; our agent records them with monitor=y",
        ACTIVITIES("kind = 'wait'")},
};

const struct profile_kind native_kind = {"cpu", "CPU", COL_COUNT, "samples",
    "SELECT native_trace_serial AS trace_serial, sum(count) AS weight, NULL AS class_name FROM activity"
    " WHERE kind = 'sample' GROUP BY 1",
    .activities = "SELECT id, native_trace_serial AS trace_serial, 1 AS weight, class_name FROM activity WHERE kind = 'sample'"};
// clang-format on

const char *const weight_names[WEIGHTS] = {"samples",   "time",  "live",
                                           "allocated", "waits", "running"};

enum weight weight_named(const char *name) {
    enum weight weight = 0;
    while (weight < WEIGHTS && strcmp(weight_names[weight], name) != 0)
        weight++;
    return weight;
}

static bool is_wall(sqlite3 *db, struct error *err) {
    int64_t is_so = 0;
    return sql_read_int(db, "SELECT" IS_WALL, &is_so, err) && is_so;
}

const struct profile_kind *weight_kind(sqlite3 *db, enum weight weight, struct error *err) {
    static const int kinds[WEIGHTS] = {PROFILE_CPU,       PROFILE_TIMES,    PROFILE_LIVE,
                                       PROFILE_ALLOCATED, PROFILE_MONITORS, PROFILE_CPU};
    return &profile_kinds[weight == WEIGHT_SAMPLES && is_wall(db, err) ? PROFILE_WALL
                                                                       : kinds[weight]];
}

bool weight_is_offered(sqlite3 *db, enum weight weight, struct error *err) {
    return (weight != WEIGHT_RUNNING || is_wall(db, err)) &&
           profile_is_present(db, weight_kind(db, weight, err), err);
}

enum weight weight_chosen(sqlite3 *db, const char *name, struct error *err) {
    for (enum weight weight = 0; weight < WEIGHTS; weight++)
        if (name ? weight == weight_named(name) : weight_is_offered(db, weight, err))
            return weight;
    return WEIGHT_SAMPLES;
}

enum { MAX_CACHED_FRAMES = 16 << 20 };

/* Every frame is read once: a join for each frame of each stack takes several times as long. */
struct stack_cache {
    VEC(struct stack_frame) frames;
    VEC(char *) texts;
    struct map by_id;
    struct interner methods;

    size_t most_numbers;
    u32_vec numbers;     /* for each stack, its depth and then its frames' numbers */
    struct map by_trace; /* where a stack is in `numbers` */

    u64_vec ids; /* these two are of the stack in hand */
    VEC(const struct stack_frame *) stack;
};

void stack_cache_free(struct stack_cache *cache) {
    if (!cache)
        return;
    for (size_t i = 0; i < cache->texts.count; i++)
        free(cache->texts.items[i]);
    VEC_FREE(cache->frames);
    VEC_FREE(cache->texts);
    VEC_FREE(cache->numbers);
    VEC_FREE(cache->ids);
    VEC_FREE(cache->stack);
    map_free(&cache->by_id);
    map_free(&cache->by_trace);
    interner_free(&cache->methods);
    free(cache);
}

static const char *kept_text(struct stack_cache *cache, sqlite3_stmt *stmt, int column,
                             struct error *err) {
    char *text = VEC_RESERVE(cache->texts, 1, err) ? sql_valid_text(stmt, column, err) : NULL;
    return text ? cache->texts.items[cache->texts.count++] = text : "";
}

static bool read_frames(struct stack_cache *cache, sqlite3 *db, struct error *err) {
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(db,
                    "SELECT frame.id, full_name, class_name, source_file, line"
                    " FROM frame JOIN method ON method.id = method_id ORDER BY frame.id",
                    err);
    while (rows && !error_is_set(err) && sql_next(rows, err)) {
        struct stack_frame frame = {.number = (uint32_t)cache->frames.count,
                                    .line = sqlite3_column_int64(rows, 4)};
        frame.method = kept_text(cache, rows, 1, err);
        frame.class_name = kept_text(cache, rows, 2, err);
        frame.file = kept_text(cache, rows, 3, err);
        frame.method_number =
            interner_add(&cache->methods, frame.method, strlen(frame.method), err);
        if (VEC_PUSH(cache->frames, err, frame))
            map_put(&cache->by_id, sql_column_u64(rows, 0), frame.number, err);
    }
    return !error_is_set(err);
}

static struct stack_cache *cache_new(sqlite3 *db, size_t most_numbers, struct error *err) {
    struct stack_cache *cache = allocate(sizeof *cache, err);
    if (!cache || !read_frames(cache, db, err)) {
        stack_cache_free(cache);
        return NULL;
    }
    cache->most_numbers = most_numbers;
    return cache;
}

/* Appends a stack to `numbers`. Its ids are looked up in a loop of their own, in which the waits
 * for memory overlap. */
static bool read_numbers(struct stack_cache *cache, sqlite3_stmt *ids, uint64_t trace,
                         struct error *err) {
    cache->ids.count = 0;
    for (bool more = SQL_FIND(ids, err, sql_int(trace)); more; more = sql_next(ids, err))
        if (!VEC_PUSH(cache->ids, err, sql_column_u64(ids, 0)))
            return false;
    if (!VEC_RESERVE(cache->numbers, cache->ids.count + 1, err))
        return false;
    size_t start = cache->numbers.count++;
    for (size_t i = 0; i < cache->ids.count; i++) {
        uint32_t number = map_get(&cache->by_id, cache->ids.items[i]);
        if (number != MAP_MISSING)
            cache->numbers.items[cache->numbers.count++] = number;
    }
    cache->numbers.items[start] = (uint32_t)(cache->numbers.count - start - 1);
    return !error_is_set(err);
}

static bool read_stack(struct stack_cache *cache, sqlite3_stmt *ids, uint64_t trace,
                       struct error *err) {
    size_t start = map_get(&cache->by_trace, trace);
    if (start == MAP_MISSING) {
        start = cache->numbers.count;
        bool is_kept = read_numbers(cache, ids, trace, err) &&
                       cache->numbers.count <= cache->most_numbers &&
                       map_put(&cache->by_trace, trace, start, err);
        if (!is_kept)
            cache->numbers.count = start; /* it stays there until the next is read */
    }
    cache->stack.count = 0;
    if (error_is_set(err) || !VEC_RESERVE(cache->stack, cache->numbers.items[start], err))
        return false;
    const uint32_t *numbers = &cache->numbers.items[start + 1];
    cache->stack.count = cache->numbers.items[start];
    for (size_t i = 0; i < cache->stack.count; i++)
        cache->stack.items[i] = &cache->frames.items[numbers[i]];
    return true;
}

enum { PASSES_METHOD = 1, PASSES_CLASS = 2 };

/* What each frame passes, by its number. */
static uint8_t *judge_frames(const struct stack_cache *cache, const char *const *filters,
                             struct error *err) {
    uint8_t *passes = allocate(cache->frames.count + 1, err);
    for (size_t i = 0; passes && i < cache->frames.count; i++) {
        const struct stack_frame *frame = &cache->frames.items[i];
        passes[i] = (filter_passes(filters[FILTER_METHOD], frame->method) ? PASSES_METHOD : 0) |
                    (filter_passes(filters[FILTER_CLASS], frame->class_name) ? PASSES_CLASS : 0);
    }
    return passes;
}

/* --class is about the stack's class, or about its frames if it has none. */
static bool is_chosen(const struct weighted_stack *stack, const char *const *filters,
                      const uint8_t *passes) {
    unsigned missing = (filters[FILTER_METHOD] ? PASSES_METHOD : 0) |
                       (filters[FILTER_CLASS] && !stack->class_name ? PASSES_CLASS : 0);
    for (size_t i = 0; i < stack->depth && missing; i++)
        missing &= ~(unsigned)passes[stack->frames[i]->number];
    return !missing &&
           (!stack->class_name || filter_passes(filters[FILTER_CLASS], stack->class_name));
}

bool profile_is_present(sqlite3 *db, const struct profile_kind *kind, struct error *err) {
    AUTO_FREE char *sql =
        allocate_text(err, "SELECT EXISTS (SELECT 1 FROM (%s) WHERE weight > 0)", kind->sql);
    int64_t present = 0;
    return sql && sql_read_int(db, sql, &present, err) && present;
}

double profile_whole(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                     struct error *err) {
    const char *thread = kind == &profile_kinds[PROFILE_TIMES] ? filters[FILTER_THREAD] : NULL;
    AUTO_FREE char *sql =
        allocate_text(err, "SELECT total(weight) FROM (%s) AS r %s WHERE weight > 0 %s", kind->sql,
                      thread ? JOIN_THREAD : "", thread ? "AND matches(?, thread.name)" : "");
    AUTO_STMT sqlite3_stmt *sum = sql ? sql_prepare(db, sql, err) : NULL;
    return sum && SQL_FIND(sum, err, sql_text(thread)) ? sqlite3_column_double(sum, 0) : 0;
}

static bool walk(struct stack_cache *cache, sqlite3 *db, const struct profile_kind *kind,
                 const char *const *filters, stack_visitor *visit, void *context,
                 struct error *err) {
    AUTO_FREE char *sql = allocate_text(
        err,
        "SELECT r.trace_serial, weight, thread.name, class_name, %s FROM (%s) AS r" JOIN_THREAD
        "WHERE weight > 0 ORDER BY 1, 4",
        kind->values ? kind->values : "0", kind->sql);
    AUTO_STMT sqlite3_stmt *rows = sql ? sql_prepare(db, sql, err) : NULL;
    AUTO_STMT sqlite3_stmt *ids = sql_prepare(
        db, "SELECT frame_id FROM trace_frame WHERE trace_serial = ? ORDER BY depth", err);
    AUTO_FREE uint8_t *passes = judge_frames(cache, filters, err);
    if (!rows || !ids || !passes)
        return false;
    while (sql_next(rows, err)) {
        AUTO_FREE char *thread = sql_valid_text(rows, 2, err);
        if (!filter_passes(filters[FILTER_THREAD], thread))
            continue;
        if (!read_stack(cache, ids, sql_column_u64(rows, 0), err))
            break;
        AUTO_FREE char *class_name = sql_valid_text(rows, 3, err);
        struct weighted_stack stack = {.trace = sql_column_u64(rows, 0),
                                       .weight = sqlite3_column_int64(rows, 1),
                                       .thread = thread,
                                       .class_name = class_name,
                                       .frames = cache->stack.items,
                                       .depth = cache->stack.count};
        for (int i = 0; i < MAX_STACK_VALUES && 4 + i < sqlite3_column_count(rows); i++)
            stack.values[i] = sqlite3_column_int64(rows, 4 + i);
        if (is_chosen(&stack, filters, passes) && !visit(context, &stack, err))
            break;
    }
    return !error_is_set(err);
}

bool stacks_each(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                 stack_visitor *visit, void *context, struct error *err) {
    struct stack_cache *cache = cache_new(db, 0, err);
    bool is_done = cache && walk(cache, db, kind, filters, visit, context, err);
    stack_cache_free(cache);
    return is_done;
}

bool stacks_each_cached(struct stack_cache **cache, sqlite3 *db, const struct profile_kind *kind,
                        const char *const *filters, stack_visitor *visit, void *context,
                        struct error *err) {
    if (!*cache)
        *cache = cache_new(db, MAX_CACHED_FRAMES, err);
    return *cache && walk(*cache, db, kind, filters, visit, context, err);
}
