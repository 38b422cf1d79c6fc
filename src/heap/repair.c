#include "heap/repair.h"

#include "parse/write/catalog_writer.h"
#include "parse/write/heap_writer.h"

enum { MAX_FILLER_FIELDS = 60000, MADE_UP_ID_STEP = 256 };

struct repair {
    struct checker *checker;
    struct classes *classes;
    struct catalog *catalog;
    struct heap_writer heap;
    struct id_set written;
    uint64_t spare_fill;    /* zeros that may still stand in for data that the file left out */
    uint64_t made_up_id;    /* the last one */
    uint64_t unknown_field; /* the string that names one */
};

/* Below any heap, and so far apart that they suggest no alignment or object size to a reader. */
static uint64_t unused_id(struct repair *repair, struct error *err) {
    do
        repair->made_up_id += MADE_UP_ID_STEP;
    while (map_get(&repair->classes->by_id, repair->made_up_id) != NO_CLASS ||
           (!id_set_add(&repair->checker->ids, repair->made_up_id, err) && !error_is_set(err)));
    return repair->made_up_id;
}

static bool is_needed(const struct heap_class *cls, uint32_t index) {
    return cls->shown_as == index && (cls->dumped || cls->is_used);
}

/* With dots in its name, java.lang.Object would make the file pass for Android's. */
static void load_class(struct repair *repair, const struct heap_class *cls, struct error *err) {
    AUTO_FREE char *name = allocate_text(err, "%s", cls->name);
    for (char *dot = name; dot && !repair->classes->android && (dot = strchr(dot, '.'));)
        *dot = '/';
    if (name)
        catalog_add_named_class(repair->catalog, cls->record.id, name, strlen(name), err);
}

/* VisualVM finds no retained sizes without this field. It stays null in every instance. */
static bool require_referent(struct repair *repair, struct error *err) {
    struct classes *classes = repair->classes;
    uint32_t index = classes_require(classes, "java.lang.ref.Reference", err);
    if (index == NO_CLASS || classes->all.items[index].dumped)
        return index != NO_CLASS;
    struct heap_class *cls = &classes->all.items[index];
    cls->is_used = true;
    cls->first_member = classes->members.count;
    cls->record.field_count = 1;
    uint64_t name_id = catalog_intern(repair->catalog, "referent", strlen("referent"), err);
    return VEC_PUSH(classes->members, err, (struct field){name_id, .type = TYPE_OBJECT});
}

/* VisualVM fails without any of these. */
static bool add_placeholders(struct repair *repair, struct error *err) {
    static const char *const required[] = {"java.lang.Object",
                                           "java.lang.Class",
                                           "boolean[]",
                                           "char[]",
                                           "float[]",
                                           "double[]",
                                           "byte[]",
                                           "short[]",
                                           "int[]",
                                           "long[]",
                                           "java.lang.ref.SoftReference",
                                           "java.lang.ref.WeakReference",
                                           "java.lang.ref.FinalReference",
                                           "java.lang.ref.PhantomReference"};
    struct classes *classes = repair->classes;
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        uint32_t index = classes_require(classes, required[i], err);
        if (index == NO_CLASS)
            return false;
        classes->all.items[index].is_used = true;
    }
    if (!require_referent(repair, err))
        return false;
    for (uint32_t i = STAND_INS; i < classes->all.count; i++) {
        struct heap_class *cls = &classes->all.items[i];
        if (!is_needed(cls, i))
            continue;
        if (!cls->record.id)
            cls->record.id = unused_id(repair, err);
        id_set_add(&repair->checker->ids, cls->record.id, err);
        if (!catalog_class_by_id(repair->catalog, cls->record.id))
            load_class(repair, cls, err);
    }
    for (size_t i = 0; i < classes->members.count; i++)
        if (map_get(&repair->catalog->string_by_id, classes->members.items[i].name_id) ==
            MAP_MISSING)
            classes->members.items[i].name_id = repair->unknown_field;
    return !error_is_set(err);
}

/* A class that was never dumped gets fields that are as large as its instances were. */
static uint32_t filler_bytes(const struct heap_class *cls) {
    return cls->dumped || cls->element_type
               ? 0
               : (uint32_t)min_u64(cls->value_bytes, MAX_FILLER_FIELDS);
}

static uint32_t instance_bytes(const struct classes *classes, const struct heap_class *cls) {
    uint32_t bytes = 0;
    for (; cls; cls = class_super(classes, cls)) {
        bytes += filler_bytes(cls);
        for (uint32_t i = 0; i < cls->record.field_count; i++)
            bytes += type_width(class_fields(classes, cls)[i].type, classes->id_size);
    }
    return bytes;
}

static void write_member(struct writer *out, const struct field *field, bool has_value) {
    writer_id(out, field->name_id);
    writer_uint(out, 1, field->type);
    if (has_value)
        writer_uint(out, type_width(field->type, out->id_size), field->value);
}

static bool write_class(struct repair *repair, struct heap_class *cls, struct error *err) {
    const struct class_record *record = &cls->record;
    struct writer *out = &repair->heap.out;
    if (!heap_writer_start(&repair->heap, SUB_CLASS, 0, err))
        return false;
    if (cls->dumped) /* values beyond those of its known fields are not copied */
        cls->value_bytes = cls->record_bytes;
    cls->record_bytes = instance_bytes(repair->classes, cls);
    writer_id(out, record->id);
    writer_uint(out, 4, 1);
    const uint64_t links[] = {cls->super == NO_CLASS ? 0 : record->super_id,
                              record->loader_id,
                              record->signers_id,
                              record->domain_id,
                              0,
                              0};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        writer_id(out, links[i]);
    writer_uint(out, 4, cls->dumped ? record->instance_size : cls->record_bytes);
    writer_uint(out, 2, record->constant_count);
    for (uint32_t i = 0; i < record->constant_count; i++) {
        const struct field *constant = &class_constants(repair->classes, cls)[i];
        writer_uint(out, 2, i + 1);
        writer_uint(out, 1, constant->type);
        writer_uint(out, type_width(constant->type, out->id_size), constant->value);
    }
    writer_uint(out, 2, record->static_count);
    for (uint32_t i = 0; i < record->static_count; i++)
        write_member(out, &class_statics(repair->classes, cls)[i], true);
    uint32_t longs = filler_bytes(cls) / 8, bytes = filler_bytes(cls) % 8;
    writer_uint(out, 2, record->field_count + longs + bytes);
    for (uint32_t i = 0; i < record->field_count; i++)
        write_member(out, &class_fields(repair->classes, cls)[i], false);
    for (uint32_t i = 0; i < longs + bytes; i++)
        write_member(
            out, &(struct field){repair->unknown_field, .type = i < longs ? TYPE_LONG : TYPE_BYTE},
            false);
    return true;
}

/* Android's own kinds become unknown ones, as with hprof-conv. */
static bool on_root(void *self, const struct root_record *root, struct error *err) {
    struct repair *repair = self;
    uint8_t tag = root->tag <= SUB_ROOT_THREAD ? root->tag : SUB_ROOT_UNKNOWN;
    bool is_of_thread = tag != SUB_ROOT_UNKNOWN && root->has_thread;
    if (is_of_thread && map_get(&repair->catalog->thread_serials, root->thread) == MAP_MISSING)
        tag = SUB_ROOT_UNKNOWN;
    if (!id_set_has(&repair->checker->ids, root->id))
        return true;
    return heap_writer_root(&repair->heap, tag, root, err);
}

static bool on_begin(void *self, unsigned id_size UNUSED, struct error *err) {
    struct repair *repair = self;
    for (uint32_t i = STAND_INS; i < repair->classes->all.count; i++) {
        struct heap_class *cls = &repair->classes->all.items[i];
        if (is_needed(cls, i) && !write_class(repair, cls, err))
            return false;
        if (is_needed(cls, i))
            id_set_add(&repair->written, cls->record.id, err);
    }
    return !error_is_set(err);
}

static bool on_class(void *self UNUSED, const struct class_record *record UNUSED,
                     struct error *err UNUSED) {
    return true;
}

/* An array that was cut keeps the elements that are there. */
static uint32_t array_length(struct repair *repair, const struct object_record *record,
                             unsigned width) {
    const struct scan *scan = repair->checker->scan;
    uint8_t tag = record->element_type == TYPE_OBJECT ? SUB_OBJECT_ARRAY : SUB_PRIMITIVE_ARRAY;
    uint64_t bytes = min_u64((uint64_t)record->length * width,
                             UINT32_MAX - object_header_bytes(tag, scan->id_size));
    if (record->offset == scan->cut_array_offset)
        bytes = min_u64(bytes, scan->cut_array_bytes);
    if (record->lacks_data) {
        bytes = min_u64(bytes, repair->spare_fill);
        repair->spare_fill -= bytes;
    }
    return (uint32_t)(bytes / width);
}

static bool on_object(void *self, const struct object_record *record, struct error *err) {
    struct repair *repair = self;
    uint32_t index = classes_classify(repair->classes, record, err);
    if (index == NO_CLASS || !heap_writer_settle(&repair->heap, err) || !record->id ||
        !id_set_add(&repair->written, record->id, err))
        return !error_is_set(err);
    const struct heap_class *cls =
        &repair->classes->all.items[repair->classes->all.items[index].shown_as];
    unsigned width = type_width(record->element_type, repair->heap.out.id_size);
    struct object_record whole = *record;
    whole.class_id = cls->record.id;
    whole.length = width ? array_length(repair, record, width) : cls->record_bytes;
    whole.lacks_data = false;
    return heap_writer_object(&repair->heap, &whole, err) &&
           heap_writer_data(&repair->heap, record->data,
                            width ? 0 : min_u64(record->length, cls->value_bytes), err);
}

static bool on_elements(void *self, uint32_t first UNUSED, const uint8_t *ids, uint32_t count,
                        struct error *err) {
    return heap_writer_data(&((struct repair *)self)->heap, ids,
                            (uint64_t)count * ((struct repair *)self)->heap.out.id_size, err);
}

static bool on_values(void *self, const uint8_t *bytes, size_t count, struct error *err) {
    return heap_writer_data(&((struct repair *)self)->heap, bytes, count, err);
}

/* With no roots at all, other tools would show an empty heap. */
static bool end_heap(struct repair *repair, struct error *err) {
    for (uint32_t i = STAND_INS;
         !repair->checker->scan->root_count && i < repair->classes->all.count; i++) {
        const struct heap_class *cls = &repair->classes->all.items[i];
        if (is_needed(cls, i) &&
            !on_root(repair,
                     &(struct root_record){.id = cls->record.id, .tag = SUB_ROOT_STICKY_CLASS},
                     err))
            return false;
    }
    return heap_writer_end(&repair->heap, err);
}

static bool write_heap(struct repair *repair, struct input *again, struct error *err) {
    static const struct heap_visitor visitor = {.begin = on_begin,
                                                .class_dump = on_class,
                                                .object = on_object,
                                                .elements = on_elements,
                                                .values = on_values,
                                                .root = on_root};
    AUTO_FREE struct scan *second = allocate(sizeof *second, err);
    struct scan_request request = {&visitor, repair, repair->checker->scan->snapshot};
    bool ok = second && scan_input(again, &request, second, err) && end_heap(repair, err);
    if (second)
        catalog_free(&second->catalog);
    return ok;
}

/* Only threads that keep their root stay defined. */
static bool forget_lost_threads(struct checker *checker, struct error *err) {
    struct catalog *catalog = &checker->scan->catalog;
    map_free(&catalog->thread_serials);
    for (size_t i = 0; i < catalog->threads.count; i++)
        map_put(&catalog->thread_serials, catalog->threads.items[i].serial, 0, err);
    const struct map *serials = &catalog->thread_by_object;
    for (size_t i = 0; serials->slots && i <= serials->mask; i++)
        if (serials->slots[i].value_plus_one && id_set_has(&checker->ids, serials->slots[i].key))
            map_put(&catalog->thread_serials, serials->slots[i].value_plus_one - 1, 0, err);
    return !error_is_set(err);
}

bool repair_write(struct checker *checker, struct input *again, FILE *file, struct error *err) {
    struct scan *scan = checker->scan;
    struct repair repair = {checker,
                            &checker->classes,
                            &scan->catalog,
                            {.out.id_size = scan->id_size, .file = file},
                            .spare_fill = 64 * scan->input.dump_bytes};
    scan->catalog.is_settled = false;
    scan->catalog.has_settings |= !scan->snapshot; /* or it would look cut before its heap */
    repair.unknown_field =
        catalog_intern(&scan->catalog, "<unknown field>", strlen("<unknown field>"), err);
    writer_header(&repair.heap.out, "1.0.2", scan->time_ms);
    bool ok = (!scan->snapshot || add_placeholders(&repair, err)) &&
              forget_lost_threads(checker, err) && catalog_mend(&scan->catalog, err) &&
              catalog_write(&scan->catalog, &repair.heap.out, file, err) &&
              (!scan->snapshot || write_heap(&repair, again, err));
    writer_free(&repair.heap.out);
    id_set_free(&repair.written);
    return ok;
}
