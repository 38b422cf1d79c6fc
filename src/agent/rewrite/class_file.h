/* Reads a class file in place. Nothing in it is trusted: an index that names no constant of the
 * wanted kind gives empty text. */
#pragma once

#include "agent/rewrite/rewrite.h"
#include "base/cursor.h"

#define WHY_MALFORMED "malformed"
#define WHY_NO_MEMORY "out of memory"

#define CLASS_MAGIC 0xCAFEBABE
enum { FIRST_VERSION = 45, FIRST_VERSION_WITH_FRAMES = 50, LAST_VERSION = 70 };
enum { POOL_OFFSET = 10 };
enum { ACC_PUBLIC = 1, ACC_STATIC = 8, ACC_FINAL = 0x10, ACC_SUPER = 0x20, ACC_NATIVE = 0x100 };

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

struct class_file {
    uint16_t version, constant_count, this_class, bootstrap_count;
    const uint8_t **constants; /* each at its tag; NULL for an unusable index */
    uint16_t *bootstraps;      /* the method handle of each */
    const uint8_t *pool_end;
    struct cursor methods; /* from their count to the end of the file */
    struct class_text name, source;
};

struct attribute {
    uint16_t name_index;
    struct class_text name;
    struct cursor body;
};

/* A field, a method, or a dynamic call, whose owner is that of its bootstrap method. */
struct member {
    struct class_text owner, name, descriptor;
};

/* Returns why it cannot, or NULL. Either way, the file is to be freed. */
const char *class_file_read(struct class_file *file, const uint8_t *bytes, size_t size);
void class_file_free(struct class_file *file);

struct attribute read_attribute(const struct class_file *file, struct cursor *in);
struct class_text constant_text(const struct class_file *file, unsigned index);
struct class_text constant_class(const struct class_file *file, unsigned index);
struct member constant_member(const struct class_file *file, unsigned index);

/* Takes the next type off a descriptor. Empty at ')', at the end, or if it is malformed. */
struct class_text take_type(struct class_text *rest);
/* The slots that a method's arguments and result take. False if it is malformed. */
bool descriptor_slots(struct class_text descriptor, unsigned *arguments, unsigned *result);

/* For `take_type`. */
static inline struct class_text arguments_of(struct class_text descriptor) {
    return descriptor.size ? (struct class_text){descriptor.bytes + 1, descriptor.size - 1}
                           : descriptor;
}

static inline unsigned type_slots(char letter) {
    return letter == 'V' ? 0 : letter == 'J' || letter == 'D' ? 2 : 1;
}

static inline struct class_text text_of(const char *string) {
    return (struct class_text){string, strlen(string)};
}

static inline bool text_equal(struct class_text a, struct class_text b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool text_is(struct class_text text, const char *string) {
    return text_equal(text, text_of(string));
}

static inline uint16_t cursor_u16(struct cursor *in) {
    return (uint16_t)cursor_uint(in, 2);
}

/* The next `count` bytes, or none if there are fewer. */
static inline struct cursor cursor_take(struct cursor *in, uint64_t count) {
    const uint8_t *start = in->pos;
    cursor_skip(in, count);
    return (struct cursor){.pos = start, .end = in->pos, .overrun = in->overrun};
}
