/* Finds the rows of a page among very many objects. Text is slow to make, so where the order goes
 * by a number, only the rows of the best are made. Without --sort the largest come first. */
#pragma once

#include "report/listing.h"

struct candidate {
    uint64_t item; /* the caller's own; it breaks ties, least first */
    uint32_t node; /* the object, or the largest of a group */
    uint64_t objects, retained_bytes;
    uint64_t rank; /* the picker sets it */
};

/* It starts zeroed but for the first three. */
struct picker {
    struct listing *listing;
    json_t *(*row_of)(const void *context, struct candidate candidate);
    const void *context;

    VEC(struct candidate) best;
    bool is_full;
    uint64_t worst_rank; /* that can still be on the page, once it is full */
    int64_t total;
};

void picker_offer(struct picker *picker, struct candidate candidate);
/* Adds the rows and their count to the listing, and frees the picker. */
void picker_finish(struct picker *picker);
