/* The targets `binary` and `text`, which differ in their seeds and in the files that they keep. */
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "exercise.h"
#include "format/tags.h"

static bool is_binary(const uint8_t *bytes, size_t count) {
    size_t header = sizeof HPROF_MAGIC "1.0.1";
    return count >= header && memcmp(bytes, HPROF_MAGIC, strlen(HPROF_MAGIC)) == 0 &&
           memchr(bytes, 0, header);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    struct error err = {0};
    const char *wanted = getenv("FUZZ_TARGET");
    if (wanted && is_binary(bytes, count) != (strcmp(wanted, "binary") == 0))
        return 0;
    /* SQLite would take nearly all the time, so only some inputs go as far as that. */
    bool imports = !wanted || hash_bytes(bytes, count) >> 61 == 0;
    if (exercise_dump(bytes, count, imports, &err))
        return 0;
    fprintf(stderr, "FAILED: %s\n", err.message);
    abort();
}
