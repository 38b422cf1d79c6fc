/* The live heap as a few thousand weighted objects, taken from the stored dominator tree. A large
 * object stands for itself. Like siblings that one field holds are stood for by the largest. Those
 * that have no holder in common are picked by their size. What the collector may take back is left
 * out. */
#pragma once

#include "analysis/piles.h"

/* It needs read_tree. */
void sample_heap(struct analysis *analysis, sample_vec *samples);
