/* What a Thread object says of its thread. */
#pragma once

#include "objects/origins.h"
#include "objects/values.h"

/* As java.lang.Thread.State. */
enum thread_state {
    STATE_UNKNOWN,
    STATE_NEW,
    STATE_RUNNABLE,
    STATE_BLOCKED,
    STATE_WAITING,
    STATE_TIMED_WAITING,
    STATE_TERMINATED
};

enum thread_state thread_state_of(struct objects *objects, uint32_t thread);
const char *thread_state_name(enum thread_state state); /* NULL for STATE_UNKNOWN */
