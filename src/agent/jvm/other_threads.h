/* The threads that JVMTI does not tell of: the collector's, the compiler's, those of native
 * libraries, and the agent's own. They are found by listing the process's threads. */
#pragma once

#include "agent/jvm/timers.h"

/* <gc>, <jit> or <vm>. */
const char *role_marker(enum role role);

/* Without the lock, in the agent's thread. The first leaves out what threads have used so far. */
void other_threads_start(void);
/* Unless it is forced, it does so only as often as is cheap. */
void other_threads_refresh(bool is_forced);
