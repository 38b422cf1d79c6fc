/* A virtual thread that resumes gets only its innermost frames back. The others stay in the heap,
 * in a list of chunks, and the outermost frame on the stack returns to a stub that fetches more. */
#pragma once

#include "agent/walk/frames_sigsafe.h"

/* Adds the frames in the heap and moves to the carrier's. `stub` may be NULL. Whether the walk goes
 * on. */
bool chunks_step_sigsafe(struct walker *walker, const struct blob *stub);
