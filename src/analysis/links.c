#include "analysis/links.h"

#include <string.h>

void analysis_free(struct analysis *analysis) {
    for (size_t i = 0; i < analysis->links.count; i++)
        free(analysis->links.items[i]);
    VEC_FREE(analysis->links);
    VEC_FREE(analysis->trail);
    tables_free(&analysis->tables);
    interner_free(&analysis->link_keys);
    map_free(&analysis->link_by_field);
    map_free(&analysis->owner_by_key);
    big_free(analysis->passing);
    VEC_FREE(analysis->passing_trail);
    map_free(&analysis->dull_referrers);
    map_free(&analysis->top_of_stretch);
    big_free(analysis->owners);
}

static uint64_t hash_of(const char *text) {
    return text ? hash_bytes(text, strlen(text)) : 0;
}

const struct link *link_like(struct analysis *analysis, struct link link) {
    struct error *err = &analysis->objects->error;
    const uint64_t key[] = {link.kind, hash_of(link.name), hash_of(link.declared_by)};
    uint32_t index = interner_find(&analysis->link_keys, key, sizeof key);
    if (index != MAP_MISSING)
        return analysis->links.items[index];
    struct link *kept = VEC_RESERVE(analysis->links, 1, err) ? allocate(sizeof link, err) : NULL;
    if (!kept || interner_add(&analysis->link_keys, key, sizeof key, err) == MAP_MISSING) {
        free(kept);
        return NULL;
    }
    link.number = (uint32_t)analysis->links.count + 1;
    *kept = link;
    return analysis->links.items[analysis->links.count++] = kept;
}

const struct link *link_of_field(struct analysis *analysis, const struct object_field *field,
                                 bool is_static) {
    uint32_t number = map_get(&analysis->link_by_field, (uintptr_t)field);
    if (number != MAP_MISSING)
        return link_numbered(analysis, number);
    const struct link *link =
        link_like(analysis, (struct link){is_static ? LINK_STATIC : LINK_FIELD, field->name,
                                          field->declared_by->name,
                                          tier_of(analysis->objects, field->declared_by)});
    map_put(&analysis->link_by_field, (uintptr_t)field, number_of_link(link),
            &analysis->objects->error);
    return link;
}

static struct link link_of_local(struct frame_name frame) {
    return (struct link){LINK_LOCAL, frame.text, .tier = frame.tier};
}

const struct link *link_of_edge(struct analysis *analysis, struct edge edge) {
    struct objects *objects = analysis->objects;
    const struct object_field *field = edge_field(objects, edge);
    bool is_of_class = class_described_by(objects, edge.holder);
    if (field)
        return link_of_field(analysis, field, is_of_class);
    struct link link = {LINK_ITEM};
    char unused[16]; /* these edges have names of their own */
    enum edge_kind kind = edge_kind_of(objects, edge);
    if (kind == EDGE_ROOT)
        link = (struct link){LINK_ROOT, root_kind_of(&analysis->tables, edge.node)};
    else if (kind == EDGE_LOCAL)
        link = link_of_local(frame_holding(&analysis->tables, edge.node));
    else if (kind != EDGE_REFERENCE || (is_of_class && edge.slot < SLOT_FIRST_STATIC))
        link = (struct link){LINK_OF_JVM, edge_name(objects, edge, unused)};
    return link_like(analysis, link);
}
