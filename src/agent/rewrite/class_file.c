#include "agent/rewrite/class_file.h"

static const struct class_text NO_TEXT = {"", 0};

/* What follows the tag. A text's own bytes are not counted. */
static const uint8_t CONSTANT_SIZES[] = {
    [CONSTANT_UTF8] = 2,           [CONSTANT_INTEGER] = 4,
    [CONSTANT_FLOAT] = 4,          [CONSTANT_LONG] = 8,
    [CONSTANT_DOUBLE] = 8,         [CONSTANT_CLASS] = 2,
    [CONSTANT_STRING] = 2,         [CONSTANT_FIELD] = 4,
    [CONSTANT_METHOD] = 4,         [CONSTANT_INTERFACE_METHOD] = 4,
    [CONSTANT_NAME_AND_TYPE] = 4,  [CONSTANT_METHOD_HANDLE] = 3,
    [CONSTANT_METHOD_TYPE] = 2,    [CONSTANT_DYNAMIC] = 4,
    [CONSTANT_INVOKE_DYNAMIC] = 4, [CONSTANT_MODULE] = 2,
    [CONSTANT_PACKAGE] = 2,
};

/* What follows the tag, or NULL if the constant has no tag from `first` to `last`. */
static const uint8_t *constant_body(const struct class_file *file, unsigned index,
                                    enum constant_tag first, enum constant_tag last) {
    const uint8_t *at = index < file->constant_count ? file->constants[index] : NULL;
    return at && *at >= first && *at <= last ? at + 1 : NULL;
}

static const uint8_t *constant_of(const struct class_file *file, unsigned index,
                                  enum constant_tag tag) {
    return constant_body(file, index, tag, tag);
}

struct class_text constant_text(const struct class_file *file, unsigned index) {
    const uint8_t *at = constant_of(file, index, CONSTANT_UTF8);
    return at ? (struct class_text){(const char *)at + 2, load_u16(at)} : NO_TEXT;
}

struct class_text constant_class(const struct class_file *file, unsigned index) {
    const uint8_t *at = constant_of(file, index, CONSTANT_CLASS);
    return at ? constant_text(file, load_u16(at)) : NO_TEXT;
}

static const uint8_t *member_body(const struct class_file *file, unsigned index) {
    return constant_body(file, index, CONSTANT_FIELD, CONSTANT_INTERFACE_METHOD);
}

static struct class_text bootstrap_owner(const struct class_file *file, unsigned bootstrap) {
    if (bootstrap >= file->bootstrap_count)
        return NO_TEXT;
    const uint8_t *handle = constant_of(file, file->bootstraps[bootstrap], CONSTANT_METHOD_HANDLE);
    const uint8_t *method = handle ? member_body(file, load_u16(handle + 1)) : NULL;
    return method ? constant_class(file, load_u16(method)) : NO_TEXT;
}

struct member constant_member(const struct class_file *file, unsigned index) {
    const uint8_t *dynamic = constant_of(file, index, CONSTANT_INVOKE_DYNAMIC);
    const uint8_t *at = dynamic ? dynamic : member_body(file, index);
    const uint8_t *pair = at ? constant_of(file, load_u16(at + 2), CONSTANT_NAME_AND_TYPE) : NULL;
    if (!pair)
        return (struct member){NO_TEXT, NO_TEXT, NO_TEXT};
    return (struct member){
        .owner = dynamic ? bootstrap_owner(file, load_u16(at)) : constant_class(file, load_u16(at)),
        .name = constant_text(file, load_u16(pair)),
        .descriptor = constant_text(file, load_u16(pair + 2)),
    };
}

struct class_text take_type(struct class_text *rest) {
    size_t last = 0;
    while (last < rest->size && rest->bytes[last] == '[')
        last++;
    if (last == rest->size || !rest->bytes[last] || !strchr("BCDFIJLSZ", rest->bytes[last]))
        return NO_TEXT;
    if (rest->bytes[last] == 'L') {
        const char *end = memchr(rest->bytes + last, ';', rest->size - last);
        if (!end || end == rest->bytes + last + 1)
            return NO_TEXT;
        last = (size_t)(end - rest->bytes);
    }
    struct class_text type = {rest->bytes, last + 1};
    rest->bytes += type.size;
    rest->size -= type.size;
    return type;
}

bool descriptor_slots(struct class_text descriptor, unsigned *arguments, unsigned *result) {
    struct class_text rest = arguments_of(descriptor);
    *arguments = *result = 0;
    for (struct class_text type; (type = take_type(&rest)).size;)
        *arguments += type_slots(type.bytes[0]);
    if (rest.size < 2 || descriptor.bytes[0] != '(' || rest.bytes[0] != ')')
        return false;
    *result = type_slots(rest.bytes[1]);
    return *arguments <= UINT8_MAX;
}

struct attribute read_attribute(const struct class_file *file, struct cursor *in) {
    uint16_t name = cursor_u16(in);
    uint32_t size = cursor_u32(in);
    return (struct attribute){name, constant_text(file, name), cursor_take(in, size)};
}

static bool read_constants(struct class_file *file, struct cursor *in) {
    for (unsigned index = 1; index < file->constant_count; index++) {
        const uint8_t *start = in->pos;
        uint64_t tag = cursor_uint(in, 1);
        if (tag >= COUNT_OF(CONSTANT_SIZES) || !CONSTANT_SIZES[tag])
            return false;
        cursor_skip(in, tag == CONSTANT_UTF8 ? cursor_u16(in) : CONSTANT_SIZES[tag]);
        file->constants[index] = start;
        if ((tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE) && ++index == file->constant_count)
            return false;
    }
    file->pool_end = in->pos;
    return !in->overrun;
}

/* As far as the class's name. */
static const char *read_head(struct class_file *file, struct cursor *in) {
    if (cursor_u32(in) != CLASS_MAGIC)
        return WHY_MALFORMED;
    cursor_skip(in, 2);
    file->version = cursor_u16(in);
    file->constant_count = cursor_u16(in);
    if (!(file->constants = calloc(file->constant_count + 1u, sizeof *file->constants)))
        return WHY_NO_MEMORY;
    if (!read_constants(file, in))
        return WHY_MALFORMED;
    cursor_skip(in, 2);
    file->this_class = cursor_u16(in);
    file->name = constant_class(file, file->this_class);
    return file->name.size ? NULL : WHY_MALFORMED;
}

static void skip_members(const struct class_file *file, struct cursor *in) {
    for (unsigned members = cursor_u16(in); members && !in->overrun; members--) {
        cursor_skip(in, 6);
        for (unsigned count = cursor_u16(in); count && !in->overrun; count--)
            read_attribute(file, in);
    }
}

static const char *read_bootstraps(struct class_file *file, struct cursor in) {
    if (file->bootstraps)
        return WHY_MALFORMED;
    file->bootstrap_count = cursor_u16(&in);
    if (!(file->bootstraps = calloc(file->bootstrap_count + 1u, sizeof *file->bootstraps)))
        return WHY_NO_MEMORY;
    for (unsigned i = 0; i < file->bootstrap_count; i++) {
        file->bootstraps[i] = cursor_u16(&in);
        cursor_skip(&in, 2 * (uint64_t)cursor_u16(&in));
    }
    return in.overrun ? WHY_MALFORMED : NULL;
}

static const char *read_class_attributes(struct class_file *file, struct cursor *in) {
    const char *why = NULL;
    for (unsigned count = cursor_u16(in); count && !why && !in->overrun; count--) {
        struct attribute attribute = read_attribute(file, in);
        if (text_is(attribute.name, "SourceFile"))
            file->source = constant_text(file, cursor_u16(&attribute.body));
        else if (text_is(attribute.name, "BootstrapMethods"))
            why = read_bootstraps(file, attribute.body);
    }
    return why ? why : in->overrun || cursor_left(in) ? WHY_MALFORMED : NULL;
}

const char *class_file_read(struct class_file *file, const uint8_t *bytes, size_t size) {
    *file = (struct class_file){.source = NO_TEXT};
    if (size < POOL_OFFSET)
        return WHY_MALFORMED;
    struct cursor in = {.pos = bytes, .end = bytes + size};
    const char *why = read_head(file, &in);
    if (file->version > LAST_VERSION)
        return "newer than Java 26";
    if (why || file->version < FIRST_VERSION)
        return why ? why : WHY_MALFORMED;
    cursor_skip(&in, 2);                             /* the superclass */
    cursor_skip(&in, 2 * (uint64_t)cursor_u16(&in)); /* the interfaces */
    skip_members(file, &in);
    file->methods = in;
    skip_members(file, &in);
    return read_class_attributes(file, &in);
}

void class_file_free(struct class_file *file) {
    free((void *)file->constants);
    free(file->bootstraps);
}

struct class_text rewrite_class_name(const uint8_t *bytes, size_t size) {
    if (size < POOL_OFFSET)
        return NO_TEXT;
    CLEANUP(class_file_free) struct class_file file = {0};
    struct cursor in = {.pos = bytes, .end = bytes + size};
    return read_head(&file, &in) ? NO_TEXT : file.name;
}
