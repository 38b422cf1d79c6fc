/* One method on its way through the rewriter. Each step returns false once it has set `why`. */
#pragma once

#include "agent/rewrite/constants.h"
#include "agent/rewrite/opcodes.h"

#define WHY_TOO_LARGE "too much code"
#define WHY_TOO_COMPLEX "too complex"
#define WHY_LOST_THIS "this is not in local 0"

/* What the methods of one class share. */
struct rewriter {
    const struct rewrite_plan *plan;
    struct class_file file;
    struct constants constants;
    uint64_t work_left; /* see `spend` */
};

/* Whether a constructor has called this(...) or super(...). Both bits: it depends on the path. */
enum phase { UNREACHED, BEFORE_SUPER = 1, AFTER_SUPER = 2 };

/* What a call of <init> initializes. */
enum receiver {
    NO_RECEIVER,
    RECEIVER_THIS,
    RECEIVER_LEFT_ON_TOP, /* a new object, which is on top of the stack afterwards */
    RECEIVER_ELSEWHERE,   /* a new object that is anywhere else, or nowhere */
};

/* A conditional branch has no wide form, so it goes to a goto_w before or after the old code. A
 * method has under 64 KB, so the end that lies away from a far target is always near. */
enum side { HEAD, TAIL, SIDES };

struct instruction {
    uint32_t old;    /* its offset in the old code */
    uint32_t start;  /* in the new code: where branches to it go, at its probes if it has some */
    uint32_t at;     /* in the new code: its opcode */
    uint32_t probes; /* in `method.probes`: `before` bytes, and then `after` bytes */
    uint16_t before, after;
    uint32_t trampolines[SIDES]; /* the goto_w that leads here; 0 if there is none */
    uint8_t opcode;
    uint8_t phase, receiver; /* from the flow */
    bool holds_uninitialized, lost_this;
    bool starts_block;
    bool is_far; /* a branch beyond 16 bits */
    bool calls_this;
};

struct handler {
    uint16_t first, end, target; /* instructions */
    uint16_t type;
};

struct method {
    struct rewriter *rewriter;
    struct rewrite_method names;
    bool is_static, is_constructor;
    const char *why;

    uint16_t max_stack, max_locals;
    const uint8_t *code;
    uint32_t code_size;
    struct cursor attributes; /* of the code, from their count */

    uint32_t count;
    struct instruction *instructions; /* and one more, for the end */
    uint16_t *index_at;               /* the instruction that each old offset is part of */
    uint32_t handler_count;
    struct handler *handlers;
    bool has_new, has_flow;

    struct buffer probes; /* the entry probe, those of the instructions, and the unwind handler */
    uint32_t entry_size, unwind_size;
    uint32_t new_max_locals;

    bool has_head;                       /* trampolines there, and a goto_w around them */
    uint32_t unwinders[AFTER_SUPER + 1]; /* our handler for each phase; 0 if there is none */
    uint32_t new_size;
};

static inline bool give_up(struct method *method, const char *why) {
    if (!method->why)
        method->why = why;
    return false;
}

/* Whatever can take more than linear time or memory pays here, which bounds both for a class. */
static inline bool spend(struct method *method, uint64_t work) {
    uint64_t *left = &method->rewriter->work_left;
    *left -= min_u64(*left, work);
    return *left || give_up(method, WHY_TOO_COMPLEX);
}

/* --- decode.c --- */

/* Reads the body of a Code attribute, and checks that all offsets in the code are instructions. */
bool decode_code(struct method *method, struct cursor in);
/* Is this old offset an instruction's first byte, or the end of the code? */
bool is_boundary(const struct method *method, int64_t offset);
/* Of a branch or a switch, whose default is the first. */
uint32_t target_count(const struct method *method, const struct instruction *instruction);
struct instruction *target_of(const struct method *method, const struct instruction *instruction,
                              uint32_t which);
/* The field or method that an instruction names. */
struct member member_of(const struct method *method, const struct instruction *instruction);

static inline struct instruction *instruction_at(const struct method *method, size_t offset) {
    return &method->instructions[method->index_at[offset]];
}

/* --- flow.c --- */

/* Follows uninitialized objects through the code, if that has not been done. */
bool follow_flow(struct method *method);

/* --- probes.c --- */

/* Fills `method.probes`, which stays empty if there is nothing to probe. */
bool choose_probes(struct method *method);

/* --- layout.c --- */

/* Gives every instruction, trampoline and handler its new offset. */
bool lay_out(struct method *method);
void write_instructions(const struct method *method, struct buffer *out);

/* --- tables.c --- */

/* The exception table and the attributes of the code. */
bool write_tables(struct method *method, struct buffer *out);

/* --- frames.c --- */

/* The body of the new StackMapTable. `old` is that of the old one, or empty. */
bool write_frames(struct method *method, struct cursor old, struct buffer *out);
