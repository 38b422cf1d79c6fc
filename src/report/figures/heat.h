/* A profile's weight over time, as a figure of the kind "heat":
 *     started, from, until, step   in milliseconds; see intervals.h
 *     values, pauses               for each interval, its weight and its nanoseconds of GC pause
 *     cells                        with a flame graph: for each interval, pairs of a place and a
 *                                  weight. The place is twice that of a node, plus 1 if the stack
 *                                  goes on into nodes that were omitted. */
#pragma once

#include "report/figures/figures.h"
#include "report/stacks.h"

/* `places` has the place for each stack_key, or is NULL. Gives NULL if the file has no times for
 * this kind, and on failure. */
json_t *heat_of(const struct figure_source *source, const struct profile_kind *kind,
                const struct map *places, struct error *err);
