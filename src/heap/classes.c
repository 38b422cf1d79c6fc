#include "heap/classes.h"

#include <inttypes.h>

#include "format/names.h"

enum { MAX_SLOTS = 1 << 17 }; /* keeps a garbled class cheap */

static uint32_t add_class(struct classes *classes, uint64_t id, struct error *err) {
    uint32_t index = (uint32_t)classes->all.count;
    struct heap_class cls = {.record.id = id,
                             .length_offset = -1,
                             .shown_as = index,
                             .strength = REACH_STRONG,
                             .element_class = NO_CLASS,
                             .super = NO_CLASS};
    return VEC_PUSH(classes->all, err, cls) ? index : NO_CLASS;
}

static bool is_named(const struct classes *classes, uint64_t id, const char *raw_name) {
    const struct loaded_class *loaded = catalog_class_by_id(classes->catalog, id);
    return loaded && catalog_string_is(classes->catalog, loaded->name_id, raw_name);
}

uint32_t classes_with_id(struct classes *classes, uint64_t id, struct error *err) {
    uint32_t index = map_get(&classes->by_id, id);
    if (index != NO_CLASS)
        return index;
    index = add_class(classes, id, err);
    if (index == NO_CLASS || !map_put(&classes->by_id, id, index, err))
        return NO_CLASS;
    /* Only Android spells it with dots and has addresses for ids; hprof-conv hides the version. */
    bool is_string = is_named(classes, id, "java.lang.String");
    classes->android |= classes->id_size == 4 && !classes->catalog->has_settings &&
                        (is_string || is_named(classes, id, "java.lang.Object"));
    classes->all.items[index].is_string = classes->android && is_string;
    return index;
}

bool classes_start(struct classes *classes, const struct catalog *catalog, unsigned id_size,
                   bool android, struct error *err) {
    classes_free(classes);
    *classes = (struct classes){.catalog = catalog, .id_size = id_size, .android = android};
    for (unsigned i = 0; i < STAND_INS; i++) {
        if (add_class(classes, 0, err) == NO_CLASS)
            return false;
        classes->all.items[i].element_type = (uint8_t)(TYPE_BOOLEAN + i % PRIMITIVE_TYPES);
        classes->all.items[i].is_invented = i >= PRIMITIVE_TYPES;
    }
    return VEC_RESERVE(classes->members, 1, err); /* so that a class without any has a place */
}

void classes_free(struct classes *classes) {
    for (size_t i = 0; i < classes->all.count; i++)
        free(classes->all.items[i].name);
    VEC_FREE(classes->all);
    VEC_FREE(classes->members);
    VEC_FREE(classes->references);
    map_free(&classes->by_id);
}

static bool is_same_class(const struct classes *classes, const struct heap_class *cls,
                          const struct class_record *record) {
    bool same = cls->record.super_id == record->super_id &&
                cls->record.field_count == record->field_count &&
                cls->record.static_count == record->static_count &&
                cls->record.instance_size == record->instance_size;
    size_t first = (size_t)record->constant_count + record->static_count;
    for (uint32_t i = 0; same && i < record->field_count; i++)
        same = class_fields(classes, cls)[i].type == record->members[first + i].type;
    return same;
}

bool classes_add_dump(struct classes *classes, const struct class_record *record,
                      struct error *err) {
    uint32_t index = classes_with_id(classes, record->id, err);
    if (index == NO_CLASS)
        return false;
    struct heap_class *cls = &classes->all.items[index];
    if (cls->dumped) {
        bool agrees = is_same_class(classes, cls, record);
        findings_add(classes->catalog->findings,
                     agrees ? FINDING_REPEATED_CLASS : FINDING_CLASS_CONFLICT, record->offset, 1,
                     "The class 0x%" PRIx64 " is dumped again%s", record->id,
                     agrees ? "" : ", and differently");
        return true;
    }
    cls->dumped = true;
    cls->record = *record;
    cls->record.members = NULL;
    cls->first_member = classes->members.count;
    classes->dump_count++;
    for (size_t i = 0; i < record->constant_count + record->static_count + record->field_count; i++)
        if (!VEC_PUSH(classes->members, err, record->members[i]))
            return false;
    return !record->super_id || classes_with_id(classes, record->super_id, err) != NO_CLASS;
}

static bool ancestors_are_dumped(const struct classes *classes, const struct heap_class *cls) {
    for (int depth = 0; cls && cls->dumped && depth < MAX_ANCESTORS; depth++)
        cls = declared_super(classes, cls);
    return !cls;
}

bool classes_force_decodable(struct classes *classes, uint32_t index, struct error *err) {
    struct heap_class *cls = &classes->all.items[index];
    if (cls->decodable)
        return true;
    bool is_stack_chunk = is_named(classes, cls->record.id, "jdk/internal/vm/StackChunk");
    cls->first_reference = (uint32_t)classes->references.count;
    struct reference_field next = {0};
    const struct heap_class *owner = cls;
    for (int depth = 0; owner && depth < MAX_ANCESTORS && next.slot < MAX_SLOTS; depth++) {
        const struct field *field = class_fields(classes, owner);
        for (uint32_t i = 0; i < owner->record.field_count; i++, field++, next.slot++) {
            if (field->type == TYPE_OBJECT && !VEC_PUSH(classes->references, err, next))
                return false;
            if (is_stack_chunk && catalog_string_is(classes->catalog, field->name_id, "size"))
                cls->length_offset = (int32_t)next.offset;
            next.offset += type_width(field->type, classes->id_size);
        }
        owner = declared_super(classes, owner);
    }
    cls->reference_count = (uint32_t)classes->references.count - cls->first_reference;
    cls->record_bytes = next.offset;
    cls->is_complete = !owner && ancestors_are_dumped(classes, cls);
    cls->decodable = true;
    return true;
}

void classes_report_size(const struct classes *classes, const struct heap_class *cls,
                         const struct object_record *record) {
    findings_add(classes->catalog->findings, FINDING_INSTANCE_SIZE, record->offset, 1,
                 "The instance 0x%" PRIx64 " has %u bytes of values, where its class has %u",
                 record->id, record->length, cls->record_bytes);
}

static bool try_decodable(struct classes *classes, uint32_t index, uint32_t value_bytes,
                          struct error *err) {
    struct heap_class *cls = &classes->all.items[index];
    cls->value_bytes = value_bytes;
    if (cls->tried_at == classes->dump_count + 1)
        return true;
    cls->tried_at = classes->dump_count + 1;
    return !ancestors_are_dumped(classes, cls) || classes_force_decodable(classes, index, err);
}

/* ART shows a string's characters as an array that starts inside the string. Both Android dumpers
 * show a class's overhead as an array at an address that no object can have. */
static bool is_invented(const struct classes *classes, uint64_t array_id) {
    return classes->android && (array_id % 8 != 0 || array_id - classes->last_string_id <= 16);
}

static bool is_plain_class(const struct classes *classes, uint64_t id, struct error *err) {
    AUTO_FREE char *name =
        catalog_class_name(classes->catalog, catalog_class_by_id(classes->catalog, id), err);
    return name && name[0] && name[strlen(name) - 1] != ']';
}

static uint32_t find_array_class(struct classes *classes, uint32_t named,
                                 const struct object_record *record, struct error *err) {
    bool is_plain = is_plain_class(classes, record->class_id, err);
    classes->arrays_name_element |= is_plain && classes->id_size == 4 && !classes->android;
    uint32_t index = is_plain || record->names_element || classes->arrays_name_element
                         ? add_class(classes, 0, err)
                         : named;
    if (index == NO_CLASS)
        return NO_CLASS;
    classes->all.items[index].element_type = TYPE_OBJECT;
    classes->all.items[index].element_class = index == named ? NO_CLASS : named;
    classes->all.items[index].is_used = true;
    return classes->all.items[named].array_class = index;
}

/* ART lists what a class loader or a dex cache holds from native memory in an array that does not
 * exist. Its id lies inside its owner. */
static uint32_t internal_array_class(struct classes *classes, uint32_t real, struct error *err) {
    if (classes->internal_arrays)
        return classes->internal_arrays;
    uint32_t index = add_class(classes, 0, err);
    if (index == NO_CLASS)
        return NO_CLASS;
    classes->all.items[index].element_type = TYPE_OBJECT;
    classes->all.items[index].is_invented = true;
    classes->all.items[index].shown_as = real;
    return classes->internal_arrays = index;
}

uint32_t classes_classify_any(struct classes *classes, const struct object_record *record,
                              struct error *err) {
    classes->states_sizes |= record->stated_words != 0;
    if (record->element_type > TYPE_OBJECT)
        return record->element_type - TYPE_BOOLEAN +
               (is_invented(classes, record->id) ? PRIMITIVE_TYPES : 0u);
    uint32_t index = classes_with_id(classes, record->class_id, err);
    if (index == NO_CLASS)
        return NO_CLASS;
    struct heap_class *cls = &classes->all.items[index];
    if (UNLIKELY(!cls->is_used)) {
        cls->is_used = true;
        cls->first_use = record->offset;
    }
    if (record->element_type) {
        index = cls->array_class ? cls->array_class : find_array_class(classes, index, record, err);
        return UNLIKELY(classes->android) && record->id % 8 == 4 && index != NO_CLASS
                   ? internal_array_class(classes, index, err)
                   : index;
    }
    if (!cls->decodable && !record->stated_words &&
        !try_decodable(classes, index, record->length, err))
        return NO_CLASS;
    if (cls->is_string)
        classes->last_string_id = record->id;
    return index;
}

uint32_t classes_find(const struct classes *classes, const char *name) {
    uint32_t found = NO_CLASS;
    for (uint32_t i = STAND_INS; i < classes->all.count; i++) {
        if (strcmp(classes->all.items[i].name, name) != 0)
            continue;
        if (classes->all.items[i].record.loader_id == 0)
            return i;
        found = i;
    }
    return found;
}

uint32_t classes_require(struct classes *classes, const char *name, struct error *err) {
    uint32_t index = classes_find(classes, name);
    if (index != NO_CLASS)
        return index;
    index = add_class(classes, 0, err);
    if (index == NO_CLASS)
        return NO_CLASS;
    classes->all.items[index].name = allocate_text(err, "%s", name);
    return classes->all.items[index].name ? index : NO_CLASS;
}

const struct field *class_field_in_slot(const struct classes *classes, const struct heap_class *cls,
                                        uint32_t slot) {
    for (; cls && slot >= cls->record.field_count; cls = class_super(classes, cls))
        slot -= cls->record.field_count;
    return cls ? &class_fields(classes, cls)[slot] : NULL;
}

const struct field *class_static_named(const struct classes *classes, const struct heap_class *cls,
                                       const char *name) {
    const struct field *statics = class_statics(classes, cls);
    for (uint32_t i = 0; i < cls->record.static_count; i++)
        if (catalog_string_is(classes->catalog, statics[i].name_id, name))
            return &statics[i];
    return NULL;
}
