/* Which file is the agent for a JVM. One that is built for glibc does not load under musl, as in
 * Alpine. */
#pragma once

#include "base/common.h"

bool process_has_musl(int pid);
/* Of the program that the command names; or, if that is a script, of the java that it would find.
 */
bool command_has_musl(const char *command);
/* Its real path, to free. Exits if there is none that fits. */
char *find_agent(bool for_musl);
