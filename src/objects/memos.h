/* Arrays that took long to work out, such as the sorted children of a huge node, kept for later
 * requests. Each depends only on the heap and the rules, so an answer is the same with or without
 * it. Only whole results are kept: nothing from work that failed or was cancelled. */
#pragma once

#include "base/big.h"

enum memo_kind { MEMO_LEVEL = 1, MEMO_CHILDREN, MEMO_ENTRIES };

/* It starts zeroed. */
struct memos {
    struct memo {
        enum memo_kind kind;
        uint32_t node;
        void *array;
        size_t bytes;
        uint64_t last_use;
    } all[32];
    uint64_t uses;
};

/* NULL if there is none. Valid until the next memo_keep or memos_trim. */
const void *memo_find(struct memos *memos, enum memo_kind kind, uint32_t node);
/* Takes an array from big_new, and returns it. */
const void *memo_keep(struct memos *memos, enum memo_kind kind, uint32_t node, void *array,
                      size_t bytes);
/* Drops those that were used longest ago, until the rest take no more than `bytes`. */
void memos_trim(struct memos *memos, size_t bytes);
