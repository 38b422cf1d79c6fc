/* A one-line progress bar on stderr. Every call accepts NULL and then does nothing, which is how
 * pipes stay silent. For one thread only. */
#pragma once

#include "base/common.h"

struct progress;

enum progress_unit { PROGRESS_BYTES, PROGRESS_OBJECTS };

/* NULL unless stderr is a terminal. */
struct progress *progress_new(void);
/* One that draws nothing, and calls `hear` in its place: for each phase, and a few times a second.
 */
typedef void progress_hearer(void *context, const char *phase, uint64_t done, uint64_t total);
struct progress *progress_heard_by(progress_hearer *hear, void *context);
/* Adds a hearer to one that draws, and returns it. With NULL, it is progress_heard_by. */
struct progress *progress_also_heard_by(struct progress *drawn, progress_hearer *hear,
                                        void *context);
/* `total` is 0 where it is unknown. */
void progress_phase(struct progress *progress, const char *name, enum progress_unit unit,
                    uint64_t total);
void progress_update(struct progress *progress, uint64_t done);
/* Wipes the line, so that other output can follow. */
void progress_clear(struct progress *progress);
void progress_free(struct progress *progress);

/* For loops over objects: reports only now and then. */
static inline void progress_tick(struct progress *progress, uint64_t done) {
    if (UNLIKELY((done & 0xFFFF) == 0))
        progress_update(progress, done);
}
