/* Rewrites class files offline, for tests/e2e/jvm_rewrite.sh.
 *
 * Usage: rewrite MODES <CLASSES >CLASSES, where each class follows its size in four bytes
 *        rewrite probe-class >FILE
 * MODES has t for times, a for allocations and c for constructors. What is left alone goes to
 * stderr. */
#include <stdio.h>

#include "agent/rewrite/rewrite.h"
#include "base/bytes.h"

#define TEXT(text) (int)(text).size, (text).bytes

/* Java's String.hashCode less its sign, so that a test can tell the numbers. */
static int32_t number_of(struct class_text text) {
    uint32_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = hash * 31 + (uint8_t)text.bytes[i];
    return (int32_t)(hash & INT32_MAX);
}

static int32_t method_number(void *context UNUSED, const struct rewrite_method *method) {
    return number_of(method->name);
}

static int32_t class_number(void *context UNUSED, struct class_text name) {
    return number_of(name);
}

static void left_alone(void *context UNUSED, const struct rewrite_method *method, const char *why) {
    fprintf(stderr, "%.*s.%.*s: %s\n", TEXT(method->class_name), TEXT(method->name), why);
}

static bool copy_class(const struct rewrite_plan *plan, size_t size) {
    AUTO_FREE uint8_t *bytes = malloc(size);
    if (!bytes || fread(bytes, size, 1, stdin) != 1)
        return false;
    struct rewrite_result result = rewrite_class(bytes, size, plan);
    if (result.why)
        fprintf(stderr, "%.*s: %s\n", TEXT(rewrite_class_name(bytes, size)), result.why);
    size = result.bytes ? result.size : size;
    uint32_t head = AS_BIG_ENDIAN(32, (uint32_t)size);
    bool written = fwrite(&head, sizeof head, 1, stdout) == 1 &&
                   fwrite(result.bytes ? result.bytes : bytes, size, 1, stdout) == 1;
    free(result.bytes);
    return written;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "probe-class") == 0) {
        size_t size;
        AUTO_FREE uint8_t *bytes = probe_class_file(&size);
        return !bytes || fwrite(bytes, size, 1, stdout) != 1;
    }
    struct rewrite_plan plan = {.times = strchr(argv[1], 't'),
                                .allocations = strchr(argv[1], 'a'),
                                .constructors = strchr(argv[1], 'c'),
                                .method_number = method_number,
                                .class_number = class_number,
                                .left_alone = left_alone};
    for (uint8_t head[4]; fread(head, sizeof head, 1, stdin) == 1;)
        if (!copy_class(&plan, load_u32(head)))
            return 1;
    return 0;
}
