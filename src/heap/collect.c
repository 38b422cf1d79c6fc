/* Builds nodes and references from the records, in the one pass over the file. */
#include "heap/heap.h"

#include "heap/mat.h"
#include "heap/waiting.h"

static ALWAYS_INLINE bool add_node(struct heap *heap, const struct object_record *record,
                                   uint32_t cls, uint32_t length, struct error *err) {
    if (UNLIKELY(heap->nodes == MAX_NODES))
        return error_set(err, ERROR_INPUT, "it has more than %u objects, which is the limit",
                         MAX_NODES - 1);
    heap->nodes++;
    heap->id_bits |= record->id;
    heap->is_in_array = record->element_type != 0;
    int_stream_push(heap->streams.offsets, record->offset); /* in a text file, the line */
    int_stream_push(heap->streams.traces, record->trace);
    return packed_push(&heap->ids, record->id, err) &&
           nodes_add(&heap->table, cls, length, heap->slots.count, err);
}

/* Adds a reference from the newest node. */
static ALWAYS_INLINE bool add_edge(struct heap *heap, uint64_t id, uint32_t slot,
                                   struct error *err) {
    int_stream_push(heap->streams.slots, slot);
    slot = heap->is_in_array ? 0 : slot;
    if (UNLIKELY(slot >= WIDE_SLOT)) {
        if (!VEC_PUSH(heap->wide_slots, err,
                      (uint64_t)heap->slots.count << 16 | min_u64(slot, VIA_FAR_SLOT)))
            return false;
        slot = WIDE_SLOT;
    }
    return packed_push(&heap->target_ids, id, err) && VEC_PUSH(heap->slots, err, (uint8_t)slot);
}

static ALWAYS_INLINE bool add_edge_unless_null(struct heap *heap, uint64_t id, uint32_t slot,
                                               struct error *err) {
    return !id || add_edge(heap, id, slot, err);
}

static ALWAYS_INLINE bool add_instance(struct heap *heap, const struct object_record *record,
                                       uint32_t index, struct error *err) {
    const struct heap_class *cls = &heap->classes.all.items[index];
    if (!add_node(heap, record, index, class_object_length(cls, record), err))
        return false;
    class_check_instance(&heap->classes, cls, record);
    unsigned id_size = heap->classes.id_size;
    for (uint32_t i = 0; i < cls->reference_count; i++) {
        struct reference_field field = heap->classes.references.items[cls->first_reference + i];
        if (UNLIKELY(field.offset + id_size > record->length))
            break;
        uint64_t id = load_id(record->data + field.offset, id_size);
        if (!add_edge_unless_null(heap, id, field.slot, err))
            return false;
    }
    return true;
}

static bool add_waiting_instance(void *heap, const struct object_record *record, uint32_t cls,
                                 struct error *err) {
    return add_instance(heap, record, cls, err);
}

static bool on_object(void *self, const struct object_record *record, struct error *err) {
    struct heap *heap = self;
    uint32_t cls = classes_classify(&heap->classes, record, err);
    if (cls == NO_CLASS)
        return false;
    evidence_note_object(&heap->evidence, record);
    if (UNLIKELY(record->stated_words))
        return add_node(heap, record, cls, record->stated_words, err);
    if (record->element_type)
        return add_node(heap, record, cls, record->length, err);
    if (heap->classes.all.items[cls].decodable)
        return add_instance(heap, record, cls, err);
    return waiting_add(&heap->waiting, record, cls, err);
}

static bool on_elements(void *self, uint32_t first, const uint8_t *ids, uint32_t count,
                        struct error *err) {
    struct heap *heap = self;
    unsigned id_size = heap->classes.id_size;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = load_id(ids + (size_t)i * id_size, id_size);
        if (!add_edge_unless_null(heap, id, first + i, err))
            return false;
    }
    return true;
}

static bool on_class(void *self, const struct class_record *record, struct error *err) {
    struct heap *heap = self;
    evidence_note_id(&heap->evidence, record->id);
    return classes_add_dump(&heap->classes, record, err);
}

static bool on_root(void *self, const struct root_record *record, struct error *err) {
    struct heap *heap = self;
    return VEC_PUSH(heap->roots, err, *record);
}

static bool on_heap_switch(void *self, uint64_t offset, uint64_t name_id, struct error *err) {
    struct heap *heap = self;
    return VEC_PUSH(heap->android_heaps, err, (struct android_heap){offset, name_id});
}

static bool on_begin(void *self, unsigned id_size, struct error *err) {
    struct heap *heap = self;
    if (heap->nodes) {
        struct heap_streams to = heap->streams;
        struct int_stream *streams[] = {to.offsets, to.traces, to.slots};
        for (size_t i = 0; i < COUNT_OF(streams); i++)
            streams[i]->restart(streams[i]);
        heap_free(heap);
    }
    return classes_start(&heap->classes, &heap->scan->catalog, id_size, scan_is_android(heap->scan),
                         err) &&
           add_node(heap, &(struct object_record){0}, 0, 0, err);
}

const struct heap_visitor heap_visitor = {.begin = on_begin,
                                          .class_dump = on_class,
                                          .object = on_object,
                                          .elements = on_elements,
                                          .root = on_root,
                                          .heap_switch = on_heap_switch};

/* MAT follows fewer, and 0 is the id of its boot loader. */
static bool add_class_edges(struct heap *heap, const struct heap_class *cls, struct error *err) {
    const struct class_record *record = &cls->record;
    bool ok = add_edge_unless_null(heap, record->super_id, SLOT_SUPER, err);
    if (heap->options.like_mat) {
        ok = ok && add_edge(heap, record->loader_id, SLOT_LOADER, err);
    } else {
        ok = ok && add_edge_unless_null(heap, record->loader_id, SLOT_LOADER, err) &&
             add_edge_unless_null(heap, record->signers_id, SLOT_SIGNERS, err) &&
             add_edge_unless_null(heap, record->domain_id, SLOT_DOMAIN, err);
        const struct field *constants = class_constants(&heap->classes, cls);
        for (uint32_t i = 0; ok && i < record->constant_count; i++)
            if (constants[i].type == TYPE_OBJECT)
                ok = add_edge_unless_null(heap, constants[i].value, SLOT_CONSTANT, err);
    }
    const struct field *statics = class_statics(&heap->classes, cls);
    for (uint32_t i = 0; ok && i < record->static_count; i++)
        if (statics[i].type == TYPE_OBJECT)
            ok = add_edge_unless_null(heap, statics[i].value, SLOT_FIRST_STATIC + i, err);
    return ok;
}

static bool add_class_objects(struct heap *heap, struct error *err) {
    heap->first_class_node = (uint32_t)heap->nodes;
    for (uint32_t i = 0; i < heap->classes.all.count; i++) {
        struct heap_class *cls = &heap->classes.all.items[i];
        if (!cls->dumped)
            continue;
        cls->node = (uint32_t)heap->nodes;
        struct object_record record = {.id = cls->record.id, .offset = cls->record.offset};
        if (!VEC_PUSH(heap->described_class, err, i) ||
            !add_node(heap, &record, heap->classes.class_class, 0, err) ||
            !add_class_edges(heap, cls, err))
            return false;
    }
    return true;
}

static bool add_mat_objects(struct heap *heap, struct error *err) {
    uint32_t loader_class = classes_require(&heap->classes, "java.lang.ClassLoader", err);
    return loader_class != NO_CLASS &&
           add_node(heap, &(struct object_record){0}, loader_class, 0, err) &&
           mat_invent_classes(heap, err);
}

bool heap_finish_reading(struct heap *heap, struct error *err) {
    if (!waiting_visit(&heap->waiting, &heap->classes, add_waiting_instance, heap, err) ||
        !classes_finish(&heap->classes, err) ||
        (heap->options.like_mat && !add_mat_objects(heap, err)) || !add_class_objects(heap, err))
        return false;
    heap->reference_count = heap->target_ids.count;
    return nodes_add(&heap->table, 0, 0, heap->reference_count, err);
}
