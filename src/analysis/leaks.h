/* The analyses that look for the cause of a leak. */
#pragma once

#include "sql/rows.h"

/* Fills the table `suspect`, from the table `dominator`. Failures go in the objects' error. */
void write_suspects(struct objects *objects, bool has_traces);
/* Fills `dominator.holder`, likewise. */
void write_dominator_holders(struct objects *objects);

/* The rest take too long for every import. Each is a private table, which a report selects from. */
extern const struct row_table paths_table, loader_pins_table, thread_locals_table, queues_table,
    off_heap_table, waste_table, android_table;
/* For rows of `dominator` that have several holders: the fields that lead to them. */
extern const struct row_table lifted_table;

bool register_leak_tables(struct objects *objects, struct error *err);
