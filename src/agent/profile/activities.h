/* An activity is anything whose counts are kept over time: a sampled stack with the kinds of its
 * frames, a row of a tally, or the collector's pauses. The calls that count them are in profile.h.
 */
#pragma once

#include <string.h>

#include "agent/profile/profile.h"

enum activity_kind {
    ACTIVITY_SAMPLE,
    ACTIVITY_STATE,
    ACTIVITY_ALLOCATION,
    ACTIVITY_LIVE,
    ACTIVITY_WAIT,
    ACTIVITY_PAUSE,
};

/* A key of `profile.activities`. */
struct activity {
    enum activity_kind kind;
    struct tally_key key;
    /* Of a sample, from the innermost: a kind's letter with how often it comes, if more than once;
     * or EXTRA_FRAME_LETTER with the number of a native frame. It may end early. */
    char frames[];
};

/* A key of `profile.natives` is the library, a NUL, and the symbol. */
static inline const char *native_symbol(const char *key) {
    return key + strlen(key) + 1;
}
