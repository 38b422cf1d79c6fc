/* Reads this process's memory through the kernel, for which a bad address is only an error. */
#pragma once

#include "base/common.h"

/* Comes before the first peek. */
void host_peek_prepare(void);
/* `thread_id` is the caller's. */
bool host_peek_sigsafe(int thread_id, uint64_t address, void *into, size_t size);

/* The same where the system has no call for it. A few pipes stay open for good. */
void pipe_peek_prepare(void);
bool pipe_peek_sigsafe(uint64_t address, void *into, size_t size);
