#include "analysis/folds.h"

#include <string.h>

enum {
    CHAIN_LINKS = 10,  /* of the head's class, that make a chain */
    FEW_CHILDREN = 64, /* a link has no more */
};

/* NO_NODE if it has none, or too many to be a link. */
static uint32_t largest_child(struct objects *objects, uint32_t node) {
    struct span span = list_of(objects, COLUMN_DOMINATED_START, node);
    uint32_t largest = NO_NODE;
    if (span.end - span.next > FEW_CHILDREN)
        return NO_NODE;
    for (uint32_t child; next_node(objects, COLUMN_DOMINATED, &span, &child);)
        if (retained_by(objects, child) > retained_by(objects, largest))
            largest = child;
    return largest;
}

static bool is_in_chain(const struct fold *fold, const struct object_class *cls) {
    for (unsigned i = 0; i < fold->chain_class_count; i++)
        if (fold->chain_classes[i] == cls)
            return true;
    return false;
}

/* Follows the largest children. It is a chain if the node's class keeps coming back. */
static struct fold chain_from(struct objects *objects, uint32_t node) {
    const struct object_class *head = class_of(objects, node);
    struct fold chain = {node}, none = {node};
    if (!node || class_described_by(objects, node))
        return none;
    for (unsigned links = 0, gap = 0; links < CHAIN_LINKS;) {
        node = largest_child(objects, node);
        const struct object_class *cls = class_of(objects, node);
        bool is_new = !is_in_chain(&chain, cls);
        gap = cls == head ? 0 : gap + 1;
        if (!node || gap == MAX_CHAIN_CLASSES || class_described_by(objects, node) ||
            (is_new && chain.chain_class_count == MAX_CHAIN_CLASSES))
            return none;
        if (is_new)
            chain.chain_classes[chain.chain_class_count++] = cls;
        links += cls == head;
    }
    return chain;
}

/* Only the head of a chain folds it. A link further down shows its own children. */
struct fold fold_of(struct objects *objects, uint32_t node) {
    struct fold chain = chain_from(objects, node);
    if (chain.chain_class_count) {
        struct fold above = chain_from(objects, dominator_above(objects, node));
        if (!is_in_chain(&above, class_of(objects, node)))
            return chain;
    }
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    return (struct fold){node, .is_collection = rule && rule->decoder != DECODER_OWN_CHAIN,
                         .is_map = rule && rule->is_map,
                         .is_list = rule && rule->decoder == DECODER_ARRAY &&
                                    !rule->fields[FIELD_START] && !rule->skips_nulls};
}

/* How a collection, or a part of one, holds what is in that field. */
static enum way way_in_collection(struct objects *objects, const struct fold *fold,
                                  struct edge edge, const char *field) {
    const struct rule *rule = rule_of(objects, edge.holder, ROLE_PART);
    rule = rule ? rule : rule_of(objects, edge.holder, ROLE_COLLECTION);
    if (!rule)
        return WAY_FIELD;
    if (has_word(rule->fields[FIELD_KEY], field))
        return fold->is_map ? WAY_KEY : WAY_ITEM;
    if (has_word(rule->fields[FIELD_VALUE], field))
        return fold->is_map ? WAY_VALUE : WAY_ITEM;
    return has_word(rule->fields[FIELD_ITEM], field) ||
                   has_word(rule->fields[FIELD_SECOND_ITEM], field)
               ? WAY_ITEM
               : WAY_FIELD;
}

static enum way way_along(struct objects *objects, const struct fold *fold, struct edge edge) {
    const struct object_field *field = edge_field(objects, edge);
    if (field)
        return fold->is_collection ? way_in_collection(objects, fold, edge, field->name)
                                   : WAY_FIELD;
    return edge.slot != NO_SLOT && class_of(objects, edge.holder)->is_array ? WAY_ITEM : WAY_OF_JVM;
}

/* An array or an inner collection is a part, unless it is an item or a subclass's own business. */
static bool is_inner(struct analysis *analysis, struct edge edge) {
    struct objects *objects = analysis->objects;
    struct object_class *cls = class_of(objects, edge.node),
                        *above = class_of(objects, edge.holder);
    return (is_part(objects, cls) || class_is(objects, cls, ROLE_COLLECTION)) &&
           (is_part(objects, above) || class_is(objects, above, ROLE_COLLECTION)) &&
           !link_owns(link_of_edge(analysis, edge));
}

enum way way_of(struct analysis *analysis, const struct fold *fold, uint32_t member,
                struct edge *edge) {
    struct objects *objects = analysis->objects;
    struct object_class *cls = class_of(objects, member);
    *edge = (struct edge){NO_NODE, member, NO_SLOT};
    if (is_in_chain(fold, cls))
        return WAY_CHAIN;
    if (fold->is_collection && !fold->is_list && !cls->is_array && is_part(objects, cls))
        return WAY_INSIDES;
    edge->holder = path_parent_of(objects, member);
    bool is_shared = edge->holder != dominator_above(objects, member);
    if (is_shared && !fold->is_collection)
        return WAY_SHARED;
    *edge = holding_edge(objects, edge->holder, member);
    enum way way = way_along(objects, fold, *edge);
    if (fold->is_collection && way == WAY_FIELD && is_inner(analysis, *edge))
        return WAY_INSIDES;
    return is_shared ? WAY_SHARED : way;
}
