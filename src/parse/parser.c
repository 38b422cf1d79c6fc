/* What every parser does alike: noting damage, and beginning and ending snapshots. */
#include "parse/parser.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void parser_damage(struct parser *parser, const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    error_record(&parser->scan->damage, ERROR_DAMAGED, "%s", message);
}

bool parser_cut(struct parser *parser, const char *inside, uint64_t needed) {
    uint64_t end = parser->reader->end_offset;
    char shortfall[48] = "";
    if (needed > end)
        snprintf(shortfall, sizeof shortfall, " and lacks %" PRIu64 " byte%s", needed - end,
                 needed - end == 1 ? "" : "s");
    parser->is_cut = true;
    uint64_t counted = parser->scan->cut_array_offset ? needed : end;
    if (parser->in_heap && parser_is_chosen(parser) && parser->trusted_end > counted)
        parser->scan->cut_heap_bytes = parser->trusted_end - counted;
    findings_add(&parser->scan->findings, FINDING_TRUNCATED, end, 1,
                 "The file ends inside %s that starts at %" PRIu64 "%s", inside,
                 parser->record_offset, shortfall);
    parser_damage(parser,
                  "the dump is cut short at offset %" PRIu64 ", inside %s that starts at %" PRIu64
                  "%s",
                  end, inside, parser->record_offset, shortfall);
    return false;
}

bool parser_malformed(struct parser *parser, const char *what) {
    parser->malformed = what;
    return false;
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
