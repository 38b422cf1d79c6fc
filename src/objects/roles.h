/* Which rules hold for the classes of this heap. A class gets its roles when they are first asked
 * for. A rule that names a field which the class lacks is passed over for the next. */
#pragma once

#include "objects/classes.h"

/* A rule that holds for a class. */
struct fit {
    const struct rule *rule;    /* NULL if the class does not have the role */
    struct object_class *named; /* by the rule: the class itself or an ancestor */
};

void find_roles(struct objects *objects, struct object_class *cls);

static inline struct fit fit_of(struct objects *objects, struct object_class *cls, enum role role) {
    if (UNLIKELY(!cls->has_roles))
        find_roles(objects, cls);
    return cls->fits ? cls->fits[role] : (struct fit){0};
}

/* The rule by which an object has a role, or NULL. */
static inline const struct rule *rule_of(struct objects *objects, uint32_t node, enum role role) {
    return fit_of(objects, class_of(objects, node), role).rule;
}

static inline bool class_is(struct objects *objects, struct object_class *cls, enum role role) {
    return fit_of(objects, cls, role).rule != NULL;
}

/* Loops over the objects that have a role. */
#define FOR_EACH_INSTANCE(node, objects, role)                                                     \
    FOR_EACH_CLASS (node##_class, objects)                                                         \
        if (class_is(objects, node##_class, role))                                                 \
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, node##_class->index)

/* Whether one of the paths starts with one of the fields. */
bool has_any_field(struct field_list fields, const json_t *paths);
/* Whether a rule that names the class, or its ancestor `named`, finds its fields there. */
bool rule_fits(struct objects *objects, struct object_class *cls, const struct object_class *named,
               const struct rule *rule);

/* What collections are made of: their nodes and entries, and arrays of references. */
bool is_part(struct objects *objects, struct object_class *cls);

/* The fields of `cls` that its rule can mean. A subclass's own `size` is not among them. */
struct field_list fields_for_rule(struct objects *objects, struct object_class *cls,
                                  const struct object_class *named);
