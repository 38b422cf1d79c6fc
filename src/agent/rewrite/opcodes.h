/* The instructions that the rewriter has to tell apart, and the shape of all. */
#pragma once

#include "base/common.h"

/* Loads, stores and returns each come in the order int, long, float, double, reference. */
enum opcode {
    OP_SIPUSH = 17,
    OP_LDC_W = 19,
    OP_ILOAD = 21,
    OP_LLOAD,
    OP_ALOAD = 25,
    OP_ILOAD_0,
    OP_ALOAD_0 = 42,
    OP_ALOAD_3 = 45,
    OP_ISTORE = 54,
    OP_LSTORE,
    OP_ASTORE = 58,
    OP_ISTORE_0,
    OP_ASTORE_3 = 78,
    OP_DUP = 89,
    OP_DUP2_X2 = 94,
    OP_SWAP,
    OP_IINC = 132,
    OP_IFEQ = 153,
    OP_IFLE = 158,
    OP_GOTO = 167,
    OP_JSR,
    OP_RET,
    OP_TABLESWITCH,
    OP_LOOKUPSWITCH,
    OP_IRETURN,
    OP_RETURN = 177,
    OP_GETSTATIC,
    OP_PUTSTATIC,
    OP_GETFIELD,
    OP_PUTFIELD,
    OP_INVOKEVIRTUAL,
    OP_INVOKESPECIAL,
    OP_INVOKESTATIC,
    OP_INVOKEINTERFACE,
    OP_INVOKEDYNAMIC,
    OP_NEW,
    OP_NEWARRAY,
    OP_ANEWARRAY,
    OP_ATHROW = 191,
    OP_WIDE = 196,
    OP_MULTIANEWARRAY,
    OP_IFNULL,
    OP_IFNONNULL,
    OP_GOTO_W,
    OP_JSR_W,
    OPCODE_COUNT,
};

/* In bytes and slots. What depends on the operands is 0. */
struct opcode_shape {
    uint8_t size, pops, pushes;
};

extern const struct opcode_shape OPCODE_SHAPES[OPCODE_COUNT];

static inline bool is_conditional(unsigned opcode) {
    return (opcode >= OP_IFEQ && opcode < OP_GOTO) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

static inline bool is_short_branch(unsigned opcode) {
    return is_conditional(opcode) || opcode == OP_GOTO || opcode == OP_JSR;
}

static inline bool is_wide_branch(unsigned opcode) {
    return opcode == OP_GOTO_W || opcode == OP_JSR_W;
}

static inline bool is_switch(unsigned opcode) {
    return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

static inline bool is_return(unsigned opcode) {
    return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

static inline bool is_invoke(unsigned opcode) {
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
}

/* The bytes between a switch's opcode at `offset` and its table. */
static inline uint32_t switch_padding(uint32_t offset) {
    return 3 - offset % 4;
}
