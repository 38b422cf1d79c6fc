/* The top-level records that are not part of a heap. */
#include <inttypes.h>

#include "parse/parser.h"

enum { SITE_BYTES = 25, SAMPLE_BYTES = 8 };

/* These return false on failure only. They add nothing once the cursor has overrun. */
typedef bool decode_fn(struct cursor *body, struct catalog *catalog, struct error *err);

/* A dump has the program's string literals too, and one of those could look like ours. */
static bool is_extension(const struct cursor *body, const struct catalog *catalog, uint64_t id) {
    return catalog->has_settings && (body->id_size == 4 || is_agent_id(id)) &&
           cursor_left(body) > strlen(EXTENSION_MAGIC) &&
           memcmp(body->pos, EXTENSION_MAGIC, strlen(EXTENSION_MAGIC)) == 0;
}

static bool decode_string(struct cursor *body, struct catalog *catalog, struct error *err) {
    uint64_t id = cursor_id(body);
    if (!body->overrun && is_extension(body, catalog, id)) {
        catalog->is_ours = true;
        return catalog_add_extension(catalog, body->pos, cursor_left(body), err);
    }
    return body->overrun || catalog_add_string(catalog, id, body->pos, cursor_left(body), err);
}

static bool decode_load_class(struct cursor *body, struct catalog *catalog, struct error *err) {
    struct loaded_class loaded = {.serial = cursor_u32(body)};
    loaded.id = cursor_id(body);
    cursor_u32(body); /* the trace that loaded it */
    loaded.name_id = cursor_id(body);
    return body->overrun || catalog_add_class(catalog, loaded, err);
}

static bool decode_unload_class(struct cursor *body, struct catalog *catalog, struct error *err) {
    uint32_t serial = cursor_u32(body);
    return body->overrun || VEC_PUSH(catalog->unloaded_classes, err, serial);
}

static bool decode_frame(struct cursor *body, struct catalog *catalog, struct error *err) {
    struct frame frame = {.id = cursor_id(body)};
    frame.name_id = cursor_id(body);
    frame.signature_id = cursor_id(body);
    frame.source_id = cursor_id(body);
    frame.class_serial = cursor_u32(body);
    frame.line = (int32_t)cursor_u32(body);
    return body->overrun || catalog->omits_stacks || catalog_add_frame(catalog, frame, err);
}

static bool decode_trace(struct cursor *body, struct catalog *catalog, struct error *err) {
    struct trace trace = {.serial = cursor_u32(body), .first_frame = catalog->trace_frames.count};
    trace.thread = cursor_u32(body);
    trace.depth = cursor_row_count(body, body->id_size);
    catalog->highest_trace = (uint32_t)max_u64(catalog->highest_trace, trace.serial);
    if (catalog->omits_stacks)
        return true;
    for (uint32_t i = 0; i < trace.depth; i++)
        if (!VEC_PUSH(catalog->trace_frames, err, cursor_id(body)))
            return false;
    return body->overrun || catalog_add_trace(catalog, trace, err);
}

static struct site decode_site_counts(struct cursor *body, unsigned allocated_width) {
    struct site site = {.live_bytes = cursor_u32(body)};
    site.live_objects = cursor_u32(body);
    site.allocated_bytes = cursor_uint(body, allocated_width);
    site.allocated_objects = cursor_uint(body, allocated_width);
    return site;
}

static bool decode_sites(struct cursor *body, struct catalog *catalog, struct error *err) {
    cursor_uint(body, 2); /* flags */
    cursor_u32(body);     /* the cutoff, which the original agent garbles */
    struct site totals = decode_site_counts(body, 8);
    uint32_t count = cursor_row_count(body, SITE_BYTES);
    if (body->overrun)
        return true;
    catalog->has_sites = true;
    catalog->site_totals = totals;
    catalog->sites.count = 0;
    uint64_t objects = 0, bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t element_type = (uint8_t)cursor_uint(body, 1);
        uint32_t class_serial = cursor_u32(body);
        uint32_t trace = cursor_u32(body);
        struct site site = decode_site_counts(body, 4);
        site.element_type = element_type;
        site.class_serial = class_serial;
        site.trace = trace;
        site.position = catalog->position;
        objects += site.allocated_objects;
        bytes += site.allocated_bytes;
        if (!VEC_PUSH(catalog->sites, err, site))
            return false;
    }
    catalog_check_total(catalog, "allocated objects", totals.allocated_objects, objects);
    if (!catalog->is_ours && totals.allocated_bytes > bytes + UINT32_MAX)
        findings_add(catalog->findings, FINDING_SITE_WRAPPED, catalog->position, 1,
                     "The sites lack %" PRIu64 " of the allocated bytes",
                     totals.allocated_bytes - bytes);
    return true;
}

static bool decode_samples(struct cursor *body, struct catalog *catalog, struct error *err) {
    uint64_t total = cursor_u32(body), sum = 0;
    uint32_t count = cursor_row_count(body, SAMPLE_BYTES);
    catalog->has_samples |= !body->overrun;
    for (uint32_t i = 0; i < count; i++) {
        struct sample sample = {.count = cursor_u32(body), .position = catalog->position};
        sample.trace = cursor_u32(body);
        sum += sample.count;
        if (!VEC_PUSH(catalog->samples, err, sample))
            return false;
    }
    if (!body->overrun)
        catalog_check_total(catalog, "CPU samples", total, sum);
    return true;
}

static bool decode_start_thread(struct cursor *body, struct catalog *catalog, struct error *err) {
    struct started_thread thread = {.serial = cursor_u32(body)};
    thread.object_id = cursor_id(body);
    thread.trace = cursor_u32(body);
    thread.name_id = cursor_id(body);
    thread.group_id = cursor_id(body);
    thread.parent_group_id = cursor_id(body);
    return body->overrun || catalog_add_thread(catalog, thread, err);
}

static bool decode_end_thread(struct cursor *body, struct catalog *catalog, struct error *err) {
    uint32_t serial = cursor_u32(body);
    return body->overrun || VEC_PUSH(catalog->ended_threads, err, serial);
}

static bool decode_settings(struct cursor *body UNUSED, struct catalog *catalog,
                            struct error *err UNUSED) {
    catalog->has_settings = true;
    return true;
}

static const struct {
    const char *name;
    decode_fn *decode; /* NULL if the record changes no result */
} records[256] = {
    [TAG_UTF8] = {"a string", decode_string},
    [TAG_LOAD_CLASS] = {"a class name", decode_load_class},
    [TAG_UNLOAD_CLASS] = {"a class unload", decode_unload_class},
    [TAG_FRAME] = {"a stack frame", decode_frame},
    [TAG_TRACE] = {"a stack trace", decode_trace},
    [TAG_ALLOC_SITES] = {"a table of allocation sites", decode_sites},
    [TAG_HEAP_SUMMARY] = {"a heap summary", NULL}, /* we count the objects ourselves */
    [TAG_START_THREAD] = {"a thread start", decode_start_thread},
    [TAG_END_THREAD] = {"a thread end", decode_end_thread},
    [TAG_CPU_SAMPLES] = {"a table of CPU samples", decode_samples},
    [TAG_CONTROL_SETTINGS] = {"the agent's settings", decode_settings},
};

const char *catalog_record_name(uint8_t tag) {
    return records[tag].name;
}

bool parse_catalog_record(struct parser *parser, uint8_t tag, struct cursor *body) {
    if (records[tag].decode && !records[tag].decode(body, &parser->scan->catalog, parser->err))
        return false;
    if (!body->overrun)
        return true;
    findings_add(&parser->scan->findings, FINDING_SHORT_RECORD, parser->record_offset, 1,
                 "The record of %s is too short for its content", records[tag].name);
    parser_damage(parser,
                  "the dump is damaged at offset %" PRIu64
                  ", where it has a record that is too short for its content",
                  parser->record_offset);
    return true;
}
