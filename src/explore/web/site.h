/* What a server serves: its files, its token, and how far their import is. Thread-safe. */
#pragma once

#include <pthread.h>

#include "explore/web/desks.h"

enum { TOKEN_CHARS = 32 };

struct site {
    const char *file, *old_file;   /* as the user named them; `old_file` may be NULL */
    const char *const *file_flags; /* as in a request */
    bool is_stream;                /* `file` is a pipe */
    char token[TOKEN_CHARS + 1];
    atomic_bool has_visitors; /* someone has come with the token */

    pthread_mutex_t lock; /* for the rest */
    struct pinned *pinned, *old_pinned;
    struct desks *desks; /* once it is ready */
    struct error error;  /* why it never will be */
    char phase[64];
    uint64_t done, total;
};

/* It borrows the texts. */
bool site_start(struct site *site, const char *file, const char *old_file,
                const char *const *file_flags, struct error *err);
/* Imports and opens the files, while other threads may ask already. The error names the file. */
bool site_load(struct site *site, const struct import_options *options, struct error *err);
void site_end(struct site *site);

/* For the progress of that import; its context is the site. */
progress_hearer site_hear_progress;
/* {"ready", "error", "file", "old_file", "import": {"phase", "done", "total"}} */
json_t *site_status(struct site *site);
/* NULL until it is ready. */
struct desks *site_desks(struct site *site);
/* Waits until it is. NULL on failure. */
struct desks *site_await(struct site *site, const atomic_bool *cancelled, struct error *err);
