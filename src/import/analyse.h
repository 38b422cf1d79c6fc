/* Runs the heap's stages. While each one works on this thread, other threads store the arrays that
 * are finished, and each array is freed as soon as nothing needs it. Private to src/import. */
#pragma once

#include "heap/outline.h"
#include "import/chunk_writer.h"
#include "import/import.h"

/* The streams that a heap needs before the scan. */
struct heap_streams analysis_streams(struct chunk_writer *writer);
/* After the scan. When it returns, no task uses the heap, and every column has been closed. The
 * writer may still be at work. */
bool analyse_heap(struct heap *heap, struct chunk_writer *writer,
                  const struct import_options *options, struct outline *outline, struct error *err);
