/* The structures in which memory piles up: one for each owner, with all that only it accounts for.
 * No two overlap. */
#pragma once

#include "analysis/paths.h"
#include "analysis/tally.h"

enum { MAX_CONTENTS = 5 };

enum suspect_kind { SUSPECT_PLAIN, SUSPECT_LOADERS, SUSPECT_THREAD_LOCAL, SUSPECT_QUEUE };

struct suspect {
    enum suspect_kind kind;
    uint32_t node, inner; /* the structure, or one of several that are alike; something in it */
    uint64_t objects;     /* how many such structures */
    uint64_t bytes;
    uint64_t estimated_bytes; /* those among them that were found by picking */
    int64_t items;            /* if it is one collection that knows its size; or -1 */
    bool is_diffuse;          /* nothing in it stands out */
    struct path path;
    struct share contents[MAX_CONTENTS]; /* its main classes; `objects` is 0 after the last */
    struct share main_class;         /* what piles up: the application's class where there is one */
    const char *allocated_at;        /* the frame that allocated most of it, or NULL */
    const struct link *through;      /* the field of its items that keeps most of it, or NULL */
    const struct link *also_held_by; /* another of the application's fields that keeps an item */
    uint32_t kept;                   /* something in that field */
    uint32_t trace;                  /* a stack with that frame */
};

typedef VEC(struct suspect) suspect_vec;

/* The largest come first. Returns the bytes of the live heap. */
uint64_t find_suspects(struct analysis *analysis, suspect_vec *suspects);
void suspects_free(suspect_vec *suspects);
