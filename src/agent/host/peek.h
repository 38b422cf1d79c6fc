/* Reads this process's memory through the kernel, for which a bad address is only an error. */
#pragma once

#include "base/common.h"

/* `thread_id` is the caller's. False also where the system forbids it. */
bool host_peek_sigsafe(int thread_id, uint64_t address, void *into, size_t size);
