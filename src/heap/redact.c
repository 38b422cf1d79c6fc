#include "heap/redact.h"

#include <ctype.h>

#include "heap/check.h"
#include "parse/write/catalog_redact.h"
#include "parse/write/catalog_writer.h"
#include "parse/write/heap_writer.h"

struct redaction {
    struct checker checker; /* first, since the first pass visits both through one pointer */
    u64_vec name_ids;
    const struct kept *kept;
    struct heap_writer heap;
    uint64_t array_id, array_done; /* the primitive array in hand, and its bytes so far */
    byte_vec buffer;
};

static bool note_heap_name(void *self, uint64_t offset UNUSED, uint64_t name_id,
                           struct error *err) {
    u64_vec *ids = &((struct redaction *)self)->name_ids;
    bool is_new = name_id && (!ids->count || ids->items[ids->count - 1] != name_id);
    return !is_new || VEC_PUSH(*ids, err, name_id);
}

static bool note_field_names(struct redaction *redaction, struct error *err) {
    const struct classes *classes = &redaction->checker.classes;
    for (size_t i = 0; i < classes->all.count; i++) {
        const struct heap_class *cls = &classes->all.items[i];
        for (uint32_t f = 0; f < cls->record.static_count + cls->record.field_count; f++)
            if (!VEC_PUSH(redaction->name_ids, err, class_statics(classes, cls)[f].name_id))
                return false;
    }
    return true;
}

/* After damage, what is read as a reference may be anything; so one must find an object. */
static bool is_object(const struct redaction *redaction, uint64_t id) {
    return id && id_set_has(&redaction->checker.ids, id);
}

static void copy_reference(const struct redaction *redaction, uint8_t *to, const uint8_t *from) {
    unsigned id_size = redaction->heap.out.id_size;
    if (is_object(redaction, load_id(from, id_size)))
        memcpy(to, from, id_size);
}

/* `to` and `from` hold `count` bytes of an object's data, from `offset` on. */
static void copy_ranges(const struct kept *kept, uint32_t list, uint64_t offset, uint8_t *to,
                        const uint8_t *from, size_t count) {
    for (; list != MAP_MISSING; list = kept->ranges.items[list].next) {
        uint64_t start = max_u64(kept->ranges.items[list].start, offset);
        uint64_t end = min_u64(kept->ranges.items[list].end, offset + count);
        if (start < end)
            memcpy(to + (start - offset), from + (start - offset), end - start);
    }
}

static uint8_t *zeroed_buffer(struct redaction *redaction, size_t count, struct error *err) {
    return VEC_RESERVE(redaction->buffer, count + 1, err)
               ? memset(redaction->buffer.items, 0, count)
               : NULL;
}

static void write_value(struct redaction *redaction, const struct field *field, bool is_kept) {
    struct writer *out = &redaction->heap.out;
    if (field->type == TYPE_OBJECT)
        is_kept = is_object(redaction, field->value);
    writer_uint(out, type_width(field->type, out->id_size), is_kept ? field->value : 0);
}

static bool keeps_static(const struct kept *kept, uint64_t class_id, uint32_t position) {
    uint32_t list = map_get(&kept->statics, class_id);
    while (list != MAP_MISSING && kept->ranges.items[list].start != position)
        list = kept->ranges.items[list].next;
    return list != MAP_MISSING;
}

static void write_members(struct redaction *redaction, const struct class_record *record) {
    struct writer *out = &redaction->heap.out;
    const struct field *member = record->members;
    writer_uint(out, 2, record->constant_count);
    for (uint32_t i = 0; i < record->constant_count; i++, member++) {
        writer_uint(out, 2, member->name_id);
        writer_uint(out, 1, member->type);
        write_value(redaction, member, false);
    }
    writer_uint(out, 2, record->static_count);
    for (uint32_t i = 0; i < record->static_count; i++, member++) {
        writer_id(out, member->name_id);
        writer_uint(out, 1, member->type);
        write_value(redaction, member, keeps_static(redaction->kept, record->id, i));
    }
    writer_uint(out, 2, record->field_count);
    for (uint32_t i = 0; i < record->field_count; i++, member++) {
        writer_id(out, member->name_id);
        writer_uint(out, 1, member->type);
    }
}

/* NULL if the first pass did not meet it. */
static const struct heap_class *known_class(const struct redaction *redaction, uint64_t id) {
    const struct classes *classes = &redaction->checker.classes;
    uint32_t index = map_get(&classes->by_id, id);
    return index == NO_CLASS ? NULL : &classes->all.items[index];
}

static bool is_damaged(const struct redaction *redaction) {
    return error_is_set(&redaction->checker.scan->damage);
}

static bool has_name(const struct redaction *redaction, uint64_t class_id) {
    return catalog_class_by_id(&redaction->checker.scan->catalog, class_id) != NULL;
}

/* Near damage, data can pass for a record, whose header would then give it away. Such a record
 * names a class or a trace that nothing else knows. */
static bool may_be_data(const struct redaction *redaction, const struct object_record *record) {
    if (!is_damaged(redaction))
        return false;
    if (record->element_type > TYPE_OBJECT)
        return record->trace > max_u64(redaction->checker.scan->catalog.highest_trace, 1);
    const struct heap_class *cls = known_class(redaction, record->class_id);
    return !has_name(redaction, record->class_id) && !(cls && cls->dumped);
}

/* A class that is dumped again may have other fields where the kept ones were, so that is left out.
 */
static bool on_class(void *self, const struct class_record *record, struct error *err) {
    struct redaction *redaction = self;
    struct writer *out = &redaction->heap.out;
    const struct heap_class *cls = known_class(redaction, record->id);
    if (!cls || cls->record.offset != record->offset ||
        (is_damaged(redaction) && !cls->is_used && !has_name(redaction, record->id)))
        return true;
    if (!heap_writer_start(&redaction->heap, SUB_CLASS, 0, err))
        return false;
    writer_id(out, record->id);
    writer_uint(out, 4, 1);
    const uint64_t links[] = {
        record->super_id, record->loader_id, record->signers_id, record->domain_id, 0, 0};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        writer_id(out, links[i]);
    writer_uint(out, 4, record->instance_size);
    write_members(redaction, record);
    return true;
}

/* Values are kept only where the record is just what its class describes. */
static void copy_fields(const struct redaction *redaction, const struct heap_class *cls,
                        const struct object_record *record, uint8_t *to) {
    const struct classes *classes = &redaction->checker.classes;
    const struct kept *kept = redaction->kept;
    for (uint32_t i = 0; i < cls->reference_count; i++) {
        uint32_t offset = classes->references.items[cls->first_reference + i].offset;
        if (offset + classes->id_size <= record->length)
            copy_reference(redaction, to + offset, record->data + offset);
    }
    if (record->length != cls->record_bytes || !cls->is_complete)
        return;
    if (id_set_has(&kept->objects, record->id))
        memcpy(to, record->data, record->length);
    copy_ranges(kept, map_get(&kept->fields, record->class_id), 0, to, record->data,
                record->length);
}

static bool on_object(void *self, const struct object_record *record, struct error *err) {
    struct redaction *redaction = self;
    redaction->array_id = record->id;
    redaction->array_done = 0;
    if (may_be_data(redaction, record)) /* with nothing owed, its data is left out too */
        return heap_writer_settle(&redaction->heap, err);
    if (!heap_writer_object(&redaction->heap, record, err))
        return false;
    const struct heap_class *cls =
        record->element_type ? NULL : known_class(redaction, record->class_id);
    if (!cls)
        return true;
    uint8_t *values = zeroed_buffer(redaction, record->length, err);
    if (values)
        copy_fields(redaction, cls, record, values);
    return values && heap_writer_data(&redaction->heap, values, record->length, err);
}

static bool on_elements(void *self, uint32_t first UNUSED, const uint8_t *ids, uint32_t count,
                        struct error *err) {
    struct redaction *redaction = self;
    size_t bytes = (size_t)count * redaction->heap.out.id_size;
    uint8_t *copy = zeroed_buffer(redaction, bytes, err);
    for (size_t at = 0; copy && at < bytes; at += redaction->heap.out.id_size)
        copy_reference(redaction, copy + at, ids + at);
    return copy && heap_writer_data(&redaction->heap, copy, bytes, err);
}

static bool on_values(void *self, const uint8_t *bytes, size_t count, struct error *err) {
    struct redaction *redaction = self;
    const struct kept *kept = redaction->kept;
    if (id_set_has(&kept->objects, redaction->array_id))
        return heap_writer_data(&redaction->heap, bytes, count, err);
    uint8_t *copy = zeroed_buffer(redaction, count, err);
    if (copy)
        copy_ranges(kept, map_get(&kept->array_parts, redaction->array_id), redaction->array_done,
                    copy, bytes, count);
    redaction->array_done += count;
    return copy && heap_writer_data(&redaction->heap, copy, count, err);
}

/* A thread's root also ties it to its stack, so in a sound file it stays without its object. */
static bool on_root(void *self, const struct root_record *record, struct error *err) {
    struct redaction *redaction = self;
    struct root_record root = *record;
    root.id = is_object(redaction, root.id) ? root.id : 0;
    return (!root.id && (root.tag != SUB_ROOT_THREAD || is_damaged(redaction))) ||
           heap_writer_root(&redaction->heap, root.tag, &root, err);
}

/* Android numbers its heaps by their initials. */
static bool on_heap_switch(void *self, uint64_t offset UNUSED, uint64_t name_id,
                           struct error *err) {
    struct redaction *redaction = self;
    AUTO_FREE char *name = catalog_text(&redaction->checker.scan->catalog, name_id, err);
    redaction->heap.heap_name_id = name_id;
    redaction->heap.heap_number =
        name && strcmp(name, "default") != 0 ? (uint32_t)toupper((uint8_t)name[0]) : 0;
    return heap_writer_flush(&redaction->heap, err);
}

static bool on_begin(void *self UNUSED, unsigned id_size UNUSED, struct error *err UNUSED) {
    return true;
}

/* The copy of a damaged heap gets no end, so that it does not pass for a whole one. A large array
 * that was cut stays cut. */
static bool end_heap(struct redaction *redaction, struct error *err) {
    struct heap_writer *heap = &redaction->heap;
    if (!is_damaged(redaction))
        return heap_writer_end(heap, err);
    if (!heap->in_segment)
        heap->owed = 0;
    return heap_writer_flush(heap, err);
}

static bool write_heap(struct redaction *redaction, rescan_fn *rescan, void *source,
                       struct error *err) {
    static const struct heap_visitor visitor = {.begin = on_begin,
                                                .class_dump = on_class,
                                                .object = on_object,
                                                .elements = on_elements,
                                                .values = on_values,
                                                .root = on_root,
                                                .heap_switch = on_heap_switch};
    AUTO_FREE struct scan *scan = allocate(sizeof *scan, err);
    if (!scan)
        return false;
    struct scan_request request = {&visitor, redaction, redaction->checker.scan->snapshot};
    bool ok = rescan(source, &request, scan, err) && end_heap(redaction, err);
    catalog_free(&scan->catalog);
    return ok;
}

static bool write_names(struct redaction *redaction, struct error *err) {
    struct scan *scan = redaction->checker.scan;
    struct writer *out = &redaction->heap.out;
    out->id_size = scan->id_size;
    writer_header(out, scan_is_android(scan) ? "1.0.3" : "1.0.2", scan->time_ms);
    return note_field_names(redaction, err) &&
           catalog_redact(&scan->catalog, &redaction->name_ids, redaction->kept->names, err) &&
           catalog_write(&scan->catalog, out, redaction->heap.file, err);
}

bool redact_write(rescan_fn *rescan, void *source, uint32_t snapshot, const struct kept *kept,
                  FILE *file, struct error *err) {
    AUTO_FREE struct scan *scan = allocate(sizeof *scan, err);
    if (!scan)
        return false;
    struct redaction redaction = {.checker.scan = scan, .kept = kept, .heap.file = file};
    struct heap_visitor first_pass = checker_visitor;
    first_pass.heap_switch = note_heap_name;
    bool ok =
        rescan(source, &(struct scan_request){&first_pass, &redaction, snapshot}, scan, err) &&
        (!scan->snapshot || checker_finish(&redaction.checker, err)) &&
        write_names(&redaction, err) &&
        (!scan->snapshot || write_heap(&redaction, rescan, source, err));
    checker_free(&redaction.checker);
    catalog_free(&scan->catalog);
    writer_free(&redaction.heap.out);
    VEC_FREE(redaction.name_ids);
    VEC_FREE(redaction.buffer);
    return ok;
}
