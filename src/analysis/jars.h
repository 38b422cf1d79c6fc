/* Memory by the jar or folder that each class came from. */
#pragma once

#include "analysis/tally.h"

/* A share's `class_name` is the jar's name, or NULL where the dump does not tell. Its `kind` is one
 * of these. A class object counts for its own jar, since it holds that class's static fields. */
enum jar_kind { JAR_OF_JDK, JAR_UNKNOWN, JAR_NAMED };
enum { MORE_CLASSES, MORE_SHALLOW_BYTES }; /* `bytes` are retained, with none counted twice */

/* A share with nothing in it yet. */
struct share jar_of_class(struct objects *objects, const struct object_class *cls);

static inline const char *jar_name(struct share jar) {
    return jar.kind == JAR_NAMED ? jar.class_name : jar.kind == JAR_OF_JDK ? "<jdk>" : "<unknown>";
}

/* Visits every live object. A share's `example` is 1 if it has classes of the application. */
void find_jars(struct analysis *analysis, struct tally *tally);
