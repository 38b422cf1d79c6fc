/* The JVM's dump as text hprof, which has references and sizes but no other values. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/dump/dump.h"
#include "base/cursor.h"
#include "base/os.h"
#include "format/names.h"
#include "format/sub_records.h"
#include "format/text_writer.h"

enum { WRITE_BYTES = 1 << 20, CLASS_HEADER_BYTES = 1 + 7 * DUMP_ID_SIZE + 8, MAX_ANCESTORS = 256 };

struct text_class {
    uint64_t name_id, super_id;
    struct cursor fields; /* of its instances, after their count */
};

struct conversion {
    const struct dump *dump;
    struct sink *sink;
    struct writer out;
    struct map string_by_id, frame_by_id; /* give an offset in the dump, which has them first */
    struct map class_by_id, class_by_serial;
    VEC(struct text_class) classes;
    uint64_t objects, bytes;
    char text[3][UINT16_MAX + 1];
};

static struct cursor body_of(const uint8_t *record) {
    return (struct cursor){record + RECORD_HEADER_BYTES, dump_record_end(record), DUMP_ID_SIZE};
}

/* Valid until `buffer` is used again. */
static const char *string(struct conversion *c, uint64_t id, int buffer) {
    uint32_t offset = map_get(&c->string_by_id, id);
    if (offset == MAP_MISSING)
        return "";
    struct cursor body = body_of(c->dump->bytes + offset);
    cursor_id(&body);
    size_t length = min_u64(cursor_left(&body), UINT16_MAX);
    memcpy(c->text[buffer], body.pos, length);
    c->text[buffer][length] = '\0';
    return c->text[buffer];
}

static struct text_class *find_class(const struct conversion *c, const struct map *by,
                                     uint64_t key) {
    uint32_t index = map_get(by, key);
    return index == MAP_MISSING ? NULL : &c->classes.items[index];
}

static const char *class_name(struct conversion *c, const struct map *by, uint64_t key) {
    const struct text_class *cls = find_class(c, by, key);
    return cls ? string(c, cls->name_id, 0) : "<unknown class>";
}

static void spill(struct conversion *c, size_t at_least) {
    if (c->out.bytes.count < at_least || error_is_set(&c->out.error))
        return;
    sink_write(c->sink, c->out.bytes.items, c->out.bytes.count, &c->out.error);
    c->out.bytes.count = 0;
}

static void write_trace(struct conversion *c, struct cursor *body) {
    uint32_t serial = cursor_u32(body), thread = cursor_u32(body);
    uint32_t depth = cursor_row_count(body, DUMP_ID_SIZE);
    text_write_trace(&c->out, serial, thread, depth == 0);
    while (depth--) {
        uint32_t offset = map_get(&c->frame_by_id, cursor_id(body));
        if (offset == MAP_MISSING)
            continue;
        struct cursor frame = body_of(c->dump->bytes + offset);
        cursor_id(&frame);
        const char *method = string(c, cursor_id(&frame), 1);
        cursor_id(&frame); /* the signature */
        const char *source = string(c, cursor_id(&frame), 2);
        const char *cls = class_name(c, &c->class_by_serial, cursor_u32(&frame));
        text_write_frame(&c->out, cls, method, source, (int32_t)cursor_u32(&frame));
    }
}

static void read_record(struct conversion *c, const uint8_t *record) {
    struct error *err = &c->out.error;
    struct cursor body = body_of(record);
    if (record[0] == TAG_UTF8 || record[0] == TAG_FRAME) {
        map_put(record[0] == TAG_UTF8 ? &c->string_by_id : &c->frame_by_id, cursor_id(&body),
                (size_t)(record - c->dump->bytes), err);
    } else if (record[0] == TAG_LOAD_CLASS) {
        uint32_t serial = cursor_u32(&body);
        uint64_t id = cursor_id(&body);
        cursor_u32(&body); /* the trace */
        if (VEC_PUSH(c->classes, err, (struct text_class){.name_id = cursor_id(&body)})) {
            map_put(&c->class_by_serial, serial, c->classes.count - 1, err);
            map_put(&c->class_by_id, id, c->classes.count - 1, err);
        }
    } else if (record[0] == TAG_TRACE) {
        write_trace(c, &body);
    }
}

static uint32_t trace_of(const struct conversion *c, uint64_t id, uint32_t own) {
    uint32_t sampled = map_get(&c->dump->trace_by_object, id);
    return sampled == MAP_MISSING ? own : sampled;
}

static void write_reference(struct conversion *c, const char *prefix, const char *name,
                            uint64_t id) {
    if (!id)
        return;
    writer_printf(&c->out, "\t%s", prefix);
    text_write_name(&c->out, name);
    writer_printf(&c->out, "\t%" PRIx64 "\n", id);
}

/* Leaves `body` at the instance fields. */
static void pass_statics(struct conversion *c, struct cursor *body, bool write) {
    for (unsigned name_width = 2; name_width <= DUMP_ID_SIZE; name_width += DUMP_ID_SIZE - 2) {
        for (uint64_t count = cursor_uint(body, 2); count > 0; count--) {
            uint64_t name_id = cursor_uint(body, name_width), type = cursor_uint(body, 1);
            uint64_t value = cursor_uint(body, type_width((unsigned)type, DUMP_ID_SIZE));
            if (write && type == TYPE_OBJECT && name_width == DUMP_ID_SIZE)
                write_reference(c, "static ", string(c, name_id, 1), value);
        }
    }
    cursor_uint(body, 2);
}

static void convert_class(struct conversion *c, const uint8_t *at, const uint8_t *end, bool write) {
    static const char *const links[] = {"super\t", "loader\t", "signers\t", "domain\t"};
    const uint8_t *link_ids = at + 1 + DUMP_ID_SIZE + 4;
    uint64_t id = load_u64(at + 1);
    if (write) {
        writer_printf(&c->out, "CLS %" PRIx64 " (name=", id);
        text_write_class(&c->out, class_name(c, &c->class_by_id, id));
        writer_printf(&c->out, ", trace=%u)\n", trace_of(c, id, load_u32(link_ids - 4)));
        for (size_t i = 0; i < COUNT_OF(links); i++)
            write_reference(c, links[i], "", load_u64(link_ids + i * DUMP_ID_SIZE));
    }
    struct cursor body = {at + CLASS_HEADER_BYTES, end, DUMP_ID_SIZE};
    pass_statics(c, &body, write);
    struct text_class *cls = find_class(c, &c->class_by_id, id);
    if (cls)
        *cls = (struct text_class){cls->name_id, load_u64(link_ids), body};
}

/* Returns the bytes that the fields take in the JVM. Writes the references among `values`, if any.
 */
static uint64_t pass_fields(struct conversion *c, uint64_t class_id, struct cursor *values) {
    uint64_t bytes = 0;
    const struct text_class *cls = find_class(c, &c->class_by_id, class_id);
    for (int i = 0; cls && i < MAX_ANCESTORS;
         i++, cls = find_class(c, &c->class_by_id, cls->super_id)) {
        for (struct cursor fields = cls->fields; cursor_left(&fields) && !fields.overrun;) {
            uint64_t name_id = cursor_id(&fields);
            unsigned type = (unsigned)cursor_uint(&fields, 1);
            bytes += type_width(type, c->dump->layout.reference);
            uint64_t value = values ? cursor_uint(values, type_width(type, DUMP_ID_SIZE)) : 0;
            if (value && type == TYPE_OBJECT)
                write_reference(c, "", string(c, name_id, 1), value);
        }
    }
    return bytes;
}

static uint64_t object_bytes(struct conversion *c, const struct object_record *record) {
    struct dump_layout layout = c->dump->layout;
    uint64_t element = type_width(record->element_type, layout.reference);
    return round_up(element ? layout.array_base + record->length * element
                            : layout.header + pass_fields(c, record->class_id, NULL),
                    layout.alignment);
}

static void write_object(struct conversion *c, const struct object_record *record,
                         struct cursor *data) {
    struct writer *out = &c->out;
    writer_printf(out, "%s %" PRIx64 " (sz=%" PRIu64 ", trace=%u, ",
                  record->element_type ? "ARR" : "OBJ", record->id, object_bytes(c, record),
                  trace_of(c, record->id, record->trace));
    if (record->element_type)
        writer_printf(out, "nelems=%u, elem type=", record->length);
    else
        writer_printf(out, "class=");
    if (!record->class_id) {
        writer_printf(out, "%s[])\n", type_name(record->element_type));
        return;
    }
    text_write_class(out, class_name(c, &c->class_by_id, record->class_id));
    writer_printf(out, "@%" PRIx64 ")\n", record->class_id);
    if (!record->element_type)
        pass_fields(c, record->class_id, data);
    for (uint32_t i = 0; record->element_type && i < record->length; i++) {
        uint64_t id = cursor_id(data);
        if (id)
            writer_printf(out, "\t[%u]\t\t%" PRIx64 "\n", i, id);
        spill(c, WRITE_BYTES);
    }
}

static void write_root(struct conversion *c, struct root_record root) {
    static const char *const kinds[256] = {
        [SUB_ROOT_JNI_GLOBAL] = "JNI global ref", [SUB_ROOT_JNI_LOCAL] = "JNI local ref",
        [SUB_ROOT_JAVA_FRAME] = "Java stack",     [SUB_ROOT_NATIVE_STACK] = "native stack",
        [SUB_ROOT_STICKY_CLASS] = "system class", [SUB_ROOT_THREAD_BLOCK] = "thread block",
        [SUB_ROOT_MONITOR] = "busy monitor",      [SUB_ROOT_THREAD] = "thread"};
    struct writer *out = &c->out;
    writer_printf(out, "ROOT %" PRIx64 " (kind=<%s>", root.id,
                  kinds[root.tag] ? kinds[root.tag] : "unknown");
    if (root.tag == SUB_ROOT_THREAD)
        writer_printf(out, ", id=%u, trace=%u", root.thread, root.trace);
    else if (root.has_thread)
        writer_printf(out, ", thread=%u", root.thread);
    if (root.tag == SUB_ROOT_JNI_LOCAL || root.tag == SUB_ROOT_JAVA_FRAME)
        writer_printf(out, ", frame=%d", root.frame);
    if (root.tag == SUB_ROOT_JNI_GLOBAL)
        writer_printf(out, ", id=0, trace=1");
    if (root.tag == SUB_ROOT_STICKY_CLASS) {
        writer_printf(out, ", name=");
        text_write_class(out, class_name(c, &c->class_by_id, root.id));
    }
    writer_printf(out, ")\n");
}

static void convert(struct conversion *c, const uint8_t *at, const uint8_t *end, bool write) {
    unsigned header_bytes = object_header_bytes(at[0], DUMP_ID_SIZE);
    struct object_record record;
    if (at[0] == SUB_CLASS) {
        convert_class(c, at, end, write);
    } else if (header_bytes && object_header_decode(at, DUMP_ID_SIZE, &record) >= 0 && write) {
        write_object(c, &record, &(struct cursor){at + header_bytes, end, DUMP_ID_SIZE});
    } else if (header_bytes) {
        c->objects++;
        c->bytes += object_bytes(c, &record);
    } else if (write && !dump_is_marker_root(c->dump, at)) {
        write_root(c, root_decode(at[0], at + 1, DUMP_ID_SIZE));
    }
    spill(c, WRITE_BYTES);
}

static void convert_heap(struct conversion *c, bool write) {
    for (size_t i = 0; i < c->dump->segments.count && !error_is_set(&c->out.error); i++) {
        const struct dump_record *segment = &c->dump->segments.items[i];
        for (const uint8_t *at = segment->start + RECORD_HEADER_BYTES, *next;
             at < segment->end && (next = dump_sub_record_end(at, segment->end, &c->out.error));
             at = next)
            convert(c, at, next, write);
    }
}

bool dump_copy_as_text(const struct dump *dump, struct sink *sink, struct error *err) {
    AUTO_FREE struct conversion *c = allocate(sizeof *c, err);
    if (!c)
        return false;
    c->dump = dump;
    c->sink = sink;
    for (const uint8_t *at = dump->bytes + DUMP_HEADER_BYTES; at < dump->bytes + dump->size;
         at = dump_record_end(at)) {
        read_record(c, at);
        spill(c, WRITE_BYTES);
    }
    convert_heap(c, false); /* the heading has the totals */
    writer_printf(&c->out, "HEAP DUMP BEGIN (%" PRIu64 " objects, %" PRIu64 " bytes)", c->objects,
                  c->bytes);
    text_write_date(&c->out, os_date_ms());
    convert_heap(c, true);
    writer_printf(&c->out, "HEAP DUMP END\n");
    spill(c, 0);
    struct map *maps[] = {&c->string_by_id, &c->frame_by_id, &c->class_by_id, &c->class_by_serial};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    VEC_FREE(c->classes);
    writer_free(&c->out);
    return error_forward(err, &c->out.error);
}
