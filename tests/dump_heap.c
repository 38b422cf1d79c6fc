/* The dump builder's classes, objects and roots. */
#include "dump.h"
#include "format/names.h"

uint64_t dump_id(struct dump *dump) {
    uint64_t id = dump->placed_id ? dump->placed_id : dump->next_id;
    dump->next_id += dump->placed_id ? 0 : dump->id_step;
    dump->placed_id = 0;
    return id;
}

struct dump *dump_at(struct dump *dump, uint64_t id) {
    dump->placed_id = id;
    return dump;
}

/* NULL for id 0. */
static const struct dump_class *class_with_id(const struct dump *dump, uint64_t id) {
    for (size_t i = 0; i < dump->classes.count; i++)
        if (dump->classes.items[i].id == id)
            return &dump->classes.items[i];
    REQUIRE(id == 0, "there is no class 0x%" PRIx64, id);
    return NULL;
}

/* 0 if there is none. */
static uint64_t find_class(const struct dump *dump, const char *name) {
    for (size_t i = 0; i < dump->classes.count; i++)
        if (strcmp(dump->classes.items[i].spec.name, name) == 0)
            return dump->classes.items[i].id;
    return 0;
}

/* For a class that an object needs, which must not take the id meant for that object. */
static uint64_t require_class(struct dump *dump, struct class_spec spec) {
    uint64_t id = find_class(dump, spec.name), placed_id = dump->placed_id;
    if (!id)
        id = dump_class(dump_at(dump, 0), spec);
    dump_at(dump, placed_id);
    return id;
}

static void parse_fields(struct dump_class *cls) {
    char *rest = cls->spec.fields ? format("%s", cls->spec.fields) : NULL;
    for (; rest; cls->field_count++) {
        REQUIRE(cls->field_count < COUNT_OF(cls->field_names), "too many fields");
        char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        const char *type = strchr(name, ' ') ? strsep(&name, " ") : NULL;
        cls->field_types[cls->field_count] = type ? type_named(type) : TYPE_OBJECT;
        cls->field_names[cls->field_count] = name;
    }
}

uint64_t dump_class(struct dump *dump, struct class_spec spec) {
    struct dump_class cls = {.spec = spec, .id = dump_id(dump), .serial = ++dump->last_serial};
    if (!spec.super)
        cls.spec.super = find_class(dump, "java/lang/Object");
    parse_fields(&cls);
    REQUIRE(VEC_PUSH(dump->classes, &dump->file.error, cls), "out of memory");
    dump_record(dump, TAG_LOAD_CLASS, "4i4i",
                VALUES(cls.serial, cls.id, 0, dump_utf8(dump, spec.name)));
    if (!spec.deferred)
        dump_class_record(dump, cls.id);
    return cls.id;
}

static void write_value(struct writer *heap, uint8_t type, uint64_t value) {
    writer_uint(heap, type_width(type, heap->id_size), value);
}

static void write_constants(struct writer *heap, const struct class_spec *spec) {
    writer_uint(heap, 2, spec->constant != 0);
    if (!spec->constant)
        return;
    writer_uint(heap, 2, 1); /* the index in the pool */
    writer_uint(heap, 1, TYPE_OBJECT);
    writer_id(heap, spec->constant);
}

static void write_statics(struct dump *dump, const struct class_spec *spec) {
    size_t count = 0;
    while (count < COUNT_OF(spec->statics) && spec->statics[count].name)
        count++;
    writer_uint(&dump->heap, 2, count);
    for (const struct field_spec *field = spec->statics; field < spec->statics + count; field++) {
        writer_id(&dump->heap, dump_utf8(dump, field->name));
        writer_uint(&dump->heap, 1, field->type);
        write_value(&dump->heap, field->type, field->value);
    }
}

void dump_class_record(struct dump *dump, uint64_t class_id) {
    const struct dump_class *cls = class_with_id(dump, class_id);
    const struct class_spec *spec = &cls->spec;
    dump_sub_record(dump, SUB_CLASS, "i4iiiiii4",
                    VALUES(class_id, 0, spec->super, spec->loader, spec->signers, spec->domain, 0,
                           0, spec->instance_size));
    write_constants(&dump->heap, spec);
    write_statics(dump, spec);
    writer_uint(&dump->heap, 2, cls->field_count);
    for (size_t i = 0; i < cls->field_count; i++) {
        writer_id(&dump->heap, dump_utf8(dump, cls->field_names[i]));
        writer_uint(&dump->heap, 1, cls->field_types[i]);
    }
}

uint64_t dump_class_named(struct dump *dump, const char *name, const char *fields) {
    return require_class(dump, (struct class_spec){name, fields});
}

uint32_t dump_class_serial(struct dump *dump, uint64_t class_id) {
    return class_with_id(dump, class_id)->serial;
}

uint64_t dump_instance(struct dump *dump, uint64_t class_id, const uint64_t *values, size_t count) {
    uint8_t types[64];
    size_t fields = 0, bytes = 0;
    for (const struct dump_class *cls = class_with_id(dump, class_id); cls;
         cls = class_with_id(dump, cls->spec.super)) {
        REQUIRE(fields + cls->field_count <= sizeof types, "too many fields");
        memcpy(types + fields, cls->field_types, cls->field_count);
        fields += cls->field_count;
    }
    REQUIRE(count <= fields, "%zu values for %zu fields", count, fields);
    for (size_t i = 0; i < fields; i++)
        bytes += type_width(types[i], dump->heap.id_size);
    uint64_t id = dump_id(dump);
    dump_sub_record(dump, SUB_INSTANCE, "i4i4", VALUES(id, 0, class_id, bytes));
    for (size_t i = 0; i < fields; i++)
        write_value(&dump->heap, types[i], i < count ? values[i] : 0);
    return id;
}

uint64_t dump_object(struct dump *dump, const char *class_name, const char *field, uint64_t value) {
    return dump_instance(dump, dump_class_named(dump, class_name, field), &value, 1);
}

uint64_t dump_object_array(struct dump *dump, const uint64_t *ids, size_t count) {
    uint64_t class_id = dump_class_named(dump, "[Ljava/lang/Object;", NULL), id = dump_id(dump);
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44i", VALUES(id, 0, count, class_id));
    for (size_t i = 0; i < count; i++)
        writer_id(&dump->heap, ids[i]);
    return id;
}

uint64_t dump_array(struct dump *dump, uint8_t type, uint32_t length, const void *data) {
    uint64_t id = dump_id(dump);
    size_t bytes = (size_t)length * type_width(type, 0);
    dump_sub_record(dump, SUB_PRIMITIVE_ARRAY, "i441", VALUES(id, 0, length, type));
    writer_bytes(&dump->heap, data ? data : NEW_ARRAY(uint8_t, bytes), bytes);
    return id;
}

uint64_t dump_byte_array(struct dump *dump, uint32_t length) {
    return dump_array(dump, TYPE_BYTE, length, NULL);
}

uint64_t dump_string(struct dump *dump, const char *latin1) {
    uint64_t id = dump_id(dump), value = dump_array(dump, TYPE_BYTE, strlen(latin1), latin1);
    return dump_object(dump_at(dump, id), "java/lang/String", "value, byte coder", value);
}

uint64_t dump_reference_class(struct dump *dump, const char *kind) {
    uint64_t super = dump_class_named(dump, "java/lang/ref/Reference", "referent, queue");
    return require_class(
        dump, (struct class_spec){format("java/lang/ref/%sReference", kind), .super = super});
}

uint64_t dump_reference(struct dump *dump, const char *kind, uint64_t referent) {
    return dump_instance(dump, dump_reference_class(dump, kind), &referent, 1);
}

uint64_t dump_root(struct dump *dump, uint64_t id) {
    dump_sub_record(dump, SUB_ROOT_UNKNOWN, "i", VALUES(id));
    return id;
}

uint64_t dump_thread_root(struct dump *dump, uint64_t id, uint32_t thread, uint32_t trace) {
    dump_sub_record(dump, SUB_ROOT_THREAD, "i44", VALUES(id, thread, trace));
    return id;
}

uint64_t dump_local(struct dump *dump, uint64_t id, uint32_t thread) {
    dump_sub_record(dump, SUB_ROOT_JAVA_FRAME, "i44", VALUES(id, thread, 0));
    return id;
}
