#include <stdio.h>
#include <string.h>

#include "format/names.h"
#include "format/tags.h"
#include "format/writer.h"
#include "parse/mapping/table.h"

enum { MAX_INLINED = 64, MAX_CHOICES = 8 };

/* What one frame of the dump stands for. */
struct retraced {
    struct frame original;
    const struct mapped_member *method; /* the outermost at its line, or NULL */
    size_t first;                       /* in `frame_ids`, innermost first */
    uint32_t count;
    bool ends_synthesized, is_outline;
};

struct renamer {
    struct mapping *mapping;
    struct catalog *catalog;
    struct map class_by_serial;    /* gives the mapping's class */
    VEC(struct retraced) retraced; /* by the frame's index, and then those at call sites */
    struct map call_sites;         /* a frame's index << 32 | a line, to its place in `retraced` */
    u64_vec frame_ids;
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

/* Whether the method had the frame's descriptor once R8 was done with it. */
static bool has_descriptor(const struct renamer *renamer, const struct mapped_member *method,
                           const struct frame *frame) {
    uint32_t residual = notes_of(renamer->mapping, method).residual;
    return residual == NO_NAME
               ? descriptor_of(renamer, method) == renamed_descriptor(renamer, frame->signature_id)
               : catalog_string_is(renamer->catalog, frame->signature_id,
                                   mapped_name(renamer->mapping, residual));
}

static uint32_t stated_source(const struct mapping *mapping, const char *name, size_t length) {
    uint32_t cls = class_named(mapping, &mapping->class_by_name, name, length);
    return cls == MAP_MISSING ? NO_NAME : mapping->classes.items[cls].source;
}

/* Where the mapping names no source file, the outermost class's file or name is the best guess. */
static uint64_t source_of(const struct renamer *renamer, uint32_t class_name) {
    const struct mapping *mapping = renamer->mapping;
    const char *name = mapped_name(mapping, class_name);
    const char *simple = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    size_t outermost = strcspn(simple, "$");
    uint32_t source = stated_source(mapping, name, strlen(name));
    if (source == NO_NAME)
        source = stated_source(mapping, name, (size_t)(simple - name) + outermost);
    if (source != NO_NAME)
        return intern(renamer, mapped_name(mapping, source));
    AUTO_FREE char *guess = allocate_text(renamer->err, "%.*s.java", (int)outermost, simple);
    return intern(renamer, guess);
}

/* R8 gives a method with one position the range 0:65535, which needs no line to match. */
static bool covers(const struct mapped_member *method, int32_t line) {
    return line > 0 ? (uint32_t)line >= method->first_line && (uint32_t)line <= method->last_line
                    : line != LINE_NATIVE && !method->first_line && method->last_line == UINT16_MAX;
}

static struct frame retrace(const struct renamer *renamer, struct frame frame, uint32_t cls,
                            const struct mapped_member *method) {
    const struct mapping *mapping = renamer->mapping;
    const char *own_class = method->cls == NO_NAME ? NULL : mapped_name(mapping, method->cls);
    uint32_t line = frame.line > 0 ? (uint32_t)frame.line : 0;
    if (own_class)
        frame.class_serial =
            catalog_class_named(renamer->catalog, own_class, strlen(own_class), renamer->err);
    frame.name_id = intern(renamer, mapped_name(mapping, method->name));
    frame.signature_id = descriptor_of(renamer, method);
    frame.source_id =
        source_of(renamer, own_class ? method->cls : mapping->classes.items[cls].name);
    if (covers(method, frame.line))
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

/* In a class that the compiler made up, only methods that it moved there are the program's. */
static bool is_synthesized(const struct mapping *mapping, uint32_t cls,
                           const struct mapped_member *method) {
    return (method && notes_of(mapping, method).is_synthesized) ||
           (mapping->classes.items[cls].is_synthesized && (!method || method->cls == NO_NAME));
}

/* The methods that a frame without a line may be. Its descriptor may tell overloads apart. */
static size_t find_choices(const struct renamer *renamer, const struct frame *frame,
                           const struct mapped_member *first,
                           const struct mapped_member *choices[static MAX_CHOICES]) {
    const struct mapping *mapping = renamer->mapping;
    size_t count = 0;
    for (int strict = frame->signature_id != 0; strict >= 0 && !count; strict--) {
        for (const struct mapped_member *method = first; method && count < MAX_CHOICES;
             method = member_at(mapping, method->next)) {
            size_t same = 0;
            while (same < count && choices[same]->name != method->name)
                same++;
            if (method->arguments == NO_NAME || caller_of(mapping, method) ||
                (strict && !has_descriptor(renamer, method, frame)))
                continue;
            if (same == count)
                choices[count++] = method;
            else if (notes_of(mapping, choices[same]).is_synthesized)
                choices[same] = method; /* a bridge must not hide the method of its name */
        }
    }
    return count;
}

/* Several choices show as "add|remove". Such a frame is made up only if all of them are. */
static struct frame retrace_without_line(const struct renamer *renamer, struct retraced *result,
                                         uint32_t cls, const struct mapped_member *first) {
    const struct mapping *mapping = renamer->mapping;
    const struct mapped_member *choices[MAX_CHOICES];
    struct frame frame = result->original;
    size_t count = find_choices(renamer, &frame, first, choices);
    result->ends_synthesized = count || is_synthesized(mapping, cls, NULL);
    if (!count) {
        frame.source_id = source_of(renamer, mapping->classes.items[cls].name);
        return frame;
    }
    CLEANUP(writer_free) struct writer names = {0};
    for (size_t i = 0; i < count; i++) {
        writer_printf(&names, "%s%s", i ? "|" : "", mapped_name(mapping, choices[i]->name));
        result->ends_synthesized &= is_synthesized(mapping, cls, choices[i]);
    }
    result->method = count == 1 ? choices[0] : NULL;
    bool is_certain = count == 1 && has_descriptor(renamer, choices[0], &frame);
    frame = retrace(renamer, frame, cls, choices[0]);
    frame.name_id = catalog_intern(renamer->catalog, (char *)names.bytes.items, names.bytes.count,
                                   renamer->err);
    if (!is_certain)
        frame.signature_id = renamed_descriptor(renamer, result->original.signature_id);
    return frame;
}

/* Overloads may share a short name and a range, and then the descriptor decides. */
static const struct mapped_member *method_at_line(const struct renamer *renamer,
                                                  const struct frame *frame,
                                                  const struct mapped_member *method) {
    const struct mapping *mapping = renamer->mapping;
    const struct mapped_member *found = NULL;
    for (; method; method = member_at(mapping, method->next)) {
        if (method->arguments == NO_NAME || !covers(method, frame->line))
            continue;
        const struct mapped_member *innermost = method;
        while (caller_of(mapping, method))
            method = caller_of(mapping, method);
        if (!found || has_descriptor(renamer, method, frame))
            found = innermost;
    }
    return found;
}

/* The innermost frame takes the place of the one at `index`, unless that is MAP_MISSING. */
static void add_frame(struct renamer *renamer, struct retraced *result, uint32_t index,
                      struct frame frame) {
    struct catalog *catalog = renamer->catalog;
    if (index != MAP_MISSING && !result->count) {
        catalog->frames.items[index] = frame;
    } else {
        for (frame.id = (uint64_t)1 << 62 | catalog->frames.count;
             map_get(&catalog->frame_by_id, frame.id) != MAP_MISSING;)
            frame.id++;
        catalog_add_frame(catalog, frame, renamer->err);
    }
    result->count += VEC_PUSH(renamer->frame_ids, renamer->err, frame.id);
}

/* Appends to `retraced`. */
static bool retrace_frame(struct renamer *renamer, struct frame frame, uint32_t index) {
    const struct mapping *mapping = renamer->mapping;
    struct retraced result = {frame, .first = renamer->frame_ids.count};
    uint32_t cls = map_get(&renamer->class_by_serial, frame.class_serial);
    AUTO_FREE char *name =
        cls == MAP_MISSING ? NULL : catalog_text(renamer->catalog, frame.name_id, renamer->err);
    const struct mapped_member *first = first_member(mapping, cls, name);
    const struct mapped_member *method = method_at_line(renamer, &frame, first);
    if (!method)
        add_frame(renamer, &result, index,
                  name ? retrace_without_line(renamer, &result, cls, first) : frame);
    for (int depth = 0; method && depth <= MAX_INLINED;
         depth++, method = caller_of(mapping, method)) {
        add_frame(renamer, &result, index, retrace(renamer, frame, cls, method));
        result.method = method;
        result.ends_synthesized = is_synthesized(mapping, cls, method);
    }
    result.is_outline = result.method && notes_of(mapping, result.method).is_outline;
    return VEC_PUSH(renamer->retraced, renamer->err, result);
}

/* The frame that called an outline has a line that stands for the whole call. Its true line depends
 * on the line in the outline. */
static struct retraced at_call_site(struct renamer *renamer, uint32_t index, int32_t outline_line) {
    const struct mapping *mapping = renamer->mapping;
    struct retraced caller = renamer->retraced.items[index];
    if (!caller.method || outline_line <= 0)
        return caller;
    uint64_t member = (uint64_t)(caller.method - mapping->members.items);
    uint32_t line = map_get(&mapping->call_site_lines, member << 32 | (uint32_t)outline_line);
    if (line == MAP_MISSING)
        return caller;
    uint64_t key = (uint64_t)index << 32 | line;
    caller.original.line = (int32_t)line;
    if (map_get(&renamer->call_sites, key) == MAP_MISSING &&
        !(retrace_frame(renamer, caller.original, MAP_MISSING) &&
          map_put(&renamer->call_sites, key, renamer->retraced.count - 1, renamer->err)))
        return caller;
    return renamer->retraced.items[map_get(&renamer->call_sites, key)];
}

/* Locals name frames by their depth, and so do our agent's samples. */
static void note_depth(struct renamer *renamer, const struct trace *trace, uint32_t depth,
                       size_t now) {
    if (now != depth && (trace->thread || renamer->catalog->is_ours))
        map_put(&renamer->mapping->moved_depths, (uint64_t)trace->serial << 32 | depth, now,
                renamer->err);
}

/* Appends the trace's true frames. A made-up one stays only where nothing else would. */
static void rewrite_trace(struct renamer *renamer, struct trace *trace, size_t frame_count,
                          u64_vec *frames) {
    struct catalog *catalog = renamer->catalog;
    size_t start = frames->count;
    int32_t outline_line = 0;
    for (uint32_t d = 0; d < trace->depth && !error_is_set(renamer->err); d++) {
        uint64_t id = catalog->trace_frames.items[trace->first_frame + d];
        uint32_t index = map_get(&catalog->frame_by_id, id);
        note_depth(renamer, trace, d, frames->count - start);
        if (index >= frame_count) {
            outline_line = 0;
            (void)VEC_PUSH(*frames, renamer->err, id);
            continue;
        }
        struct retraced found = at_call_site(renamer, index, outline_line);
        outline_line = found.is_outline ? found.original.line : 0;
        bool is_alone = d + 1 == trace->depth && frames->count == start && found.count == 1;
        uint32_t hidden = (found.ends_synthesized || found.is_outline) && !is_alone;
        for (uint32_t i = 0; i + hidden < found.count; i++)
            (void)VEC_PUSH(*frames, renamer->err, renamer->frame_ids.items[found.first + i]);
    }
    note_depth(renamer, trace, trace->depth, frames->count - start);
    trace->first_frame = start;
    trace->depth = (uint32_t)(frames->count - start);
}

static void retrace_stacks(struct renamer *renamer) {
    struct catalog *catalog = renamer->catalog;
    size_t frame_count = catalog->frames.count;
    for (uint32_t i = 0; i < frame_count && !error_is_set(renamer->err); i++)
        retrace_frame(renamer, catalog->frames.items[i], i);
    u64_vec frames = {0};
    for (size_t i = 0; i < catalog->traces.count; i++)
        rewrite_trace(renamer, &catalog->traces.items[i], frame_count, &frames);
    VEC_FREE(catalog->trace_frames);
    catalog->trace_frames = frames;
}

uint32_t mapping_depth(const struct mapping *mapping, uint32_t trace, uint32_t depth) {
    uint32_t moved = map_get(&mapping->moved_depths, (uint64_t)trace << 32 | depth);
    return moved == MAP_MISSING ? depth : moved;
}

size_t mapping_apply(struct mapping *mapping, struct catalog *catalog, struct error *err) {
    struct renamer renamer = {mapping, catalog, .err = err};
    size_t known = 0;
    catalog->mapping = mapping;
    for (size_t i = 0; i < catalog->classes.count && !error_is_set(err); i++)
        known += rename_class(&renamer, i);
    map_free(&catalog->class_by_name); /* those were the short names */
    retrace_stacks(&renamer);
    map_free(&renamer.class_by_serial);
    map_free(&renamer.call_sites);
    VEC_FREE(renamer.retraced);
    VEC_FREE(renamer.frame_ids);
    return known;
}

static bool has_type(const struct mapping *mapping, const struct mapped_member *field,
                     uint8_t type) {
    static const char letters[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = 'Z', 'C', 'F', 'D', 'B', 'S', 'I', 'J'};
    uint32_t residual = notes_of(mapping, field).residual;
    if (residual != NO_NAME) { /* an enum may have become an int */
        char letter = mapped_name(mapping, residual)[0];
        return type == TYPE_OBJECT ? letter == 'L' || letter == '['
                                   : type < TYPE_LIMIT && letter == letters[type];
    }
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
