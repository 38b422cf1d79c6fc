#include "test.h"

#include <stdarg.h>

#include "base/big.h"

static VEC(void *) kept;

void *keep(void *allocated) {
    REQUIRE(allocated && VEC_PUSH(kept, &(struct error){0}, allocated), "out of memory");
    return allocated;
}

void free_kept(void) {
    for (size_t i = 0; i < kept.count; i++)
        free(kept.items[i]);
    VEC_FREE(kept);
}

char *format(const char *pattern, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, pattern);
    int length = vasprintf(&text, pattern, args);
    va_end(args);
    return keep(length < 0 ? NULL : text);
}

void assert_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    ck_assert_msg(text && (strstr(text, part) != NULL) == wanted, "%s:%d: '%s' is %s:\n%.1500s",
                  file, line, part, wanted ? "missing from" : "unwanted in", text ? text : "NULL");
}

FILE *capture_start(struct capture *capture) {
    capture->file = open_memstream(&capture->text, &capture->size);
    REQUIRE(capture->file, "out of memory");
    return capture->file;
}

char *capture_end(struct capture *capture) {
    REQUIRE(fclose(capture->file) == 0, "out of memory");
    return keep(capture->text);
}

/* SplitMix64. */
uint64_t random_next(uint64_t *state) {
    uint64_t value = *state += 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

uint32_t random_below(uint64_t *state, uint32_t limit) {
    return (uint32_t)(random_next(state) % limit);
}
