/* The counted objects that may still be alive, which give the sites their live counts. All of these
 * need the lock. */
#pragma once

#include "agent/jvm/markers.h"

struct survivor {
    jweak ref;
    uint64_t bytes, objects; /* that it stands for */
    uint64_t time_ms;        /* when it was allocated, in the recording */
    uint32_t gc_count;       /* at that time */
    uint32_t row : 31;       /* of the sites */
    uint32_t is_counted : 1; /* among the live */
};

void survivors_start(void);
void survivors_stop(JNIEnv *env);
/* `survivor` has its bytes, objects, time and row. */
void survivors_add(JNIEnv *env, jobject object, struct survivor survivor);
/* Brings the live counts up to the last collection. */
void survivors_refresh(JNIEnv *env);
/* Adds a marker for each that is alive. */
void survivors_mark(JNIEnv *env, marker_vec *markers);
