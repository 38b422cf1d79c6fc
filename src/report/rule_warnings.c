#include "report/rule_warnings.h"

#include <string.h>

#include "objects/roles.h"

/* What became of one rule in this dump. */
struct outcome {
    bool fits;
    struct object_class *missed; /* a class that it names, and that lacks a field */
};

/* There may be a rule for each version of a class, so one that another rule covers is no miss. */
static void try_rules(struct objects *objects, struct object_class *cls, const struct rule *rules,
                      struct outcome *outcomes) {
    const struct rule *rule;
    for (size_t at = 0;
         (rule = knowledge_next_rule(objects->knowledge, cls->name, &at)) && rule->file;) {
        struct outcome *outcome = &outcomes[rule - rules];
        if (outcome->fits || (rule->extends && !class_ancestor(cls, rule->extends)))
            continue;
        outcome->fits = rule_fits(objects, cls, cls, rule);
        const struct rule *other =
            outcome->fits || outcome->missed ? rule : fit_of(objects, cls, rule->role).rule;
        if (!other || !other->file)
            outcome->missed = cls;
    }
}

/* The class of an entry is not known without walking, so any class with the field will do. */
static bool some_class_has(struct objects *objects, const json_t *paths) {
    const char *path;
    for (size_t i = 0; (path = word_at(paths, i)); i++)
        FOR_EACH_ROW (row, objects, "SELECT 1 FROM main.field WHERE name = CAST(? AS TEXT)",
                      sql_blob(path, strcspn(path, ".[")))
            return true;
    return false;
}

static void warn(struct objects *objects, const struct rule *rule, struct outcome outcome,
                 struct listener listener) {
    for (enum meaning meaning = 0; meaning < MEANING_LIMIT; meaning++) {
        const json_t *paths = rule->fields[meaning];
        bool is_own = rule->must_exist[meaning];
        bool lacks = outcome.fits
                         ? paths && !is_own && !some_class_has(objects, paths)
                         : outcome.missed && is_own &&
                               !has_any_field(class_fields_of(objects, outcome.missed), paths);
        if (lacks && objects_ok(objects)) {
            const char *path = word_at(paths, 0);
            tell(listener, "%s:%d: %s has no field %.*s", rule->file, rule->line,
                 outcome.fits ? "this dump" : outcome.missed->name, (int)strcspn(path, ".["), path);
            return;
        }
    }
}

/* A text file lists only the fields that are set, so nothing can be said of it. */
bool warn_of_rules(struct objects *objects, struct listener listener, struct error *err) {
    size_t count;
    const struct rule *rules = knowledge_user_rules(objects->knowledge, &count);
    if (!count || !objects->id_size)
        return true;
    AUTO_FREE struct outcome *outcomes = allocate(count * sizeof *outcomes, err);
    if (!outcomes)
        return false;
    for (uint32_t i = 0; objects_load(objects) && i < objects->class_count; i++)
        if (objects->classes[i].is_listed)
            try_rules(objects, &objects->classes[i], rules, outcomes);
    for (size_t i = 0; i < count; i++)
        warn(objects, &rules[i], outcomes[i], listener);
    return error_forward(err, &objects->error);
}
