/* Ends a recording with the hprof-record that waits on it, even a killed one in another container.
 * That holds a lock on its reply file, which the system gives up for it. */
#pragma once

#include <stdbool.h>

/* Does nothing unless somebody has locked the file. */
void leash_take(const char *reply_path);
bool leash_is_cut(void);
void leash_drop(void);
