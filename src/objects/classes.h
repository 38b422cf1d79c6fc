/* The classes of a stored heap, and their fields. */
#pragma once

#include "objects/objects.h"

/* Loops over the classes that have objects. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `cls` is a name */
#define FOR_EACH_CLASS(cls, heap)                                                                  \
    for (struct object_class *cls = (heap)->classes;                                               \
         cls && cls < (heap)->classes + (heap)->class_count && objects_ok(heap); cls++)            \
        if (cls->objects)
/* NOLINTEND(bugprone-macro-parentheses) */

/* These give NULL if there is none. */
struct object_class *class_with_id(struct objects *objects, uint64_t id);
/* Of several, the first in the file. */
struct object_class *class_named(struct objects *objects, const char *name);
/* The class that a class object stands for. */
struct object_class *class_described_by(struct objects *objects, uint32_t node);
/* The class itself or the ancestor that has that name. */
const struct object_class *class_ancestor(const struct object_class *cls, const char *name);

/* "java.util.HashMap", or "class com.shop.Cart" for a class object; to free. */
char *object_label(struct objects *objects, uint32_t node);

/* TYPE_INT for int[] and so on; 0 for any class but an array of primitives. */
uint8_t primitive_elements_of(const struct object_class *cls);

/* By slot: inherited ones come last. */
struct field_list class_fields_of(struct objects *objects, struct object_class *cls);
struct field_list class_statics_of(struct objects *objects, struct object_class *cls);
/* An instance's fields, or the statics of a class object. */
struct field_list fields_in(struct objects *objects, uint32_t node);
/* Where a name is declared twice the subclass's is meant. */
const struct object_field *field_named(struct field_list fields, const char *name, size_t length);

/* For objects.c. */
bool read_classes(struct objects *objects);
void free_classes(struct objects *objects);
