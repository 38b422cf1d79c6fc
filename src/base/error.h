/* One error type for every layer. It is caller-owned, starts zeroed, and the first failure wins. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"

enum error_kind {
    ERROR_NONE,
    ERROR_INPUT,     /* wrong usage, or a file that cannot be used at all */
    ERROR_DAMAGED,   /* the input is broken, but what came before is good */
    ERROR_RESOURCES, /* out of memory or disk */
    ERROR_CANCELLED, /* another thread asked for the work to stop */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

static inline bool error_is_set(const struct error *err) {
    return err->kind != ERROR_NONE;
}

void error_record(struct error *err, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_record_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* These all record a failure unless `err` holds one, and yield false. The first two are macros so
 * that static analysis sees the false. */
#define error_set(err, kind, ...) error_failed((error_record(err, kind, __VA_ARGS__), 0))
/* Appends errno's text, and takes the kind from it. */
#define error_errno(err, ...) error_failed((error_record_errno(err, __VA_ARGS__), 0))

static inline bool error_failed(int ignored UNUSED) {
    return false;
}

static inline bool error_no_memory(struct error *err) {
    return error_set(err, ERROR_RESOURCES, "out of memory");
}

static inline bool error_cancelled(struct error *err) {
    return error_set(err, ERROR_CANCELLED, "cancelled");
}

/* True unless another thread has set the flag, which may be NULL. */
static inline bool not_cancelled(const atomic_bool *cancelled, struct error *err) {
    return !cancelled || !atomic_load_explicit(cancelled, memory_order_relaxed) ||
           error_cancelled(err);
}

/* Passes on the failure in `from`. True if there is none. */
bool error_forward(struct error *err, const struct error *from);

/* Hears of what is worth saying but is no failure. `hear` may be NULL. */
struct listener {
    void (*hear)(void *context, const char *message);
    void *context;
};

void tell(struct listener listener, const char *format, ...) PRINTF_LIKE(2, 3);

/* calloc and asprintf that report failure in `err` and return NULL. */
void *allocate(size_t bytes, struct error *err) __attribute__((malloc));
char *allocate_text(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
