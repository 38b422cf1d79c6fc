#include "report/hidden.h"

#include "analysis/unreachable.h"
#include "base/pattern.h"

// clang-format off
#define PARKED_STACKS "SELECT sum(reachable_objects) FROM main.class WHERE name = '" STACK_CHUNK "'"
#define LACKS_PARKED_FRAMES \
    "SELECT (" PARKED_STACKS ") AND NOT EXISTS (SELECT 1 FROM main.thread JOIN main.stack USING (trace_serial)" \
    "  WHERE depth < 4 AND method GLOB 'jdk.internal.vm.Continuation.*')"
#define HAS_VALUE_MAPS "SELECT 1 FROM main.class WHERE name = '" CLASS_VALUE_MAP "' AND objects"
/* Android collects nothing before a dump. */
#define WOULD_SHOW_GARBAGE \
    "SELECT version IS NOT '1.0.3' AND EXISTS (SELECT 1 FROM main.class WHERE name = 'java.lang.StringBuilder') FROM main.source"
// clang-format on

static uint64_t number(struct objects *objects, const char *sql) {
    int64_t value = 0;
    return objects_ok(objects) && sql_read_int(objects->db, sql, &value, &objects->error) &&
                   value > 0
               ? (uint64_t)value
               : 0;
}

/* A short-lived object that has a referrer may be part of a leak. */
static bool has_garbage(struct objects *objects) {
    FOR_EACH_CLASS (cls, objects) {
        if (!any_glob_matches(SHORT_LIVED_CLASSES, cls->name))
            continue;
        FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index) {
            struct span span = referrers_of(objects, node);
            if (span.next == span.end && strength_of(objects, node) == REACH_UNREACHABLE)
                return true;
        }
    }
    return false;
}

void hidden_find(struct objects *objects, struct hidden *hidden) {
    uint64_t bytes = number(objects, UNREACHABLE_BYTES);
    if (!bytes || !objects_load(objects))
        return;
    if (number(objects, HAS_VALUE_MAPS))
        hidden->value_bytes = find_kept_by_loose(objects, CLASS_VALUE_MAP, &hidden->kept_by_values);
    hidden->lacks_frames = number(objects, LACKS_PARKED_FRAMES);
    if (number(objects, WOULD_SHOW_GARBAGE) && !has_garbage(objects))
        hidden->least_bytes = bytes;
    hidden->most_bytes = hidden->least_bytes || hidden->lacks_frames ? bytes : hidden->value_bytes;
    hidden->how = hidden->least_bytes      ? HIDES_NO_GARBAGE
                  : hidden->lacks_frames   ? HIDES_PARKED_FRAMES
                  : hidden->kept_by_values ? HIDES_CLASS_VALUES
                                           : HIDES_NOTHING;
}

void hidden_free(struct hidden *hidden) {
    big_free(hidden->kept_by_values);
}

enum hiding hiding_of(struct objects *objects, const struct hidden *hidden, uint32_t node) {
    if (hidden->kept_by_values && hidden->kept_by_values[node / 8] >> node % 8 & 1)
        return HIDES_CLASS_VALUES;
    if (hidden->least_bytes && strength_of(objects, node) == REACH_UNREACHABLE)
        return HIDES_NO_GARBAGE;
    return hidden->lacks_frames ? HIDES_PARKED_FRAMES : HIDES_NOTHING;
}

/* A thread seldom has more large structures to itself. */
uint64_t hidden_likely_locals(struct objects *objects) {
    enum { LARGE_LOCALS = 2 };
    return bytes_under_largest_heads(objects, LARGE_LOCALS * number(objects, PARKED_STACKS));
}

const char *hidden_reason(enum hiding how) {
    static const char *const reasons[] = {
        [HIDES_NO_GARBAGE] =
            "The dump has none of the usual garbage, so the JVM probably holds it in a way it does not write: a ClassValue, a parked thread or native code.",
        [HIDES_PARKED_FRAMES] =
            "This JDK writes no frames of parked virtual threads, so what they hold cannot be told from garbage. A dump of live objects only tells more.",
        [HIDES_CLASS_VALUES] =
            "ClassValue entries lead to it, and the JVM does not write whether their class is alive. A dump of live objects only tells more."};
    return reasons[how];
}
