#include "objects/roles.h"

#include <string.h>

/* A text file does not tell which class declares a field, so there all of them count. */
struct field_list fields_for_rule(struct objects *objects, struct object_class *cls,
                                  const struct object_class *named) {
    struct field_list fields = class_fields_of(objects, cls);
    uint32_t count = objects->id_size ? named->fields.count : fields.count;
    return count < fields.count ? (struct field_list){fields.items + fields.count - count, count}
                                : fields;
}

bool has_any_field(struct field_list fields, const json_t *paths) {
    const char *path;
    for (size_t i = 0; (path = word_at(paths, i)); i++)
        if (field_named(fields, path, strcspn(path, ".[")))
            return true;
    return false;
}

/* A text file lists only the references that are set, so there one field is enough. */
bool rule_fits(struct objects *objects, struct object_class *cls, const struct object_class *named,
               const struct rule *rule) {
    if (rule->extends && (cls != named || !class_ancestor(cls, rule->extends)))
        return false;
    unsigned wanted = 0, found = 0;
    for (enum meaning meaning = 0; meaning < MEANING_LIMIT; meaning++) {
        if (rule->must_exist[meaning]) {
            wanted++;
            found += has_any_field(fields_for_rule(objects, cls, named), rule->fields[meaning]);
        }
    }
    return found == wanted || (found && !objects->id_size);
}

/* The nearest ancestor's rule wins, and among those of one class the latest. */
void find_roles(struct objects *objects, struct object_class *cls) {
    struct fit found[ROLE_LIMIT] = {0};
    bool has_any = false;
    for (struct object_class *named = cls; named; named = named->super) {
        const struct rule *rule;
        for (size_t at = 0; (rule = knowledge_next_rule(objects->knowledge, named->name, &at));) {
            if (found[rule->role].rule || (named != cls && rule->role >= ROLE_FIRST_EXACT) ||
                !rule_fits(objects, cls, named, rule))
                continue;
            found[rule->role] = (struct fit){rule, named};
            has_any = true;
        }
    }
    if (!objects_ok(objects) || (has_any && !(cls->fits = allocate(sizeof found, &objects->error))))
        return;
    if (has_any)
        memcpy(cls->fits, found, sizeof found);
    cls->has_roles = true;
}

bool is_part(struct objects *objects, struct object_class *cls) {
    return cls->is_array
               ? !primitive_elements_of(cls)
               : class_is(objects, cls, ROLE_PART) && !class_is(objects, cls, ROLE_COLLECTION);
}
