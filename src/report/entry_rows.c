#include "report/entry_rows.h"

#include "objects/collections.h"
#include "report/value_text.h"

static void refuse(struct objects *objects, uint32_t node) {
    json_auto_t *id = json_id_of(objects, node);
    error_record(&objects->error, ERROR_INPUT,
                 "%s cannot be decoded as a collection; see its fields with --object %s, or "
                 "describe it with --rules",
                 class_of(objects, node)->name, json_string_value(id));
}

void check_has_entries(struct objects *objects, uint32_t node) {
    if (!class_of(objects, node)->is_array && (node = collection_entries(objects, node, 0, NULL)))
        refuse(objects, node);
}

static json_t *class_text(struct objects *objects, struct value value) {
    return json_string(value.node                 ? class_of(objects, value.node)->name
                       : value.type > TYPE_OBJECT ? type_name(value.type)
                                                  : NULL);
}

static json_t *retained_of(struct objects *objects, uint32_t node) {
    return node && objects->has_roots ? json_count(retained_by(objects, node)) : NULL;
}

/* A table's cell has two keys. */
static json_t *key_text(struct objects *objects, struct entry entry) {
    json_auto_t *key = value_summary(objects, entry_key(entry)),
                *column = entry.column ? value_summary(objects, value_of_node(entry.column)) : NULL;
    return key && column ? json_sprintf("%s, %s", json_string_value(key), json_string_value(column))
                         : json_incref(key);
}

/* Where there are no keys, the entry has only a value. */
static void add_entry(struct listing *listing, struct entry entry) {
    struct objects *objects = listing->objects;
    if (listing_wants_next(listing))
        listing_add(listing, JSON_OBJECT({"position", json_integer(listing->total - 1)},
                                         {"key_id", json_id_of(objects, entry.key)},
                                         {"key_class", class_text(objects, entry_key(entry))},
                                         {"key", key_text(objects, entry)},
                                         {"key_retained_bytes", retained_of(objects, entry.key)},
                                         {"id", json_id_of(objects, entry.value)},
                                         {"class", class_text(objects, entry_value(entry))},
                                         {"value", value_summary(objects, entry_value(entry))},
                                         {"retained_bytes", retained_of(objects, entry.value)}));
}

struct lister {
    struct listing *listing;
    bool is_map;
    int64_t count; /* or -1 */
};

static bool take_entry(void *context, struct entry entry) {
    const struct lister *lister = context;
    struct listing *listing = lister->listing;
    add_entry(listing, lister->is_map ? entry : entry_of((struct value){0}, entry_key(entry)));
    if (listing->total < listing->end || listing->total >= lister->count)
        return true;
    listing->total = lister->count;
    return false;
}

void list_entries_of(struct listing *listing, uint32_t node) {
    struct objects *objects = listing->objects;
    struct array array = array_of(objects, node);
    if (!class_of(objects, node)->is_array) {
        struct lister lister = {listing, collection_is_map(objects, node),
                                collection_count(objects, node)};
        if ((node = collection_visit(objects, node, take_entry, &lister)))
            refuse(objects, node);
        return;
    }
    for (listing->total = listing->first;
         listing->total < listing->end && listing->total < array.length && objects_ok(objects);)
        add_entry(listing, entry_of((struct value){0},
                                    array_element(objects, array, (uint32_t)listing->total)));
    listing->total = array.length;
}
