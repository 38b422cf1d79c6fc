/* The target `mapping`. It is applied to the seed that FUZZ_DUMP names. */
#include <stdio.h>

#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    struct error err = {0};
    const char *dump = getenv("FUZZ_DUMP");
    if (dump && exercise_mapping(dump, bytes, count, &err))
        return 0;
    fprintf(stderr, "FAILED: %s\n", dump ? err.message : "FUZZ_DUMP is not set");
    abort();
}
