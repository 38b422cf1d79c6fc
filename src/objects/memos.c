#include "objects/memos.h"

/* Small results are quick to make again. They share the first place, and so push out no others. */
enum { SMALL_BYTES = 8 << 10 };

const void *memo_find(struct memos *memos, enum memo_kind kind, uint32_t node) {
    for (struct memo *memo = memos->all; memo < memos->all + COUNT_OF(memos->all); memo++) {
        if (memo->kind == kind && memo->node == node) {
            memo->last_use = ++memos->uses;
            return memo->array;
        }
    }
    return NULL;
}

static void drop(struct memo *memo) {
    big_free(memo->array);
    *memo = (struct memo){0};
}

static struct memo *place_for(struct memos *memos, enum memo_kind kind, uint32_t node,
                              size_t bytes) {
    struct memo *oldest = &memos->all[1];
    for (struct memo *memo = memos->all; memo < memos->all + COUNT_OF(memos->all); memo++) {
        if (memo->kind == kind && memo->node == node)
            drop(memo);
        if (memo > memos->all && memo->last_use < oldest->last_use)
            oldest = memo;
    }
    return bytes < SMALL_BYTES ? memos->all : oldest;
}

const void *memo_keep(struct memos *memos, enum memo_kind kind, uint32_t node, void *array,
                      size_t bytes) {
    struct memo *place = place_for(memos, kind, node, bytes);
    drop(place);
    *place = (struct memo){kind, node, array, bytes, ++memos->uses};
    return array;
}

void memos_trim(struct memos *memos, size_t bytes) {
    for (;;) {
        struct memo *oldest = NULL;
        size_t held = 0;
        for (struct memo *memo = memos->all; memo < memos->all + COUNT_OF(memos->all); memo++) {
            held += memo->array ? memo->bytes + 1 : 0;
            if (memo->array && (!oldest || memo->last_use < oldest->last_use))
                oldest = memo;
        }
        if (!oldest || held <= bytes)
            return;
        drop(oldest);
    }
}
