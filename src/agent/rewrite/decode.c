/* Splits a method's code into instructions. */
#include "agent/rewrite/method.h"

/* A switch's table has a default, then two bounds or a count, and then the rows. In both kinds the
 * first row's target is this far in. */
enum { FIRST_CASE = 12 };

static int64_t load_i32(const uint8_t *at) {
    return (int32_t)load_u32(at);
}

static const uint8_t *switch_table(const struct method *method, uint32_t offset) {
    return method->code + offset + 1 + switch_padding(offset);
}

static int64_t case_count(uint8_t opcode, const uint8_t *table) {
    return opcode == OP_TABLESWITCH ? load_i32(table + 8) - load_i32(table + 4) + 1
                                    : load_i32(table + 4);
}

static int64_t switch_size(const struct method *method, uint32_t offset) {
    uint8_t opcode = method->code[offset];
    uint32_t head = 1 + switch_padding(offset) + (opcode == OP_TABLESWITCH ? 12 : 8);
    if (offset + head > method->code_size)
        return 0;
    int64_t cases = case_count(opcode, switch_table(method, offset));
    return cases < 0 ? 0 : head + cases * (opcode == OP_TABLESWITCH ? 4 : 8);
}

static int64_t wide_size(uint8_t opcode) {
    bool names_local = (opcode >= OP_ILOAD && opcode <= OP_ALOAD) ||
                       (opcode >= OP_ISTORE && opcode <= OP_ASTORE) || opcode == OP_RET;
    return opcode == OP_IINC ? 6 : names_local ? 4 : 0;
}

/* 0 if there is no such instruction. */
static int64_t instruction_size(const struct method *method, uint32_t offset) {
    uint8_t opcode = method->code[offset];
    if (is_switch(opcode))
        return switch_size(method, offset);
    if (opcode == OP_WIDE)
        return offset + 1 < method->code_size ? wide_size(method->code[offset + 1]) : 0;
    return opcode < OPCODE_COUNT ? OPCODE_SHAPES[opcode].size : 0;
}

static bool split_instructions(struct method *method) {
    uint32_t offset = 0;
    while (offset < method->code_size) {
        int64_t size = instruction_size(method, offset);
        if (!size || size > method->code_size - offset)
            return false;
        uint8_t opcode = method->code[offset];
        method->has_new |= opcode == OP_NEW;
        method->instructions[method->count] = (struct instruction){.old = offset, .opcode = opcode};
        while (size--)
            method->index_at[offset++] = (uint16_t)method->count;
        method->count++;
    }
    method->instructions[method->count] = (struct instruction){.old = offset};
    method->index_at[offset] = (uint16_t)method->count;
    return true;
}

bool is_boundary(const struct method *method, int64_t offset) {
    return offset >= 0 && offset <= method->code_size &&
           instruction_at(method, (size_t)offset)->old == offset;
}

uint32_t target_count(const struct method *method, const struct instruction *instruction) {
    uint8_t opcode = instruction->opcode;
    if (is_switch(opcode))
        return 1 + (uint32_t)case_count(opcode, switch_table(method, instruction->old));
    return is_short_branch(opcode) || is_wide_branch(opcode);
}

static int64_t target_offset(const struct method *method, const struct instruction *instruction,
                             uint32_t which) {
    const uint8_t *operand = method->code + instruction->old + 1;
    if (is_short_branch(instruction->opcode))
        return (int64_t)instruction->old + (int16_t)load_u16(operand);
    if (is_switch(instruction->opcode))
        operand = switch_table(method, instruction->old);
    if (which)
        operand += FIRST_CASE + (which - 1) * (instruction->opcode == OP_TABLESWITCH ? 4 : 8);
    return instruction->old + load_i32(operand);
}

struct instruction *target_of(const struct method *method, const struct instruction *instruction,
                              uint32_t which) {
    return instruction_at(method, (size_t)target_offset(method, instruction, which));
}

struct member member_of(const struct method *method, const struct instruction *instruction) {
    return constant_member(&method->rewriter->file, load_u16(method->code + instruction->old + 1));
}

static bool start_block(struct method *method, int64_t offset) {
    if (offset == method->code_size || !is_boundary(method, offset))
        return false;
    instruction_at(method, (size_t)offset)->starts_block = true;
    return true;
}

static bool mark_targets(struct method *method) {
    for (uint32_t i = 0; i < method->count; i++) {
        const struct instruction *instruction = &method->instructions[i];
        for (uint32_t which = target_count(method, instruction); which--;)
            if (!start_block(method, target_offset(method, instruction, which)))
                return false;
    }
    return start_block(method, 0);
}

static bool read_handlers(struct method *method, struct cursor in) {
    for (uint32_t i = 0; i < method->handler_count; i++) {
        uint16_t first = cursor_u16(&in), end = cursor_u16(&in), target = cursor_u16(&in);
        if (first >= end || !start_block(method, first) || !is_boundary(method, end) ||
            !start_block(method, target))
            return false;
        method->handlers[i] = (struct handler){method->index_at[first], method->index_at[end],
                                               method->index_at[target], cursor_u16(&in)};
    }
    return true;
}

bool decode_code(struct method *method, struct cursor in) {
    method->max_stack = cursor_u16(&in);
    method->max_locals = cursor_u16(&in);
    method->code_size = cursor_u32(&in);
    method->code = cursor_take(&in, method->code_size).pos;
    method->handler_count = cursor_u16(&in);
    struct cursor handlers = cursor_take(&in, 8 * method->handler_count);
    method->attributes = in;
    if (in.overrun || method->code_size > UINT16_MAX)
        return give_up(method, WHY_MALFORMED);
    method->instructions = malloc((method->code_size + 1) * sizeof *method->instructions);
    method->index_at = malloc((method->code_size + 1) * sizeof *method->index_at);
    method->handlers = malloc((method->handler_count + 1) * sizeof *method->handlers);
    if (!method->instructions || !method->index_at || !method->handlers)
        return give_up(method, WHY_NO_MEMORY);
    return (split_instructions(method) && mark_targets(method) &&
            read_handlers(method, handlers)) ||
           give_up(method, WHY_MALFORMED);
}
