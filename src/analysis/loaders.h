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
    const struct object_class *last_class;
    const struct holding
        *pins; /* the references from outside to it, its classes or their instances */
    uint64_t pin_count, pin_references, pinned_bytes;
    uint64_t folded; /* other loaders that its sums include */
};

/* It starts zeroed but for `pins.shapes.analysis`. */
struct loaders {
    struct holders pins;
    VEC(struct loader) all; /* those that are most likely leaks first */
};

/* Walks the whole graph if any looks left over. */
void find_loaders(struct loaders *loaders);
void sort_loaders(struct loaders *loaders);
/* Makes one of many loaders that have the same class and holder. */
void fold_loaders(struct loaders *loaders);
void loaders_free(struct loaders *loaders);

/* Live loaders of one class that are stopped, or repeat one another, or are just very many. */
struct loader_group {
    uint32_t example;
    uint64_t loaders, classes, bytes;
    const char *class_name; /* of one of their classes */
    bool are_stopped;
    struct path path;      /* to where most of them are entered from outside */
    unsigned percent_held; /* of a sample of them, by that path's owner */
};

typedef VEC(struct loader_group) loader_group_vec;

/* Looks only at a few paths. */
void find_loader_groups(struct analysis *analysis, loader_group_vec *groups);
void loader_groups_free(loader_group_vec *groups);
/* The first object near the end of the loader's path that is the loader, one of its classes or an
 * instance of one: what a holder from outside refers to. */
uint32_t loader_entrance(struct objects *objects, uint32_t loader);
/* The census alone, in no order and with no pins. */
void count_loaders(struct loaders *loaders);
