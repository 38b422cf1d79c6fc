#include <stdio.h>
#include <string.h>

#include "format/names.h"
#include "format/tags.h"
#include "format/writer.h"
#include "parse/mapping/table.h"

enum { MAX_INLINED = 64, MAX_CHOICES = 8 };

struct renamer {
    struct mapping *mapping;
    struct catalog *catalog;
    struct map class_by_serial; /* gives the mapping's class */
    struct map inlined_by_id;   /* gives where in `callers` a frame's run starts */
    u64_vec callers;            /* runs of a count and then frame ids */
    struct error *err;
};

static uint32_t class_named(const struct mapping *mapping, const struct map *by, const char *name,
                            size_t length) {
    uint32_t number = interner_find(&mapping->names, name, length);
    return number == NO_NAME ? MAP_MISSING : map_get(by, number);
}

static uint64_t intern(const struct renamer *renamer, const char *text) {
    return text ? catalog_intern(renamer->catalog, text, strlen(text), renamer->err) : 0;
}

/* Of an array class, that of its elements. */
static uint32_t class_of(const struct mapping *mapping, const char *name) {
    return class_named(mapping, &mapping->class_by_short_name, name, strcspn(name, "["));
}

char *mapping_class(const struct mapping *mapping, const char *name, struct error *err) {
    uint32_t cls = mapping && name ? class_of(mapping, name) : MAP_MISSING;
    return cls == MAP_MISSING
               ? NULL
               : allocate_text(err, "%s%s", mapped_name(mapping, mapping->classes.items[cls].name),
                               name + strcspn(name, "["));
}

static bool rename_class(struct renamer *renamer, size_t index) {
    struct mapping *mapping = renamer->mapping;
    struct loaded_class loaded = renamer->catalog->classes.items[index];
    AUTO_FREE char *name = catalog_class_name(renamer->catalog, &loaded, renamer->err);
    AUTO_FREE char *renamed = mapping_class(mapping, name, renamer->err);
    if (!renamed)
        return false;
    renamer->catalog->classes.items[index].name_id = intern(renamer, renamed);
    uint32_t cls = class_of(mapping, name);
    if (!strchr(name, '[') && map_put(&renamer->class_by_serial, loaded.serial, cls, renamer->err))
        map_put(&mapping->class_by_id, loaded.id, cls, renamer->err);
    return true;
}

static const struct mapped_member *member_at(const struct mapping *mapping, uint32_t index) {
    return index == MAP_MISSING ? NULL : &mapping->members.items[index];
}

static const struct mapped_member *first_member(const struct mapping *mapping, uint32_t cls,
                                                const char *name) {
    uint32_t number =
        name && cls != MAP_MISSING ? interner_find(&mapping->names, name, strlen(name)) : NO_NAME;
    return number == NO_NAME
               ? NULL
               : member_at(mapping, map_get(&mapping->member_by_key, (uint64_t)cls << 32 | number));
}

/* Appends the descriptor of a type as Java source spells it. */
static void write_type(struct writer *out, const char *type, size_t length) {
    static const char *const names[] = {"void", "boolean", "char", "float", "double",
                                        "byte", "short",   "int",  "long"};
    for (; length > 2 && type[length - 1] == ']'; length -= 2)
        writer_printf(out, "[");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && memcmp(names[i], type, length) == 0) {
            writer_printf(out, "%c", "VZCFDBSIJ"[i]);
            return;
        }
    }
    writer_printf(out, "L");
    for (size_t i = 0; i < length; i++)
        writer_printf(out, "%c", type[i] == '.' ? '/' : type[i]);
    writer_printf(out, ";");
}

static uint64_t descriptor_of(const struct renamer *renamer, const struct mapped_member *method) {
    CLEANUP(writer_free) struct writer out = {0};
    const char *type = mapped_name(renamer->mapping, method->type);
    writer_printf(&out, "(");
    for (const char *rest = mapped_name(renamer->mapping, method->arguments); *rest;
         rest += *rest == ',') {
        write_type(&out, rest, strcspn(rest, ","));
        rest += strcspn(rest, ",");
    }
    writer_printf(&out, ")");
    write_type(&out, type, strlen(type));
    return error_forward(renamer->err, &out.error)
               ? catalog_intern(renamer->catalog, (char *)out.bytes.items, out.bytes.count,
                                renamer->err)
               : 0;
}

/* The frame's own descriptor, with its classes renamed; 0 if it has none. */
static uint64_t renamed_descriptor(const struct renamer *renamer, uint64_t id) {
    const struct mapping *mapping = renamer->mapping;
    AUTO_FREE char *text = catalog_text(renamer->catalog, id, renamer->err);
    CLEANUP(writer_free) struct writer out = {0};
    for (char *at = text; at && *at; at++) {
        size_t length = *at == 'L' ? strcspn(at, ";") : 0;
        if (!length || !at[length]) {
            writer_bytes(&out, at, 1);
            continue;
        }
        for (size_t i = 1; i < length; i++)
            at[i] = (char)(at[i] == '/' ? '.' : at[i]);
        uint32_t cls = class_named(mapping, &mapping->class_by_short_name, at + 1, length - 1);
        const char *name =
            cls == MAP_MISSING ? at + 1 : mapped_name(mapping, mapping->classes.items[cls].name);
        write_type(&out, name, cls == MAP_MISSING ? length - 1 : strlen(name));
        at += length;
    }
    return out.bytes.count ? catalog_intern(renamer->catalog, (char *)out.bytes.items,
                                            out.bytes.count, renamer->err)
                           : 0;
}

/* Where the mapping names no source file, the outermost class's name is the best guess. */
static uint64_t source_of(const struct renamer *renamer, uint32_t class_name) {
    const struct mapping *mapping = renamer->mapping;
    uint32_t cls = map_get(&mapping->class_by_name, class_name);
    if (cls != MAP_MISSING && mapping->classes.items[cls].source != NO_NAME)
        return intern(renamer, mapped_name(mapping, mapping->classes.items[cls].source));
    const char *name = mapped_name(mapping, class_name);
    name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    AUTO_FREE char *guess = allocate_text(renamer->err, "%.*s.java", (int)strcspn(name, "$"), name);
    return intern(renamer, guess);
}

static struct frame retrace(const struct renamer *renamer, struct frame frame, uint32_t cls,
                            const struct mapped_member *method) {
    const struct mapping *mapping = renamer->mapping;
    const char *own_class = method->cls == NO_NAME ? NULL : mapped_name(mapping, method->cls);
    uint32_t line = (uint32_t)frame.line;
    if (own_class)
        frame.class_serial =
            catalog_class_named(renamer->catalog, own_class, strlen(own_class), renamer->err);
    frame.name_id = intern(renamer, mapped_name(mapping, method->name));
    frame.signature_id = descriptor_of(renamer, method);
    frame.source_id =
        source_of(renamer, own_class ? method->cls : mapping->classes.items[cls].name);
    if (frame.line > 0 && method->last_line && line >= method->first_line &&
        line <= method->last_line)
        frame.line = (int32_t)(method->first_source_line +
                               (method->last_source_line > method->first_source_line
                                    ? line - method->first_line
                                    : 0));
    return frame;
}

static const struct mapped_member *caller_of(const struct mapping *mapping,
                                             const struct mapped_member *method) {
    const struct mapped_member *next = member_at(mapping, method->next);
    return next && next->follows && next->arguments != NO_NAME && method->last_line &&
                   next->first_line == method->first_line && next->last_line == method->last_line
               ? next
               : NULL;
}

static void add_callers(struct renamer *renamer, struct frame frame, uint32_t cls,
                        const struct mapped_member *method) {
    struct catalog *catalog = renamer->catalog;
    size_t start = renamer->callers.count;
    if (!map_put(&renamer->inlined_by_id, frame.id, start, renamer->err) ||
        !VEC_PUSH(renamer->callers, renamer->err, 0))
        return;
    for (int depth = 0; depth < MAX_INLINED && (method = caller_of(renamer->mapping, method));
         depth++) {
        struct frame caller = retrace(renamer, frame, cls, method);
        for (caller.id = (uint64_t)1 << 62 | catalog->frames.count;
             map_get(&catalog->frame_by_id, caller.id) != MAP_MISSING;)
            caller.id++;
        if (catalog_add_frame(catalog, caller, renamer->err) &&
            VEC_PUSH(renamer->callers, renamer->err, caller.id))
            renamer->callers.items[start]++;
    }
}

/* Without a line, the descriptor may tell overloads apart. The rest show as "add|remove". */
static struct frame retrace_without_line(const struct renamer *renamer, struct frame frame,
                                         uint32_t cls, const struct mapped_member *first) {
    const struct mapping *mapping = renamer->mapping;
    const struct mapped_member *choices[MAX_CHOICES];
    uint64_t descriptor = renamed_descriptor(renamer, frame.signature_id);
    size_t count = 0;
    for (int strict = descriptor != 0; strict >= 0 && !count; strict--) {
        for (const struct mapped_member *method = first; method && count < MAX_CHOICES;
             method = member_at(mapping, method->next)) {
            size_t same = 0;
            while (same < count && choices[same]->name != method->name)
                same++;
            if (same == count && method->arguments != NO_NAME && !caller_of(mapping, method) &&
                (!strict || descriptor_of(renamer, method) == descriptor))
                choices[count++] = method;
        }
    }
    if (!count)
        return frame;
    CLEANUP(writer_free) struct writer names = {0};
    for (size_t i = 0; i < count; i++)
        writer_printf(&names, "%s%s", i ? "|" : "", mapped_name(mapping, choices[i]->name));
    frame = retrace(renamer, frame, cls, choices[0]);
    frame.name_id = catalog_intern(renamer->catalog, (char *)names.bytes.items, names.bytes.count,
                                   renamer->err);
    frame.signature_id = descriptor;
    return frame;
}

/* Overloads may share a short name and a range, and then the descriptor decides. */
static const struct mapped_member *method_at_line(const struct renamer *renamer,
                                                  const struct frame *frame,
                                                  const struct mapped_member *method) {
    const struct mapping *mapping = renamer->mapping;
    const struct mapped_member *found = NULL;
    for (; method && frame->line > 0; method = member_at(mapping, method->next)) {
        if (method->arguments == NO_NAME || (uint32_t)frame->line < method->first_line ||
            (uint32_t)frame->line > method->last_line)
            continue;
        const struct mapped_member *innermost = method;
        while (caller_of(mapping, method))
            method = caller_of(mapping, method);
        if (!found ||
            descriptor_of(renamer, method) == renamed_descriptor(renamer, frame->signature_id))
            found = innermost;
    }
    return found;
}

static void rename_frame(struct renamer *renamer, size_t index) {
    struct frame frame = renamer->catalog->frames.items[index];
    uint32_t cls = map_get(&renamer->class_by_serial, frame.class_serial);
    AUTO_FREE char *name =
        cls == MAP_MISSING ? NULL : catalog_text(renamer->catalog, frame.name_id, renamer->err);
    const struct mapped_member *first = first_member(renamer->mapping, cls, name);
    const struct mapped_member *method = method_at_line(renamer, &frame, first);
    if (!name)
        return;
    if (method && caller_of(renamer->mapping, method))
        add_callers(renamer, frame, cls, method);
    frame.source_id = source_of(renamer, renamer->mapping->classes.items[cls].name);
    frame = method ? retrace(renamer, frame, cls, method)
                   : retrace_without_line(renamer, frame, cls, first);
    renamer->catalog->frames.items[index] = frame;
}

static void expand_traces(const struct renamer *renamer) {
    struct catalog *catalog = renamer->catalog;
    u64_vec frames = {0};
    for (size_t i = 0; i < catalog->traces.count; i++) {
        struct trace *trace = &catalog->traces.items[i];
        size_t start = frames.count;
        for (uint32_t d = 0; d < trace->depth; d++) {
            uint64_t id = catalog->trace_frames.items[trace->first_frame + d];
            uint32_t run = map_get(&renamer->inlined_by_id, id);
            (void)VEC_PUSH(frames, renamer->err, id);
            for (uint64_t c = 1; run != MAP_MISSING && c <= renamer->callers.items[run]; c++)
                (void)VEC_PUSH(frames, renamer->err, renamer->callers.items[run + c]);
        }
        trace->first_frame = start;
        trace->depth = (uint32_t)(frames.count - start);
    }
    VEC_FREE(catalog->trace_frames);
    catalog->trace_frames = frames;
}

size_t mapping_apply(struct mapping *mapping, struct catalog *catalog, struct error *err) {
    struct renamer renamer = {mapping, catalog, .err = err};
    size_t known = 0;
    catalog->mapping = mapping;
    for (size_t i = 0; i < catalog->classes.count && !error_is_set(err); i++)
        known += rename_class(&renamer, i);
    map_free(&catalog->class_by_name); /* those were the short names */
    for (size_t i = 0, count = catalog->frames.count; i < count && !error_is_set(err); i++)
        rename_frame(&renamer, i);
    if (renamer.callers.count && !error_is_set(err))
        expand_traces(&renamer);
    map_free(&renamer.class_by_serial);
    map_free(&renamer.inlined_by_id);
    VEC_FREE(renamer.callers);
    return known;
}

static bool has_type(const struct mapping *mapping, const struct mapped_member *field,
                     uint8_t type) {
    uint8_t own = type_named(mapped_name(mapping, field->type));
    return type == (own ? own : TYPE_OBJECT);
}

/* Fields of different types may share a short name. */
uint64_t mapping_field(const struct mapping *mapping, struct catalog *catalog, uint64_t class_id,
                       uint64_t name_id, uint8_t type, struct error *err) {
    uint32_t cls = map_get(&mapping->class_by_id, class_id);
    AUTO_FREE char *name = cls == MAP_MISSING ? NULL : catalog_text(catalog, name_id, err);
    CLEANUP(writer_free) struct writer names = {0};
    for (const struct mapped_member *field = first_member(mapping, cls, name); field;
         field = member_at(mapping, field->next))
        if (field->arguments == NO_NAME && has_type(mapping, field, type))
            writer_printf(&names, "%s%s", names.bytes.count ? "|" : "",
                          mapped_name(mapping, field->name));
    return names.bytes.count
               ? catalog_intern(catalog, (char *)names.bytes.items, names.bytes.count, err)
               : name_id;
}
