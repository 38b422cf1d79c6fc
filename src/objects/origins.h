/* Whose code a class is, and which jar or folder it came from. The class's protection domain tells
 * the second. The application is then what came from a folder, from BOOT-INF/classes or
 * WEB-INF/classes, or with the main class; and what shares its top package. Where a dump does not
 * tell, the application is what the rules do not call a library. */
#pragma once

#include "objects/roles.h"

struct origin {
    char *name;  /* the jar's or the folder's, without the folders above */
    char *place; /* its whole path */
    bool is_folder, is_web_or_boot;
    bool is_module; /* of the JDK, which its other loaders name so */
};

/* NULL if the dump does not tell, as for the JDK's own classes. */
const struct origin *origin_of(struct objects *objects, const struct object_class *cls);

enum tier find_tier(struct objects *objects, struct object_class *cls);

static inline enum tier tier_of(struct objects *objects, struct object_class *cls) {
    return cls->tier ? cls->tier : find_tier(objects, cls);
}

static inline bool is_application(struct objects *objects, struct object_class *cls) {
    return tier_of(objects, cls) == TIER_APPLICATION;
}

static inline bool is_plumbing(struct objects *objects, struct object_class *cls) {
    return tier_of(objects, cls) == TIER_PLUMBING;
}

/* For a frame, which has only its class's name. It loads the classes. */
enum tier tier_of_name(struct objects *objects, const char *class_name);
