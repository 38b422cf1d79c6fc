/* The checks of classes, methods, traces and profiles. */
#include <inttypes.h>

#include "format/names.h"
#include "parse/parser.h"

#define REPORT(catalog, kind, item, ...)                                                           \
    findings_add((catalog)->findings, FINDING_##kind, (item)->position, 1, __VA_ARGS__)

static bool has_string(const struct catalog *catalog, uint64_t id) {
    return map_get(&catalog->string_by_id, id) != MAP_MISSING;
}

/* Trace 0 stands for none. */
static bool has_trace(const struct catalog *catalog, uint32_t serial) {
    return serial == 0 || map_get(&catalog->trace_by_serial, serial) != MAP_MISSING;
}

static void check_classes(const struct catalog *catalog) {
    for (size_t i = 0; i < catalog->classes.count; i++) {
        const struct loaded_class *loaded = &catalog->classes.items[i];
        if (!has_string(catalog, loaded->name_id))
            REPORT(catalog, CLASS_NAME, loaded,
                   "Class %u is named by string 0x%" PRIx64 ", which does not exist",
                   loaded->serial, loaded->name_id);
    }
}

/* `valid` remembers the strings that have passed, since a million frames may share a few. */
static bool passes(const struct catalog *catalog, uint64_t id, bool (*is_valid)(const char *),
                   struct map *valid, struct error *err) {
    uint32_t known = map_get(valid, id);
    if (known != MAP_MISSING)
        return known;
    AUTO_FREE char *text = catalog_text(catalog, id, err);
    bool result = !text || is_valid(text);
    map_put(valid, id, result, err);
    return result;
}

static const char *fault_of_name(const struct catalog *catalog, uint64_t id, struct error *err) {
    AUTO_FREE char *text = catalog_text(catalog, id, err);
    return text && strstr(text, "\uFFFD") ? "is not UTF-8 (iconv converts a text file)"
                                          : "no method can have";
}

static void check_frames(const struct catalog *catalog, struct error *err) {
    CLEANUP(map_free) struct map names = {0}, descriptors = {0};
    for (size_t i = 0; i < catalog->frames.count && !error_is_set(err); i++) {
        const struct frame *frame = &catalog->frames.items[i];
#define REPORT_FRAME(kind, what, ...)                                                              \
    REPORT(catalog, kind, frame, "Frame 0x%" PRIx64 " " what, frame->id, __VA_ARGS__)
        if (!catalog_class_by_serial(catalog, frame->class_serial))
            REPORT_FRAME(FRAME_CLASS, "is in class %u, which was never loaded",
                         frame->class_serial);
        if (!has_string(catalog, frame->name_id))
            REPORT_FRAME(FRAME_NAME, "is named by string 0x%" PRIx64 ", which does not exist",
                         frame->name_id);
        else if (!passes(catalog, frame->name_id, method_name_is_valid, &names, err))
            REPORT_FRAME(METHOD_NAME, "has a name, string 0x%" PRIx64 ", that %s", frame->name_id,
                         fault_of_name(catalog, frame->name_id, err));
        if (frame->signature_id && !has_string(catalog, frame->signature_id))
            REPORT_FRAME(FRAME_SIGNATURE, "has the signature 0x%" PRIx64 ", which does not exist",
                         frame->signature_id);
        else if (frame->signature_id &&
                 !passes(catalog, frame->signature_id, descriptor_is_valid, &descriptors, err))
            REPORT_FRAME(DESCRIPTOR,
                         "has a signature, string 0x%" PRIx64 ", that is no method descriptor",
                         frame->signature_id);
        if (frame->source_id && !has_string(catalog, frame->source_id))
            REPORT_FRAME(FRAME_SOURCE, "has the source file 0x%" PRIx64 ", which does not exist",
                         frame->source_id);
        if (!line_is_legal(frame->line))
            REPORT_FRAME(FRAME_LINE, "has the line %d", frame->line);
    }
}

/* A JVM's own dumper defines a thread by its root, which damage or another snapshot may have taken.
 * The original agent leaves threads out, and Android gives the system's thread ids. */
static bool may_lack_threads(const struct scan *scan) {
    return (scan->catalog.has_settings && !scan->catalog.is_ours) || scan_is_android(scan) ||
           (scan->id_size == 4 && scan->snapshot_count) || scan->snapshot_count > 1 ||
           error_is_set(&scan->damage);
}

static void check_traces(const struct scan *scan) {
    const struct catalog *catalog = &scan->catalog;
    for (size_t i = 0; i < catalog->traces.count; i++) {
        const struct trace *trace = &catalog->traces.items[i];
        for (uint32_t d = 0; d < trace->depth; d++) {
            uint64_t id = catalog->trace_frames.items[trace->first_frame + d];
            if (map_get(&catalog->frame_by_id, id) == MAP_MISSING)
                REPORT(catalog, TRACE_FRAME, trace,
                       "Trace %u has frame 0x%" PRIx64 ", which does not exist", trace->serial, id);
        }
        if (trace->thread && map_get(&catalog->thread_serials, trace->thread) == MAP_MISSING)
            findings_add(catalog->findings,
                         may_lack_threads(scan) ? FINDING_UNNAMED_THREAD : FINDING_TRACE_THREAD,
                         trace->position, 1, "Trace %u is of thread %u, which never started",
                         trace->serial, trace->thread);
    }
}

static void check_profiles(const struct catalog *catalog) {
    for (size_t i = 0; i < catalog->samples.count; i++) {
        const struct sample *sample = &catalog->samples.items[i];
        if (!has_trace(catalog, sample->trace))
            REPORT(catalog, SAMPLE_TRACE, sample,
                   "A row of samples has trace %u, which does not exist", sample->trace);
    }
    for (size_t i = 0; i < catalog->sites.count; i++) {
        const struct site *site = &catalog->sites.items[i];
        if (!has_trace(catalog, site->trace))
            REPORT(catalog, SITE_TRACE, site, "A site has trace %u, which does not exist",
                   site->trace);
        if (!catalog_class_by_serial(catalog, site->class_serial))
            findings_add(catalog->findings,
                         site->element_type ? FINDING_UNNAMED_ARRAY : FINDING_SITE_CLASS,
                         site->position, 1, "A site has class %u, which was never loaded",
                         site->class_serial);
    }
}

bool check_catalog(struct scan *scan, struct error *err) {
    if (scan->catalog.omits_stacks)
        return true;
    check_classes(&scan->catalog);
    check_frames(&scan->catalog, err);
    check_traces(scan);
    check_profiles(&scan->catalog);
    return !error_is_set(err);
}
