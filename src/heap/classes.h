/* The classes of one snapshot, by dense index. Records come in any order, so a class exists from
 * its first mention and is completed by classes_finish. */
#pragma once

#include "heap/model.h"
#include "parse/catalog.h"
#include "parse/heap_records.h"

#define NO_CLASS MAP_MISSING

/* Primitive array records name no class, so the first indexes are stand-ins: one for each type,
 * then one more for each for the arrays that Android's dumper invents. The last is for records that
 * repeat an id, and so are no objects. */
enum {
    PRIMITIVE_TYPES = TYPE_LIMIT - TYPE_BOOLEAN,
    REPEATS_CLASS = 2 * PRIMITIVE_TYPES,
    STAND_INS
};

/* Real hierarchies are a few dozen deep. The limit keeps a garbled one cheap. */
enum { MAX_ANCESTORS = 256 };

/* An object's size is base + length * element, rounded up to the layout's alignment. */
struct size_rule {
    uint64_t base;
    uint8_t element;
    uint8_t bitmap_bits; /* for each element, in whole words: a StackChunk's map of references */
};

/* Where a reference lies among an instance's values. */
struct reference_field {
    uint32_t offset, slot;
};

struct class_totals {
    uint64_t objects, bytes, reachable_objects, reachable_bytes, retained_bytes;
};

struct heap_class {
    /* What the loops over objects read comes first. */
    uint32_t first_reference, reference_count; /* in `references`; inherited ones too */
    int32_t length_offset;                     /* of a StackChunk's size among its values, or -1 */
    uint32_t node;                             /* of the class object, or NO_NODE */
    uint32_t shown_as;                         /* itself, except for a stand-in */
    uint32_t referent_slot;                    /* valid unless `strength` is REACH_STRONG */
    uint8_t strength;                          /* with which an instance holds its referent */
    uint8_t element_type;                      /* 0 unless arrays of it were seen */
    bool decodable;                            /* the reference fields are known */
    bool is_root, has_implied_edges;           /* its class object is a root; its instances may */
    bool is_string, is_used;
    bool is_complete;      /* decodable, with all its ancestors known */
    uint32_t record_bytes; /* of an instance's values, once decodable */
    uint32_t array_class;  /* of the arrays that name it: itself, another, or 0 while none has */
    struct size_rule rule;

    struct class_record record; /* all zero but for the id, unless `dumped` */
    size_t first_member;        /* in `members` */
    bool dumped;
    bool is_invented;       /* a stand-in for arrays that the writer invented */
    uint32_t tried_at;      /* `dump_count` when it last proved undecodable, plus one */
    uint32_t value_bytes;   /* of an instance whose class was never dumped */
    uint32_t element_class; /* of an array class that the file names only by that; else NO_CLASS */
    uint64_t first_use;     /* the position of the first record that named it */
    uint32_t super;         /* or NO_CLASS */
    char *name;
    struct class_totals totals;
};

struct classes {
    VEC(struct heap_class) all;
    VEC(struct field) members;
    VEC(struct reference_field) references;
    struct map by_id;
    const struct catalog *catalog;
    unsigned id_size;
    bool android;
    bool states_sizes;        /* a text file: see object_record */
    bool arrays_name_element; /* JVMPI's way, which shows at the first array of a plain class */
    uint32_t internal_arrays; /* the stand-in for ART's runtimeInternalObjects, or 0 */
    uint32_t dump_count;
    uint64_t last_string_id;
    uint32_t class_class; /* java.lang.Class, once finished */
};

/* Starts afresh; `classes` is zeroed or was in use. `catalog` may still be growing. */
bool classes_start(struct classes *classes, const struct catalog *catalog, unsigned id_size,
                   bool android, struct error *err);
void classes_free(struct classes *classes);

/* Finds or adds. NO_CLASS on failure. */
uint32_t classes_with_id(struct classes *classes, uint64_t id, struct error *err);
/* A repeated dump of a class is only noted. */
bool classes_add_dump(struct classes *classes, const struct class_record *record,
                      struct error *err);
/* The class of an object, or NO_CLASS on failure. For an instance it also tries to make the class
 * decodable, which needs the dumps of all its ancestors. */
uint32_t classes_classify_any(struct classes *classes, const struct object_record *record,
                              struct error *err);

/* The same, and quick for the usual object of a JVM's dump. */
static ALWAYS_INLINE uint32_t classes_classify(struct classes *classes,
                                               const struct object_record *record,
                                               struct error *err) {
    if (UNLIKELY(classes->android || record->stated_words))
        return classes_classify_any(classes, record, err);
    if (record->element_type > TYPE_OBJECT)
        return record->element_type - TYPE_BOOLEAN;
    uint32_t index = map_get(&classes->by_id, record->class_id);
    const struct heap_class *cls = index == NO_CLASS ? NULL : &classes->all.items[index];
    if (cls && cls->is_used && (record->element_type ? cls->array_class : cls->decodable))
        return record->element_type ? cls->array_class : index;
    return classes_classify_any(classes, record, err);
}

/* Makes a class decodable with the ancestors that are known. */
bool classes_force_decodable(struct classes *classes, uint32_t index, struct error *err);

/* Gives every class its name, superclass and reference strength. */
bool classes_finish(struct classes *classes, struct error *err);
/* Only after classes_finish. Prefers the boot loader's; NO_CLASS if there is none. O(classes). */
uint32_t classes_find(const struct classes *classes, const char *name);
/* The same, but adds a class without an id if there is none. NO_CLASS on failure. */
uint32_t classes_require(struct classes *classes, const char *name, struct error *err);

void classes_report_size(const struct classes *classes, const struct heap_class *cls,
                         const struct object_record *record);

static inline void class_check_instance(const struct classes *classes, const struct heap_class *cls,
                                        const struct object_record *record) {
    if (UNLIKELY(record->length != cls->record_bytes) && cls->is_complete)
        classes_report_size(classes, cls, record);
}

/* The `length` that a class's size rule takes for this object. */
static inline uint32_t class_object_length(const struct heap_class *cls,
                                           const struct object_record *record) {
    if (UNLIKELY(record->stated_words))
        return record->stated_words;
    if (record->element_type)
        return record->length;
    bool has_length = cls->length_offset >= 0 && (uint32_t)cls->length_offset + 4 <= record->length;
    return has_length ? load_u32(record->data + cls->length_offset) : 0;
}

static inline const struct field *class_constants(const struct classes *classes,
                                                  const struct heap_class *cls) {
    return classes->members.items + cls->first_member;
}

static inline const struct field *class_statics(const struct classes *classes,
                                                const struct heap_class *cls) {
    return class_constants(classes, cls) + cls->record.constant_count;
}

static inline const struct field *class_fields(const struct classes *classes,
                                               const struct heap_class *cls) {
    return class_statics(classes, cls) + cls->record.static_count;
}

/* The superclass or NULL, before classes_finish. Chains may still be endless. */
static inline const struct heap_class *declared_super(const struct classes *classes,
                                                      const struct heap_class *cls) {
    uint64_t id = cls->record.super_id;
    return id ? &classes->all.items[map_get(&classes->by_id, id)] : NULL;
}

/* The superclass or NULL, once finished. Cycles have been cut, and chains are bounded. */
static inline const struct heap_class *class_super(const struct classes *classes,
                                                   const struct heap_class *cls) {
    return cls->super == NO_CLASS ? NULL : &classes->all.items[cls->super];
}

/* The instance field in `slot`, or NULL. */
const struct field *class_field_in_slot(const struct classes *classes, const struct heap_class *cls,
                                        uint32_t slot);
/* NULL if the class has no such static. */
const struct field *class_static_named(const struct classes *classes, const struct heap_class *cls,
                                       const char *name);
