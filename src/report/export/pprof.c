/* pprof's profile.proto, in gzip. A message's fields may come in any order, so each string,
 * function and location is written when it is first needed, and no sample is kept. */
#include <string.h>
#include <zlib.h>

#include "base/interner.h"
#include "report/export/profile.h"
#include "report/export/protobuf.h"

/* The numbers of the fields, for each message. */
// clang-format off
enum { TOP_SAMPLE_TYPE = 1, TOP_SAMPLE, TOP_MAPPING, TOP_LOCATION, TOP_FUNCTION, TOP_STRING,
       TOP_TIME = 9, TOP_DURATION, TOP_PERIOD_TYPE, TOP_PERIOD, TOP_DEFAULT_TYPE = 14 };
enum { VALUE_NAME = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
// clang-format on

enum { THE_MAPPING = 1, CHUNK_BYTES = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

struct value_type {
    const char *name, *unit;
};

/* The values of each sample. Kinds that share a table go out together, as pprof's users expect. */
struct view {
    const char *sql, *values; /* as in a profile_kind; no sql for the kind's own */
    struct value_type types[MAX_STACK_VALUES];
    size_t shown; /* by default */
};

// clang-format off
#define SAMPLES_VIEW(name) \
    {NULL, "weight, weight *" PROPERTY("interval_ns"), {{"samples", "count"}, {name, "nanoseconds"}}, 1}
#define TIMES_VIEW(shown) \
    {"SELECT *, 1 AS weight, NULL AS class_name FROM timing", "calls, self_ns", \
     {{"calls", "count"}, {"time", "nanoseconds"}}, shown}
#define SITES_VIEW(shown) \
    {"SELECT *, 1 AS weight FROM site", "allocated_objects, allocated_bytes, live_objects, live_bytes", \
     {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"}, {"inuse_space", "bytes"}}, shown}

static const struct view views[PROFILE_KINDS] = {
    [PROFILE_WALL] = SAMPLES_VIEW("wall"),
    [PROFILE_CPU] = SAMPLES_VIEW("cpu"),
    [PROFILE_CALLS] = TIMES_VIEW(0),
    [PROFILE_TIMES] = TIMES_VIEW(1),
    [PROFILE_ALLOCATED_OBJECTS] = SITES_VIEW(0),
    [PROFILE_ALLOCATED] = SITES_VIEW(1),
    [PROFILE_LIVE_OBJECTS] = SITES_VIEW(2),
    [PROFILE_LIVE] = SITES_VIEW(3),
    [PROFILE_MONITORS] = {"SELECT *, 1 AS weight FROM monitor", "waits, waited_ns",
                          {{"contentions", "count"}, {"delay", "nanoseconds"}}, 1},
};
static const struct view untimed_view = {NULL, "weight", {{"samples", "count"}}};
static const struct view retained_view = {NULL, NULL, {{"retained", "bytes"}}};
// clang-format on

struct pprof {
    FILE *file;
    z_stream gzip;
    struct writer top, message, inner, locations; /* a failure anywhere ends up in `top` */
    struct interner strings;
    struct map function_ids, location_ids;
    size_t value_count;
};

static void pprof_free(struct pprof *p) {
    deflateEnd(&p->gzip);
    writer_free(&p->top);
    writer_free(&p->message);
    writer_free(&p->inner);
    writer_free(&p->locations);
    interner_free(&p->strings);
    map_free(&p->function_ids);
    map_free(&p->location_ids);
}

static void compress_top(struct pprof *p, int flush) {
    uint8_t chunk[CHUNK_BYTES];
    p->gzip.next_in = p->top.bytes.items;
    p->gzip.avail_in = (uInt)p->top.bytes.count;
    do {
        p->gzip.next_out = chunk;
        p->gzip.avail_out = sizeof chunk;
        deflate(&p->gzip, flush);
        fwrite(chunk, 1, sizeof chunk - p->gzip.avail_out, p->file);
    } while (p->gzip.avail_out == 0);
    p->top.bytes.count = 0;
}

static uint32_t string_index(struct pprof *p, const char *text) {
    size_t known = p->strings.keys.count;
    uint32_t index = interner_add(&p->strings, text, strlen(text), &p->top.error);
    if (p->strings.keys.count > known)
        proto_bytes(&p->top, TOP_STRING, text, strlen(text));
    return index;
}

/* It has no system name, or pprof would take the name for C++ and cut out what is in brackets. */
static uint32_t function_id(struct pprof *p, const struct stack_frame *frame) {
    uint32_t name = string_index(p, frame->method), file = string_index(p, frame->file);
    uint64_t key = (uint64_t)name << 32 | file;
    uint32_t id = map_get(&p->function_ids, key);
    if (id != MAP_MISSING)
        return id;
    id = (uint32_t)p->function_ids.count + 1;
    map_put(&p->function_ids, key, id, &p->top.error);
    proto_int(&p->message, FUNCTION_ID, id);
    proto_int(&p->message, FUNCTION_NAME, name);
    proto_int(&p->message, FUNCTION_FILE, file);
    proto_nest(&p->top, TOP_FUNCTION, &p->message);
    return id;
}

static uint32_t location_id(struct pprof *p, const struct stack_frame *frame) {
    uint32_t id = map_get(&p->location_ids, frame->number);
    if (id != MAP_MISSING)
        return id;
    id = (uint32_t)p->location_ids.count + 1;
    map_put(&p->location_ids, frame->number, id, &p->top.error);
    proto_int(&p->inner, LINE_FUNCTION, function_id(p, frame));
    proto_int(&p->inner, LINE_NUMBER, (uint64_t)frame->line);
    proto_int(&p->message, LOCATION_ID, id);
    proto_int(&p->message, LOCATION_MAPPING, THE_MAPPING);
    proto_nest(&p->message, LOCATION_LINE, &p->inner);
    proto_nest(&p->top, TOP_LOCATION, &p->message);
    return id;
}

static void add_label(struct pprof *p, const char *key, const char *text) {
    if (!text || !text[0])
        return;
    proto_int(&p->inner, LABEL_KEY, string_index(p, key));
    proto_int(&p->inner, LABEL_TEXT, string_index(p, text));
    proto_nest(&p->message, SAMPLE_LABEL, &p->inner);
}

static bool write_sample(void *context, const struct weighted_stack *stack, struct error *err) {
    static const struct stack_frame no_frame = {UINT32_MAX, .method = EMPTY_TRACE_NAME, .file = ""};
    struct pprof *p = context;
    for (size_t i = 0; i < max_u64(stack->depth, 1); i++)
        proto_varint(&p->locations, location_id(p, stack->depth ? stack->frames[i] : &no_frame));
    proto_nest(&p->message, SAMPLE_LOCATIONS, &p->locations);
    for (size_t i = 0; i < p->value_count; i++)
        proto_varint(&p->inner, (uint64_t)stack->values[i]);
    proto_nest(&p->message, SAMPLE_VALUES, &p->inner);
    add_label(p, "thread", stack->thread);
    add_label(p, "class", stack->class_name);
    proto_nest(&p->top, TOP_SAMPLE, &p->message);
    if (p->top.bytes.count >= CHUNK_BYTES)
        compress_top(p, Z_NO_FLUSH);
    return error_forward(err, &p->top.error) && !ferror(p->file);
}

static void write_type(struct pprof *p, unsigned field, struct value_type type) {
    proto_int(&p->message, VALUE_NAME, string_index(p, type.name));
    proto_int(&p->message, VALUE_UNIT, string_index(p, type.unit));
    proto_nest(&p->top, field, &p->message);
}

/* The mapping tells pprof that there is no program to look up names in. */
static void write_header(struct pprof *p, const struct view *view, int64_t period) {
    string_index(p, "");
    for (; p->value_count < MAX_STACK_VALUES && view->types[p->value_count].name; p->value_count++)
        write_type(p, TOP_SAMPLE_TYPE, view->types[p->value_count]);
    proto_int(&p->top, TOP_DEFAULT_TYPE, string_index(p, view->types[view->shown].name));
    write_type(p, TOP_PERIOD_TYPE, view->types[period ? view->shown : 0]);
    proto_int(&p->top, TOP_PERIOD, period ? (uint64_t)period : 1);
    proto_int(&p->message, MAPPING_ID, THE_MAPPING);
    proto_int(&p->message, MAPPING_HAS_FUNCTIONS, true);
    proto_int(&p->message, MAPPING_HAS_FILES, true);
    proto_int(&p->message, MAPPING_HAS_LINES, true);
    proto_nest(&p->top, TOP_MAPPING, &p->message);
}

static bool write_times(struct pprof *p, sqlite3 *db, struct error *err) {
    int64_t start = 0, duration = 0;
    sql_read_int(
        db,
        "SELECT coalesce((SELECT started_ms + from_ms FROM recording), captured_ms) * 1000000 FROM source",
        &start, err);
    sql_read_int(db, "SELECT" RECORDED_MS "* 1000000", &duration, err);
    proto_int(&p->top, TOP_TIME, (uint64_t)start);
    proto_int(&p->top, TOP_DURATION, (uint64_t)duration);
    return !error_is_set(err);
}

static const struct view *view_of(sqlite3 *db, const struct profile_kind *kind, int64_t *period,
                                  struct error *err) {
    if (kind == &retained_kind)
        return &retained_view;
    const struct view *view = &views[kind - profile_kinds];
    if (view->sql)
        return view;
    sql_read_int(db, "SELECT" PROPERTY("interval_ns"), period, err);
    return *period ? view : &untimed_view;
}

bool export_pprof(sqlite3 *db, const struct export_request *request, FILE *out, struct error *err) {
    const struct profile_kind *kind = export_choose_profile(db, request, err);
    if (!kind)
        return false;
    CLEANUP(pprof_free) struct pprof p = {out};
    if (deflateInit2(&p.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return error_no_memory(err);
    int64_t period = 0;
    const struct view *view = view_of(db, kind, &period, err);
    struct profile_kind with_values = {.sql = view->sql ? view->sql : kind->sql,
                                       .values = view->values};
    write_header(&p, view, period);
    if (!write_times(&p, db, err) || !export_each_stack(db, view->values ? &with_values : kind,
                                                        request->filters, write_sample, &p, err))
        return false;
    compress_top(&p, Z_FINISH);
    return true;
}
