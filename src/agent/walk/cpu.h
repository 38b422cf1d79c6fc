/* What our walker needs to know of the CPU: the shape of HotSpot's frames on it, and how to follow
 * its instructions. x86-64 and AArch64 have this. */
#pragma once

#include "agent/walk/memory_sigsafe.h"

/* On ARM, a call leaves the return address in the link register. Generated code keeps its thread in
 * a register. */
#ifdef __aarch64__
enum { CPU_IS_KNOWN = true, CPU_IS_ARM = true, CPU_REGISTERS = 32 };
enum { CPU_THREAD = 28, CPU_FP = 29, CPU_LINK = 30, CPU_SP = 31 };
#else
#ifdef __x86_64__
enum { CPU_IS_KNOWN = true };
#else
enum { CPU_IS_KNOWN = false };
#endif
enum { CPU_IS_ARM = false, CPU_REGISTERS = 16, CPU_SP = 4, CPU_FP = 5, CPU_THREAD = 15 };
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
    SLOT_CALL_WRAPPER = CPU_IS_ARM ? -64 : -48,
};

static inline int slot_of_locals(void) {
    return layout.release == 8 ? -48 : CPU_IS_ARM ? -64 : -56;
}

static inline int slot_of_bytecode(void) {
    return slot_of_locals() - 8;
}

/* Every frame ends in the caller's frame pointer and the return address, just below `end`. */
enum { LINK_BYTES = 16, RETURN_BYTES = 8 };

/* On ARM, its high bits may hold a signature. */
static inline uint64_t return_address(uint64_t word) {
    return CPU_IS_ARM ? word & (((uint64_t)1 << 48) - 1) : word;
}

static inline struct frame frame_above(struct memory *memory, uint64_t end) {
    return (struct frame){return_address(read_word(memory, end, -RETURN_BYTES)), end,
                          read_word(memory, end, -LINK_BYTES)};
}

/* From the JVM's own description of a frame. That ends in fp and sp, but for a flag that ARM has
 * from JDK 21. */
static inline struct frame frame_described_at(struct memory *memory, uint64_t address, int size) {
    int end = CPU_IS_ARM && size > 56 ? 56 : size;
    return (struct frame){read_word(memory, address, 8), read_word(memory, address, end - 8),
                          read_word(memory, address, end - 16)};
}

/* --- Running ahead. It keeps track of the stack and of what is moved between it and registers,
 * skips calls, and changes nothing. --- */

enum { MAX_STORES = 48 };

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
    MACHINE_GOES_ON,  /* no event */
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

struct frame machine_frame_sigsafe(const struct machine *machine);
/* These two see the machine's stores. */
uint64_t machine_load_sigsafe(const struct machine *machine, uint64_t address);
struct frame machine_frame_above_sigsafe(const struct machine *machine, uint64_t end);

/* --- For the CPU's own file. --- */

void machine_store_sigsafe(struct machine *machine, uint64_t address, uint64_t value);
/* A conditional one. */
void machine_branch_sigsafe(struct machine *machine, uint64_t target, struct range code);

/* --- What that file has. --- */

/* Runs within `code` to the next event. It can go on after CALLS, ENTERED and LEFT. A branch goes
 * each way in turn, so no loop holds it for long. */
enum machine_event machine_run_sigsafe(struct machine *machine, struct range code);
/* The caller, at the first instruction of a function. */
struct frame machine_caller_sigsafe(const struct machine *machine);

/* The interpreter's registers. The first two hold until a frame is built, and `cursor`, the address
 * of the bytecode, from then on. */
struct interpreter_registers {
    uint64_t method, caller_sp, cursor;
};
struct interpreter_registers machine_interpreter_sigsafe(const struct machine *machine);

bool cpu_follows_call_sigsafe(struct memory *memory, uint64_t pc);
/* Whether code that has made a call has something to take off the stack first. */
bool cpu_pops_at_sigsafe(struct memory *memory, uint64_t pc);
/* The field of the thread from which `code` first loads the stack pointer, or ABSENT. */
int cpu_find_sp_field_sigsafe(struct memory *memory, struct range code);
