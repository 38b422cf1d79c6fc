#include "parse/scan.h"

#include <inttypes.h>

#include "parse/parser.h"

enum { VERSION_BYTES = 5, HEADER_BYTES = 31 };

bool parser_cut(struct parser *parser, const char *inside) {
    return error_set(&parser->scan->damage, ERROR_DAMAGED,
                     "the dump is cut short at offset %" PRIu64
                     ", inside %s that starts at %" PRIu64,
                     parser->reader->end_offset, inside, parser->record_offset);
}

bool parser_malformed(struct parser *parser, const char *what) {
    return error_set(&parser->scan->damage, ERROR_DAMAGED,
                     "the dump is damaged at offset %" PRIu64 ", where it has %s",
                     parser->record_offset, what);
}

static bool parse_header(struct parser *parser) {
    struct reader *reader = parser->reader;
    struct scan *scan = parser->scan;
    if (!reader_need(reader, HEADER_BYTES))
        return error_set(parser->err, ERROR_INPUT,
                         "it ends at offset %" PRIu64 ", inside the hprof header, so holds no data",
                         reader->end_offset);
    const uint8_t *version = reader->pos + strlen(HPROF_MAGIC);
    if (version[VERSION_BYTES] == ',')
        return error_set(parser->err, ERROR_INPUT,
                         "it is a text profile (format=a), and only binary hprof can be read");
    if (memcmp(version, "1.0.", 4) != 0 || version[4] < '1' || version[4] > '3' || version[5])
        return error_set(parser->err, ERROR_INPUT,
                         "its hprof version, at offset 13, is not 1.0.1, 1.0.2 or 1.0.3");
    memcpy(scan->version, version, VERSION_BYTES);
    scan->id_size = load_u32(version + VERSION_BYTES + 1);
    scan->time_ms = load_u64(version + VERSION_BYTES + 5);
    if (scan->id_size != 4 && scan->id_size != 8)
        return error_set(parser->err, ERROR_INPUT, "its id size, at offset 19, is %u, not 4 or 8",
                         scan->id_size);
    reader->pos += HEADER_BYTES;
    return true;
}

static bool is_chosen(const struct parser *parser) {
    uint32_t wanted = parser->request->snapshot;
    return wanted == 0 || wanted == parser->scan->snapshot_count;
}

static bool begin_snapshot(struct parser *parser) {
    struct scan *scan = parser->scan;
    scan->snapshot_count++;
    if (!is_chosen(parser))
        return true;
    scan->snapshot = scan->snapshot_count;
    scan->object_bytes = 0;
    scan->catalog.is_settled = false;
    return parser->request->visitor->begin(parser->request->self, scan->id_size, parser->err);
}

static void end_snapshot(struct parser *parser) {
    parser->in_segments = false;
    if (parser->request->snapshot && is_chosen(parser))
        parser->scan->catalog.is_settled = true;
}

/* Older JVMs fill in a heap record's length last, so an interrupted dump leaves it 0. A segment
 * that really is empty is followed by a record, whose tag is lower than any object's. */
static bool length_is_unwritten(struct reader *reader, uint32_t length) {
    return length == 0 && reader_need(reader, 1) && reader->pos[0] >= SUB_CLASS &&
           reader->pos[0] != TAG_HEAP_END;
}

static bool parse_heap(struct parser *parser, uint8_t tag, uint32_t length) {
    struct reader *reader = parser->reader;
    if (!parser->in_segments && !begin_snapshot(parser))
        return false;
    parser->in_segments = true;
    uint64_t end =
        length_is_unwritten(reader, length) ? UINT64_MAX : reader_offset(reader) + length;
    if (is_chosen(parser)) {
        if (!parse_heap_records(parser, end))
            return false;
    } else if (!reader_skip(reader, end - reader_offset(reader))) {
        return parser_cut(parser, "a heap snapshot");
    }
    if (tag == TAG_HEAP_DUMP)
        end_snapshot(parser);
    return true;
}

static bool parse_body(struct parser *parser, uint8_t tag, uint32_t length) {
    struct reader *reader = parser->reader;
    if (tag == TAG_HEAP_DUMP || tag == TAG_HEAP_SEGMENT)
        return parse_heap(parser, tag, length);
    if (tag == 0) /* what a file system leaves where a write never arrived */
        return parser_malformed(parser, "zeros in place of a record");
    const char *name = catalog_record_name(tag);
    if (!name) {
        if (tag == TAG_HEAP_END)
            end_snapshot(parser);
        else
            parser->scan->unknown_records++;
        return reader_skip(reader, length) || parser_cut(parser, "a record of unknown kind");
    }
    if (!reader_need(reader, length))
        return parser_cut(parser, name);
    struct cursor body = {reader->pos, reader->pos + length, parser->scan->id_size, false};
    reader->pos += length;
    return parse_catalog_record(parser, tag, &body);
}

/* A cut that falls between two records shows only in what is missing. */
static void check_ending(struct parser *parser) {
    struct scan *scan = parser->scan;
    const struct catalog *catalog = &scan->catalog;
    bool is_profile = catalog->has_settings || catalog->has_samples || catalog->has_sites;
    if (parser->in_segments || (!scan->snapshot_count && !is_profile))
        error_record(&scan->damage, ERROR_DAMAGED,
                     "the dump is cut short at offset %" PRIu64 ", before %s",
                     parser->reader->end_offset,
                     parser->in_segments ? "the end of the heap" : "any heap or profile");
}

static void parse_records(struct parser *parser) {
    struct reader *reader = parser->reader;
    while (reader_need(reader, 1)) {
        parser->record_offset = reader_offset(reader);
        if (!reader_need(reader, RECORD_HEADER_BYTES)) {
            parser_cut(parser, "a record");
            return;
        }
        const uint8_t *header = reader->pos;
        reader->pos += RECORD_HEADER_BYTES;
        if (!parse_body(parser, header[0], load_u32(header + 5)))
            return;
    }
    check_ending(parser);
}

/* A damaged container is the cause of whatever the parser saw, so it is told first. */
static void add_container_damage(struct scan *scan) {
    struct error both = scan->input.damage;
    if (!error_is_set(&both))
        return;
    if (error_is_set(&scan->damage)) {
        both = (struct error){0};
        error_record(&both, ERROR_DAMAGED, "%s; unpacked, %s", scan->input.damage.message,
                     scan->damage.message);
    }
    scan->damage = both;
}

bool scan_input(struct input *input, const struct scan_request *request, struct scan *scan,
                struct error *err) {
    struct parser parser = {
        .reader = input_reader(input), .request = request, .scan = scan, .err = err};
    if (parse_header(&parser))
        parse_records(&parser);
    VEC_FREE(parser.members);
    if (error_is_set(err) || !input_finish(input, &scan->input, err))
        return false;
    add_container_damage(scan);
    if (request->snapshot > scan->snapshot_count)
        return error_set(err, ERROR_INPUT, "there is no snapshot %u: it holds %u",
                         request->snapshot, scan->snapshot_count);
    return true;
}
