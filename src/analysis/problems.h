/* One ranked list of what is wrong, from all the other analyses. A healthy program has none. */
#pragma once

#include "analysis/backlogs.h"
#include "analysis/crowds.h"
#include "analysis/known.h"
#include "analysis/loaders.h"
#include "analysis/off_heap.h"
#include "analysis/suspects.h"

enum problem_kind {
    PROBLEM_HEAP,
    PROBLEM_OFF_HEAP,
    PROBLEM_LOADERS,
    PROBLEM_THREADS,
    PROBLEM_BACKLOG,
    PROBLEM_DEADLOCK
};

enum memory { OUT_OF_NOTHING, OUT_OF_HEAP, OUT_OF_METASPACE, OUT_OF_DIRECT, OUT_OF_THREADS };

struct problem {
    enum problem_kind kind;
    uint32_t node;
    uint64_t bytes;
    uint64_t weight; /* for ranking: the bytes, and what they stand for outside the heap */
    struct path path;
    struct known known;
    uint64_t more_queues, more_items; /* of the same holder as its backlog */
    int64_t bound;                    /* of its items, if they have reached one; or 0 */

    /* What it was made from. Any kind may have a suspect too. */
    const struct suspect *suspect;
    const struct backlog *backlog;
    const struct crowd *crowd;
    const struct loader_group *loaders;
    const struct memory_group *memory;
    const struct lock *lock; /* one of a deadlock's */
};

/* It starts zeroed. */
struct diagnosis {
    VEC(struct problem) problems; /* the likeliest cause first */
    uint64_t live_bytes;
    enum memory ran_out; /* as far as the dump shows */
    struct thread ran_out_in;

    suspect_vec suspects;
    struct waits waits;
    crowd_vec crowds;
    backlog_vec backlogs;
    loader_group_vec loader_groups;
    struct off_heap off_heap;
};

void diagnose(struct analysis *analysis, struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);
