/* Sends a file to the disk while it is being written, so that its last fsync has little to wait
 * for. */
#pragma once

#include "base/error.h"

struct flusher;

/* NULL if no thread can be had, which only costs time. */
struct flusher *flusher_start(int fd);
/* Accepts NULL. The system tells of a failed write only once, so this passes that on. */
bool flusher_stop(struct flusher *flusher, struct error *err);
