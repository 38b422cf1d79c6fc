/* What our walker needs to know of the CPU: the shape of HotSpot's frames on it, and how to follow
 * its instructions. Only x86-64 has this so far. */
#pragma once

#include "agent/walk/memory_sigsafe.h"

#ifdef __x86_64__
enum { CPU_IS_KNOWN = true };
#else
enum { CPU_IS_KNOWN = false };
#endif

/* `sp` is as the frame's own code left it, before an adapter or a callee took more room. */
struct frame {
    uint64_t pc, sp, fp;
};

/* Bytes from the frame pointer of an interpreted frame, or of the stub by which the JVM calls Java.
 */
enum {
    SLOT_CALLER_SP = -8,
    SLOT_SP_AT_CALL = -16, /* 0 unless it is calling a method */
    SLOT_METHOD = -24,
    SLOT_CALL_WRAPPER = -48,
};

static inline int slot_of_locals(void) {
    return layout.release == 8 ? -48 : -56;
}

static inline int slot_of_bytecode(void) {
    return slot_of_locals() - 8;
}

/* Every frame ends in the caller's frame pointer and the return address, just below `end`. */
enum { LINK_BYTES = 16, RETURN_BYTES = 8 };

static inline struct frame frame_above(struct memory *memory, uint64_t end) {
    return (struct frame){read_word(memory, end, -RETURN_BYTES), end,
                          read_word(memory, end, -LINK_BYTES)};
}

/* From the JVM's own description of a frame, which ends in the two words that differ by CPU. */
static inline struct frame frame_described_at(struct memory *memory, uint64_t address, int size) {
    return (struct frame){read_word(memory, address, 8), read_word(memory, address, size - 8),
                          read_word(memory, address, size - 16)};
}

/* --- Running ahead. It keeps track of the stack and of what is moved between it and registers,
 * skips calls, and changes nothing. --- */

enum { CPU_REGISTERS = 16, MAX_STORES = 48 };

struct machine {
    struct memory *memory;
    uint64_t pc, registers[CPU_REGISTERS], kept[CPU_REGISTERS];
    uint64_t turns[4]; /* a bit for each branch: the way it goes next */
    int budget, store_count;
    struct {
        uint64_t address, value;
    } stores[MAX_STORES];
};

enum machine_event {
    MACHINE_CALLS,    /* or jumps within its code: a place where a frame is usually complete */
    MACHINE_ENTERED,  /* it has set the frame pointer */
    MACHINE_LEFT,     /* it has dropped the frame that the frame pointer had */
    MACHINE_RETURNED, /* `pc` is the return address */
    MACHINE_JUMPED,   /* to other code; `pc` is the target if that is known, or 0 */
    MACHINE_STUCK,    /* at a trap or an unknown instruction */
    MACHINE_TIRED,
};

/* Takes the registers from a signal's context. */
void machine_open_sigsafe(struct machine *machine, struct memory *memory, const void *context);
/* Each later start has the registers as they are now. */
void machine_keep_sigsafe(struct machine *machine);
/* Forgets the stores, and goes to `frame`. */
void machine_start_sigsafe(struct machine *machine, struct frame frame);
/* Runs within `code` to the next event. It can go on after the first three. A branch goes each way
 * in turn, so no loop holds it for long. */
enum machine_event machine_run_sigsafe(struct machine *machine, struct range code);

struct frame machine_frame_sigsafe(const struct machine *machine);
/* These two see the machine's stores. */
uint64_t machine_load_sigsafe(const struct machine *machine, uint64_t address);
struct frame machine_frame_above_sigsafe(const struct machine *machine, uint64_t end);
/* The caller, at the first instruction of a function. */
struct frame machine_caller_sigsafe(const struct machine *machine);

/* The interpreter's registers. `cursor` has the caller's sp until the frame is built, and then the
 * address of the bytecode. `method` holds only until then. */
struct interpreter_registers {
    uint64_t method, cursor;
};
struct interpreter_registers machine_interpreter_sigsafe(const struct machine *machine);

bool cpu_follows_call_sigsafe(struct memory *memory, uint64_t pc);
/* The field of the thread from which `code` first loads the stack pointer, or ABSENT. */
int cpu_find_sp_field_sigsafe(struct memory *memory, struct range code);
