/* A profile with its file, as the agent has them, in a folder of its own. */
#pragma once

#include "agent/profile/output.h"
#include "query.h"

struct recording {
    struct profile profile;
    struct output output;
    pthread_mutex_t lock;
    char *folder;
};

/* `options` are the agent's. */
struct recording *recording_new(const char *options);
void recording_cleanup(struct recording **recording);
#define AUTO_RECORDING CLEANUP(recording_cleanup)

void flush_recording(struct recording *recording);
void report_recording(struct recording *recording, const struct dump *dump);
uint64_t recording_bytes(const struct recording *recording);
/* The file as it is now, which must be undamaged. */
sqlite3 *import_recording(const struct recording *recording);

/* A stack of one frame, App.METHOD at App.java:7. */
uint32_t trace_in(struct profile *profile, const char *method);
