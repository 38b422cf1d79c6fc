/* How to get from a running virtual thread to the frames that it still has in the heap. The JVM's
 * tables have little of this, so the rest is asked of Java. */
#pragma once

#include <jni.h>
#include <stdatomic.h>

#include "base/common.h"

struct chunk_layout {
    bool is_known;
    int tail;                  /* in a Continuation: its newest chunk */
    int parent, sp, bottom;    /* in a StackChunk */
    int frames;                /* where its words begin */
    jmethodID entrance, yield; /* Continuation.enterSpecial and yield0 */
    int method_code;           /* in a Method */
    uint64_t heap;             /* the address of the CollectedHeap */
    int heap_is_paused, heap_collections;

    /* How a reference is stored. The addresses are of variables, or 0. */
    bool is_narrow, has_forwarding;
    uint64_t narrow_base;
    unsigned narrow_shift;
    uint64_t bad_colours, colour_shift;
    atomic_bool has_met_stale; /* a reference that only a barrier of ZGC can follow */
};

extern struct chunk_layout chunk_layout;

/* Leaves `is_known` false if anything is missing. */
void chunk_layout_find(JNIEnv *env);
