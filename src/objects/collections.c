#include "objects/collections.h"

#include <string.h>

#include "objects/decoders.h"

enum { MAX_WRAPPERS = 8 };

uint32_t collection_inside(struct objects *objects, uint32_t node) {
    return role_node(objects, node, ROLE_COLLECTION, FIELD_INNER);
}

static bool wraps(const struct rule *rule) {
    return rule && rule->fields[FIELD_INNER];
}

/* NO_NODE unless there is a collection at the heart of it. */
static uint32_t unwrap(struct objects *objects, uint32_t node) {
    for (int depth = 0; depth <= MAX_WRAPPERS; depth++) {
        const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
        if (!wraps(rule))
            return rule ? node : NO_NODE;
        node = collection_inside(objects, node);
    }
    return NO_NODE;
}

bool collection_is_readable(struct objects *objects, uint32_t node) {
    return unwrap(objects, node) != NO_NODE;
}

bool collection_is_map(struct objects *objects, uint32_t node) {
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    return rule && rule->is_map;
}

/* What passes the entries of an inner collection on to the visitor of the outer one. */
struct relay {
    struct objects *objects;
    struct fit outer;
    entry_fn *visit;
    void *context;
    int depth;
    bool has_enough, is_table;
    struct value group_key;
    uint32_t unread;
};

static uint32_t visit_at_depth(struct objects *objects, uint32_t node, entry_fn *visit,
                               void *context, int depth);

static bool share_package(const char *name, const char *other) {
    const char *dot = strrchr(name, '.');
    return dot && strncmp(name, other, (size_t)(dot - name) + 1) == 0;
}

/* A cache keeps each value in a node of its own, and maybe in a weak reference inside that. Only
 * the parts of its own package are opened, since the value itself may be a part of another. */
static struct value opened(const struct relay *relay, struct value value, enum meaning meaning) {
    for (int depth = 0; depth < MAX_WRAPPERS; depth++) {
        struct object_class *cls = class_of(relay->objects, value.node);
        struct value inside = value_meaning(relay->objects, value.node, relay->outer.rule, meaning);
        if (!inside.type || !is_part(relay->objects, cls) ||
            !share_package(relay->outer.named->name, cls->name))
            break;
        value = inside;
    }
    return value;
}

static bool relay_opened(void *context, struct entry entry) {
    struct relay *relay = context;
    return relay->visit(relay->context, entry_of(opened(relay, entry_key(entry), FIELD_KEY),
                                                 opened(relay, entry_value(entry), FIELD_VALUE)));
}

static bool relay_member(void *context, struct entry member) {
    struct relay *relay = context;
    struct entry entry =
        entry_of(relay->group_key, relay->is_table ? entry_value(member) : entry_key(member));
    entry.column = relay->is_table ? member.key : NO_NODE;
    relay->has_enough = !relay->visit(relay->context, entry);
    return !relay->has_enough;
}

/* A multimap has a collection for each key, and a table has a map for each row. */
static bool relay_group(void *context, struct entry group) {
    struct relay *relay = context;
    relay->group_key = entry_key(group);
    relay->is_table = collection_is_map(relay->objects, group.value);
    uint32_t unread =
        visit_at_depth(relay->objects, group.value, relay_member, relay, relay->depth);
    relay->unread = relay->unread ? relay->unread : unread;
    return !relay->has_enough;
}

static uint32_t visit_at_depth(struct objects *objects, uint32_t node, entry_fn *visit,
                               void *context, int depth) {
    struct fit fit = fit_of(objects, class_of(objects, node), ROLE_COLLECTION);
    if (!fit.rule || depth > MAX_WRAPPERS)
        return node;
    if (!wraps(fit.rule)) {
        decode_collection(objects, node, visit, context);
        return NO_NODE;
    }
    uint32_t inner = collection_inside(objects, node);
    struct relay relay = {objects, fit, visit, context, depth + 1};
    entry_fn *passes = fit.rule->decoder == DECODER_GROUPS                            ? relay_group
                       : fit.rule->fields[FIELD_VALUE] || fit.rule->fields[FIELD_KEY] ? relay_opened
                                                                                      : NULL;
    uint32_t unread = inner ? visit_at_depth(objects, inner, passes ? passes : visit,
                                             passes ? &relay : context, depth + 1)
                            : node;
    return unread ? unread : relay.unread;
}

uint32_t collection_visit(struct objects *objects, uint32_t node, entry_fn *visit, void *context) {
    return visit_at_depth(objects, node, visit, context, 0);
}

struct keeper {
    struct objects *objects;
    entry_vec *entries;
    size_t room;
};

static bool keep_entry(void *context, struct entry entry) {
    struct keeper *keeper = context;
    return keeper->room && PUSH(keeper->objects, *keeper->entries, entry) && --keeper->room;
}

uint32_t collection_entries(struct objects *objects, uint32_t node, size_t limit,
                            entry_vec *entries) {
    return collection_visit(objects, node, keep_entry, &(struct keeper){objects, entries, limit});
}

bool collection_can_be_listed(struct objects *objects, uint32_t node) {
    return node && !collection_entries(objects, node, 0, NULL);
}

int64_t collection_count(struct objects *objects, uint32_t node) {
    for (int depth = 0; depth <= MAX_WRAPPERS; depth++) {
        const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
        int64_t count = rule ? decode_count(objects, node) : -1;
        if (count >= 0 || !rule || rule->decoder != DECODER_WRAPPER)
            return count;
        node = collection_inside(objects, node);
    }
    return -1;
}

static bool count_entry(void *count, struct entry entry UNUSED) {
    ++*(uint64_t *)count;
    return true;
}

uint64_t collection_size(struct objects *objects, uint32_t node) {
    int64_t own = collection_count(objects, node);
    uint64_t count = 0;
    if (own >= 0)
        return (uint64_t)own;
    collection_visit(objects, node, count_entry, &count);
    return count;
}

uint32_t collection_array(struct objects *objects, uint32_t node) {
    uint32_t array = role_node(objects, unwrap(objects, node), ROLE_COLLECTION, FIELD_ARRAY);
    return class_of(objects, array)->is_array ? array : NO_NODE;
}
