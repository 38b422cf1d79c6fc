/* Everything that one recording has collected. It knows no JVM, and has no lock of its own.
 *
 * Strings, classes, methods, frames, traces and threads are numbered from 0 and never change their
 * number, so a file can be brought up to date by appending. The profile has a size limit, measured
 * in bytes of file. Near it new stacks are shortened; at it, and when memory runs out, number 0
 * stands in for whatever is new. So no call fails, and no count is lost. */
#pragma once

#include "agent/profile/moments.h"
#include "base/interner.h"
#include "format/frame_kind.h"

#define NOT_RECORDED MAP_MISSING

enum { LINE_UNKNOWN = -1 };

struct profile_method {
    uint32_t cls, name, signature, source;
};

struct profile_frame {
    uint32_t method;
    int32_t line;
};

struct profile_trace {
    uint32_t thread;   /* or NOT_RECORDED */
    uint32_t frames[]; /* innermost first */
};

struct profile_thread {
    char *name;
    uint32_t group, parent_group;
    bool is_virtual;
    uint64_t java_id, start_ms, end_ms;
    uint64_t object_id; /* in the newest heap dump, or 0 */
};

enum thread_state { STATE_RUNNING, STATE_BLOCKED, STATE_WAITING, STATE_SLEEPING, STATE_NATIVE };

/* A table of counts, with a row for each trace and detail. */
enum tally_kind {
    TALLY_SAMPLES,
    TALLY_STATES,   /* the detail is state << 1 | is_event_thread */
    TALLY_SITES,    /* the detail is a class */
    TALLY_MONITORS, /* the same */
    TALLY_CALLS,
    TALLY_LIMIT,
};

enum { COUNT_SAMPLES };
enum { COUNT_LIVE_BYTES, COUNT_LIVE_OBJECTS, COUNT_BYTES, COUNT_OBJECTS };
/* The total leaves out a call within another of its method; the nested time does not. */
enum { COUNT_CALLS, COUNT_SELF_NS, COUNT_TOTAL_NS, COUNT_NESTED_NS };
enum { COUNT_WAITS, COUNT_WAITED_NS };
enum { OBJECT_UNIT = 256 }; /* a sample stands for a fraction of objects, counted in these parts */

static inline uint64_t whole_objects(uint64_t parts) {
    return (parts + OBJECT_UNIT / 2) / OBJECT_UNIT;
}

struct tally_key {
    uint32_t trace, detail;
};

struct tally_row {
    uint64_t counts[4];
    uint64_t written; /* of the first count, which some records give as an increase */
    bool changed;     /* since it was written */
};

struct tally {
    struct interner keys;
    VEC(struct tally_row) rows;
};

struct property {
    char name[40];
    char *value;
    bool changed;
};

/* One reading of the system's counters, which only grow: any reading can be dropped. */
enum { READING_VALUES = 9 };
struct reading {
    uint64_t time_ms, values[READING_VALUES];
    uint64_t longest_pause_ns; /* since the reading before */
    char *detail;              /* extension lines for each CPU and network interface */
};

/* Each has its own part of the limit, so that one kind of churn cannot crowd out the rest. */
enum share {
    SHARE_STACKS,
    SHARE_DETAILS, /* native frames, and the kinds of frames */
    SHARE_MOMENTS,
    SHARE_CLASSES,
    SHARE_THREADS,
    SHARE_READINGS,
    SHARE_LIMIT
};

struct profile_settings {
    uint64_t start_ms, limit_bytes;
    uint32_t depth, cutoff_billionths;
    bool is_text, is_old, has_samples, has_sites, has_monitors, has_calls;
    bool is_exact; /* it sees every stack, and not a sample of them */
};

/* Starts zeroed but for `settings`. */
struct profile {
    struct profile_settings settings;
    struct interner strings, methods, frames, traces;
    u32_vec class_names, unloaded_classes;
    struct map class_by_name;
    VEC(struct profile_thread) threads;
    u32_vec ended_threads;
    struct tally tallies[TALLY_LIMIT];
    struct interner natives, activities; /* see activities.h */
    struct moments moments;
    VEC(struct property) properties;
    VEC(struct reading) readings;
    char *processes, *monitor_dump; /* extension lines */
    uint32_t monitor_dump_count;
    uint64_t used[SHARE_LIMIT];
    uint32_t truncated_frame;
    uint64_t shortened_stacks, undetailed_samples, unrecorded_classes, unrecorded_threads;
    struct error error; /* memory ran out */
};

bool profile_start(struct profile *profile);
void profile_free(struct profile *profile);

uint64_t profile_share_bytes(const struct profile *profile, enum share share);
static inline uint64_t profile_percent_used(const struct profile *profile, enum share share) {
    return profile->used[share] * 100 / profile_share_bytes(profile, share);
}

/* Class names are in the JVM's own spelling. These two may give NOT_RECORDED. */
uint32_t profile_load_class(struct profile *profile, const char *name);
uint32_t profile_start_thread(struct profile *profile, const struct profile_thread *thread,
                              const char *group, const char *parent_group);
/* These accept NOT_RECORDED. */
void profile_unload_class(struct profile *profile, uint32_t cls);
void profile_rename_thread(struct profile *profile, uint32_t thread, const char *name);
void profile_end_thread(struct profile *profile, uint32_t thread, uint64_t time_ms);
bool profile_takes_thread(const struct profile *profile, bool is_virtual);

/* The first class of that name. Stacks use it for all, so reloading a class adds nothing. */
uint32_t profile_class(struct profile *profile, const char *name);

struct frame_names {
    const char *cls, *method, *signature, *source;
};
uint32_t profile_frame(struct profile *profile, struct frame_names names, int32_t line);
/* A frame that is no Java method. Its class is in angle brackets, and names it alone if `method` is
 * empty. */
uint32_t profile_marker(struct profile *profile, const char *cls, const char *method);
/* May change the frames of `trace`. */
uint32_t profile_trace(struct profile *profile, struct profile_trace *trace, size_t depth);

/* How many frames a calling context may have now. The rest is kept for those that take time. */
size_t profile_context_depth(const struct profile *profile, bool is_notable);

/* A row's number. */
uint32_t profile_row(struct profile *profile, enum tally_kind kind, struct tally_key key);
/* The row's counts, to change. Valid until the next call. */
uint64_t *profile_counts(struct profile *profile, enum tally_kind kind, uint32_t row);

/* One frame of a CPU sample. `is_java` puts it in the plain trace: Java methods, native ones too,
 * and markers. The others come from profile_native_frame. */
struct sampled_frame {
    uint32_t frame;
    enum frame_kind kind;
    bool is_java;
};
/* A function of a library, or a stub of the JVM. */
uint32_t profile_native_frame(struct profile *profile, const char *library, const char *symbol);
/* Counts samples of a stack, innermost frame first, and gives its plain trace. `thread` may be
 * NOT_RECORDED. Times here count from the start of the recording. */
uint32_t profile_add_stack(struct profile *profile, uint32_t thread,
                           const struct sampled_frame *frames, size_t depth, uint64_t time_ms,
                           uint64_t samples);
/* The same for a stack that is known only as a plain trace. */
void profile_add_trace(struct profile *profile, uint32_t trace, uint64_t time_ms, uint64_t samples);
/* Adds to a row of TALLY_MONITORS: the time between the two, and `waits` that began at the first.
 */
void profile_add_wait(struct profile *profile, uint32_t row, uint64_t from_us, uint64_t until_us,
                      uint64_t waits);
/* Counts samples in TALLY_STATES. */
void profile_add_state(struct profile *profile, struct tally_key key, uint64_t time_ms,
                       uint64_t samples);
/* Adds to a row of TALLY_SITES what was allocated at that time, or what of that is live. */
void profile_add_objects(struct profile *profile, uint32_t row, bool are_live, uint64_t time_ms,
                         int64_t bytes, int64_t object_parts);
/* The garbage collector's. */
void profile_add_pause(struct profile *profile, uint64_t from_us, uint64_t until_us,
                       uint64_t pauses);

void profile_set(struct profile *profile, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Takes `reading.detail`. True if every other reading was dropped to make room. */
bool profile_add_reading(struct profile *profile, struct reading reading);

static inline const char *profile_string(const struct profile *profile, uint32_t string) {
    return interner_key(&profile->strings, string);
}

static inline const char *profile_class_name(const struct profile *profile, uint32_t cls) {
    return profile_string(profile, profile->class_names.items[cls]);
}

static inline size_t profile_depth(const struct profile *profile, uint32_t trace) {
    return profile->traces.keys.items[trace].length / sizeof(uint32_t) - 1;
}

static inline const struct profile_method *profile_method_of(const struct profile *profile,
                                                             uint32_t frame) {
    const struct profile_frame *found = interner_key(&profile->frames, frame);
    return interner_key(&profile->methods, found->method);
}
