/* The analyses that sum objects by their owner. Each fills an empty tally, largest first. */
#pragma once

#include "analysis/tally.h"

/* Memory that could be saved: `bytes` of it, by `kind`. One pass in the order of the file. */
enum waste_kind {
    DUPLICATE_STRINGS,
    DUPLICATE_ARRAYS,
    EMPTY_COLLECTIONS,
    UNDERFILLED_COLLECTIONS,
    BOXED_NUMBERS
};
void find_waste(struct analysis *analysis, struct tally *tally);

/* Thread-local values by their class and the owner of their ThreadLocal. `kind` is 1 where that is
 * gone. `example_holder` is the example's thread. The patterns may be NULL. */
enum { MORE_SHARED_BYTES, MORE_THREADS }; /* the first are those of `bytes` that others hold too */
void find_thread_locals(struct analysis *analysis, const char *class_pattern,
                        const char *thread_pattern, struct tally *tally);

/* What is particular to Android. `class_name` is a heap's name, or else a class's. The screens that
 * outlive their end get a share each. */
enum android_kind { ANDROID_HEAP, LEAKED_ACTIVITY, LEAKED_FRAGMENT, NATIVE_SIZE };
void find_android(struct analysis *analysis, struct tally *tally);
