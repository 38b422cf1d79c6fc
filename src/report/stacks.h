/* A profile as weighted stacks, for flame graphs and exports. */
#pragma once

#include "report/report.h"
#include "store/sql.h"

/* One way to weigh the stacks of a file. */
struct profile_kind {
    const char *name, *title;
    enum column_type type; /* of a weight: COL_COUNT, COL_BYTES or COL_DURATION */
    const char *unit;      /* "samples", "bytes", "nanoseconds" and so on */
    const char *sql;       /* trace_serial, weight, class_name */
    const char *absent;    /* what to say if the file has none */
    const char *values;    /* more columns of `sql` for each stack to carry, or NULL */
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

/* False stops the walk. */
typedef bool stack_visitor(void *context, const struct weighted_stack *stack, struct error *err);

bool profile_is_present(sqlite3 *db, const struct profile_kind *kind, struct error *err);
/* In the order of their traces. `filters` has FILTER_LIMIT patterns or NULLs, which choose as they
 * do in the reports. Memory grows with the distinct frames, not with the stacks. */
bool stacks_each(sqlite3 *db, const struct profile_kind *kind, const char *const *filters,
                 stack_visitor *visit, void *context, struct error *err);
