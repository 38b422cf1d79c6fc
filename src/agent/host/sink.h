/* Where bytes go: a file, a pipe or a socket. A peer that takes nothing for ten seconds has failed,
 * so that no JVM waits for ever to exit. */
#pragma once

#include "base/error.h"

struct sink {
    int fd; /* or -1 */
    uint64_t size;
};

/* `address` is HOST:PORT. */
bool sink_connect(struct sink *sink, const char *address, struct error *err);
/* The calling thread has SIGPIPE and SIGXFSZ blocked. */
bool sink_write(struct sink *sink, const void *bytes, size_t count, struct error *err);
void sink_close(struct sink *sink);
