/* The reachable nodes in the order of a depth-first walk, each with its depth, in about three
 * bytes. A dominator is an ancestor in that walk, so a pass along the tour finds all that it needs
 * of a node's dominator on a stack. Private to src/heap. */
#pragma once

#include <string.h>

#include "base/big.h"
#include "base/bytes.h"

struct tour_step {
    uint32_t node, depth; /* the roots have depth 1 */
    uint16_t via;         /* how the node above holds it */
    bool is_join;
};

/* Starts zeroed. */
struct tour {
    byte_vec bytes;
    size_t count;
    struct tour_step last;
};

/* A step is a byte with the length of its third part, whether it is a join, and the levels that the
 * walk went back; a byte for `via`; and the zigzag-coded distance from the last node. A value that
 * does not fit has all its bits set, and follows in full. */
enum { TOUR_JOIN = 4, TOUR_BACK_SHIFT = 3, TOUR_FAR_BACK = 31, TOUR_FAR_VIA = 255 };
enum { TOUR_STEP_BYTES = 16 };

static inline bool tour_reserve(struct tour *tour, size_t steps, struct error *err) {
    return VEC_RESERVE(tour->bytes, steps * TOUR_STEP_BYTES, err);
}

static ALWAYS_INLINE void tour_add(struct tour *tour, struct tour_step step) {
    uint32_t delta = step.node - tour->last.node, code = delta << 1 ^ (0 - (delta >> 31));
    uint32_t back = tour->last.depth + 1 - step.depth;
    unsigned more_bytes = (31 ^ (unsigned)__builtin_clz(code | 1)) / 8;
    uint64_t word =
        AS_LITTLE_ENDIAN(64, more_bytes | (step.is_join ? TOUR_JOIN : 0) |
                                 min_u64(back, TOUR_FAR_BACK) << TOUR_BACK_SHIFT |
                                 min_u64(step.via, TOUR_FAR_VIA) << 8 | (uint64_t)code << 16);
    uint8_t *start = tour->bytes.items + tour->bytes.count;
    size_t size = 3 + more_bytes;
    tour->count++;
    tour->last = step;
    memcpy(start, &word, sizeof word);
    if (UNLIKELY(back >= TOUR_FAR_BACK || step.via >= TOUR_FAR_VIA)) {
        memcpy(start + size, &back, sizeof back);
        memcpy(start + size + sizeof back, &step.via, sizeof step.via);
        size += sizeof back + sizeof step.via;
    }
    tour->bytes.count += size;
}

enum { TOUR_BATCH = 1024, TOUR_AHEAD = 32 };

/* Starts zeroed but for the tour. */
struct tour_reader {
    const struct tour *tour;
    size_t at, done;
    size_t count, read;                              /* of `steps` */
    struct tour_step steps[TOUR_BATCH + TOUR_AHEAD]; /* so that a pass can look ahead of any */
};

/* Reads the next `count` steps. False at the end. */
bool tour_read(struct tour_reader *reader);
