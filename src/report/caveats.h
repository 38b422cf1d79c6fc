/* What the answers about a file rest on: `source.caveats`. A clean file has none. */
#pragma once

#include <jansson.h>

#include "objects/objects.h"

/* How far the paths from the roots can be trusted. */
enum trust {
    TRUST_ALL,
    TRUST_WHAT_IS_FOUND, /* but to find nothing proves nothing */
    TRUST_NO_PATHS,      /* only the histogram holds */
};

struct caveats {
    json_t *list; /* of {"code", "message"}, the gravest first */
    enum trust trust;
    uint64_t unexplained_bytes; /* 0 unless they are much, and garbage is not the reason */
};

/* Reads no classes unless much is unreachable. Does nothing if `caveats`, which starts zeroed, has
 * been read. */
bool caveats_read(struct objects *objects, struct caveats *caveats, struct error *err);
void caveats_free(struct caveats *caveats);
/* NULL if there is none with that code. */
const char *caveat_message(const struct caveats *caveats, const char *code);
/* Those of both files of a comparison, each saying whose it is. */
json_t *caveats_of_both(const json_t *old, const json_t *new);
