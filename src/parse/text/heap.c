/* The HEAP DUMP of a text file. It lists only the references that are set, so a class's fields are
 * learnt from its instances, inherited ones too, and the classes are passed on last. */
#include <inttypes.h>

#include "format/names.h"
#include "parse/text/text.h"

enum { USUAL_ARRAY_BASE = 16, MAX_NAMESAKES = 255 };

struct text_class {
    struct class_record record;
    VEC(struct field) constants, statics, fields;
    bool is_dumped;
};

struct text_slot {
    uint32_t slot;
    uint64_t used_by; /* the object that had it last; a field that is hidden has the same name */
};

enum holder { HOLDER_NONE, HOLDER_CLASS, HOLDER_INSTANCE, HOLDER_ARRAY };

struct text_heap {
    VEC(struct text_class) classes;
    struct map class_by_id, slot_by_key;
    struct interner field_names;
    VEC(struct text_slot) slots;
    uint64_t objects, start_offset;
    enum holder holder; /* of the next references */
    uint32_t holder_class;
};

static const struct heap_visitor *visitor_of(const struct text_parser *text) {
    return text->parser->request->visitor;
}

void begin_text_heap(struct text_parser *text) {
    if (parser_begin_snapshot(text->parser) && parser_is_chosen(text->parser))
        text->heap = allocate(sizeof *text->heap, text->err);
    if (text->heap)
        text->heap->start_offset = reader_offset(text->parser->reader);
}

/* MAP_MISSING on failure. */
static uint32_t class_with_id(struct text_parser *text, uint64_t id, const char *name,
                              const char *name_end) {
    struct text_heap *heap = text->heap;
    uint32_t index = map_get(&heap->class_by_id, id);
    if (index != MAP_MISSING)
        return index;
    bool ok =
        catalog_add_named_class(text->catalog, id, name, (size_t)(name_end - name), text->err) &&
        map_put(&heap->class_by_id, id, heap->classes.count, text->err) &&
        VEC_PUSH(heap->classes, text->err, (struct text_class){.record.id = id});
    return ok ? (uint32_t)heap->classes.count - 1 : MAP_MISSING;
}

static bool read_root(struct text_parser *text, const char *line) {
    static const struct {
        const char *kind;
        uint8_t tag;
    } kinds[] = {{"thread>", SUB_ROOT_THREAD},
                 {"JNI global ref>", SUB_ROOT_JNI_GLOBAL},
                 {"JNI local ref>", SUB_ROOT_JNI_LOCAL},
                 {"Java stack>", SUB_ROOT_JAVA_FRAME},
                 {"thread block>", SUB_ROOT_THREAD_BLOCK},
                 {"native stack>", SUB_ROOT_NATIVE_STACK},
                 {"system class>", SUB_ROOT_STICKY_CLASS},
                 {"busy monitor>", SUB_ROOT_MONITOR}};
    struct root_record root = {.tag = SUB_ROOT_UNKNOWN, .frame = -1, .offset = text->lines.number};
    if (!take_hex(&line, &root.id) || !take(&line, " (kind=<"))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds) && root.tag == SUB_ROOT_UNKNOWN; i++)
        if (take(&line, kinds[i].kind))
            root.tag = kinds[i].tag;
    root.has_thread = root.tag == SUB_ROOT_THREAD || strncmp(line, ", thread=", 9) == 0;
    root.thread = root.has_thread ? (uint32_t)decimal_after(line, "=") : 0;
    root.trace = root.tag == SUB_ROOT_THREAD ? (uint32_t)decimal_after(line, "trace=") : 0;
    if (root.has_thread && strstr(line, "frame=") && !strstr(line, "frame=-"))
        root.frame = (int32_t)decimal_after(line, "frame=");
    text->heap->holder = HOLDER_NONE;
    parser_visit_root(text->parser, &root);
    return true;
}

static bool read_class(struct text_parser *text, const char *line) {
    uint64_t id;
    const char *end = strstr(line, ", trace=");
    if (!take_hex(&line, &id) || !take(&line, " (name=") || !end || end < line)
        return false;
    uint32_t index = text->heap->holder_class = class_with_id(text, id, line, end);
    if (index == MAP_MISSING)
        return true;
    struct text_class *cls = &text->heap->classes.items[index];
    text->heap->holder = cls->is_dumped ? HOLDER_NONE : HOLDER_CLASS;
    cls->is_dumped = true;
    cls->record.offset = text->lines.number;
    return true;
}

/* JVMTI gives the array's type, "char[]", and JVMPI the element's. */
static uint8_t primitive_type(const char *name) {
    for (unsigned type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++) {
        const char *rest = name;
        if (take(&rest, type_name(type)) && (take(&rest, "[])") || take(&rest, ")")))
            return (uint8_t)type;
    }
    return 0;
}

static bool read_object(struct text_parser *text, const char *line, bool is_array) {
    struct text_heap *heap = text->heap;
    struct object_record record = {.offset = text->lines.number};
    uint64_t bytes, trace, length = 0;
    heap->holder = HOLDER_NONE;
    if (!take_hex(&line, &record.id) || !take(&line, " (sz=") || !take_decimal(&line, &bytes) ||
        !take(&line, ", trace=") || !take_decimal(&line, &trace) ||
        (is_array ? !take(&line, ", nelems=") || !take_decimal(&line, &length) ||
                        !take(&line, ", elem type=")
                  : !take(&line, ", class=")))
        return false;
    const char *at = strrchr(line, '@'), *id = at ? at + 1 : "";
    if (at ? !take_hex(&id, &record.class_id) || *id != ')'
           : !is_array || !(record.element_type = primitive_type(line)))
        return false;
    if (at && (heap->holder_class = class_with_id(text, record.class_id, line, at)) == MAP_MISSING)
        return true;
    if (at && is_array) {
        record.element_type = TYPE_OBJECT;
        record.names_element = at[-1] != ']';
    } else if (is_array && bytes == length * type_width(record.element_type, 0)) {
        bytes += USUAL_ARRAY_BASE; /* the original agent leaves the header out */
    }
    record.trace = (uint32_t)trace;
    record.length = (uint32_t)length;
    record.stated_words = (uint32_t)min_u64(max_u64((bytes + 7) / 8, 1), UINT32_MAX);
    heap->holder = !at ? HOLDER_NONE : is_array ? HOLDER_ARRAY : HOLDER_INSTANCE;
    heap->objects++;
    visitor_of(text)->object(text->parser->request->self, &record, text->err);
    return true;
}

static uint32_t slot_of(struct text_parser *text, const char *name, size_t length) {
    struct text_heap *heap = text->heap;
    struct text_class *cls = &heap->classes.items[heap->holder_class];
    uint64_t number = interner_add(&heap->field_names, name, length, text->err);
    uint64_t key = ((uint64_t)heap->holder_class << 28 | (number & 0xFFFFFFF)) << 8;
    uint32_t index;
    while ((index = map_get(&heap->slot_by_key, key)) != MAP_MISSING &&
           heap->slots.items[index].used_by == heap->objects && (key & 0xFF) < MAX_NAMESAKES)
        key++;
    if (index == MAP_MISSING) {
        struct field field = {.name_id = catalog_intern(text->catalog, name, length, text->err),
                              .type = TYPE_OBJECT};
        index = (uint32_t)heap->slots.count;
        if (!VEC_PUSH(heap->slots, text->err, (struct text_slot){(uint32_t)cls->fields.count}) ||
            !VEC_PUSH(cls->fields, text->err, field) ||
            !map_put(&heap->slot_by_key, key, index, text->err))
            return 0;
    }
    heap->slots.items[index].used_by = heap->objects;
    return heap->slots.items[index].slot;
}

static bool read_class_member(struct text_parser *text, const char *name, const char *end,
                              uint64_t id) {
    struct text_class *cls = &text->heap->classes.items[text->heap->holder_class];
    struct field field = {.value = id, .type = TYPE_OBJECT};
    if (take(&name, "static") && take_blanks(&name) && name < end) {
        field.name_id = catalog_intern(text->catalog, name, (size_t)(end - name), text->err);
        (void)VEC_PUSH(cls->statics, text->err, field);
    } else if (take(&name, "constant")) {
        (void)VEC_PUSH(cls->constants, text->err, field);
    } else if (take(&name, "super")) {
        cls->record.super_id = id;
    } else if (take(&name, "loader")) {
        cls->record.loader_id = id;
    } else if (take(&name, "signers")) {
        cls->record.signers_id = id;
    } else if (take(&name, "domain")) {
        cls->record.domain_id = id;
    } else {
        return false;
    }
    return true;
}

/* A name or an index, white space, and an id. */
static bool read_reference(struct text_parser *text, const char *line) {
    const char *end = line + strlen(line), *digits = end;
    while (digits > line && !is_blank(digits[-1]) && digits[-1] != ']')
        digits--;
    const char *name_end = digits;
    while (name_end > line && is_blank(name_end[-1]))
        name_end--;
    uint64_t id, slot = 0;
    if (name_end == line || !take_hex(&digits, &id) || digits != end)
        return false;
    if (text->heap->holder == HOLDER_CLASS)
        return read_class_member(text, line, name_end, id);
    if (text->heap->holder == HOLDER_INSTANCE)
        slot = slot_of(text, line, (size_t)(name_end - line));
    else if (text->heap->holder == HOLDER_NONE || !take(&line, "[") || !take_decimal(&line, &slot))
        return text->heap->holder == HOLDER_NONE;
    id = AS_BIG_ENDIAN(64, id);
    if (visitor_of(text)->elements)
        visitor_of(text)->elements(text->parser->request->self, (uint32_t)slot,
                                   (const uint8_t *)&id, 1, text->err);
    return true;
}

/* A healthy JVMPI file can list a third fewer than it claims, so this is no error. */
static void check_object_count(struct text_parser *text) {
    uint64_t objects = text->heap ? text->heap->objects : text->total;
    if (objects < text->total)
        findings_add(text->catalog->findings, FINDING_CUT_OFF, text->section_line, 1,
                     "HEAP DUMP claims %" PRIu64 " objects and lists %" PRIu64, text->total,
                     objects);
}

bool read_heap_line(struct text_parser *text, const char *line) {
    if (line[0] == 'H' && take(&line, "HEAP DUMP END")) {
        check_object_count(text);
        end_text_heap(text);
        text->section = IN_NONE;
        return true;
    }
    if (!text->heap)
        return !line_opens_section(line);
    bool is_record = line[strlen(line) - 1] == ')';
    if (is_record && (take(&line, "OBJ ") || take(&line, "ARR ")))
        return read_object(text, line, line[-2] == 'R');
    if (is_record && take(&line, "CLS "))
        return read_class(text, line);
    if (is_record && take(&line, "ROOT "))
        return read_root(text, line);
    if (!strstr(line, " BEGIN (") && read_reference(text, line)) /* a year passes for an id */
        return true;
    if (strchr(line, '(')) /* a garbled object's references must not go to the one before */
        text->heap->holder = HOLDER_NONE;
    return false;
}

static void pass_on_class(struct text_parser *text, struct text_class *cls) {
    struct parser *parser = text->parser;
    cls->record.constant_count = (uint32_t)cls->constants.count;
    cls->record.static_count = (uint32_t)cls->statics.count;
    cls->record.field_count = (uint32_t)cls->fields.count;
    parser->members.count = 0;
    for (size_t i = 0; i < cls->constants.count; i++)
        (void)VEC_PUSH(parser->members, text->err, cls->constants.items[i]);
    for (size_t i = 0; i < cls->statics.count; i++)
        (void)VEC_PUSH(parser->members, text->err, cls->statics.items[i]);
    for (size_t i = 0; i < cls->fields.count; i++)
        (void)VEC_PUSH(parser->members, text->err, cls->fields.items[i]);
    cls->record.members = parser->members.items;
    if (!error_is_set(text->err) && (cls->is_dumped || cls->fields.count))
        visitor_of(text)->class_dump(parser->request->self, &cls->record, text->err);
    VEC_FREE(cls->constants);
    VEC_FREE(cls->statics);
    VEC_FREE(cls->fields);
}

void end_text_heap(struct text_parser *text) {
    struct text_heap *heap = text->heap;
    text->parser->object_bytes =
        heap ? reader_offset(text->parser->reader) - heap->start_offset : 0;
    parser_end_snapshot(text->parser);
    if (!heap)
        return;
    for (size_t i = 0; i < heap->classes.count; i++)
        pass_on_class(text, &heap->classes.items[i]);
    VEC_FREE(heap->classes);
    VEC_FREE(heap->slots);
    map_free(&heap->class_by_id);
    map_free(&heap->slot_by_key);
    interner_free(&heap->field_names);
    free(heap);
    text->heap = NULL;
}
