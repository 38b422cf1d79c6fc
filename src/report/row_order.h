/* Puts rows in order by one column, stably and with nulls last. It keeps only their keys: 24 bytes
 * for each, and any text. Values that spell numbers go by size, before other texts. */
#pragma once

#include "base/big.h"
#include "report/report.h"

struct row_key {
    union {
        uint64_t number;  /* that is in the order of the values */
        size_t text_at;   /* in `texts`, until they are sorted */
        const char *text; /* from then on */
    };
    size_t place; /* among the rows as they were added */
    int sign;     /* of the order; 0 for a null */
    int16_t rest; /* what a long loses as a double */
    bool is_text;
};

/* It starts zeroed but for its first two members. */
struct row_order {
    const struct column *by;
    bool ascends;
    VEC(struct row_key) keys;
    byte_vec texts;
};

void row_order_free(struct row_order *order);
void row_order_add(struct row_order *order, const json_t *row, struct error *err);
/* Call it once, after the last row. */
void row_order_sort(struct row_order *order);
