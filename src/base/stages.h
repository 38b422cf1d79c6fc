/* Clocks for the stages of a long job. Every call does nothing if `stages` is NULL. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"

enum { MAX_STAGES = 16 };

struct stage {
    const char *name;
    uint64_t wall_ns, cpu_ns;
    uint64_t serial_ns;             /* the longest work that more threads would not shorten */
    uint64_t end_bytes, peak_bytes; /* resident: at its end, and the most so far */
};

/* Starts zeroed. */
struct stages {
    struct stage items[MAX_STAGES];
    size_t count;
    bool is_running;
    atomic_uint_fast64_t longest_task_ns, locked_ns; /* in the running stage */
};

/* Ends the running stage, and starts the next unless `name` is NULL. For the thread that leads. */
void stages_next(struct stages *stages, const char *name);

/* A stint is a piece of work on any thread. The time of those within it is not its own. */
struct stint {
    uint64_t start_ns;
};

enum stint_kind {
    STINT_TASK,   /* runs beside others */
    STINT_SHARE,  /* of a loop that all threads take part in */
    STINT_LOCKED, /* one thread at a time does these */
};

struct stint stint_begin(const struct stages *stages);
void stint_end(struct stages *stages, struct stint stint, enum stint_kind kind);
