#include "report/object_rows.h"

#include "base/pattern.h"
#include "base/units.h"
#include "report/value_text.h"
#include "report/wording.h"
#include "sql/vtab.h"

uint32_t node_or_refuse(struct objects *objects, const char *text) {
    uint32_t node = node_in_text(objects, text);
    if (!node)
        error_record(&objects->error, ERROR_INPUT, "no object has the id %s", text);
    return node;
}

bool id_named(struct objects *objects, const char *text, uint64_t *id) {
    const struct object_class *best = NULL;
    if (!text || id_in_text(text, id))
        return text != NULL;
    for (uint32_t i = 0; i < objects->class_count; i++) {
        const struct object_class *cls = &objects->classes[i];
        if (cls->is_listed && strcmp(cls->name, text) == 0 && (!best || cls->bytes > best->bytes))
            best = cls;
    }
    *id = best ? best->id : 0;
    return best != NULL;
}

json_t *json_text_in(struct objects *objects, sqlite3_stmt *row, int column) {
    return sql_column_text(row, column) ? report_text(sql_column_text(row, column), &objects->error)
                                        : NULL;
}

json_t *json_retained(struct objects *objects, uint32_t node) {
    return node && objects->has_roots ? json_count(retained_by(objects, node)) : NULL;
}

json_t *json_percent(uint64_t part, uint64_t whole) {
    return whole ? json_real(__builtin_floor(1e5 * (double)part / (double)whole + 0.5) / 1e3)
                 : NULL;
}

uint64_t live_bytes_of(struct objects *objects) {
    int64_t total = 0;
    sql_read_int(objects->db,
                 "SELECT sum(bytes) FROM main.reachability WHERE name != 'unreachable'", &total,
                 &objects->error);
    return (uint64_t)total;
}

/* Only where it takes no counting. */
static json_t *items_of(struct objects *objects, uint32_t node) {
    struct array array =
        class_of(objects, node)->is_array ? array_of(objects, node) : (struct array){0};
    int64_t count = array.type ? array.length : collection_count(objects, node);
    return count < 0 ? NULL : json_integer(count);
}

json_t *with_object(json_t *row, const struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    struct object_class *described = class_described_by(objects, node),
                        *cls = class_of(objects, node);
    const char *thread = rule_of(objects, node, ROLE_THREAD)
                             ? name_of_thread(&listing->analysis->tables, node, NULL)
                             : NULL;
    json_t *items = items_of(objects, node);
    bool has_value = listing->request->shows_values && !described &&
                     (!items || primitive_elements_of(cls) == TYPE_CHAR);
    return json_with(
        row,
        JSON_MEMBERS(
            {"id", json_id_of(objects, node)}, {"class", json_string(cls->name)},
            {"class_object", json_string(described ? described->name : NULL)},
            {"thread", json_string(thread)}, {"items", items},
            {"application", json_boolean(is_application(objects, described ? described : cls))},
            {"value", has_value ? value_summary(objects, value_of_node(node)) : NULL}));
}

json_t *with_label(json_t *row) {
    const char *described = text_at(row, "class_object"), *thread = text_at(row, "thread"),
               *holder = text_at(row, "holder");
    int64_t items = integer_at(row, "items");
    json_t *words = json_array();
    json_array_append_new(words, described ? json_sprintf("class %s", described)
                                           : json_string(text_at(row, "class")));
    if (thread)
        json_array_append_new(words, json_sprintf("\"%s\"", thread));
    if (json_is_integer(json_object_get(row, "items")))
        json_array_append_new(
            words, json_sprintf("(%s item%s)", units_count(items).text, items == 1 ? "" : "s"));
    if (holder)
        json_array_append_new(words, json_sprintf("(held by %s)", holder));
    return json_with(row, JSON_MEMBERS({"label", joined(words, " ")}));
}

bool passes_class_filter(const struct listing *listing, uint32_t node) {
    const char *pattern = listing->request->filters[FILTER_CLASS];
    if (!pattern || pattern_matches(pattern, class_of(listing->objects, node)->name))
        return true;
    const struct object_class *described = class_described_by(listing->objects, node);
    return described && pattern_matches(pattern, described->name);
}

json_t *near_holder_of(struct analysis *analysis, uint32_t node) {
    enum { MAX_STEPS = 8 };
    struct objects *objects = analysis->objects;
    uint32_t above;
    for (int i = 0; i < MAX_STEPS && (above = path_parent_of(objects, node)); i++, node = above) {
        if (is_part(objects, class_of(objects, above)))
            continue;
        const struct link *link = link_of_edge(analysis, edge_between(objects, above, node));
        if (link_owns(link))
            return words_of_link(link);
    }
    return NULL;
}
