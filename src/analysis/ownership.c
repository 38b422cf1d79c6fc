#include "analysis/ownership.h"

#include <string.h>

enum { MAX_LIFTED = 200, LEAST_LIFTED_BYTES = 64 << 10 };

bool is_top_by_nature(struct objects *objects, struct object_class *cls) {
    return class_is(objects, cls, ROLE_LOADER) || class_is(objects, cls, ROLE_THREAD) ||
           class_ancestor(cls, "java.lang.Class");
}

uint32_t lifted_node(struct analysis *analysis, uint32_t rank) {
    const struct tree_row *row = &analysis->tables.tree.items[rank];
    return row->objects == 1 && (!row->parent || strcmp(row->field, "<shared>") == 0) &&
                   !is_top_by_nature(analysis->objects, row->cls)
               ? node_of(analysis->objects, row->id)
               : NO_NODE;
}

static uint32_t add_chain(struct objects *objects, chain_vec *chains, struct owner_chain chain) {
    return PUSH(objects, *chains, chain) ? (uint32_t)chains->count : 0;
}

/* From the last static field on the node's path; 0 if there is none. */
static uint32_t chain_on_path(struct analysis *analysis, uint32_t node, chain_vec *chains) {
    AUTO_PATH struct path path = {0};
    path_to(analysis, node, &path);
    uint32_t chain = 0;
    for (size_t i = 0; i < path.steps.count; i++) {
        const struct link *link = path.steps.items[i].link;
        if (link_owns(link) && (chain || link->kind == LINK_STATIC))
            chain = add_chain(analysis->objects, chains,
                              (struct owner_chain){link->kind == LINK_STATIC ? 0 : chain, link});
    }
    return chain;
}

static bool has_link(const chain_vec *chains, uint32_t chain, const struct link *link) {
    while (chain && chains->items[chain - 1].link != link)
        chain = chains->items[chain - 1].before;
    return chain != 0;
}

static bool are_same(const chain_vec *chains, uint32_t a, uint32_t b) {
    while (a && b && chains->items[a - 1].link == chains->items[b - 1].link) {
        a = chains->items[a - 1].before;
        b = chains->items[b - 1].before;
    }
    return a == b;
}

/* The field through which a row's parent holds it; NULL if it is none. */
static const struct link *link_of_row(struct analysis *analysis, const struct tree_row *row) {
    const struct tree_row *parent = &analysis->tables.tree.items[row->parent];
    struct object_class *described =
        parent->objects == 1 ? class_with_id(analysis->objects, parent->id) : NULL;
    const struct object_field *field =
        field_named(described ? class_statics_of(analysis->objects, described)
                              : class_fields_of(analysis->objects, parent->cls),
                    row->field, strlen(row->field));
    return field ? link_of_field(analysis, field, described) : NULL;
}

/* What a collection shares among its own parts is still its own. */
static bool is_shared(struct analysis *analysis, const struct tree_row *row) {
    struct objects *objects = analysis->objects;
    struct object_class *above = analysis->tables.tree.items[row->parent].cls;
    return strcmp(row->field, "<shared>") == 0 && !class_is(objects, row->cls, ROLE_PART) &&
           (!is_plumbing(objects, above) || is_top_by_nature(objects, above));
}

/* The chain of a row, whose parent has the chain `above`. In a tree of the application's own the
 * same fields come round again, and add nothing. */
static uint32_t chain_of_row(struct analysis *analysis, uint32_t rank, uint32_t above,
                             unsigned *lifted, chain_vec *chains) {
    struct objects *objects = analysis->objects;
    const struct tree_row *row = &analysis->tables.tree.items[rank];
    struct owner_chain start = {.start = row->parent ? START_SHARED : START_TOP, row->cls->name};
    if (!row->parent || is_shared(analysis, row)) {
        uint32_t node = row->retained >= LEAST_LIFTED_BYTES && *lifted < MAX_LIFTED
                            ? lifted_node(analysis, rank)
                            : NO_NODE;
        uint32_t known = node ? chain_on_path(analysis, node, chains) : 0;
        *lifted += node != NO_NODE;
        return !known                           ? add_chain(objects, chains, start)
               : are_same(chains, known, above) ? above
                                                : known;
    }
    start.start = START_LOCAL;
    if (strcmp(row->field, "<local>") == 0)
        return add_chain(objects, chains, start);
    const struct link *link = link_of_row(analysis, row);
    if (link && class_is(objects, row->cls, ROLE_THREAD_LOCAL_MAP))
        return add_chain(objects, chains, (struct owner_chain){0, link});
    if (!link_owns(link) || has_link(chains, above, link))
        return above;
    return add_chain(objects, chains,
                     (struct owner_chain){link->kind == LINK_STATIC ? 0 : above, link});
}

/* Classes, and the loaders at the top, only lead to the statics that are the real owners. */
void find_owner_chains(struct analysis *analysis, chain_vec *chains) {
    struct objects *objects = analysis->objects;
    read_tree(&analysis->tables);
    size_t count = analysis->tables.tree.count;
    AUTO_BIG uint32_t *chain_by_rank = big_new(count, sizeof *chain_by_rank, &objects->error);
    unsigned lifted = 0;
    for (uint32_t rank = 1; chain_by_rank && rank < count && objects_ok(objects); rank++) {
        const struct tree_row *row = &analysis->tables.tree.items[rank];
        uint32_t above = chain_by_rank[row->parent],
                 chain = chain_by_rank[rank] = chain_of_row(analysis, rank, above, &lifted, chains);
        if (chain && chain != above && !class_ancestor(row->cls, "java.lang.Class") &&
            (row->parent || !class_is(objects, row->cls, ROLE_LOADER)))
            chains->items[chain - 1].retained_bytes += row->retained;
    }
}
