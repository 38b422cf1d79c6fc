#include "parse/scan.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/units.h"
#include "parse/binary/dalvik.h"
#include "parse/parser.h"

void parser_damage(struct parser *parser, const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    error_record(&parser->scan->damage, ERROR_DAMAGED, "%s", message);
}

bool parser_is_chosen(const struct parser *parser) {
    uint32_t wanted = parser->request->snapshot;
    return wanted == 0 || wanted == parser->scan->snapshot_count;
}

static bool ignore_class(void *self UNUSED, const struct class_record *record UNUSED,
                         struct error *err UNUSED) {
    return true;
}

static bool ignore_object(void *self UNUSED, const struct object_record *record UNUSED,
                          struct error *err UNUSED) {
    return true;
}

/* Every snapshot is parsed, since damage would otherwise be got past in different ways, and
 * snapshots be numbered differently, by which one was chosen. */
bool parser_begin_snapshot(struct parser *parser) {
    static const struct heap_visitor ignoring = {.class_dump = ignore_class,
                                                 .object = ignore_object};
    struct scan *scan = parser->scan;
    scan->snapshot_count++;
    parser->in_heap = true;
    parser->object_bytes = parser->even_arrays = parser->uneven_arrays = 0;
    parser->visitor = parser_is_chosen(parser) ? parser->request->visitor : &ignoring;
    if (!parser_is_chosen(parser))
        return true;
    scan->snapshot = scan->snapshot_count;
    scan->root_count = 0;
    map_free(&scan->catalog.thread_by_object);
    findings_forget_heap(&scan->findings);
    return parser->visitor->begin(parser->request->self, scan->id_size, parser->err);
}

/* Even the smallest real heap has hundreds of strings. */
static void check_snapshot(const struct parser *parser) {
    struct scan *scan = parser->scan;
    if (parser->even_arrays >= 200 &&
        parser->uneven_arrays < min_u64(20 + parser->even_arrays / 1000, 200))
        findings_add(&scan->findings, FINDING_ERASED, NO_POSITION, parser->even_arrays,
                     "Nearly all arrays of bytes and chars are empty of content");
    if (!scan->root_count)
        findings_add(&scan->findings, FINDING_NO_ROOTS, NO_POSITION, 1, "The heap has no roots");
}

void parser_end_snapshot(struct parser *parser) {
    if (parser->in_heap && parser_is_chosen(parser)) {
        parser->scan->catalog.is_settled = parser->request->snapshot != 0;
        parser->scan->object_bytes = parser->object_bytes;
        check_snapshot(parser);
    }
    parser->in_heap = false;
}

bool parser_visit_root(struct parser *parser, const struct root_record *root) {
    struct catalog *catalog = &parser->scan->catalog;
    const struct scan_request *request = parser->request;
    if (!parser_is_chosen(parser))
        return true;
    parser->scan->root_count++;
    if (root->tag == SUB_ROOT_THREAD && !catalog->omits_stacks) {
        if (root->id && map_get(&catalog->thread_by_object, root->id) != MAP_MISSING)
            findings_add(catalog->findings, FINDING_REPEATED_THREAD, root->offset, 1,
                         "The thread 0x%" PRIx64 " is listed again", root->id);
        else if (!map_put(&catalog->thread_by_object, root->id,
                          min_u64(root->thread, MAP_MISSING - 1), parser->err))
            return false;
        if (!map_put(&catalog->thread_serials, root->thread, 0, parser->err))
            return false;
    }
    return !request->visitor->root || request->visitor->root(request->self, root, parser->err);
}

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
    return parse_binary(parser);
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
