/* Places and writes the new code: the entry probe, the trampolines at the head, the old
 * instructions among their probes, the trampolines at the tail, and our handlers. */
#include "agent/rewrite/method.h"

enum { WIDE_BRANCH_SIZE = 5 };

static uint32_t old_size(const struct instruction *instruction) {
    return instruction[1].old - instruction->old;
}

static uint32_t new_size(const struct instruction *instruction) {
    if (is_switch(instruction->opcode))
        return old_size(instruction) - switch_padding(instruction->old) +
               switch_padding(instruction->at);
    return instruction->is_far && !is_conditional(instruction->opcode) ? WIDE_BRANCH_SIZE
                                                                       : old_size(instruction);
}

static enum side trampoline_side(const struct instruction *branch,
                                 const struct instruction *target) {
    return target > branch ? HEAD : TAIL;
}

static uint32_t place_trampolines(struct method *method, enum side side, uint32_t offset) {
    for (uint32_t i = 0; i < method->count; i++)
        if (method->instructions[i].trampolines[side]) {
            method->instructions[i].trampolines[side] = offset;
            offset += WIDE_BRANCH_SIZE;
        }
    return offset;
}

static uint32_t place_unwinders(struct method *method, uint32_t offset) {
    unsigned phases = method->is_constructor ? BEFORE_SUPER : AFTER_SUPER;
    for (uint32_t i = 0; method->is_constructor && i < method->count; i++)
        phases |= method->instructions[i].phase;
    for (unsigned phase = BEFORE_SUPER; phase <= AFTER_SUPER; phase++)
        if (phases & phase) {
            method->unwinders[phase] = offset;
            offset += method->unwind_size;
        }
    return offset;
}

static void place(struct method *method) {
    uint32_t offset = method->entry_size;
    if (method->has_head)
        offset = place_trampolines(method, HEAD, offset + WIDE_BRANCH_SIZE);
    for (uint32_t i = 0; i < method->count; i++) {
        struct instruction *instruction = &method->instructions[i];
        instruction->start = offset;
        instruction->at = offset + instruction->before;
        offset = instruction->at + new_size(instruction) + instruction->after;
    }
    method->instructions[method->count].start = offset;
    offset = place_trampolines(method, TAIL, offset);
    method->new_size = method->unwind_size ? place_unwinders(method, offset) : offset;
}

static bool add_trampoline(struct method *method, const struct instruction *branch,
                           struct instruction *target) {
    enum side side = trampoline_side(branch, target);
    target->trampolines[side] = UINT32_MAX; /* until it is placed */
    if (side == TAIL)
        return true;
    method->has_head = true;
    /* Verifiers refuse a backward branch with an uninitialized object. */
    return follow_flow(method) &&
           (!branch->holds_uninitialized || give_up(method, "far branch before a constructor"));
}

static bool widen_branches(struct method *method, bool *widened) {
    for (uint32_t i = 0; i < method->count; i++) {
        struct instruction *branch = &method->instructions[i];
        if (branch->is_far || !is_short_branch(branch->opcode))
            continue;
        struct instruction *target = target_of(method, branch, 0);
        int64_t distance = (int64_t)target->start - branch->at;
        if (distance >= INT16_MIN && distance <= INT16_MAX)
            continue;
        *widened = branch->is_far = true;
        if (is_conditional(branch->opcode) && !add_trampoline(method, branch, target))
            return false;
    }
    return true;
}

/* One wider branch may push another out of reach. */
bool lay_out(struct method *method) {
    for (;;) {
        bool widened = false;
        place(method);
        if (method->new_size > UINT16_MAX)
            return give_up(method, WHY_TOO_LARGE);
        if (method->new_size > INT16_MAX && !widen_branches(method, &widened))
            return false;
        if (!widened)
            return true;
        if (!spend(method, method->count))
            return false;
    }
}

static void put_wide_branch(struct buffer *out, unsigned opcode, uint32_t from, uint32_t to) {
    put_u8(out, opcode);
    put_u32(out, to - from);
}

static void write_trampolines(const struct method *method, enum side side, struct buffer *out) {
    for (uint32_t i = 0; i < method->count; i++) {
        const struct instruction *target = &method->instructions[i];
        if (target->trampolines[side])
            put_wide_branch(out, OP_GOTO_W, target->trampolines[side], target->start);
    }
}

static void write_branch(const struct method *method, const struct instruction *branch,
                         struct buffer *out) {
    const struct instruction *target = target_of(method, branch, 0);
    unsigned opcode = branch->opcode;
    if (is_wide_branch(opcode) || (branch->is_far && !is_conditional(opcode))) {
        bool is_goto = opcode == OP_GOTO || opcode == OP_GOTO_W;
        put_wide_branch(out, is_goto ? OP_GOTO_W : OP_JSR_W, branch->at, target->start);
        return;
    }
    uint32_t to =
        branch->is_far ? target->trampolines[trampoline_side(branch, target)] : target->start;
    put_u8(out, opcode);
    put_u16(out, to - branch->at);
}

static void write_switch(const struct method *method, const struct instruction *instruction,
                         struct buffer *out) {
    const uint8_t *table = method->code + instruction->old + 1 + switch_padding(instruction->old);
    bool has_keys = instruction->opcode == OP_LOOKUPSWITCH;
    put_u8(out, instruction->opcode);
    put_uint(out, switch_padding(instruction->at), 0);
    for (uint32_t i = 0, count = target_count(method, instruction); i < count; i++) {
        if (i && has_keys)
            put_bytes(out, table + 8 * i, 4);
        put_u32(out, target_of(method, instruction, i)->start - instruction->at);
        if (!i)
            put_bytes(out, table + 4, has_keys ? 4 : 8); /* the count, or the bounds */
    }
}

static void write_instruction(const struct method *method, const struct instruction *instruction,
                              struct buffer *out) {
    const uint8_t *probes = method->probes.bytes + instruction->probes;
    put_bytes(out, probes, instruction->before);
    if (is_switch(instruction->opcode))
        write_switch(method, instruction, out);
    else if (is_short_branch(instruction->opcode) || is_wide_branch(instruction->opcode))
        write_branch(method, instruction, out);
    else
        put_bytes(out, method->code + instruction->old, old_size(instruction));
    put_bytes(out, probes + instruction->before, instruction->after);
}

void write_instructions(const struct method *method, struct buffer *out) {
    const struct buffer *probes = &method->probes;
    put_bytes(out, probes->bytes, method->entry_size);
    if (method->has_head) {
        put_wide_branch(out, OP_GOTO_W, method->entry_size, method->instructions[0].start);
        write_trampolines(method, HEAD, out);
    }
    for (uint32_t i = 0; i < method->count; i++)
        write_instruction(method, &method->instructions[i], out);
    write_trampolines(method, TAIL, out);
    for (unsigned phase = BEFORE_SUPER; phase <= AFTER_SUPER; phase++)
        if (method->unwinders[phase])
            put_bytes(out, probes->bytes + probes->size - method->unwind_size, method->unwind_size);
}
