/* What is wrong with a file, or worth knowing about it. Each kind is counted, and keeps the place
 * and detail of its first case. It starts zeroed, and never grows. */
#pragma once

#include "base/common.h"

/* A note is a quirk of healthy writers, a warning may affect the results, an error is a fault. */
enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

enum finding_kind {
#define FINDING(name, code, severity, meaning) FINDING_##name,
#include "parse/findings.def"
#undef FINDING
    FINDING_LIMIT
};

struct finding_type {
    const char *code, *meaning;
    enum severity severity;
};

extern const struct finding_type finding_types[FINDING_LIMIT];

#define NO_POSITION UINT64_MAX

struct finding {
    uint64_t count;
    uint64_t bytes;    /* that were skipped, where that is known */
    uint64_t position; /* a byte offset, a line in a text file, or NO_POSITION */
    char detail[200];
};

enum { MAX_LISTED_RANGES = 100 };

struct findings {
    struct finding of[FINDING_LIMIT];
    struct lost_range {
        uint64_t offset, bytes;
    } lost[MAX_LISTED_RANGES];
    uint64_t lost_ranges, lost_bytes; /* listed or not */
};

/* The detail is the first half of a sentence, which the kind's meaning completes. */
void findings_add(struct findings *findings, enum finding_kind kind, uint64_t position,
                  uint64_t count, const char *detail, ...) PRINTF_LIKE(5, 6);
void findings_add_lost(struct findings *findings, uint64_t offset, uint64_t bytes);
/* The first kind that is an error and was found, or FINDING_LIMIT. */
enum finding_kind findings_first_error(const struct findings *findings);
/* Forgets those about a heap, when another snapshot replaces it. */
void findings_forget_heap(struct findings *findings);
