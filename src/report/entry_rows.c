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

/* A table's cell has two keys. */
json_t *entry_key_text(struct objects *objects, struct entry entry) {
    json_auto_t *key = value_summary(objects, entry_key(entry)),
                *column = entry.column ? value_summary(objects, value_of_node(entry.column)) : NULL;
    return key && column ? json_sprintf("%s, %s", json_string_value(key), json_string_value(column))
                         : json_incref(key);
}

int64_t list_entries_of(struct listing *listing, uint32_t node,
                        void (*add)(void *listing, uint64_t position, struct entry entry)) {
    struct entry_page page = {(uint64_t)listing->first, (uint64_t)listing->end, add, listing};
    uint32_t unread = visit_entry_page(listing->objects, node, &page);
    if (unread)
        refuse(listing->objects, unread);
    return (int64_t)page.total;
}
