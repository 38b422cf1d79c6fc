/* The target `classfile`. What the rewriter writes must be well-formed by its own standards. */
#include <stdio.h>
#include <string.h>

#include "agent/rewrite/class_file.h"

static int32_t method_number(void *context UNUSED, const struct rewrite_method *method) {
    return (int32_t)method->name.size * 4000 - 1;
}

static int32_t class_number(void *context UNUSED, struct class_text name) {
    return (int32_t)name.size * 2000 - 1;
}

static void count_refusals(void *context, const struct rewrite_method *method UNUSED,
                           const char *why) {
    unsigned *counts = context;
    counts[0]++;
    counts[1] += strcmp(why, WHY_MALFORMED) == 0;
}

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "FAILED: %s\n", what);
    abort();
}

/* Otherwise a method that calls the probes would be copied unchecked. */
static void rename_probe_class(uint8_t *bytes, size_t size) {
    for (uint8_t *at; (at = memmem(bytes, size, PROBE_CLASS, strlen(PROBE_CLASS)));)
        at[strlen(PROBE_CLASS) - 1] = 'X';
}

static void rewrite_twice(const uint8_t *bytes, size_t count, struct rewrite_plan plan) {
    unsigned first[2] = {0}, second[2] = {0};
    plan.context = first;
    struct rewrite_result once = rewrite_class(bytes, count, &plan);
    require(!once.bytes == !once.methods && !(once.bytes && once.why), "an unclear result");
    if (!once.bytes)
        return;
    require(text_equal(rewrite_class_name(bytes, count), rewrite_class_name(once.bytes, once.size)),
            "another name");
    rename_probe_class(once.bytes, once.size);
    plan.context = second;
    struct rewrite_result twice = rewrite_class(once.bytes, once.size, &plan);
    require(!twice.why, "a malformed class");
    require(second[1] <= first[0], "a malformed method");
    free(once.bytes);
    free(twice.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count) {
    AUTO_FREE uint8_t *bytes = malloc(count);
    if (!bytes)
        return 0;
    rename_probe_class(memcpy(bytes, input, count), count);
    struct rewrite_plan plan = {true,
                                true,
                                true,
                                .context = NULL,
                                method_number,
                                class_number,
                                .left_alone = count_refusals};
    rewrite_twice(bytes, count, plan);
    plan.times = false;
    plan.constructors = count % 2;
    rewrite_twice(bytes, count, plan);
    return 0;
}
