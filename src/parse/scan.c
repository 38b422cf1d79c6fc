#include "parse/scan.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "format/tags.h"
#include "parse/binary/dalvik.h"
#include "parse/parser.h"

/* A damaged container is the cause of whatever the parser saw, so it is told first. */
static void sum_up_damage(struct scan *scan) {
    const struct error *container = &scan->input.damage;
    const struct findings *findings = &scan->findings;
    char lost[128] = "";
    if (findings->lost_ranges)
        snprintf(lost, sizeof lost, "; %s were skipped in %" PRIu64 " place%s%s",
                 units_bytes((int64_t)findings->lost_bytes).text, findings->lost_ranges,
                 findings->lost_ranges == 1 ? "" : "s",
                 findings->of[FINDING_TRUNCATED].count || findings->of[FINDING_NO_END].count
                     ? ", and the end is missing"
                     : "");
    bool has_both = error_is_set(container) && error_is_set(&scan->damage);
    struct error all = {0};
    if (error_is_set(container) || error_is_set(&scan->damage))
        error_record(&all, ERROR_DAMAGED, "%s%s%s%s", container->message,
                     has_both ? "; unpacked, " : "", scan->damage.message, lost);
    scan->damage = all;
    if (error_is_set(container))
        findings_add(&scan->findings, FINDING_CONTAINER,
                     scan->kind == FILE_TEXT ? NO_POSITION : scan->input.dump_bytes, 1,
                     "The container fails: %s", container->message);
}

/* hprof-conv hides the version, but leaves the dots in names, which no other dumper writes. */
static bool is_from_android(const struct scan *scan) {
    const struct catalog *catalog = &scan->catalog;
    bool found = scan_is_android(scan);
    for (size_t i = 0; scan->id_size == 4 && !catalog->has_settings && i < catalog->classes.count;
         i++)
        found |= catalog_string_is(catalog, catalog->classes.items[i].name_id, "java.lang.Object");
    return found;
}

/* In hprof the line -2 means compiled code. ART means a native method by it, as Java does, and so
 * does Dalvik's profiler, which gives every class the id 0. */
static void mark_native_frames(struct scan *scan) {
    bool is_android = is_from_android(scan);
    for (size_t i = 0; i < scan->catalog.frames.count; i++) {
        struct frame *frame = &scan->catalog.frames.items[i];
        const struct loaded_class *loaded =
            frame->line == -2 ? catalog_class_by_serial(&scan->catalog, frame->class_serial) : NULL;
        if (loaded && (is_android || !loaded->id))
            frame->line = LINE_NATIVE;
    }
}

static bool parse(struct parser *parser) {
    struct scan *scan = parser->scan;
    size_t start;
    scan->kind = sniff_dump(parser->reader, &start);
    scan->id_size = 8;
    if (start)
        findings_add(&scan->findings, FINDING_LEADING, scan->kind == FILE_TEXT, 1,
                     "Other text comes before the hprof data");
    if (scan->kind == FILE_DALVIK_SNAPSHOT)
        return dalvik_read_snapshot(parser->reader, &scan->catalog, parser->err);
    if (scan->kind == FILE_TEXT)
        return parse_text(parser, start);
    parser->reader->pos += start;
    bool ok = parse_binary(parser);
    mark_native_frames(scan);
    return ok;
}

bool scan_input(struct input *input, const struct scan_request *request, struct scan *scan,
                struct error *err) {
    struct parser parser = {
        .reader = input_reader(input), .request = request, .scan = scan, .err = err};
    scan->catalog.findings = &scan->findings;
    bool ok = parse(&parser);
    parser_end_snapshot(&parser);
    VEC_FREE(parser.members);
    if (!ok || !input_finish(input, &scan->input, err))
        return false;
    if (request->snapshot > scan->snapshot_count)
        return error_set(err, ERROR_INPUT, "there is no snapshot %u: it holds %u",
                         request->snapshot, scan->snapshot_count);
    sum_up_damage(scan);
    return check_catalog(scan, err);
}
