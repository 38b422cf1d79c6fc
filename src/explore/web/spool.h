/* Holds a reply until it is whole, so that a late failure still gets its status. A small one stays
 * in memory, and a large one moves to a file without a name. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Starts zeroed, but for its first two members. */
struct spool {
    const char *folder; /* for the file */
    uint64_t most_bytes;
    uint64_t size;
    char *bytes; /* with a NUL after them; NULL if there are none, or they are in the file */
    size_t room;
    bool has_file;
    int fd;
    struct error error; /* why a write failed */
};

/* A stream that appends to the spool. NULL on failure. */
FILE *spool_open(struct spool *spool, struct error *err);
/* Closes that stream, and fails if any write did. */
bool spool_close(struct spool *spool, FILE *file, struct error *err);
void spool_empty(struct spool *spool);
