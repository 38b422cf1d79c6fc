/* The header and the records of a binary file, and getting past damage between them. */
#include <inttypes.h>
#include <stdio.h>

#include "parse/binary/resync.h"

enum { MAX_USUAL_LENGTH = UINT16_MAX + 8 };

static bool parse_header(struct parser *parser) {
    struct reader *reader = parser->reader;
    struct scan *scan = parser->scan;
    uint64_t start = parser->record_offset = reader_offset(reader);
    size_t version_at = strlen(HPROF_MAGIC);
    parser->is_version_1_0 =
        reader_need(reader, version_at + 4) && reader->pos[version_at + 3] == '\0';
    size_t id_size_at = version_at + (parser->is_version_1_0 ? sizeof "1.0" : sizeof "1.0.1");
    if (!reader_need(reader, id_size_at + 12))
        return parser_cut(parser, "a header", start + id_size_at + 12);
    const char *version = (const char *)reader->pos + version_at;
    if (memcmp(version, "1.0", 3) != 0 ||
        (!parser->is_version_1_0 &&
         (version[3] != '.' || version[4] < '1' || version[4] > '3' || version[5])))
        return error_set(parser->err, ERROR_INPUT,
                         "its hprof version, at offset %" PRIu64
                         ", is not 1.0, 1.0.1, 1.0.2 or 1.0.3",
                         start + version_at);
    snprintf(scan->version, sizeof scan->version, "%.5s", version);
    scan->id_size = load_u32(reader->pos + id_size_at);
    scan->time_ms = load_u64(reader->pos + id_size_at + 4);
    if (scan->id_size != 4 && scan->id_size != 8)
        return error_set(parser->err, ERROR_INPUT,
                         "its id size, at offset %" PRIu64 ", is %u, not 4 or 8",
                         start + id_size_at, scan->id_size);
    reader->pos += id_size_at + 12;
    return true;
}

/* Older JVMs fill in a heap record's length last, and let it wrap at 4 GiB. Where a single record
 * runs to the end of the file, only the wrapped length shows that none of it is missing. */
static bool visit_heap(struct parser *parser, uint64_t end) {
    struct reader *reader = parser->reader;
    uint64_t start = parser->record_offset;
    if (!parse_heap_records(parser, end))
        return false;
    if (parser->awaits_end)
        return true;
    if (end && (uint32_t)(reader_offset(reader) - end) != 0 && end == start + RECORD_HEADER_BYTES &&
        !reader_need(reader, 1)) {
        parser->record_offset = start;
        return parser_cut(parser, "a heap of unstated length", 0);
    }
    parser_end_snapshot(parser);
    return true;
}

static bool parse_heap(struct parser *parser, uint8_t tag, uint32_t length) {
    if (!parser->in_heap && !parser_begin_snapshot(parser))
        return false;
    parser->awaits_end = tag == TAG_HEAP_SEGMENT;
    parser->stated_end = reader_offset(parser->reader) + length;
    return visit_heap(parser, parser->stated_end);
}

static bool parse_record(struct parser *parser) {
    struct reader *reader = parser->reader;
    parser->scan->catalog.position = parser->record_offset = reader_offset(reader);
    if (reader->pos[0] == 0) /* what a file system leaves where a write never arrived */
        return parser_malformed(parser, "zeros in place of a record");
    if (!reader_need(reader, RECORD_HEADER_BYTES))
        return parser_malformed(parser, "the start of a record");
    uint8_t tag = reader->pos[0];
    uint32_t length = load_u32(reader->pos + 5);
    bool follows_damage = error_is_set(&parser->scan->damage);
    if (follows_damage && record_is_misplaced(parser, tag, parser->record_offset))
        return parser_malformed(parser, "the start of a heap inside another");
    /* A heap in one record is still open after damage, when its own bytes may pass for a record. */
    if (!parser->awaits_end && !(follows_damage && parser->record_offset < parser->stated_end) &&
        tag != TAG_HEAP_SEGMENT && record_length_fits(tag, length, parser->scan->id_size))
        parser_end_snapshot(parser);
    if (tag == TAG_HEAP_DUMP || tag == TAG_HEAP_SEGMENT) {
        reader->pos += RECORD_HEADER_BYTES;
        return parse_heap(parser, tag, length);
    }
    bool is_usual =
        length <= MAX_USUAL_LENGTH && record_length_fits(tag, length, parser->scan->id_size);
    if (is_usual ? !reader_need(reader, RECORD_HEADER_BYTES + (size_t)length)
                 : !record_is_confirmed(parser, length))
        return parser_malformed(parser, "a record whose length leads nowhere");
    const uint8_t *start = reader->pos + RECORD_HEADER_BYTES;
    reader->pos = start + length;
    if (catalog_record_name(tag))
        return parse_catalog_record(parser, tag,
                                    &(struct cursor){start, start + length, parser->scan->id_size});
    if (tag == TAG_HEAP_END)
        parser_end_snapshot(parser);
    else
        findings_add(&parser->scan->findings, FINDING_UNKNOWN_RECORD, parser->record_offset, 1,
                     "A record has the unknown tag 0x%02X", tag);
    return true;
}

static bool is_profile(const struct catalog *catalog) {
    return catalog->has_settings || catalog->has_samples || catalog->has_sites;
}

/* What a record that cannot be read claims to be. If nothing follows it, it was cut. */
struct claim {
    const char *name;
    uint64_t end;
};

static struct claim claim_at(const struct parser *parser) {
    const struct reader *reader = parser->reader;
    if (reader_offset(reader) != parser->record_offset || !reader_available(reader))
        return (struct claim){0};
    uint8_t tag = reader->pos[0];
    if (reader_available(reader) < RECORD_HEADER_BYTES)
        return (struct claim){record_length_fits(tag, 0, parser->scan->id_size) ||
                                      catalog_record_name(tag)
                                  ? "a record"
                                  : NULL};
    uint32_t length = load_u32(reader->pos + 5);
    if (!record_length_fits(tag, length, parser->scan->id_size))
        return (struct claim){0};
    return (struct claim){catalog_record_name(tag),
                          parser->record_offset + RECORD_HEADER_BYTES + length};
}

static void note_gap(struct parser *parser, uint64_t start, enum resumption found) {
    struct scan *scan = parser->scan;
    uint64_t bytes = reader_offset(parser->reader) - start;
    if (!found && !parser->in_heap && scan->snapshot_count && !is_profile(&scan->catalog)) {
        scan->findings.of[FINDING_TRAILING].bytes += bytes;
        findings_add(&scan->findings, FINDING_TRAILING, start, bytes > 0,
                     "These bytes follow the end of the heap");
        return;
    }
    if (bytes)
        findings_add_lost(&scan->findings, start, bytes);
    else
        findings_add(&scan->findings, FINDING_SHORT_SEGMENT, start, 1,
                     "A segment ends before its stated length");
    parser_damage(parser, "the dump is damaged at offset %" PRIu64 ", where it has %s", start,
                  bytes ? parser->malformed : "the early end of a segment");
}

/* After parser_malformed. Returns as the other parsing functions do. */
static bool recover(struct parser *parser) {
    uint64_t start = parser->record_offset;
    struct claim claim = claim_at(parser);
    struct catalog *catalog = &parser->scan->catalog;
    if (!parser->in_heap && !parser->scan->snapshot_count && catalog->strings.count)
        catalog->strings.items[catalog->strings.count - 1].ends_in_damage = true;
    enum resumption found = resync(parser);
    if (!found && claim.name && (!claim.end || claim.end > parser->reader->end_offset))
        return parser_cut(parser, claim.name, claim.end);
    note_gap(parser, start, found);
    if (found != RESUME_SUB_RECORD)
        return true;
    if (!parser->in_heap && !parser_begin_snapshot(parser))
        return false;
    parser->record_offset = reader_offset(parser->reader);
    return parse_heap_records(parser, 0);
}

/* A cut that falls between two records shows only in what is missing. */
static void check_ending(struct parser *parser) {
    struct scan *scan = parser->scan;
    uint64_t end = parser->reader->end_offset;
    bool lacks_end = parser->in_heap && parser->awaits_end;
    if (lacks_end)
        findings_add(&scan->findings, FINDING_NO_END, end, 1,
                     "The file ends without the record that closes a heap");
    else if (!scan->snapshot_count && !is_profile(&scan->catalog))
        findings_add(&scan->findings, FINDING_TRUNCATED, end, 1,
                     "The file ends before any heap or profile");
    else
        return;
    parser_damage(parser, "the dump is cut short at offset %" PRIu64 ", before %s", end,
                  lacks_end ? "the end of the heap" : "any heap or profile");
}

bool parse_binary(struct parser *parser) {
    bool ok = parse_header(parser);
    while (!error_is_set(parser->err) && !parser->is_cut && (!ok || reader_need(parser->reader, 1)))
        ok = ok ? parse_record(parser) : recover(parser);
    if (!error_is_set(parser->err) && !parser->is_cut)
        check_ending(parser);
    return !error_is_set(parser->err);
}
