/* A profile as weighted stacks, for flame graphs and exports. */
#pragma once

#include "base/map.h"
#include "report/report.h"
#include "store/sql.h"

/* For a row `r` that has a trace_serial. */
#define JOIN_THREAD                                                                                \
    " LEFT JOIN trace ON trace.serial = r.trace_serial"                                            \
    " LEFT JOIN thread ON thread.serial = trace.thread_serial "

/* One way to weigh the stacks of a file. */
struct profile_kind {
    const char *name, *title;
    enum column_type type; /* of a weight: COL_COUNT, COL_BYTES or COL_DURATION */
    const char *unit;      /* "samples", "bytes", "nanoseconds" and so on */
    const char *sql;       /* trace_serial, weight, class_name */
    const char *absent;    /* what to say if the file has none */
    const char *values;    /* more columns of `sql` for each stack to carry, or NULL */
    const char
        *activities; /* as `sql`, with an `id`: those that it sums; NULL if it has no times */
};

enum { MAX_STACK_VALUES = 4 };

enum {
    PROFILE_WALL,
    PROFILE_CPU,
    PROFILE_TIMES,
    PROFILE_CALLS,
    PROFILE_ALLOCATED,
    PROFILE_ALLOCATED_OBJECTS,
    PROFILE_LIVE,
    PROFILE_LIVE_OBJECTS,
    PROFILE_MONITORS,
    PROFILE_KINDS
};
extern const struct profile_kind profile_kinds[PROFILE_KINDS];

/* CPU samples with their native frames, whatever the request's scope. */
extern const struct profile_kind native_kind;

static inline bool profile_is_of_samples(const struct profile_kind *kind) {
    return kind == &native_kind || kind == &profile_kinds[PROFILE_CPU] ||
           kind == &profile_kinds[PROFILE_WALL];
}

/* The kinds by the names that --weight has for them, in the order that they are preferred. */
enum weight {
    WEIGHT_SAMPLES,
    WEIGHT_TIME,
    WEIGHT_LIVE,
    WEIGHT_ALLOCATED,
    WEIGHT_WAITS,
    WEIGHT_RUNNING, /* of samples by the clock, those that were not waiting */
    WEIGHTS
};
extern const char *const weight_names[WEIGHTS];
#define WEIGHT_NAMES "samples, time, live, allocated, waits or running"

enum weight weight_named(const char *name); /* WEIGHTS if there is none */
const struct profile_kind *weight_kind(sqlite3 *db, enum weight weight, struct error *err);
/* Whether the file has it, and it differs from the others. */
bool weight_is_offered(sqlite3 *db, enum weight weight, struct error *err);
/* The named one. For NULL, the first that the file has, or else the first. */
enum weight weight_chosen(sqlite3 *db, const char *name, struct error *err);

/* Text is valid UTF-8, but may hold any character. It lasts until stacks_each returns, but a
 * stack's thread and class only for its visit. */
struct stack_frame {
    uint32_t number, method_number; /* dense, from 0. Overloads share a method's number */
    const char *method, *class_name;
    const char *file; /* empty if unknown */
    int64_t line;     /* 0 if unknown */
};

struct weighted_stack {
    uint64_t trace;
    int64_t weight;                          /* above 0 */
    const char *thread;                      /* NULL unless the stacks tell threads apart */
    const char *class_name;                  /* that was allocated or locked, or NULL */
    const struct stack_frame *const *frames; /* the innermost first */
    size_t depth;                            /* may be 0 */
    int64_t values[MAX_STACK_VALUES];        /* those that the kind asks for */
};

/* Tells the stacks of one kind apart. */
static inline uint64_t stack_key(const struct weighted_stack *stack) {
    return hash_add_text(stack->trace, stack->class_name ? stack->class_name : "");
}

/* False stops the walk. */
typedef bool stack_visitor(void *context, const struct weighted_stack *stack, struct error *err);

bool profile_is_present(sqlite3 *db, const struct profile_kind *kind, struct error *err);
/* What shares are of. As in the reports, filters do not change that, except that method times are
 * shares of the chosen threads' time. */
double profile_whole(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                     struct error *err);
/* In the order of their traces. `filters` has FILTER_LIMIT patterns or NULLs, which choose as they
 * do in the reports. Memory grows with the distinct frames, not with the stacks. */
bool stacks_each(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                 stack_visitor *visit, void *context, struct error *err);

/* The same, but it keeps the stacks of `db` for the next call, at 4 bytes a frame, up to a limit.
 * `*cache` starts as NULL. */
struct stack_cache;
bool stacks_each_cached(struct stack_cache **cache, sqlite3 *db, const struct profile_kind *kind,
                        const char *const *filters, stack_visitor *visit, void *context,
                        struct error *err);
void stack_cache_free(struct stack_cache *cache); /* accepts NULL */
