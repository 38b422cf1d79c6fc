/* Steps over native frames in a signal handler. It reads only the stack, within the cursor's
 * bounds, and our own copies of the libraries' unwinding tables, so it cannot fault. Each step
 * moves up the stack, so a walk ends. names.h names the addresses later. */
#pragma once

#include "base/common.h"

struct native_cursor {
    uint64_t pc, sp, fp;
    uint64_t link;                  /* the CPU's link register if it has one; 0 after a step */
    uint64_t stack_low, stack_high; /* what may be read */
    bool is_return;                 /* `pc` is a return address, and not an interrupted one */
    uint64_t base;                  /* see rules_sigsafe.h; 0 if it is unknown */
};

enum native_step { NATIVE_STEPPED, NATIVE_OUTERMOST, NATIVE_LOST };

/* From a handler's third argument. `stack_high` is the end of the stack that the interrupted sp is
 * in, or 0 to have it found, which takes a system call for each page in use. */
struct native_cursor native_cursor_sigsafe(const void *context, uint64_t stack_high);
/* Whether the address is in the code of a library or of the program. */
bool native_is_code_sigsafe(uint64_t address);
/* Moves to the caller, by .eh_frame or, in code that has none, by the frame pointer. Unless it
 * stepped, the cursor is unchanged. */
enum native_step native_step_sigsafe(struct native_cursor *cursor);

/* The address to name: a return address may be the first of the next function. */
static inline uint64_t native_address(const struct native_cursor *cursor) {
    return cursor->pc - cursor->is_return;
}
