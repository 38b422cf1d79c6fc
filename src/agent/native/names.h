/* Names native code. These are for one thread, and leave nothing open between calls. */
#pragma once

#include "agent/profile/profile.h"

/* Catches up with the loaded libraries, and reads the symbols of those that walks have met. Call
 * it before the first walk, and before naming what was walked since the last call. */
void native_refresh(void);
/* Once no handler is running. */
void native_stop(void);

/* The frame of the function at `address`. One without a symbol is `library+0xOFFSET`, by where it
 * starts, or the library alone if even that is unknown. */
uint32_t native_frame(struct profile *profile, uint64_t address);
