/* An array that grows without moving, so that it can be read without its writer's lock. It starts
 * zeroed, and is never freed. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"

enum { SHELF_ROW = 1 << 10, SHELF_ROWS = 1 << 11, SHELF_ITEMS = SHELF_ROW * SHELF_ROWS };

struct shelf {
    char *rows[SHELF_ROWS];
    atomic_uint count;
};

/* NULL past the end. */
static inline void *shelf_item(const struct shelf *shelf, uint32_t number, size_t size) {
    return number < shelf->count ? shelf->rows[number / SHELF_ROW] + number % SHELF_ROW * size
                                 : NULL;
}

/* The zeroed item after the last, which counts once `count` is raised. NULL if there is no room. */
static inline void *shelf_next(struct shelf *shelf, size_t size) {
    uint32_t number = shelf->count;
    if (number == SHELF_ITEMS)
        return NULL;
    char **row = &shelf->rows[number / SHELF_ROW];
    if (!*row)
        *row = calloc(SHELF_ROW, size);
    return *row ? *row + number % SHELF_ROW * size : NULL;
}
