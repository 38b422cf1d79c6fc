/* A filter that makes a dump smaller and quicker to compress. Most ids in a stretch of a dump are
 * addresses near each other, so they share their first five bytes. Wherever those occur, the next
 * three become a difference from the last such place, and like objects become equal bytes. Any
 * bytes come back as they were, so it does not matter whether these really are ids. */
#pragma once

#include "base/common.h"

enum { NEAR_IDS_BYTES = 5 };

/* Adds NEAR_IDS_BYTES, for which there must be room. Returns how many places it changed. */
size_t near_ids_filter(uint8_t *bytes, size_t count);
/* Returns the count as it was, or 0 if it is too short. */
size_t near_ids_restore(uint8_t *bytes, size_t count);
