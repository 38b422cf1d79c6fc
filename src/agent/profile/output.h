/* The file or socket of a recording. A flush appends what is new. A file is also rewritten whole,
 * under another name first, for a report and when the appended counts have piled up; so it can be
 * read at any moment, and its size follows the profile's. Used by one thread at a time. */
#pragma once

#include <limits.h>
#include <pthread.h>

#include "agent/dump/dump.h"
#include "agent/profile/encoder.h"
#include "format/agent_options.h"

struct output {
    struct profile *profile;
    pthread_mutex_t *lock;            /* the profile's; callers do not hold it */
    char name[PATH_MAX];              /* an absolute path, or HOST:PORT */
    char earlier_name[PATH_MAX + 16]; /* where the last report moved the dump before it, if any */
    struct sink sink;
    struct encoder encoder;
    uint64_t whole_size; /* when it was last rewritten */
    bool can_rewrite, holds_dump;
    bool keeps_earlier; /* a file of that name is moved aside, not replaced */
    bool is_shared;     /* with the program's own output, so nothing may be taken from it */
    bool is_behind;     /* a write failed, so only a rewrite can catch up */
};

/* `output` is zeroed but for `profile`, `lock` and `keeps_earlier`. Close it whatever the result.
 */
bool output_open(struct output *output, const struct agent_options *options, struct error *err);
void output_close(struct output *output);

bool output_flush(struct output *output, struct error *err);
/* Brings all tables up to date, and adds `dump` unless that is NULL. */
bool output_report(struct output *output, const struct dump *dump, struct error *err);
/* True once no later write can succeed. */
bool output_is_lost(const struct output *output);
/* Where the JVM should write its dump, to free. */
char *output_dump_folder(const struct output *output, struct error *err);
