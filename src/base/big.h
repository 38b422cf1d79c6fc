/* The one allocator for every array that grows with the dump. Large arrays get pages of their own,
 * so untouched parts cost nothing and freed ones go straight back to the system. Thread-safe. */
#pragma once

#include "base/error.h"

/* Between these two calls, large arrays beyond `bytes` in all are backed by temporary files in
 * `folder`. The limit is the process's: where several overlap, the least holds, with the first
 * folder. */
void big_begin_limit(size_t bytes, const char *folder);
void big_end_limit(void);
/* The memory that is left, by that limit or else by the system. */
size_t big_room(void);

/* A zeroed array, or NULL with `err` set. */
void *big_new(size_t count, size_t item_size, struct error *err);
void big_free(void *array); /* accepts NULL */
/* Gives back the memory of items that will not be read again, so that an array which is turned into
 * another hands its pages on. Only whole large pages go. Threads may do this to separate ranges. */
enum { BIG_DROP_ITEMS = 1 << 21 }; /* a fair step */
void big_drop(void *array, size_t begin, size_t end, size_t item_size);
/* Makes room for `needed` items in the array that `address` points to, which may be NULL. */
bool big_grow(void *address, size_t *capacity, size_t needed, size_t item_size, struct error *err);

#define BIG_NEW(array, count, err) (((array) = big_new(count, sizeof *(array), err)) != NULL)
#define BIG_FREE(array) (big_free(array), (array) = NULL)
#define AUTO_BIG CLEANUP(big_free_pointer)

static inline void big_free_pointer(void *address) {
    big_free(*(void **)address);
}

/* A growing array; it starts zeroed. The macros yield false when memory runs out. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define VEC_RESERVE(vec, more, err)                                                                \
    ((vec).capacity - (vec).count >= (more) ||                                                     \
     big_grow(&(vec).items, &(vec).capacity, (vec).count + (more),                                 \
              sizeof(__typeof__(*(vec).items)), err))
#define VEC_PUSH(vec, err, ...)                                                                    \
    (VEC_RESERVE(vec, 1, err) && ((vec).items[(vec).count++] = (__VA_ARGS__), true))
#define VEC_FREE(vec) (BIG_FREE((vec).items), (vec).count = (vec).capacity = 0)

typedef VEC(uint8_t) byte_vec;
typedef VEC(uint32_t) u32_vec;
typedef VEC(uint64_t) u64_vec;

bool bytes_append(byte_vec *vec, const void *bytes, size_t count, struct error *err);
