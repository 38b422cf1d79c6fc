/* One object: what it is, what is in it, what holds it, and what it keeps alive. The offset and the
 * limit apply to each section by itself, and the short sections are always whole. */
#include <inttypes.h>

#include "analysis/level.h"
#include "report/entry_rows.h"
#include "report/object_rows.h"
#include "report/reports/reports.h"
#include "report/value_text.h"

/* As SQL spells it; NULL for NaN, as there. */
static json_t *number_text(struct value value) {
    struct sql_value number = primitive_for_sql(value);
    char text[40];
    if (value.type <= TYPE_OBJECT || __builtin_isnan(number.real))
        return NULL;
    return number.type == SQLITE_FLOAT
               ? json_string(sqlite3_snprintf(sizeof text, text, "%!.15g", number.real))
               : json_sprintf("%" PRId64, number.integer);
}

static json_t *string_text(struct objects *objects, uint32_t node) {
    AUTO_FREE char *text = string_of(objects, node, 2 * SHOWN_CHARS + 2);
    size_t end = 0;
    for (int chars = 0; text && text[end]; end++)
        if ((text[end] & 0xC0) != 0x80 && ++chars > SHOWN_CHARS)
            break;
    return text ? json_sprintf("%.*s%s", (int)end, text, text[end] ? "…" : "") : NULL;
}

static json_t *length_of(struct objects *objects, uint32_t node) {
    if (class_of(objects, node)->is_array)
        return json_count(array_of(objects, node).length);
    return collection_is_readable(objects, node) ? json_count(collection_size(objects, node))
                                                 : NULL;
}

/* `value` keeps the forms that programs rely on, while `text` is for people. */
static json_t *plain_value(struct objects *objects, struct value value, const json_t *items) {
    if (!value.node)
        return value.type > TYPE_OBJECT ? number_text(value) : NULL;
    json_t *text = string_text(objects, value.node);
    text = text ? text : number_text(role_value(objects, value.node, ROLE_BOX, FIELD_VALUE));
    return text || !items ? text : json_sprintf("%lld items", json_integer_value(items));
}

/* Takes `name`. */
static json_t *row_of(struct objects *objects, const char *section, json_t *name,
                      struct value value) {
    uint32_t node = value.node;
    AUTO_FREE char *label = node ? object_label(objects, node) : NULL;
    json_t *items = length_of(objects, node), *plain = plain_value(objects, value, items);
    return JSON_OBJECT(
        {"section", json_string(section)}, {"name", name}, {"id", json_id_of(objects, node)},
        {"bytes", node ? json_count(bytes_of(objects, node)) : NULL},
        {"retained_bytes", json_retained(objects, node)}, {"class", json_string(label)},
        {"value", plain || node ? plain : json_string("null")}, {"items", items},
        {"text",
         class_described_by(objects, node) ? NULL : value_text(objects, value, SHOWN_CHARS)});
}

static void add_value(struct listing *listing, const char *section, const char *name,
                      struct value value) {
    listing_add(listing, row_of(listing->objects, section, json_string(name), value));
}

/* Puts `text`, which it takes, in place of what the row's object has to say. */
static json_t *with_text(struct objects *objects, json_t *row, uint32_t node, json_t *text) {
    if (text)
        json_object_set(row, "value", text);
    if (text && !class_described_by(objects, node))
        json_object_set(row, "text", text);
    json_decref(text);
    return row;
}

/* Counts a section of so many rows, and returns the positions of those on the page. */
static struct span page_of(struct listing *listing, uint64_t count) {
    listing->total += (int64_t)count;
    return (struct span){(uint64_t)listing->first, min_u64(count, (uint64_t)listing->end)};
}

/* The same for a section whose length is not known beforehand. */
static bool is_on_page(struct listing *listing, int64_t *position) {
    listing->total++;
    return (*position)++ >= listing->first && *position <= listing->end;
}

static void list_fields(struct listing *listing, uint32_t node, bool shows_insides) {
    struct objects *objects = listing->objects;
    struct field_list fields = fields_in(objects, node);
    const char *section = class_described_by(objects, node) ? "static" : "field";
    for (const struct object_field *field = fields.items;
         fields.count && field < fields.items + fields.count && objects_ok(objects); field++) {
        if (!shows_insides && tier_of_name(objects, field->declared_by->name) != TIER_APPLICATION)
            continue;
        listing->total++;
        add_value(listing, section, field->name, value_of_field(objects, node, field));
    }
}

static void add_element(void *context, uint64_t position, struct entry entry) {
    struct listing *listing = context;
    listing_add(listing, row_of(listing->objects, "element",
                                json_sprintf("[%" PRIu64 "]", position), entry_value(entry)));
}

static void add_entry(void *context, uint64_t position, struct entry entry) {
    struct listing *listing = context;
    struct objects *objects = listing->objects;
    json_t *name = entry_key_text(objects, entry);
    name = name ? name : json_id_of(objects, entry.key);
    name = name ? name : json_sprintf("[%" PRIu64 "]", position);
    json_t *row = row_of(objects, "entry", name, (struct value){.node = entry.value});
    listing_add(listing,
                with_text(objects, row, entry.value, value_summary(objects, entry_value(entry))));
}

/* A record that repeats an id is no object, so in such a file each holder has to be looked at. */
static void list_holders(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    struct span all = referrers_of(objects, node);
    uint64_t count = all.end - all.next;
    struct span page = objects->has_repeats ? (struct span){0, count} : page_of(listing, count);
    struct span span = {all.next + page.next, all.next + page.end};
    int64_t position = 0;
    char buffer[16];
    for (struct edge edge = {0}; next_referrer(objects, &span, &edge);)
        if (!objects->has_repeats ||
            (class_of(objects, edge.holder)->is_listed && is_on_page(listing, &position)))
            add_value(listing, "holder", edge_name(objects, edge, buffer),
                      value_of_node(edge.holder));
}

static void list_roots(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    int64_t position = 0;
    FOR_EACH_ROW (root, objects,
                  "SELECT DISTINCT kind, thread.object_id, name FROM main.root"
                  " LEFT JOIN main.thread ON serial = thread_serial WHERE root.object_id = ?",
                  sql_int(id_of(objects, node))) {
        if (!is_on_page(listing, &position))
            continue;
        uint64_t id = sql_column_u64(root, 1);
        uint32_t thread = id ? node_of(objects, id) : NO_NODE;
        json_t *row =
            row_of(objects, "root", json_text_in(objects, root, 0), (struct value){.node = thread});
        json_with(row, JSON_MEMBERS({"id", json_id(id)}, {"value", NULL}));
        listing_add(listing, with_text(objects, row, thread, json_text_in(objects, root, 2)));
    }
}

static void list_retained(struct listing *listing, uint32_t node) {
    uint32_t count;
    const uint32_t *children = children_by_size(listing->objects, node, &count);
    for (struct span page = page_of(listing, count);
         page.next < page.end && objects_ok(listing->objects); page.next++)
        add_value(listing, "retains", NULL, value_of_node(children[page.next]));
}

static void list_allocation(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    int64_t position = 0;
    FOR_EACH_ROW (frame, objects,
                  "SELECT text FROM main.stack WHERE trace_serial = ? ORDER BY depth",
                  sql_id(stored(objects, COLUMN_TRACE, node)))
        if (is_on_page(listing, &position))
            listing_add(listing,
                        with_text(objects, row_of(objects, "allocated", NULL, (struct value){0}),
                                  NO_NODE, json_text_in(objects, frame, 0)));
}

static const char *note_on(struct objects *objects, uint32_t node, bool has_entries) {
    if (has_entries)
        return "Its entries are shown in place of its own fields, which --json has too.";
    return rule_of(objects, node, ROLE_COLLECTION) || rule_of(objects, node, ROLE_CONTAINER)
               ? "This collection cannot be decoded, so its entries are not listed."
               : "";
}

/* The start of a byte[], if that is printable ASCII up to any zeros at its end; or NULL. */
static json_t *bytes_as_text(struct objects *objects, uint32_t node) {
    struct array array = array_of(objects, node);
    char text[SHOWN_CHARS + 1] = "";
    uint32_t count = array.type == TYPE_BYTE ? (uint32_t)min_u64(array.length, SHOWN_CHARS) : 0;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t byte = (uint8_t)array_element(objects, array, i).bits;
        bool is_text = (byte >= ' ' && byte <= '~') || strchr("\t\r\n", byte);
        if (byte && (!is_text || (i && !text[i - 1])))
            return NULL;
        text[i] = (char)byte;
    }
    return text[0] ? json_sprintf("%s%s", text, array.length > count ? "…" : "") : NULL;
}

static void add_itself(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    const char *strength =
        objects->has_roots ? reachability_name(strength_of(objects, node)) : NULL;
    json_t *row = row_of(objects, "object", json_string(strength), value_of_node(node)),
           *text = bytes_as_text(objects, node);
    listing_add(listing, text ? json_with(row, JSON_MEMBERS({"text", text})) : row);
}

/* People see a collection's entries in place of its insides. */
static void list_object(struct listing *listing) {
    struct objects *objects = listing->objects;
    uint64_t id = 0;
    uint32_t node = id_named(objects, listing->argument, &id) ? node_of(objects, id) : NO_NODE,
             dominator = dominator_above(objects, node);
    bool has_entries = collection_can_be_listed(objects, node),
         shows_insides = !has_entries || !listing->for_people;
    listing->total = 1 + (dominator != NO_NODE);
    add_itself(listing, node);
    list_fields(listing, node, shows_insides);
    if (has_entries || class_of(objects, node)->is_array)
        listing->total += list_entries_of(listing, node, has_entries ? add_entry : add_element);
    list_holders(listing, node);
    list_roots(listing, node);
    if (dominator)
        add_value(listing, "dominator", NULL, value_of_node(dominator));
    if (shows_insides)
        list_retained(listing, node);
    list_allocation(listing, node);
    if (listing->for_people)
        snprintf(listing->note, sizeof listing->note, "%s", note_on(objects, node, has_entries));
}

// clang-format off
#define IT "object_named(:argument)"

static const char note_sql[] =
    "((SELECT printf('%d classes have this name; this is the one whose instances take most.', count(*))"
    "  FROM class WHERE name = :argument GROUP BY name HAVING count(*) > 1))";

static const char refusal_sql[] =
    "SELECT iif(:argument GLOB '[0-9-]*', 'no object has the id ' || :argument, iif(" IT " IS NULL," NO_SUCH_CLASS ","
    "  'the file has no object for the class ' || :argument))"
    " WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = " IT ")";
// clang-format on

const struct report object_report = {
    .name = "object",
    .title = "Object",
    .help = "an object's values or a class's statics, its holders, and what it retains",
    .argument = "ID|CLASS",
    .columns =
        (const struct column[]){
            {"section", COL_TEXT, "Part"},
            {"name", COL_TEXT, "Name", IS_VALUE},
            {"id", COL_ID, "Id"},
            {"bytes", COL_BYTES, "Shallow", OPTIONAL},
            {"retained_bytes", COL_BYTES, "Retained"},
            {"class", COL_NAME, "Class"},
            {"value", COL_TEXT, NULL, IS_VALUE},
            {"items", COL_COUNT},
            {"text", COL_TEXT, "Value", IS_VALUE},
            {COL_END},
        },
    .list = list_object,
    .note_sql = note_sql,
    .refusal_sql = refusal_sql,
    .reads_objects = true,
};
