/* Digging without SQL: what a collection holds, and the instances of a class. */
#include <string.h>

#include "analysis/groups.h"
#include "base/pattern.h"
#include "report/entry_rows.h"
#include "report/object_rows.h"
#include "report/picker.h"
#include "report/reports/reports.h"
#include "report/value_text.h"
#include "sql/vtab.h"

enum { COMPARED_CHARS = 100000000 };

static void check_entries(struct objects *objects, const struct request *request UNUSED,
                          const char *argument) {
    check_has_entries(objects, node_in_text(objects, argument));
}

static json_t *class_text(struct objects *objects, struct value value) {
    return json_string(value.node                 ? class_of(objects, value.node)->name
                       : value.type > TYPE_OBJECT ? type_name(value.type)
                                                  : NULL);
}

static void add_entry(void *context, uint64_t position, struct entry entry) {
    struct listing *listing = context;
    struct objects *objects = listing->objects;
    listing_add(listing, JSON_OBJECT({"position", json_count(position)},
                                     {"key_id", json_id_of(objects, entry.key)},
                                     {"key_class", class_text(objects, entry_key(entry))},
                                     {"key", entry_key_text(objects, entry)},
                                     {"key_retained_bytes", json_retained(objects, entry.key)},
                                     {"id", json_id_of(objects, entry.value)},
                                     {"class", class_text(objects, entry_value(entry))},
                                     {"value", value_summary(objects, entry_value(entry))},
                                     {"retained_bytes", json_retained(objects, entry.value)}));
}

static void list_entries(struct listing *listing) {
    listing->total =
        list_entries_of(listing, node_in_text(listing->objects, listing->argument), add_entry);
}

const struct report entries_report = {
    .name = "entries",
    .title = "Entries",
    .help = "the keys and values in a collection or an array, with what each retains",
    .argument = "ID",
    .columns = (const struct column[]){{"position", COL_NUMBER, "#"},
                                       {"key_id", COL_ID},
                                       {"key_class", COL_TEXT},
                                       {"key", COL_TEXT, "Key", IS_VALUE},
                                       {"key_retained_bytes", COL_BYTES, "Key retains", OPTIONAL},
                                       {"id", COL_ID, "Id"},
                                       {"retained_bytes", COL_BYTES, "Retained"},
                                       {"class", COL_NAME, "Class"},
                                       {"value", COL_TEXT, "Value", IS_VALUE},
                                       {COL_END}},
    .list = list_entries,
    .check = check_entries,
    .refusal_sql = "SELECT 'no object has the id ' || :argument"
                   " WHERE NOT EXISTS (SELECT 1 FROM object WHERE id = :argument)",
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "It is empty.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};

/* Several loaders may define one name, so an id can tell which class is meant. */
static bool descends_from(const struct object_class *cls, const char *globs) {
    uint64_t id;
    bool is_id = id_in_text(globs, &id);
    while (cls && !(is_id ? cls->id == id : any_glob_matches(globs, cls->name)))
        cls = cls->super;
    return cls != NULL;
}

#define FOR_EACH_CHOSEN(node, objects, globs)                                                      \
    FOR_EACH_CLASS (node##_class, objects)                                                         \
        if (descends_from(node##_class, globs))                                                    \
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, node##_class->index)

static struct value grouped_value(struct objects *objects, uint32_t node, const char *path) {
    return strcmp(path, "this") == 0 ? value_of_node(node) : value_at(objects, node, path);
}

/* One group with no value would pass for an answer. */
static void check_group_by(struct objects *objects, const struct request *request,
                           const char *globs) {
    uint32_t example = NO_NODE;
    if (!request->group_by)
        return;
    FOR_EACH_CHOSEN (node, objects, globs) {
        if (grouped_value(objects, node, request->group_by).type)
            return;
        example = node;
    }
    json_auto_t *id = json_id_of(objects, example);
    if (id)
        error_record(&objects->error, ERROR_INPUT,
                     "no instance of %s has a value at %s; see the fields of one with --object %s",
                     globs, request->group_by, json_string_value(id));
}

/* Objects that are not one value are alike only if they are the same, and so are collections. */
static json_t *grouped_text(struct objects *objects, struct value value, uint32_t max_chars) {
    const struct object_class *cls = class_of(objects, value.node);
    bool holds_items = cls->is_array || rule_of(objects, value.node, ROLE_COLLECTION);
    json_t *text = holds_items ? NULL : value_text(objects, value, max_chars);
    json_auto_t *id = text ? NULL : json_id_of(objects, value.node);
    return id ? json_sprintf("%s@%s", cls->name, json_string_value(id)) : text;
}

/* A hash of the whole text. A null is not the string "null". */
static uint64_t key_of_value(struct objects *objects, struct value value) {
    json_auto_t *text = grouped_text(objects, value, COMPARED_CHARS);
    return !text ? 0
           : value.type == TYPE_OBJECT && !value.node
               ? 1
               : hash_bytes(json_string_value(text), json_string_length(text));
}

static json_t *row_of(const void *context, struct candidate candidate) {
    const struct listing *listing = context;
    struct objects *objects = listing->objects;
    const char *path = listing->request->group_by;
    return JSON_OBJECT(
        {"retained_bytes", objects->has_roots ? json_count(candidate.retained_bytes) : NULL},
        {"objects", path ? json_count(candidate.objects) : NULL},
        {"id", json_id_of(objects, candidate.node)},
        {"class", json_string(class_of(objects, candidate.node)->name)},
        {"value",
         path ? grouped_text(objects, grouped_value(objects, candidate.node, path), SHOWN_CHARS)
              : value_summary(objects, value_of_node(candidate.node))});
}

static void offer_groups(struct picker *picker, const char *path) {
    struct objects *objects = picker->listing->objects;
    CLEANUP(groups_free) struct groups groups = {0};
    FOR_EACH_CHOSEN (node, objects, picker->listing->argument)
        groups_add(objects, &groups, node,
                   key_of_value(objects, grouped_value(objects, node, path)));
    groups_measure(objects, &groups);
    for (size_t i = 0; i < groups.all.count && objects_ok(objects); i++) {
        const struct group *group = &groups.all.items[i];
        picker_offer(picker, (struct candidate){group->largest, group->largest, group->objects,
                                                group->retained_bytes});
    }
}

static void list_instances(struct listing *listing) {
    struct objects *objects = listing->objects;
    struct picker picker = {listing, row_of, listing};
    if (listing->request->group_by)
        offer_groups(&picker, listing->request->group_by);
    else
        FOR_EACH_CHOSEN (node, objects, listing->argument)
            picker_offer(&picker, (struct candidate){node, node, 1, retained_by(objects, node)});
    picker_finish(&picker);
}

const struct report instances_report = {
    .name = "instances",
    .title = "Instances",
    .help = "the objects of a class and its subclasses, largest first, with their values",
    .argument = "CLASS|ID",
    .columns = (const struct column[]){{"retained_bytes", COL_BYTES, "Retained"},
                                       {"objects", COL_COUNT, "Objects"},
                                       {"id", COL_ID, "Id"},
                                       {"class", COL_NAME, "Class"},
                                       {"value", COL_TEXT, "Value", IS_VALUE},
                                       {COL_END}},
    .list = list_instances,
    .check = check_group_by,
    .refusal_sql =
        "SELECT iif(:argument GLOB '0x*', 'no class has the id ' || :argument," NO_SUCH_CLASS
        ") WHERE NOT EXISTS (SELECT 1 FROM class"
        "  WHERE is_named(:argument, name) OR id = (SELECT object_named(:argument)))",
    .note_sql = NO_ROOTS_NOTE,
    .no_match = "It has no instances.",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .reads_objects = true,
};
