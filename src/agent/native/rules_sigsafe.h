/* Runs a function's call frame instructions, for the four registers that a walk follows. */
#pragma once

#include "agent/native/eh_frame.h"

/* DWARF's numbers, and the bytes below sp that a function may use. Code that aligns its stack, as
 * the dynamic linker's does, may keep the old sp in the base register. */
#if defined(__aarch64__)
enum {
    DWARF_BASE = 19,
    DWARF_FP = 29,
    DWARF_LINK = 30,
    DWARF_SP = 31,
    DWARF_PC = 32,
    RED_ZONE = 0
};
#else
enum {
    DWARF_BASE = 3,
    DWARF_FP = 6,
    DWARF_SP = 7,
    DWARF_PC = 16,
    DWARF_LINK = 255,
    RED_ZONE = 128
};
#endif

enum rule_kind {
    RULE_SAME,          /* the register was not changed */
    RULE_UNDEFINED,     /* there is no such value */
    RULE_REGISTER,      /* it is register `number` plus `offset` */
    RULE_EXPRESSION,    /* it is the result of `number` bytes of expression at `offset` */
    RULE_AT_OFFSET,     /* it is in memory, `offset` from the caller's sp */
    RULE_AT_EXPRESSION, /* it is in memory, where the expression says */
};

struct rule {
    enum rule_kind kind;
    uint32_t number;
    uint64_t offset;
};

/* How to get the caller's. DWARF calls its sp the CFA. */
struct rules {
    struct rule sp, fp, pc, base;
};

bool rules_at_sigsafe(const struct eh_function *function, uint64_t address, struct rules *rules);
