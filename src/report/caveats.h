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
    uint64_t unexplained_bytes; /* 0 unless there is a caveat about them */
};

/* Reads no classes unless much is unreachable. Does nothing if `caveats`, which starts zeroed, has
 * been read. */
bool caveats_read(struct objects *objects, struct caveats *caveats, struct error *err);
void caveats_free(struct caveats *caveats);
/* NULL if there is none with that code. */
const char *caveat_message(const struct caveats *caveats, const char *code);
/* Those of both files of a comparison, each saying whose it is. */
json_t *caveats_of_both(const struct caveats *old, const struct caveats *new);

/* Without garbage, a collection came before the dump, and so all in it is alive. */
bool has_garbage(struct objects *objects);

/* For queries. */
// clang-format off
#define HAS_PARKED_STACKS " EXISTS (SELECT 1 FROM main.class WHERE name = '" STACK_CHUNK "' AND reachable_objects) "
#define HAS_LOOSE_VALUE_MAPS \
    " EXISTS (SELECT 1 FROM main.class WHERE name = '" CLASS_VALUE_MAP "' AND objects > reachable_objects) "
#define LACKS_PARKED_FRAMES \
    " (" HAS_PARKED_STACKS "AND NOT EXISTS (SELECT 1 FROM main.thread JOIN main.stack USING (trace_serial)" \
    "    WHERE depth < 4 AND method GLOB 'jdk.internal.vm.Continuation.*')) "
// clang-format on
