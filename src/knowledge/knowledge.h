/* What we know of the JDK and of libraries: rules, which docs/rules.md explains. The built-in ones
 * are in rules/. Once it is filled it never changes, so threads may share it. */
#pragma once

#include "knowledge/rule.h"

struct knowledge;

/* With the built-in rules. NULL on failure. */
struct knowledge *knowledge_new(struct error *err);
/* Adds the rules in a file, which win over all before them. An error names the file and line. */
bool knowledge_add_file(struct knowledge *knowledge, const char *path, struct error *err);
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
/* False for plumbing: the classes whose fields and methods are seldom the ones to blame. */
bool knowledge_is_application(const struct knowledge *knowledge, const char *class_name);
