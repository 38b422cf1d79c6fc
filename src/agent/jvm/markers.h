/* Finds an object again in the JVM's dump: a global reference to it shows there as a root. */
#pragma once

#include "agent/dump/dump.h"
#include "agent/jvm/agent.h"

typedef VEC(struct marker) marker_vec;

/* Adds a marker for the object that `ref` refers to, unless that is gone. */
static inline bool mark_object(JNIEnv *env, marker_vec *markers, jobject ref,
                               uint32_t trace_serial) {
    jobject held = VEC_RESERVE(*markers, 1, &(struct error){0}) ? JNI(NewGlobalRef, ref) : NULL;
    if (held)
        markers->items[markers->count++] = (struct marker){(uintptr_t)held, trace_serial};
    return held != NULL;
}
