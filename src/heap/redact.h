/* Writes a binary file again without its values. The copy is built from parsed records and never
 * from the file's bytes, so whatever the parser passes over or does not know is left out. */
#pragma once

#include <stdio.h>

#include "heap/kept.h"
#include "parse/scan.h"

/* As scan_input, from the start of the file each time. */
typedef bool rescan_fn(void *source, const struct scan_request *request, struct scan *scan,
                       struct error *err);

/* Scans twice, and writes one snapshot: `snapshot`, or with 0 the last. Not for version 1.0. */
bool redact_write(rescan_fn *rescan, void *source, uint32_t snapshot, const struct kept *kept,
                  FILE *file, struct error *err);
