#include <inttypes.h>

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

/* R8 adds JSON in comments, of which only the source file matters here. */
static void read_comment(struct mapping *mapping, const char *line, struct error *err) {
    const char *name = strstr(line, "sourceFile") ? strstr(line, "fileName") : NULL;
    if (!name || !mapping->classes.count)
        return;
    name += strlen("fileName");
    name += strspn(name, "\"': ");
    mapping->classes.items[mapping->classes.count - 1].source =
        add_name(mapping, name, name + strcspn(name, "\"'"), err);
}

static uint32_t take_line(const char **text) {
    uint64_t line = 0;
    take_decimal(text, &line);
    return (uint32_t)min_u64(line, INT32_MAX);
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
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    if (dot)
        member.cls = add_name(mapping, name, dot, err);
    member.name = add_name(mapping, dot ? dot + 1 : name, end, err);
    add_member(mapping, add_name(mapping, arrow + 4, arrow + strlen(arrow), err), member, err);
    return true;
}

static void read_lines(struct mapping *mapping, struct reader *reader, struct error *err) {
    CLEANUP(lines_free) struct lines lines = {reader};
    for (const char *line; !error_is_set(err) && (line = lines_next(&lines, err));) {
        const char *arrow = strstr(line, " -> ");
        if (line[0] == '#')
            read_comment(mapping, line, err);
        else if (arrow && line[strlen(line) - 1] == ':')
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
    free(mapping);
}
