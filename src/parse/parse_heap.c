/* The sub-records of a heap. They carry no length, so one that is unknown ends the parse. */
#include "parse/parser.h"

/* A class has at most 65,535 fields of its own, so a longer instance is a garbled length. */
enum { MAX_INSTANCE_BYTES = 16 << 20 };

/* Takes the next `count` bytes. The cursor lasts until the reader is used again. */
static bool take(struct parser *parser, size_t count, const char *inside, struct cursor *out) {
    struct reader *reader = parser->reader;
    if (!reader_need(reader, count)) {
        parser_cut(parser, inside);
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
    const struct scan_request *request = parser->request;
    return !request->visitor->root || request->visitor->root(request->self, &root, parser->err);
}

static bool parse_member(struct parser *parser, unsigned name_width, bool has_value) {
    struct cursor body = {0};
    if (!take(parser, name_width + 1, "a class", &body))
        return false;
    struct field field = {.name_id = cursor_uint(&body, name_width)};
    field.type = (uint8_t)cursor_uint(&body, 1);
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
    parser->scan->object_bytes += reader_offset(parser->reader) - record.offset;
    return parser->request->visitor->class_dump(parser->request->self, &record, parser->err);
}

static bool switch_heap(struct parser *parser, uint64_t name_id) {
    const struct scan_request *request = parser->request;
    return !request->visitor->heap_switch ||
           request->visitor->heap_switch(request->self, reader_offset(parser->reader), name_id,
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
    if (tag != SUB_HEAP_SWITCH)
        return parser_malformed(parser, "a heap record of unknown kind");
    if (!take(parser, 4 + id_size, "a heap's name", &body))
        return false;
    *switched_heap = true;
    cursor_u32(&body); /* the heap's number */
    return switch_heap(parser, cursor_id(&body));
}

/* Arrays can be larger than memory, so they are passed on as they arrive. */
static bool parse_elements(struct parser *parser, uint32_t length, unsigned id_size) {
    struct reader *reader = parser->reader;
    const struct scan_request *request = parser->request;
    for (uint32_t done = 0; done < length;) {
        if (!reader_need(reader, id_size))
            return parser_cut(parser, "an array");
        size_t whole_ids = reader_available(reader) / 4 >> (id_size == 8);
        uint32_t count = (uint32_t)min_u64(length - done, whole_ids);
        if (!request->visitor->elements(request->self, done, reader->pos, count, parser->err))
            return false;
        reader->pos += (size_t)count * id_size;
        done += count;
    }
    return true;
}

/* An array counts once its header is there, even if its data is cut; an instance must be whole. */
static ALWAYS_INLINE bool parse_object(struct parser *parser, unsigned header_bytes,
                                       unsigned id_size) {
    struct reader *reader = parser->reader;
    const struct scan_request *request = parser->request;
    if (!reader_need(reader, header_bytes))
        return parser_cut(parser, "an object");
    struct object_record record;
    record.offset = parser->record_offset;
    int64_t data_bytes = object_header_decode(reader->pos, id_size, &record);
    if (UNLIKELY(data_bytes < 0))
        return parser_malformed(parser, "an array of illegal type");
    reader->pos += header_bytes;
    if (!record.element_type) {
        if (UNLIKELY(data_bytes > MAX_INSTANCE_BYTES))
            return parser_malformed(parser, "an instance of impossible size");
        if (!reader_need(reader, (size_t)data_bytes))
            return parser_cut(parser, "an object");
    }
    record.data = reader->pos;
    if (!request->visitor->object(request->self, &record, parser->err))
        return false;
    bool whole = record.element_type == TYPE_OBJECT && request->visitor->elements
                     ? parse_elements(parser, record.length, id_size)
                     : reader_skip(reader, (uint64_t)data_bytes) || parser_cut(parser, "an array");
    parser->scan->object_bytes += reader_offset(reader) - record.offset;
    return whole;
}

/* Inlined once for each id size, which makes every width in the hot loop a constant. */
static ALWAYS_INLINE bool parse_records(struct parser *parser, uint64_t end, unsigned id_size) {
    struct reader *reader = parser->reader;
    uint64_t segment_offset = parser->record_offset;
    bool switched_heap = false;
    while ((parser->record_offset = reader_offset(reader)) < end) {
        if (!reader_need(reader, 1)) {
            parser->record_offset = segment_offset;
            return parser_cut(parser, "a heap segment");
        }
        unsigned header_bytes = object_header_bytes(reader->pos[0], id_size);
        if (header_bytes ? !parse_object(parser, header_bytes, id_size)
                         : !parse_other(parser, &switched_heap))
            return false;
    }
    if (parser->record_offset > end)
        return parser_malformed(parser, "the end of an object that overruns its segment");
    return !switched_heap || switch_heap(parser, 0); /* a switch lasts for its segment only */
}

bool parse_heap_records(struct parser *parser, uint64_t end) {
    return parser->scan->id_size == 8 ? parse_records(parser, end, 8)
                                      : parse_records(parser, end, 4);
}
