/* The sub-records of a heap. They carry no length, so one that is unknown stops the parse. */
#include <inttypes.h>

#include "format/names.h"
#include "parse/binary/resync.h"

/* A class has at most 65,535 fields of its own, so a longer instance is a garbled length. */
enum { MAX_INSTANCE_BYTES = 16 << 20, UNQUESTIONED_BYTES = 4096, EVEN_BYTES = 8 };

/* Takes the next `count` bytes. The cursor lasts until the reader is used again. */
static bool take(struct parser *parser, size_t count, const char *inside, struct cursor *out) {
    struct reader *reader = parser->reader;
    if (!reader_need(reader, count)) {
        parser_cut(parser, inside, 0);
        return false;
    }
    *out = (struct cursor){reader->pos, reader->pos + count, parser->scan->id_size, false};
    reader->pos += count;
    return true;
}

static bool parse_root(struct parser *parser, uint8_t tag) {
    unsigned id_size = parser->scan->id_size;
    struct cursor body = {0};
    if (!take(parser, root_body_bytes(tag, id_size), "a root", &body))
        return false;
    struct root_record root = root_decode(tag, body.pos, id_size);
    root.offset = parser->record_offset;
    return parser_visit_root(parser, &root);
}

static bool parse_member(struct parser *parser, unsigned name_width, bool has_value) {
    struct cursor body = {0};
    if (!take(parser, name_width + 1, "a class", &body))
        return false;
    struct field field = {.name_id = cursor_uint(&body, name_width)};
    field.type = (uint8_t)cursor_uint(&body, 1);
    if (parser->is_version_1_0)
        field.type = type_of_letter((char)field.type);
    unsigned width = type_width(field.type, parser->scan->id_size);
    if (width == 0)
        return parser_malformed(parser, "a class with a field of illegal type");
    if (has_value) {
        if (!take(parser, width, "a class", &body))
            return false;
        field.value = cursor_uint(&body, width);
    }
    return VEC_PUSH(parser->members, parser->err, field);
}

static bool parse_members(struct parser *parser, unsigned name_width, bool has_values,
                          uint32_t *count) {
    struct cursor body = {0};
    if (!take(parser, 2, "a class", &body))
        return false;
    *count = (uint32_t)cursor_uint(&body, 2);
    for (uint32_t i = 0; i < *count; i++)
        if (!parse_member(parser, name_width, has_values))
            return false;
    return true;
}

static bool parse_class(struct parser *parser) {
    unsigned id_size = parser->scan->id_size;
    struct cursor body = {0};
    if (!take(parser, 7 * id_size + 8, "a class", &body))
        return false;
    struct class_record record = {.offset = parser->record_offset, .id = cursor_id(&body)};
    cursor_u32(&body); /* the trace that loaded it */
    record.super_id = cursor_id(&body);
    record.loader_id = cursor_id(&body);
    record.signers_id = cursor_id(&body);
    record.domain_id = cursor_id(&body);
    cursor_id(&body); /* two are reserved */
    cursor_id(&body);
    record.instance_size = cursor_u32(&body);
    parser->members.count = 0;
    if (!parse_members(parser, 2, true, &record.constant_count) ||
        !parse_members(parser, id_size, true, &record.static_count) ||
        !parse_members(parser, id_size, false, &record.field_count))
        return false;
    record.members = parser->members.items;
    parser->object_bytes += reader_offset(parser->reader) - record.offset;
    return parser->visitor->class_dump(parser->request->self, &record, parser->err);
}

static bool switch_heap(struct parser *parser, uint64_t name_id) {
    const struct scan_request *request = parser->request;
    return !parser->visitor->heap_switch ||
           parser->visitor->heap_switch(request->self, reader_offset(parser->reader), name_id,
                                        parser->err);
}

static bool parse_other(struct parser *parser, bool *switched_heap) {
    uint8_t tag = *parser->reader->pos++;
    unsigned id_size = parser->scan->id_size;
    struct cursor body = {0};
    if (root_kind_name(tag))
        return parse_root(parser, tag);
    if (tag == SUB_CLASS)
        return parse_class(parser);
    if (tag == SUB_UNREACHABLE) /* we work that out ourselves */
        return take(parser, id_size, "a mark", &body);
    if (tag != SUB_HEAP_SWITCH) {
        parser->reader->pos--; /* it may be that of the next segment */
        return parser_malformed(parser, tag ? "a heap record of unknown kind"
                                            : "zeros in place of a record");
    }
    if (!take(parser, 4 + id_size, "a heap's name", &body))
        return false;
    *switched_heap = true;
    cursor_u32(&body); /* the heap's number */
    return switch_heap(parser, cursor_id(&body));
}

/* Arrays can be larger than memory, so they are passed on as they arrive. */
static bool pass_array(struct parser *parser, const struct object_record *record, uint64_t bytes,
                       unsigned id_size) {
    struct reader *reader = parser->reader;
    const struct scan_request *request = parser->request;
    bool has_ids = record->element_type == TYPE_OBJECT;
    unsigned shift = !has_ids ? 0 : id_size == 8 ? 3 : 2;
    for (uint64_t done = 0; done < bytes;) {
        if (!reader_need(reader, (size_t)1 << shift))
            return false;
        size_t count = min_u64(bytes - done, reader_available(reader)) >> shift;
        if (has_ids ? !parser->visitor->elements(request->self, (uint32_t)(done >> shift),
                                                 reader->pos, (uint32_t)count, parser->err)
                    : !parser->visitor->values(request->self, reader->pos, count, parser->err))
            return false;
        reader->pos += count << shift;
        done += count << shift;
    }
    return true;
}

static bool array_is_cut(struct parser *parser, uint64_t start, uint64_t bytes) {
    parser->scan->cut_array_offset = parser->record_offset;
    parser->scan->cut_array_bytes = parser->reader->end_offset - start;
    return !error_is_set(parser->err) && parser_cut(parser, "an array", start + bytes);
}

/* Gathers the signs of a sanitiser, which fills arrays with one value, and of an array that the
 * JVM shortened. */
static ALWAYS_INLINE void note_array(struct parser *parser, const struct object_record *record,
                                     uint64_t bytes, unsigned header_bytes) {
    const struct reader *reader = parser->reader;
    if (record->element_type == TYPE_BYTE || record->element_type == TYPE_CHAR) {
        bool is_there = bytes >= EVEN_BYTES && reader_available(reader) >= EVEN_BYTES;
        bool is_even = is_there && memcmp(reader->pos, reader->pos + 2, EVEN_BYTES - 2) == 0;
        parser->even_arrays += is_even || record->lacks_data;
        parser->uneven_arrays += is_there && !is_even;
    }
    uint64_t room = UINT32_MAX - header_bytes;
    if (UNLIKELY(bytes > INT32_MAX) && parser_is_chosen(parser) && bytes <= room &&
        room - bytes < type_width(record->element_type, parser->scan->id_size))
        findings_add(&parser->scan->findings, FINDING_CLIPPED_ARRAY, record->offset, 1,
                     "The array 0x%" PRIx64 " is as long as a record can hold", record->id);
}

/* Bytes that only look like an object would swallow real ones. Large instances are rare, and such
 * an array seldom names a real trace, so healthy files are hardly ever read ahead in. */
static bool length_is_believable(struct parser *parser, const struct object_record *record,
                                 uint64_t size) {
    if (!record->element_type && size > MAX_INSTANCE_BYTES)
        return false;
    if (record->offset + size > parser->trusted_end)
        return (parser->trusted_end == 0 && size <= UNQUESTIONED_BYTES) ||
               sub_record_is_believable(parser, size);
    return (record->element_type &&
            record->trace <= max_u64(parser->scan->catalog.highest_trace, 1)) ||
           sub_record_is_followed(parser, size);
}

/* An array counts once its header is there, even if its data is cut; an instance must be whole. */
static ALWAYS_INLINE bool parse_object(struct parser *parser, unsigned header_bytes,
                                       unsigned id_size) {
    struct reader *reader = parser->reader;
    const struct scan_request *request = parser->request;
    if (!reader_need(reader, header_bytes))
        return parser_cut(parser, "an object", 0);
    struct object_record record;
    record.offset = parser->record_offset;
    int64_t data_bytes = object_header_decode(reader->pos, id_size, &record);
    if (UNLIKELY(parser->is_version_1_0))
        data_bytes = object_header_of_1_0(&record, data_bytes);
    if (UNLIKELY(data_bytes < 0))
        return parser_malformed(parser, "an array of illegal type");
    uint64_t bytes = (uint64_t)data_bytes, start = record.offset + header_bytes;
    if (UNLIKELY(bytes > UNQUESTIONED_BYTES || start + bytes > parser->trusted_end) &&
        !length_is_believable(parser, &record, header_bytes + bytes))
        return parser_malformed(parser, "an object of impossible size");
    reader->pos += header_bytes;
    if (record.element_type)
        note_array(parser, &record, bytes, header_bytes);
    else if (!reader_need(reader, bytes))
        return parser_cut(parser, "an object", start + bytes);
    record.data = reader->pos;
    if (!parser->visitor->object(request->self, &record, parser->err))
        return false;
    bool is_wanted = record.element_type == TYPE_OBJECT
                         ? parser->visitor->elements != NULL
                         : record.element_type && parser->visitor->values;
    bool whole =
        is_wanted ? pass_array(parser, &record, bytes, id_size) : reader_skip(reader, bytes);
    parser->object_bytes += reader_offset(reader) - record.offset;
    return whole || array_is_cut(parser, start, bytes);
}

/* At or past the segment's stated end. From then on no length is trusted. */
static bool goes_beyond(struct parser *parser, uint64_t segment_offset) {
    uint64_t end = parser->trusted_end;
    bool has_overshot = end && parser->record_offset > end;
    parser->trusted_end = has_overshot ? 0 : end;
    bool goes_on = heap_goes_on(parser);
    if (end && (goes_on || has_overshot))
        findings_add(&parser->scan->findings, FINDING_LENGTH, segment_offset, 1,
                     "A heap record goes on past its stated length of %" PRIu64 " bytes",
                     end - segment_offset - RECORD_HEADER_BYTES);
    parser->trusted_end = 0;
    return goes_on;
}

/* Inlined once for each id size, which makes every width in the hot loop a constant. */
static ALWAYS_INLINE bool parse_records(struct parser *parser, unsigned id_size) {
    struct reader *reader = parser->reader;
    uint64_t segment_offset = parser->record_offset;
    bool switched_heap = false;
    while ((parser->record_offset = reader_offset(reader)) < parser->trusted_end ||
           goes_beyond(parser, segment_offset)) {
        if (!reader_need(reader, 1)) {
            parser->record_offset = segment_offset;
            return parser_cut(parser, "a heap segment", parser->trusted_end);
        }
        unsigned header_bytes = object_header_bytes(reader->pos[0], id_size);
        if (header_bytes ? !parse_object(parser, header_bytes, id_size)
                         : !parse_other(parser, &switched_heap))
            return false;
    }
    return !switched_heap || switch_heap(parser, 0); /* a switch lasts for its segment only */
}

bool parse_heap_records(struct parser *parser, uint64_t end) {
    parser->trusted_end = end;
    return parser->scan->id_size == 8 ? parse_records(parser, 8) : parse_records(parser, 4);
}
