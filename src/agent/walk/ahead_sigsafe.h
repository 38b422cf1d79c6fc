/* Steps over a frame that may not be complete: one that is being built or dropped, or a stub's,
 * which has no fixed shape. It follows the code ahead until the way to the caller shows. Searching
 * the stack for a return address would be simpler, but finds those of earlier calls. */
#pragma once

#include "agent/walk/frames_sigsafe.h"

/* Whether the walk goes on. */
bool ahead_step_sigsafe(struct walker *walker, const struct blob *blob);
