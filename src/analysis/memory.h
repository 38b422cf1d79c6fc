/* Which memory ran out. */
#pragma once

#include "analysis/problems.h"

/* By the stack of the thread that the JVM dumped the heap for, or else by an OutOfMemoryError that
 * was thrown and is still there. */
enum memory memory_that_ran_out(struct analysis *analysis, struct thread *thread);
