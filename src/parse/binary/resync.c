#include "parse/binary/resync.h"

enum {
    WINDOW = 4 << 20, /* several of HotSpot's segments */
    MAX_UNUSUAL_BYTES = 48 << 20,
    MAX_USUAL_BYTES = UINT16_MAX + 8,
    MAX_CHAIN = 24,
    CONVINCING = 12, /* the evidence that a chain needs; a root gives 1, a record or object 4 */
    STRONG = 4,
};

struct view {
    const struct parser *parser;
    const uint8_t *end;
    unsigned id_size;
    bool is_all; /* the file ends there */
};

/* At least a window, and twice that when it has to read, so that the bytes are seldom moved. */
static struct view look_ahead(struct parser *parser) {
    struct reader *reader = parser->reader;
    if (reader_available(reader) < WINDOW)
        reader_need(reader, 2 * (size_t)WINDOW);
    return (struct view){parser, reader->end, parser->scan->id_size, reader->ended};
}

bool record_length_fits(uint8_t tag, uint32_t length, unsigned id_size) {
    switch (tag) {
    case TAG_UTF8:
        return length >= id_size;
    case TAG_LOAD_CLASS:
        return length == 8 + 2 * id_size;
    case TAG_UNLOAD_CLASS:
    case TAG_END_THREAD:
        return length == 4;
    case TAG_FRAME:
        return length == 8 + 4 * id_size;
    case TAG_TRACE:
        return length >= 12 && (length - 12) % id_size == 0;
    case TAG_ALLOC_SITES:
        return length >= 34 && (length - 34) % 25 == 0;
    case TAG_HEAP_SUMMARY:
        return length == 24;
    case TAG_START_THREAD:
        return length == 8 + 4 * id_size;
    case TAG_CPU_SAMPLES:
        return length >= 8 && length % 8 == 0;
    case TAG_CONTROL_SETTINGS:
        return length == 6;
    case TAG_HEAP_END:
        return length == 0;
    default:
        return tag == TAG_HEAP_DUMP || tag == TAG_HEAP_SEGMENT;
    }
}

static bool header_fits(const struct view *view, const uint8_t *at) {
    return view->end - at >= RECORD_HEADER_BYTES &&
           record_length_fits(at[0], load_u32(at + 5), view->id_size);
}

/* Records of unknown kind may come several in a row. */
bool record_is_confirmed(struct parser *parser, uint32_t length) {
    struct reader *reader = parser->reader;
    uint64_t next = (uint64_t)RECORD_HEADER_BYTES + length;
    for (int i = 0; i < MAX_CHAIN; i++) {
        if (next > MAX_UNUSUAL_BYTES || !reader_need(reader, next))
            return false;
        if (!reader_need(reader, next + RECORD_HEADER_BYTES))
            return i == 0 || reader_available(reader) == next;
        const uint8_t *at = reader->pos + next;
        if (at[0] == 0 || record_length_fits(at[0], load_u32(at + 5), parser->scan->id_size))
            return at[0] != 0;
        next += (uint64_t)RECORD_HEADER_BYTES + load_u32(at + 5);
    }
    return true;
}

static bool is_known_class(const struct view *view, uint64_t id) {
    return catalog_class_by_id(&view->parser->scan->catalog, id) != NULL;
}

/* Not by the traces themselves, which a quick scan does not keep and damage may have taken. */
static bool is_known_trace(const struct view *view, uint32_t serial) {
    return serial <= 1 || serial <= view->parser->scan->catalog.highest_trace;
}

/* The evidence that a sub-record starts here, 0 if none does. Sets its size. */
static int weigh_sub_record(const struct view *view, const uint8_t *at, uint64_t *size) {
    unsigned id_size = view->id_size, header_bytes = object_header_bytes(at[0], id_size);
    size_t left = (size_t)(view->end - at);
    if (header_bytes) {
        struct object_record record;
        int64_t data_bytes = left < header_bytes ? -1 : object_header_decode(at, id_size, &record);
        if (data_bytes < 0 || !record.id || !is_known_trace(view, record.trace))
            return 0;
        *size = header_bytes + (uint64_t)data_bytes;
        if (record.element_type > TYPE_OBJECT)
            return STRONG - 1;
        return is_known_class(view, record.class_id) &&
                       (record.element_type || data_bytes <= UINT16_MAX)
                   ? STRONG
                   : 0;
    }
    if (at[0] == SUB_CLASS)
        return left > id_size && is_known_class(view, load_id(at + 1, id_size)) &&
                       (*size = class_dump_bytes(at, left, id_size))
                   ? STRONG
                   : 0;
    bool is_mark = at[0] == SUB_HEAP_SWITCH || at[0] == SUB_UNREACHABLE;
    if (!is_mark && !root_kind_name(at[0]))
        return 0;
    *size = 1 + (is_mark ? id_size + (at[0] == SUB_HEAP_SWITCH ? 4 : 0)
                         : root_body_bytes(at[0], id_size));
    uint64_t id = *size <= left ? load_id(at + 1, id_size) : 0;
    return id && (is_mark || id % 4 == 0 || id_size == 4) && id + 1 != 0 && id != UINT32_MAX;
}

static bool is_heap_tag(uint8_t tag) {
    return tag == TAG_HEAP_DUMP || tag == TAG_HEAP_SEGMENT;
}

/* Whether enough that looks right follows, one after the other. Ending just where the file does
 * counts too, and so does running out of view. */
static bool chain_convinces(const struct view *view, const uint8_t *at, bool in_heap) {
    int evidence = 0;
    for (int step = 0; step < MAX_CHAIN && evidence < CONVINCING; step++) {
        uint64_t size = 0;
        int weight = in_heap ? weigh_sub_record(view, at, &size) : 0;
        if (!weight && (step > 0 || !in_heap) && header_fits(view, at)) {
            in_heap = is_heap_tag(at[0]);
            size = RECORD_HEADER_BYTES + (in_heap ? 0 : (uint64_t)load_u32(at + 5));
            bool is_credible =
                size <= MAX_USUAL_BYTES || (at[0] != TAG_UTF8 && size <= (size_t)(view->end - at));
            weight = !is_credible ? 0 : in_heap ? 1 : STRONG;
        }
        if (!weight)
            return false;
        evidence += weight;
        if (size >= (size_t)(view->end - at))
            return view->is_all && size == (size_t)(view->end - at)
                       ? evidence >= STRONG - 1
                       : evidence > STRONG - 1 && step > 0;
        at += size;
    }
    return evidence >= CONVINCING;
}

/* Any 9 bytes before a sub-record may pass for a heap record's header. One that would start another
 * snapshot in the middle of this one, and so replace it, is taken for chance. */
bool record_is_misplaced(const struct parser *parser, uint8_t tag, uint64_t offset) {
    if (!parser->in_heap || !is_heap_tag(tag))
        return false;
    return parser->awaits_end ? tag == TAG_HEAP_DUMP : offset < parser->stated_end;
}

/* Once a heap has ended, stray sub-records must not start another, which would replace it. */
static enum resumption resumption_at(const struct view *view, const uint8_t *at) {
    const struct parser *parser = view->parser;
    if (at[0] == 0 ||
        record_is_misplaced(parser, at[0], parser->reader->end_offset - (uint64_t)(view->end - at)))
        return RESUME_NOWHERE;
    if (chain_convinces(view, at, false))
        return RESUME_RECORD;
    bool may_be_in_heap = parser->in_heap || !parser->scan->snapshot_count;
    return may_be_in_heap && chain_convinces(view, at, true) ? RESUME_SUB_RECORD : RESUME_NOWHERE;
}

static bool is_sub_record_tag(uint8_t tag) {
    return object_header_bytes(tag, 4) || root_kind_name(tag) || tag == SUB_CLASS ||
           tag == SUB_HEAP_SWITCH || tag == SUB_UNREACHABLE;
}

bool sub_record_is_followed(struct parser *parser, uint64_t size) {
    struct reader *reader = parser->reader;
    return size > WINDOW || reader_offset(reader) + size == parser->trusted_end ||
           !reader_need(reader, size + 1) || is_sub_record_tag(reader->pos[size]);
}

bool heap_goes_on(struct parser *parser) {
    struct reader *reader = parser->reader;
    if (!reader_need(reader, 1))
        return false;
    uint8_t tag = reader->pos[0];
    unsigned id_size = parser->scan->id_size;
    if (!is_sub_record_tag(tag))
        return false;
    if (!reader_need(reader, RECORD_HEADER_BYTES))
        return parser->trusted_end == 0;
    uint32_t length = load_u32(reader->pos + 5);
    if (catalog_record_name(tag)) /* the first roots share their tags with records */
        return !record_length_fits(tag, length, id_size) ||
               (parser->trusted_end == 0 && !record_is_confirmed(parser, length));
    struct view view = look_ahead(parser);
    uint64_t size;
    return parser->trusted_end == 0 || weigh_sub_record(&view, reader->pos, &size) > 1 ||
           !record_is_confirmed(parser, length);
}

bool sub_record_is_believable(struct parser *parser, uint64_t size) {
    struct view view = look_ahead(parser);
    const uint8_t *start = parser->reader->pos;
    size_t visible = min_u64((size_t)(view.end - start), WINDOW);
    uint64_t next_size;
    if (size < visible)
        return header_fits(&view, start + size) ||
               weigh_sub_record(&view, start + size, &next_size) || visible - size <= 32;
    for (const uint8_t *at = start + 1; size > visible && at < start + visible; at++)
        if (resumption_at(&view, at))
            return false;
    return true;
}

enum resumption resync(struct parser *parser) {
    struct reader *reader = parser->reader;
    if (reader_offset(reader) == parser->resumed_at)
        reader_skip(reader, 1);
    for (struct view view; view = look_ahead(parser), reader->pos < view.end;) {
        const uint8_t *last = view.is_all ? view.end : view.end - WINDOW + 1;
        for (; reader->pos < last; reader->pos++) {
            enum resumption found = resumption_at(&view, reader->pos);
            if (found) {
                parser->resumed_at = reader_offset(reader);
                return found;
            }
        }
    }
    return RESUME_NOWHERE;
}
