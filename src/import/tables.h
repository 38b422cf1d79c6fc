/* Fills the plain tables. Private to src/import. */
#pragma once

#include "heap/outline.h"
#include "objects/objects.h"

struct source_facts {
    const char *file, *options;
    const char *identity; /* may be NULL */
};

bool write_source(sqlite3 *db, const struct scan *scan, struct source_facts facts,
                  struct error *err);
/* Adds findings about our agent's rows. */
bool check_extensions(const struct catalog *catalog, struct error *err);
bool write_findings(sqlite3 *db, const struct scan *scan, struct error *err);

/* These come next, in this order. */
bool write_classes(sqlite3 *db, const struct classes *classes, bool has_graph, struct error *err);
bool write_heap_row(sqlite3 *db, const struct scan *scan, const struct sizing *sizing,
                    struct error *err);
bool write_catalog(sqlite3 *db, const struct catalog *catalog, struct error *err);
bool write_extensions(sqlite3 *db, const struct catalog *catalog, struct error *err);
bool write_timeline(sqlite3 *db, const struct catalog *catalog, struct error *err);

/* These read objects back from the chunks, so they need those and the `source` row. */
bool write_graph_tables(sqlite3 *db, const struct heap *heap, const struct outline *outline,
                        struct error *err);
bool write_heap_threads(sqlite3 *db, struct objects *objects, const struct heap *heap,
                        struct error *err);
bool merge_agent_threads(sqlite3 *db, struct error *err);
bool write_dominators(sqlite3 *db, struct store *store, const struct heap *heap,
                      const struct outline *outline, struct error *err);

/* The value of class.id. */
static inline uint64_t class_row_id(const struct classes *classes, uint32_t index) {
    uint64_t id = classes->all.items[index].record.id;
    return id ? id : ~(uint64_t)index;
}
