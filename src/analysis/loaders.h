/* The class loaders, and what pins those that look left over: a loader that repeats a class of
 * another, or that its server has stopped. */
#pragma once

#include "analysis/holders.h"

struct loader {
    uint64_t id;   /* 0 for the boot loader */
    uint32_t node; /* NO_NODE if it is not in the dump */
    uint64_t classes, duplicate_classes;
    uint64_t objects, bytes, retained_bytes; /* the first two of its classes' instances */
    char *state;                             /* in its life cycle, or NULL */
    bool is_stopped;
    const struct holding
        *pins; /* the references from outside to it, its classes or their instances */
    uint64_t pin_count, pin_references, pinned_bytes;
};

/* It starts zeroed but for `pins.shapes.analysis`. */
struct loaders {
    struct holders pins;
    VEC(struct loader) all; /* those that are most likely leaks first */
};

void find_loaders(struct loaders *loaders);
void loaders_free(struct loaders *loaders);
