/* The numbers by which probes name classes and methods. They last as long as the process, since a
 * call that is under way keeps its probes after a recording stops. Thread-safe. */
#pragma once

#include "agent/profile/profile.h"
#include "agent/rewrite/rewrite.h"

enum { NO_NUMBER = -1, NUMBER_BITS = 21 };

struct numbered_method {
    struct frame_names names;
    int32_t cls;
    uint32_t family; /* the first method of this class and name */
    bool is_constructor;
};

/* The same name gives the same number. NO_NUMBER without memory, or beyond NUMBER_BITS. */
int32_t number_of_class(struct class_text name);
int32_t number_of_method(const struct rewrite_method *method);

/* These take no lock. NULL for a number that was never given out. */
const char *numbered_class(int32_t number);
const struct numbered_method *numbered_method(int32_t number);

/* A constructor's calls of this(...), which look like `new` in a stack. */
void note_call_of_this(const struct rewrite_method *method, uint32_t offset);
bool is_call_of_this(const char *cls, const char *descriptor, uint32_t offset);
