#include "report/wording.h"

#include <string.h>

#include "base/units.h"
#include "format/writer.h"

enum { MAX_PATH_LINES = 40 };

static const struct link_words {
    const char *kind;
    const char *field;    /* where the link has no field's name for that */
    const char *name_key; /* what its name is */
    const char *words;    /* where it has no name */
} link_words[] = {
    [LINK_ROOT] = {"root", NULL, "root", "root"},
    [LINK_LOADER_ROOT] = {"built_in_loader", NULL, NULL, "root (built-in loader)"},
    [LINK_FIELD] = {"field", NULL, "field"},
    [LINK_STATIC] = {"static", NULL, "field"},
    [LINK_LOCAL] = {"local", "<local>", "frame", "a local"},
    [LINK_ITEM] = {"item", "[]", NULL, "[…]"},
    [LINK_KEY] = {"key", "[key]"},
    [LINK_VALUE] = {"value", "[value]"},
    [LINK_OF_JVM] = {"jvm", NULL, "field"},
    [LINK_STALE_ENTRY] = {"stale_entry", NULL, NULL, "a stale thread-local entry"},
};

static json_t *add_link(json_t *object, const struct link *link) {
    const struct link_words *words = &link_words[link->kind];
    json_with(object, JSON_MEMBERS({"field", json_string(words->field)},
                                   {"kind", json_string(words->kind)}));
    if (link->name)
        json_object_set_new(object, words->name_key, json_string(link->name));
    if (link->declared_by)
        json_object_set_new(object, "declared_by", json_string(link->declared_by));
    return object;
}

json_t *link_as_json(const struct link *link) {
    return link ? add_link(json_object(), link) : NULL;
}

static json_t *root_in_words(const char *kind) {
    char words[64];
    snprintf(words, sizeof words, "root (%s)", kind);
    for (char *at; (at = strchr(words, '_'));)
        *at = ' ';
    return json_string(words);
}

json_t *link_in_words(const json_t *link) {
    const char *kind = text_at(link, "kind"), *field = text_at(link, "field");
    if (text_at(link, "declared_by") && field)
        return json_sprintf("%s.%s", text_at(link, "declared_by"), field);
    if (text_at(link, "frame"))
        return json_sprintf("a local of %s", text_at(link, "frame"));
    if (text_at(link, "root"))
        return root_in_words(text_at(link, "root"));
    for (size_t i = 0; kind && i < COUNT_OF(link_words); i++)
        if (link_words[i].words && strcmp(link_words[i].kind, kind) == 0)
            return json_string(link_words[i].words);
    return json_string(field);
}

json_t *words_of_link(const struct link *link) {
    json_auto_t *json = link_as_json(link);
    return link_in_words(json);
}

json_t *with_holder(json_t *row, const struct link *owner, const char *otherwise) {
    json_t *link = link_as_json(owner), *words = link_in_words(link);
    return json_with(
        row, JSON_MEMBERS({"held_by", link}, {"holder", words},
                          {"shown_holder", words ? json_copy(words) : json_string(otherwise)}));
}

json_t *steps_as_json(struct analysis *analysis, const struct path *path) {
    struct objects *objects = analysis->objects;
    json_t *steps = json_array();
    for (size_t i = 0; i < path->steps.count && objects_ok(objects); i++) {
        const struct step *step = &path->steps.items[i];
        AUTO_FREE char *label = object_label(objects, step->node);
        json_t *json =
            JSON_OBJECT({"id", json_id_of(objects, step->node)}, {"class", json_string(label)});
        json_array_append_new(steps,
                              json_with(add_link(json, step->link),
                                        JSON_MEMBERS({"folded", json_count(step->folded)},
                                                     {"chain", json_boolean(step->is_chain)})));
        if (rule_of(objects, step->node, ROLE_THREAD))
            json_object_set_new(json, "thread",
                                json_string(name_of_thread(&analysis->tables, step->node, NULL)));
    }
    return steps;
}

/* Of a very long path, the end says most. */
json_t *add_path_lines(json_t *lines, const json_t *steps, const char *indent) {
    size_t count = json_array_size(steps), first = count - min_u64(count, MAX_PATH_LINES);
    if (first)
        json_array_append_new(lines, json_sprintf("%s…", indent));
    for (size_t i = first; i < count; i++) {
        const json_t *step = json_array_get(steps, i);
        json_auto_t *link = link_in_words(step),
                    *thread = indent[0] && text_at(step, "thread")
                                  ? json_sprintf(" \"%s\"", text_at(step, "thread"))
                                  : NULL;
        if (link && text_at(step, "class"))
            json_array_append_new(
                lines,
                json_sprintf("%s%s → %s%s%s", indent, json_string_value(link),
                             text_at(step, "class"), thread ? json_string_value(thread) : "",
                             json_is_true(json_object_get(step, "chain")) ? " (a chain)" : ""));
    }
    return lines;
}

json_t *with_path(json_t *row, struct analysis *analysis, const struct path *path) {
    json_t *steps = steps_as_json(analysis, path);
    return json_with(
        row, JSON_MEMBERS({"path", add_path_lines(json_array(), steps, "")}, {"steps", steps}));
}

json_t *contents_as_json(const struct share *shares, size_t count, bool with_bytes) {
    json_t *contents = json_array();
    for (const struct share *share = shares; share < shares + count && share->objects; share++)
        json_array_append_new(contents,
                              JSON_OBJECT({"class", json_string(share->class_name)},
                                          {"objects", json_count(share->objects)},
                                          {with_bytes ? "bytes" : NULL,
                                           with_bytes ? json_count(share->bytes) : NULL}));
    return contents;
}

json_t *contents_in_words(const json_t *contents) {
    json_t *parts = json_array();
    for (size_t i = 0; i < json_array_size(contents); i++) {
        const json_t *share = json_array_get(contents, i);
        bool has_bytes = json_object_get(share, "bytes");
        json_array_append_new(
            parts, json_sprintf("%s %s%s%s%s", units_count(integer_at(share, "objects")).text,
                                text_at(share, "class"), has_bytes ? " (" : "",
                                has_bytes ? units_bytes(integer_at(share, "bytes")).text : "",
                                has_bytes ? ")" : ""));
    }
    return joined(parts, ", ");
}

json_t *joined(json_t *texts, const char *separator) {
    CLEANUP(writer_free) struct writer all = {0};
    for (size_t i = 0; i < json_array_size(texts); i++)
        writer_printf(&all, "%s%s", i ? separator : "",
                      json_string_value(json_array_get(texts, i)));
    json_decref(texts);
    return all.bytes.count ? json_stringn((const char *)all.bytes.items, all.bytes.count) : NULL;
}

json_t *shell_word(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/";
    CLEANUP(writer_free) struct writer word = {0};
    const char *quote = text[0] && !text[strspn(text, plain)] ? "" : "'";
    writer_printf(&word, "%s", quote);
    for (; *text; text++)
        writer_printf(&word, *text == '\'' ? "'\\%c'" : "%c", *text);
    writer_printf(&word, "%s", quote);
    return report_text((const char *)word.bytes.items, &word.error);
}

/* A file whose name starts with a dash would be taken for a flag. */
json_t *next_command(const struct request *request, const char *flags) {
    json_t *words = json_array();
    json_array_append_new(words, json_sprintf("hprof-report %s", flags ? flags : ""));
    for (size_t i = 0; request->file_flags && request->file_flags[i]; i++)
        json_array_append_new(words, shell_word(request->file_flags[i]));
    if (request->file && request->file[0] == '-')
        json_array_append_new(words, json_string("--"));
    if (request->file)
        json_array_append_new(words, shell_word(request->file));
    return joined(words, " ");
}
