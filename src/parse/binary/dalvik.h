/* The snapshots of Dalvik's native sampling profiler: counts for each method, without stacks. */
#pragma once

#include "parse/catalog.h"
#include "parse/input/reader.h"

/* They have no magic, so this tries the whole file. */
bool dalvik_is_snapshot(struct reader *reader);
/* After dalvik_is_snapshot. */
bool dalvik_read_snapshot(struct reader *reader, struct catalog *catalog, struct error *err);
