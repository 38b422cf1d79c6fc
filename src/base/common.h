/* Compiler attributes and the few helpers that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define TOOLKIT_VERSION "1.1.0"

#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define UNUSED __attribute__((unused))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#define PREFETCH_PAST(address, bytes) PREFETCH((const char *)(address) + (bytes))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Scope-bound cleanup. Always initialise a variable that has one. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointer)

static inline void free_pointer(void *address) {
    free(*(void **)address);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* For qsort: negative, zero or positive. */
static inline int compare_u64(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* `unit` is a power of two. */
static inline uint64_t round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) & ~(unit - 1);
}
