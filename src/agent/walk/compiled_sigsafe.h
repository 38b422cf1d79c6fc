/* What the JIT notes about its code: a sorted table of positions, each of which has a scope. A
 * scope is a method and a place in its bytecode, and leads to the scope that it was inlined into.
 */
#pragma once

#include "agent/walk/blobs_sigsafe.h"
#include "agent/walk/stack.h"

/* Where a deoptimised frame was, whose return address now leads to a handler; otherwise `pc`. */
uint64_t compiled_true_pc_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc,
                                  uint64_t sp);
/* Every call of Java code or of the JVM has a position of its own at its return address. */
bool compiled_has_position_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc);
/* Adds the method, and `with_inlined` those inlined at `pc`. False if the stack ends here. */
bool compiled_add_methods_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc,
                                  bool with_inlined, struct raw_stack *stack);
