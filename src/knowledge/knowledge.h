/* What we know of the JDK and of libraries: rules, which docs/rules.md explains. The built-in ones
 * are in rules/. Once it is filled it never changes, so threads may share it. */
#pragma once

#include "knowledge/rule.h"

struct knowledge;

/* With the built-in rules. NULL on failure. */
struct knowledge *knowledge_new(struct error *err);
/* The built-in rules alone, read once for the process. NULL on failure. */
const struct knowledge *knowledge_built_in(struct error *err);
/* Adds the rules in a file, which win over all before them. An error names the file and line. */
bool knowledge_add_file(struct knowledge *knowledge, const char *path, struct error *err);
/* Says that the application is these packages, classes or jars, and no others. It borrows them. */
void knowledge_set_application(struct knowledge *knowledge, const char *patterns);
void knowledge_free(struct knowledge *knowledge); /* accepts NULL */

static inline void knowledge_cleanup(struct knowledge **knowledge) {
    knowledge_free(*knowledge);
}
#define AUTO_KNOWLEDGE CLEANUP(knowledge_cleanup)

/* Stands for these rules in this release. Results are stored with it, and used only under it. */
uint64_t knowledge_digest(const struct knowledge *knowledge);

/* The rules that name a class, the one that wins first; NULL after the last. `place` starts at 0.
 * Whether a rule's `extends` and fields fit is for the caller to see. */
const struct rule *knowledge_next_rule(const struct knowledge *knowledge, const char *class_name,
                                       size_t *place);
/* The same for all the rules with a role. */
const struct rule *knowledge_next_with(const struct knowledge *knowledge, enum role role,
                                       size_t *place);
/* Those of knowledge_add_file, in order. */
const struct rule *knowledge_user_rules(const struct knowledge *knowledge, size_t *count);

static inline const struct rule *knowledge_rule_with(const struct knowledge *knowledge,
                                                     enum role role) {
    return knowledge_next_with(knowledge, role, &(size_t){0});
}

/* These give NULL if there is none: the rule with that role for a method, the rule that says whose
 * code a class is, and the patterns of knowledge_set_application. */
const struct rule *knowledge_method_rule(const struct knowledge *knowledge, enum role role,
                                         const char *class_name, const char *method);
const struct rule *knowledge_tier_rule(const struct knowledge *knowledge, const char *class_name);
const char *knowledge_application_patterns(const struct knowledge *knowledge);
