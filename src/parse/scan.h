/* One pass over an hprof file: the way in for every tool. */
#pragma once

#include "parse/catalog.h"
#include "parse/heap_records.h"
#include "parse/input/input.h"
#include "parse/input/sniff.h"

struct scan_request {
    const struct heap_visitor *visitor;
    void *self;
    uint32_t snapshot; /* the one to visit, from 1; with 0 all are visited, so the last one stays */
};

/* Starts zeroed. Free the catalog whether or not the scan succeeds. */
struct scan {
    enum file_kind kind;
    char version[8]; /* "1.0.2", or empty */
    unsigned id_size;
    uint64_t time_ms;
    uint32_t snapshot_count;
    uint32_t snapshot;     /* the one that was visited last, or 0 */
    uint64_t object_bytes; /* of its class, instance and array records */
    uint64_t root_count;
    uint64_t cut_array_offset, cut_array_bytes; /* where the file ends in one: the data it has */
    uint64_t cut_heap_bytes; /* what a cut heap record says is left of it, after such an array */
    struct findings findings;
    struct error damage; /* if set, the results are partial; the message has the offset */
    struct input_facts input;
    struct catalog catalog;
};

/* Reads `input` to its end. Damage is no failure: all that could be read has been passed on. */
bool scan_input(struct input *input, const struct scan_request *request, struct scan *scan,
                struct error *err);

static inline bool scan_is_android(const struct scan *scan) {
    return strcmp(scan->version, "1.0.3") == 0;
}

static inline bool scan_is_text(const struct scan *scan) {
    return scan->kind == FILE_TEXT || scan->kind == FILE_OLD_PROFILE;
}

/* Then nothing can be said of what is reachable. */
static inline bool scan_lost_roots(const struct scan *scan) {
    return !scan->root_count && error_is_set(&scan->damage);
}
