/* Instances that came before their class, kept until it can decode them. */
#pragma once

#include "heap/classes.h"

/* In the vector, each of these is followed by the instance's values. */
struct waiting_instance {
    struct object_record record;
    uint32_t cls;
};

static inline bool waiting_add(byte_vec *waiting, const struct object_record *record, uint32_t cls,
                               struct error *err) {
    struct waiting_instance instance = {*record, cls};
    return bytes_append(waiting, &instance, sizeof instance, err) &&
           bytes_append(waiting, record->data, record->length, err);
}

typedef bool instance_fn(void *self, const struct object_record *record, uint32_t cls,
                         struct error *err);

/* Visits them all, decoded by whatever ancestors are known, and empties the vector. */
static inline bool waiting_visit(byte_vec *waiting, struct classes *classes, instance_fn *visit,
                                 void *self, struct error *err) {
    for (size_t at = 0; at < waiting->count;) {
        struct waiting_instance instance;
        memcpy(&instance, waiting->items + at, sizeof instance);
        instance.record.data = waiting->items + at + sizeof instance;
        at += sizeof instance + instance.record.length;
        if (!classes_force_decodable(classes, instance.cls, err) ||
            !visit(self, &instance.record, instance.cls, err))
            return false;
    }
    VEC_FREE(*waiting);
    return true;
}
