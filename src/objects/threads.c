#include "objects/threads.h"

#include "base/pattern.h"

const char *thread_state_name(enum thread_state state) {
    static const char *const names[] = {NULL,      "NEW",           "RUNNABLE",  "BLOCKED",
                                        "WAITING", "TIMED_WAITING", "TERMINATED"};
    return names[state];
}

/* The bits are those that the JVMTI specification gives for GetThreadState. */
static enum thread_state platform_state(uint64_t bits) {
    enum { ALIVE = 1, TERMINATED = 2, WAITING = 0x10, TIMED_WAITING = 0x20, BLOCKED = 0x400 };
    return bits & TERMINATED      ? STATE_TERMINATED
           : !(bits & ALIVE)      ? STATE_NEW
           : bits & BLOCKED       ? STATE_BLOCKED
           : bits & TIMED_WAITING ? STATE_TIMED_WAITING
           : bits & WAITING       ? STATE_WAITING
                                  : STATE_RUNNABLE;
}

/* The numbers change between releases, but the class has a constant with a name for each. */
static enum thread_state virtual_state(struct objects *objects, struct object_class *cls,
                                       uint64_t number) {
    static const struct {
        const char *names;
        enum thread_state state;
    } states[] = {{"NEW", STATE_NEW},
                  {"TERMINATED", STATE_TERMINATED},
                  {"BLOCKED", STATE_BLOCKED},
                  {"PARKED|PINNED|WAIT", STATE_WAITING},
                  {"TIMED_PARKED|TIMED_PINNED|TIMED_WAIT", STATE_TIMED_WAITING},
                  {"STARTED|RUNN*|*ING|YIELDED|UNPARKED|UNBLOCKED", STATE_RUNNABLE}};
    struct field_list statics = class_statics_of(objects, cls);
    for (uint32_t i = 0; i < statics.count; i++)
        for (size_t s = 0; statics.items[i].type == TYPE_INT && statics.items[i].bits == number &&
                           s < COUNT_OF(states);
             s++)
            if (any_glob_matches(states[s].names, statics.items[i].name))
                return states[s].state;
    return STATE_UNKNOWN;
}

enum thread_state thread_state_of(struct objects *objects, uint32_t thread) {
    struct value own = role_value(objects, thread, ROLE_VIRTUAL_THREAD, FIELD_STATE),
                 status = own.type ? own : role_value(objects, thread, ROLE_THREAD, FIELD_STATE);
    if (status.type != TYPE_INT || objects->has_erased_values)
        return STATE_UNKNOWN;
    return own.type ? virtual_state(objects, class_of(objects, thread), own.bits)
                    : platform_state(status.bits);
}
