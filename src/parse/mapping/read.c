#include <inttypes.h>

#include "base/bytes.h"
#include "parse/input/input.h"
#include "parse/mapping/table.h"
#include "parse/text/line.h"

static uint32_t add_name(struct mapping *mapping, const char *start, const char *end,
                         struct error *err) {
    return interner_add(&mapping->names, start, (size_t)(end - start), err);
}

/* "com.shop.Cart -> a.b:" */
static void read_class(struct mapping *mapping, const char *line, const char *arrow,
                       struct error *err) {
    struct mapped_class cls = {add_name(mapping, line, arrow, err), NO_NAME};
    uint32_t short_name = add_name(mapping, arrow + 4, line + strlen(line) - 1, err);
    if (map_put(&mapping->class_by_short_name, short_name, mapping->classes.count, err) &&
        map_put(&mapping->class_by_name, cls.name, mapping->classes.count, err))
        (void)VEC_PUSH(mapping->classes, err, cls);
}

static uint32_t take_line(const char **text) {
    uint64_t line = 0;
    take_decimal(text, &line);
    return (uint32_t)min_u64(line, INT32_MAX);
}

/* R8 adds JSON in comments, with any quotes or none. This is the text after `key` and its colon. */
static const char *value_after(const char *line, const char *key) {
    const char *at = strstr(line, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "\"': ") : "";
}

static uint32_t add_value(struct mapping *mapping, const char *value, struct error *err) {
    return value[0] ? add_name(mapping, value, value + strcspn(value, "\"'"), err) : NO_NAME;
}

static bool take_word(const char **text, const char *word) {
    size_t length = strlen(word);
    return strncmp(*text, word, length) == 0 && strchr("\"'", (*text)[length]) && take(text, word);
}

/* As major * 100 + minor. R8 calls its next version "experimental". */
static uint32_t read_version(const char *text) {
    uint32_t major = take_line(&text);
    return take(&text, ".") ? major * 100 + take_line(&text) : UINT32_MAX;
}

/* {"1":8,"2":9} */
static void read_call_site(struct mapping *mapping, const char *text, struct error *err) {
    uint64_t member = mapping->members.count - 1;
    while (*(text += strspn(text, "{\"', ")) >= '0' && *text <= '9') {
        uint32_t in_outline = take_line(&text);
        text += strspn(text, "\"': ");
        map_put(&mapping->call_site_lines, member << 32 | in_outline, take_line(&text), err);
    }
}

static void set_notes(struct mapping *mapping, uint64_t identity, struct member_notes notes,
                      struct error *err) {
    uint32_t index = map_get(&mapping->notes_by_identity, identity);
    if (index != MAP_MISSING)
        mapping->notes.items[index] = notes;
    else if (VEC_PUSH(mapping->notes, err, notes))
        map_put(&mapping->notes_by_identity, identity, mapping->notes.count - 1, err);
}

/* A comment that is newer than the file's stated version means nothing. */
static void read_member_comment(struct mapping *mapping, const char *id, const char *line,
                                uint32_t version, struct error *err) {
    const struct mapped_member *member = &mapping->members.items[mapping->members.count - 1];
    struct member_notes notes = notes_of(mapping, member);
    if (version >= 100 && take_word(&id, "synthesized"))
        notes.is_synthesized = true;
    else if (version >= 200 && take_word(&id, "outline"))
        notes.is_outline = true;
    else if (version >= 200 && take_word(&id, "outlineCallsite"))
        read_call_site(mapping, value_after(line, "positions"), err);
    else if (version >= 202 && take_word(&id, "residualsignature"))
        notes.residual = add_value(mapping, value_after(line, "\"signature"), err);
    set_notes(mapping, member->identity, notes, err);
}

struct place {
    uint32_t version;
    bool is_below_member;
};

/* A comment is about the class or member above it. */
static void read_comment(struct mapping *mapping, const char *line, struct place *place,
                         struct error *err) {
    const char *id = value_after(line, "com.android.tools.r8."),
               *file = strstr(line, "sourceFile") ? value_after(line, "fileName") : "";
    struct mapped_class *cls =
        mapping->classes.count ? &mapping->classes.items[mapping->classes.count - 1] : NULL;
    if (take_word(&id, "mapping"))
        place->version = read_version(value_after(line, "version"));
    else if (cls && file[0]) /* R8's name for what it made up is no file's */
        cls->source =
            take_word(&file, "R8$$SyntheticClass") ? NO_NAME : add_value(mapping, file, err);
    else if (place->is_below_member && id[0])
        read_member_comment(mapping, id, line, place->version, err);
    else if (cls && place->version >= 100 && take_word(&id, "synthesized"))
        cls->is_synthesized = true;
}

static bool read_method(struct mapping *mapping, const char *bracket, const char *arrow,
                        struct mapped_member *member, struct error *err) {
    const char *rest = memchr(bracket, ')', (size_t)(arrow - bracket));
    if (!rest)
        return false;
    member->arguments = add_name(mapping, bracket + 1, rest++, err);
    /* Unless it says otherwise, lines are as they were. */
    member->first_source_line = member->first_line;
    member->last_source_line = member->last_line;
    if (take(&rest, ":"))
        member->first_source_line = member->last_source_line = take_line(&rest);
    if (take(&rest, ":"))
        member->last_source_line = take_line(&rest);
    return rest == arrow;
}

static void add_member(struct mapping *mapping, uint32_t short_name, struct mapped_member member,
                       struct error *err) {
    uint64_t key = (uint64_t)(mapping->classes.count - 1) << 32 | short_name;
    uint32_t first = map_get(&mapping->member_by_key, key), own = (uint32_t)mapping->members.count;
    member.identity = hash_bytes(
        (uint64_t[]){key, member.cls, member.name, member.arguments, member.type}, 5 * sizeof key);
    member.next = MAP_MISSING;
    member.last = own;
    member.follows = first != MAP_MISSING && mapping->members.items[first].last + 1 == own;
    if (!VEC_PUSH(mapping->members, err, member))
        return;
    if (first == MAP_MISSING) {
        map_put(&mapping->member_by_key, key, own, err);
        return;
    }
    struct mapped_member *members = mapping->members.items;
    members[members[first].last].next = own;
    members[first].last = own;
}

/* "int count -> a", or "1:3:void com.shop.Cart.add(int):10:12 -> b" with most parts optional. */
static bool read_member(struct mapping *mapping, const char *line, const char *arrow,
                        struct error *err) {
    struct mapped_member member = {
        .cls = NO_NAME, .arguments = NO_NAME, .first_line = take_line(&line)};
    if (take(&line, ":")) {
        member.last_line = take_line(&line);
        take(&line, ":");
    }
    const char *name = line + strcspn(line, " \t");
    if (name >= arrow || !mapping->classes.count)
        return false;
    member.type = add_name(mapping, line, name, err);
    take_blanks(&name);
    const char *bracket = name < arrow ? memchr(name, '(', (size_t)(arrow - name)) : NULL,
               *end = bracket ? bracket : arrow;
    if (name >= end || (bracket && !read_method(mapping, bracket, arrow, &member, err)))
        return false;
    const char *dot = find_last(name, '.', (size_t)(end - name));
    if (dot)
        member.cls = add_name(mapping, name, dot, err);
    member.name = add_name(mapping, dot ? dot + 1 : name, end, err);
    add_member(mapping, add_name(mapping, arrow + 4, arrow + strlen(arrow), err), member, err);
    return true;
}

static void read_lines(struct mapping *mapping, struct reader *reader, struct error *err) {
    CLEANUP(lines_free) struct lines lines = {reader};
    struct place place = {0};
    for (const char *line; !error_is_set(err) && (line = lines_next(&lines, err));) {
        const char *arrow = strstr(line, " -> ");
        bool is_class = arrow && line[strlen(line) - 1] == ':';
        if (line[0] != '#')
            place.is_below_member = !is_class;
        if (lines.is_too_long)
            error_record(err, ERROR_INPUT, "line %" PRIu64 " " LINE_TOO_LONG, lines.number);
        else if (line[0] == '#')
            read_comment(mapping, line, &place, err);
        else if (is_class)
            read_class(mapping, line, arrow, err);
        else if (!arrow || !read_member(mapping, line, arrow, err))
            error_record(err, ERROR_INPUT,
                         "line %" PRIu64 " is not that of a class, field or method", lines.number);
    }
}

struct mapping *mapping_read(const char *path, struct error *err) {
    struct error cause = {0};
    struct input_facts facts = {0};
    struct mapping *mapping = allocate(sizeof *mapping, &cause);
    struct input *input = mapping ? input_open_mapping(path, &cause) : NULL;
    if (input)
        read_lines(mapping, input_reader(input), &cause);
    if (input && !error_is_set(&cause) && input_finish(input, &facts, &cause))
        error_forward(&cause, &facts.damage);
    input_close(input);
    if (!error_is_set(&cause))
        return mapping;
    error_record(err, cause.kind == ERROR_RESOURCES ? ERROR_RESOURCES : ERROR_INPUT,
                 "the mapping %s: %s", path, cause.message);
    mapping_free(mapping);
    return NULL;
}

void mapping_free(struct mapping *mapping) {
    if (!mapping)
        return;
    interner_free(&mapping->names);
    VEC_FREE(mapping->classes);
    VEC_FREE(mapping->members);
    map_free(&mapping->class_by_short_name);
    map_free(&mapping->class_by_name);
    map_free(&mapping->class_by_id);
    map_free(&mapping->member_by_key);
    VEC_FREE(mapping->notes);
    map_free(&mapping->notes_by_identity);
    map_free(&mapping->call_site_lines);
    map_free(&mapping->moved_depths);
    free(mapping);
}
