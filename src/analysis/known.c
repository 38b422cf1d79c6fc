#include "analysis/known.h"

#include "analysis/tally.h"

enum { MAX_NAME_CHARS = 200, NEAR_STEPS = 12, MAX_INSTANCES = 100000 };

static const char *name_at(struct analysis *analysis, uint32_t node) {
    return tables_keep(&analysis->tables, string_of(analysis->objects, node, MAX_NAME_CHARS));
}

/* How many steps from the path's end the node is, or NEAR_STEPS. What the last object wraps is at
 * the end too. */
static size_t distance_on(struct objects *objects, const struct path *path, uint32_t node) {
    uint32_t inner = path->steps.count ? path->steps.items[path->steps.count - 1].node : NO_NODE;
    for (size_t depth = 0; inner && depth < NEAR_STEPS; depth++)
        if ((inner = collection_inside(objects, inner)) == node && node)
            return 0;
    size_t distance = 0;
    while (distance < min_u64(path->steps.count, NEAR_STEPS) &&
           path->steps.items[path->steps.count - 1 - distance].node != node)
        distance++;
    return node && distance < path->steps.count ? distance : NEAR_STEPS;
}

struct match {
    const struct rule *rule;
    uint32_t node;
    size_t distance;
};

/* The instance need not be on the path itself, as a table is not on the path to its rows. */
static void try_rule(struct objects *objects, const struct object_class *cls,
                     const struct rule *rule, const struct path *path, struct match *best) {
    size_t tried = 0;
    FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index) {
        size_t distance = distance_on(
            objects, path,
            rule->fields[FIELD_PILE] ? value_meaning(objects, node, rule, FIELD_PILE).node : node);
        if (distance < best->distance)
            *best = (struct match){rule, node, distance};
        if (++tried == MAX_INSTANCES)
            return;
    }
}

static struct match match_path(struct objects *objects, const struct path *path) {
    struct match best = {.distance = NEAR_STEPS};
    FOR_EACH_CLASS (cls, objects) {
        const struct rule *rule;
        for (const struct object_class *named = class_is(objects, cls, ROLE_KNOWN_LEAK) ? cls
                                                                                        : NULL;
             named; named = named->super)
            for (size_t at = 0; (rule = knowledge_next_rule(objects->knowledge, named->name, &at));)
                if (rule->role == ROLE_KNOWN_LEAK && rule_fits(objects, cls, named, rule))
                    try_rule(objects, cls, rule, path, &best);
    }
    return best;
}

static const char *series_name(struct analysis *analysis, uint32_t node) {
    return strength_of(analysis->objects, node) == REACH_STRONG
               ? name_at(analysis, role_node(analysis->objects, node, ROLE_SERIES, FIELD_NAME))
               : NULL;
}

/* Values are only counted, by their hashes. */
static void count_tag_values(struct analysis *analysis, uint32_t series, struct map *seen,
                             struct tally *keys) {
    struct objects *objects = analysis->objects;
    const struct rule *rule = rule_of(objects, series, ROLE_SERIES);
    for (struct span span =
             references_from(objects, role_node(objects, series, ROLE_SERIES, FIELD_ARRAY));
         span.next < span.end; span.next++) {
        uint32_t tag = reference_target(objects, span.next);
        const char *key = name_at(analysis, value_meaning(objects, tag, rule, FIELD_KEY).node);
        AUTO_FREE char *value =
            string_of(objects, value_meaning(objects, tag, rule, FIELD_VALUE).node, MAX_NAME_CHARS);
        uint64_t hash = hash_add_text((uintptr_t)key, value ? value : "");
        if (key && map_get(seen, hash) == MAP_MISSING && map_put(seen, hash, 0, &objects->error))
            tally_add(objects, keys, (struct share){.class_name = key}, 1);
    }
}

/* The name that most series have, and among their tags the key with most values. */
static void find_widest_series(struct analysis *analysis, struct known *known) {
    struct objects *objects = analysis->objects;
    AUTO_TALLY struct tally names = {0}, keys = {0};
    CLEANUP(map_free) struct map seen = {0};
    FOR_EACH_INSTANCE (node, objects, ROLE_SERIES)
        tally_add(objects, &names, (struct share){.class_name = series_name(analysis, node)},
                  strength_of(objects, node) == REACH_STRONG);
    tally_sort_by_bytes(&names);
    known->name = names.shares.count ? names.shares.items->class_name : NULL;
    FOR_EACH_INSTANCE (node, objects, ROLE_SERIES)
        if (known->name && series_name(analysis, node) == known->name)
            count_tag_values(analysis, node, &seen, &keys);
    tally_sort_by_bytes(&keys);
    if (keys.shares.count) {
        known->tag = keys.shares.items->class_name;
        known->tag_values = keys.shares.items->objects;
    }
}

static const struct rule *rule_of_item(struct objects *objects, uint32_t inner,
                                       const char *main_class) {
    struct object_class *cls = main_class ? class_named(objects, main_class) : NULL;
    const struct rule *rule = rule_of(objects, inner, ROLE_KNOWN_ITEM);
    return rule || !cls ? rule : fit_of(objects, cls, ROLE_KNOWN_ITEM).rule;
}

struct known recognise(struct analysis *analysis, const struct path *path, uint32_t inner,
                       const char *main_class) {
    struct objects *objects = analysis->objects;
    struct match match = match_path(objects, path);
    struct known known = {
        match.rule ? match.rule : rule_of_item(objects, inner, main_class),
        name_at(analysis, value_meaning(objects, match.node, match.rule, FIELD_NAME).node)};
    struct value size = value_meaning(objects, match.node, match.rule, FIELD_SIZE);
    known.items = size.node ? collection_count(objects, size.node) : integer_or(size, -1);
    if (known.rule && known.rule->has_series)
        find_widest_series(analysis, &known);
    return known;
}
