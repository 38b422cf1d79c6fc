/* What can be settled about classes only once all of them have been read. For classes.c. */
#pragma once

#include "heap/classes.h"

/* Real hierarchies are a few dozen deep. The limit keeps a garbled one cheap. */
enum { MAX_ANCESTORS = 256 };

/* Works before classes_resolve, when chains may still be endless. */
static inline const struct heap_class *declared_super(const struct classes *classes,
                                                      const struct heap_class *cls) {
    uint64_t id = cls->record.super_id;
    return id ? &classes->all.items[map_get(&classes->by_id, id)] : NULL;
}

/* Names and links the classes, finds referents, and points each stand-in to its real class. */
bool classes_resolve(struct classes *classes, struct error *err);
