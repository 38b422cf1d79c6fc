#include "report/picker.h"

#include <string.h>

#include "base/sort.h"

static int by_rank(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    return a->rank != b->rank ? compare_u64(a->rank, b->rank) : compare_u64(a->item, b->item);
}

static void keep_best(struct picker *picker) {
    uint64_t wanted = (uint64_t)picker->listing->kept_end;
    VEC_SORT(picker->best, by_rank);
    if (picker->best.count > wanted) {
        picker->best.count = wanted;
        picker->is_full = true;
        picker->worst_rank = picker->best.items[wanted - 1].rank;
    }
}

/* False if the order goes by something that only the row tells. */
static bool find_rank(const struct listing *listing, struct candidate *candidate) {
    const char *key = listing->sort ? listing->sort->name : "retained_bytes";
    uint64_t number;
    if (strcmp(key, "retained_bytes") == 0)
        number = candidate->retained_bytes;
    else if (strcmp(key, "objects") == 0)
        number = candidate->objects;
    else if (strcmp(key, "bytes") == 0)
        number = bytes_of(listing->objects, candidate->node);
    else if (strcmp(key, "id") == 0)
        number = id_of(listing->objects, candidate->node);
    else
        return false;
    candidate->rank = listing->sort && listing->ascends ? number : ~number;
    return true;
}

void picker_offer(struct picker *picker, struct candidate candidate) {
    struct listing *listing = picker->listing;
    if (!find_rank(listing, &candidate)) {
        picker->total++;
        listing_add(listing, picker->row_of(picker->context, candidate));
        return;
    }
    json_auto_t *row = listing->match ? picker->row_of(picker->context, candidate) : NULL;
    if (!listing_passes(listing, row))
        return;
    picker->total++;
    if ((!picker->is_full || candidate.rank <= picker->worst_rank) &&
        PUSH(listing->objects, picker->best, candidate) &&
        picker->best.count / 2 > (uint64_t)listing->kept_end)
        keep_best(picker);
}

void picker_finish(struct picker *picker) {
    struct listing *listing = picker->listing;
    int64_t total = listing->total + picker->total;
    if (objects_ok(listing->objects))
        keep_best(picker);
    for (size_t i = 0; i < picker->best.count; i++)
        if (listing_wants_next(listing))
            listing_add(listing, picker->row_of(picker->context, picker->best.items[i]));
    listing->total = total;
    VEC_FREE(picker->best);
}
