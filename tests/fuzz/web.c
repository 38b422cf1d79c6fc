/* The target `web`: requests to a site that compares FUZZ_OLD with FUZZ_NEW. */
#include "exercise_web.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static struct site site;
    const char *old = getenv("FUZZ_OLD"), *file = getenv("FUZZ_NEW");
    struct error err = {0};
    if (file && !site.desks && site_start(&site, file, old, NULL, &err))
        site_load(&site, &(struct import_options){0}, &err);
    if (site.desks && exercise_web(&site, bytes, count, &err))
        return 0;
    fprintf(stderr, "FAILED: %s\n", file ? err.message : "FUZZ_NEW is not set");
    abort();
}
