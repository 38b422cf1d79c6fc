/* Which file is the agent for a JVM. One that is built for glibc does not load under musl, as in
 * Alpine. */
#pragma once

#include "base/common.h"

bool process_has_musl(int pid);
/* Of that command; or, if it is NULL or a script, of the java that a script would find. */
bool java_has_musl(const char *launcher);
/* Its real path, to free. Exits if there is none that fits. */
char *find_agent(bool for_musl);
