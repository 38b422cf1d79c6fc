#include "agent/rewrite/constants.h"

const struct probe_signature PROBE_SIGNATURES[PROBE_COUNT] = {
    [PROBE_ENTER] = {"enter", "(I)J"},
    [PROBE_EXIT] = {"exit", "(J)V"},
    [PROBE_UNWIND] = {"unwind", "(J)V"},
    [PROBE_DELEGATE] = {"delegate", "(JI)V"},
    [PROBE_DELEGATED] = {"delegated", "(J)V"},
    [PROBE_ALLOCATED] = {"allocated", "(Ljava/lang/Object;)V"},
    [PROBE_ALLOCATED_ARRAYS] = {"allocatedArrays", "(Ljava/lang/Object;)V"},
    [PROBE_CLONED] = {"cloned", "(Ljava/lang/Object;)V"},
    [PROBE_CONSTRUCTED] = {"constructed", "(Ljava/lang/Object;I)V"},
    [PROBE_PARKING] = {"parking", "(Ljava/lang/Object;)J"},
    [PROBE_PARKED] = {"parked", "(J)V"},
};

/* Only a name's end is hashed, so that long ones cost no more. */
enum { HASHED_BYTES = 64 };

struct named_class {
    struct class_text name;
    uint16_t index;
};

/* Once one is refused all are, so none refers to index 0. */
static uint16_t add(struct constants *constants, enum constant_tag tag, unsigned width,
                    size_t value) {
    if (constants->count >= UINT16_MAX) {
        constants->refused++;
        return 0;
    }
    put_u8(&constants->added, tag);
    put_uint(&constants->added, width, value);
    return (uint16_t)constants->count++;
}

static uint16_t add_pair(struct constants *constants, enum constant_tag tag, uint16_t first,
                         uint16_t second) {
    return add(constants, tag, 4, (size_t)first << 16 | second);
}

uint16_t add_text(struct constants *constants, struct class_text text) {
    uint16_t index = add(constants, CONSTANT_UTF8, 2, text.size);
    if (index)
        put_bytes(&constants->added, text.bytes, text.size);
    return index;
}

uint16_t add_integer(struct constants *constants, uint32_t value) {
    return add(constants, CONSTANT_INTEGER, 4, value);
}

static uint64_t hash_name(struct class_text name) {
    size_t tail = min_u64(name.size, HASHED_BYTES);
    return tail ? hash_add(name.size, hash_bytes(name.bytes + name.size - tail, tail)) : 0;
}

/* A class that is forgotten, for want of memory or by an equal hash, is just added again. */
static void remember_class(struct constants *constants, struct class_text name, uint16_t index) {
    struct error ignored;
    ignored.kind = ERROR_NONE;
    struct named_class entry = {name, index};
    size_t position = constants->names.size / sizeof entry;
    put_bytes(&constants->names, &entry, sizeof entry);
    if (!constants->names.failed)
        map_put(&constants->classes, hash_name(name), position, &ignored);
}

static void remember_file_classes(struct constants *constants) {
    for (uint16_t index = 1; index < constants->file->constant_count; index++) {
        struct class_text name = constant_class(constants->file, index);
        if (name.size)
            remember_class(constants, name, index);
    }
    constants->has_file_classes = true;
}

static uint16_t add_new_class(struct constants *constants, struct class_text name) {
    return add(constants, CONSTANT_CLASS, 2, add_text(constants, name));
}

uint16_t add_class(struct constants *constants, struct class_text name) {
    if (!constants->has_file_classes)
        remember_file_classes(constants);
    const struct named_class *known = (const struct named_class *)constants->names.bytes;
    uint32_t position = map_get(&constants->classes, hash_name(name));
    if (position != MAP_MISSING && text_equal(known[position].name, name))
        return known[position].index;
    uint16_t index = add_new_class(constants, name);
    if (index)
        remember_class(constants, name, index);
    return index;
}

uint16_t add_probe_class(struct constants *constants) {
    if (!constants->probe_class)
        constants->probe_class = add_new_class(constants, text_of(PROBE_CLASS));
    return constants->probe_class;
}

uint16_t add_probe(struct constants *constants, enum probe probe) {
    if (!constants->probes[probe]) {
        uint16_t owner = add_probe_class(constants);
        uint16_t name = add_text(constants, text_of(PROBE_SIGNATURES[probe].name));
        uint16_t descriptor = add_text(constants, text_of(PROBE_SIGNATURES[probe].descriptor));
        uint16_t pair = add_pair(constants, CONSTANT_NAME_AND_TYPE, name, descriptor);
        constants->probes[probe] = add_pair(constants, CONSTANT_METHOD, owner, pair);
    }
    return constants->probes[probe];
}

uint16_t add_stack_map_name(struct constants *constants) {
    if (!constants->stack_map_name)
        constants->stack_map_name = add_text(constants, text_of("StackMapTable"));
    return constants->stack_map_name;
}

void constants_free(struct constants *constants) {
    free(constants->added.bytes);
    free(constants->names.bytes);
    map_free(&constants->classes);
}
