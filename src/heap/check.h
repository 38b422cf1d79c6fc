/* Checks a heap in one pass, without a graph: it keeps a bit for each id, and the references whose
 * targets have not come yet. */
#pragma once

#include "heap/classes.h"
#include "heap/id_set.h"
#include "parse/scan.h"

struct open_reference {
    uint64_t id, position;
};

/* Starts zeroed but for `scan`, the scan that will visit it and gets the findings. */
struct checker {
    struct scan *scan;
    struct classes classes;
    struct id_set ids;
    byte_vec waiting;
    VEC(struct open_reference) references, roots;
    uint64_t reference_count, position;
    size_t sift_at;
};

extern const struct heap_visitor checker_visitor;

/* After a scan that found a snapshot. */
bool checker_finish(struct checker *checker, struct error *err);
void checker_free(struct checker *checker);

/* The import finds the same things in its own way, and tells of them through these. */
void report_duplicate(struct findings *findings, uint64_t id, uint64_t position);
void report_dangling_root(struct findings *findings, uint64_t id, uint64_t position);
void report_dangling(struct findings *findings, uint64_t dangling, uint64_t references,
                     struct open_reference first);
