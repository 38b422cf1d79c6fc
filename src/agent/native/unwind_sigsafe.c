#include "agent/host/host.h"
#include "agent/native/libraries.h"
#include "agent/native/rules_sigsafe.h"
#include "agent/native/unwind.h"

/* DW_OP_*, as far as PLTs, signal frames and functions that align their stack use them. */
enum {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_PLUS = 0x22,
    OP_PLUS_CONSTANT = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LITERAL_0 = 0x30,
    OP_REGISTER_0 = 0x70,
    OP_RANGE = 32,
};

enum { MAX_OPERANDS = 8, ADDRESS_BITS = 48 };

/* One step's inputs. Whatever cannot be read is 0, and sets `is_lost`. */
struct step {
    const struct native_cursor *from;
    struct dwarf records;
    uint64_t caller_sp;
    bool is_lost;
};

__attribute__((no_sanitize_address)) static uint64_t stack_word(struct step *step,
                                                                uint64_t address) {
    const struct native_cursor *from = step->from;
    step->is_lost |= address % 8 || address < from->stack_low || address >= from->stack_high ||
                     from->stack_high - address < 8;
    // NOLINTNEXTLINE(performance-no-int-to-ptr,*.NullDereference): it is within the stack
    return step->is_lost ? 0 : *(const volatile uint64_t *)(uintptr_t)address;
}

static uint64_t register_value(struct step *step, uint64_t number) {
    switch (number) {
    case DWARF_SP:
        return step->from->sp;
    case DWARF_FP:
        return step->from->fp;
    case DWARF_BASE:
        step->is_lost |= !step->from->base;
        return step->from->base;
    case DWARF_PC:
        return step->from->pc;
    default:
        step->is_lost |= number != DWARF_LINK || !step->from->link;
        return step->from->link;
    }
}

static uint64_t combine(struct step *step, uint64_t code, uint64_t a, uint64_t b) {
    switch (code) {
    case OP_AND:
        return a & b;
    case OP_MINUS:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_PLUS:
        return a + b;
    case OP_SHL:
        return a << b % 64;
    case OP_GE:
        return (int64_t)a >= (int64_t)b;
    default:
        step->is_lost = true;
        return 0;
    }
}

static uint64_t evaluate(struct step *step, struct rule rule) {
    struct dwarf records = step->records;
    records.at = rule.offset;
    struct dwarf in = dwarf_part(&records, rule.number);
    uint64_t operands[MAX_OPERANDS] = {step->caller_sp}, *top = operands;
    while (dwarf_has_more(&in) && !(step->is_lost |= top == operands + MAX_OPERANDS - 1)) {
        uint64_t code = dwarf_unsigned(&in, 1);
        if (code - OP_LITERAL_0 < OP_RANGE)
            *++top = code - OP_LITERAL_0;
        else if (code - OP_REGISTER_0 < OP_RANGE)
            *++top = register_value(step, code - OP_REGISTER_0) + dwarf_sleb(&in);
        else if (code == OP_DEREF)
            *top = stack_word(step, *top);
        else if (code == OP_PLUS_CONSTANT)
            *top += dwarf_uleb(&in);
        else if (!(step->is_lost |= top == operands)) {
            top--;
            *top = combine(step, code, top[0], top[1]);
        }
    }
    step->is_lost |= in.is_bad;
    return *top;
}

static uint64_t apply(struct step *step, struct rule rule, uint64_t own_register) {
    switch (rule.kind) {
    case RULE_SAME:
        return register_value(step, own_register);
    case RULE_REGISTER:
        return register_value(step, rule.number) + rule.offset;
    case RULE_EXPRESSION:
        return evaluate(step, rule);
    case RULE_AT_OFFSET:
        return stack_word(step, step->caller_sp + rule.offset);
    case RULE_AT_EXPRESSION:
        return stack_word(step, evaluate(step, rule));
    default:
        step->is_lost = true;
        return 0;
    }
}

/* The caller may well do without the register, so a failure leaves it as it is. */
static uint64_t restore(struct step step, struct rule rule, uint64_t number) {
    uint64_t value = apply(&step, rule, number);
    return step.is_lost ? register_value(&step, number) : value;
}

static enum native_step follow(struct native_cursor *cursor, const struct rules *rules,
                               const struct eh_function *function) {
    if (rules->pc.kind == RULE_UNDEFINED)
        return NATIVE_OUTERMOST;
    struct step step = {cursor, function->own};
    step.records.end = max_u64(function->own.end, function->shared.end);
    uint64_t sp = step.caller_sp = apply(&step, rules->sp, DWARF_SP);
    /* The high bits of a return address may hold a signature. */
    uint64_t pc = apply(&step, rules->pc, DWARF_LINK) & (((uint64_t)1 << ADDRESS_BITS) - 1);
    /* Only a function that still has its link register can be without a frame. */
    if (step.is_lost || sp < cursor->sp + !cursor->link || sp > cursor->stack_high)
        return NATIVE_LOST;
    if (!pc)
        return NATIVE_OUTERMOST;
    *cursor = (struct native_cursor){pc,
                                     sp,
                                     restore(step, rules->fp, DWARF_FP),
                                     0,
                                     cursor->stack_low,
                                     cursor->stack_high,
                                     !function->is_signal_frame,
                                     restore(step, rules->base, DWARF_BASE)};
    return NATIVE_STEPPED;
}

/* The frame pointer is the address of its caller's, and the return address follows that. */
static const struct rules by_frame_pointer = {.sp = {RULE_REGISTER, DWARF_FP, 16},
                                              .fp = {RULE_AT_OFFSET, 0, (uint64_t)-16},
                                              .pc = {RULE_AT_OFFSET, 0, (uint64_t)-8}};

/* With a link register, a PLT has no frame, and linkers do not describe it. */
static const struct rules by_link = {.sp = {RULE_REGISTER, DWARF_SP}};

enum native_step native_step_sigsafe(struct native_cursor *cursor) {
    uint64_t address = native_address(cursor);
    const struct library *library = libraries_enter_sigsafe(address);
    const struct eh_frame *table = library ? library->eh_frame : NULL;
    struct eh_function function = {0};
    struct rules rules;
    bool has_rules = table && eh_frame_find_sigsafe(table, address, &function) &&
                     rules_at_sigsafe(&function, address, &rules);
    enum native_step result = has_rules ? follow(cursor, &rules, &function) : NATIVE_LOST;
    libraries_leave_sigsafe();
    if (has_rules) /* if they fail, any guess would skip a caller or make one up */
        return result;
    if (table && cursor->link)
        result = follow(cursor, &by_link, &(struct eh_function){0});
    if (result != NATIVE_LOST)
        return result;
    /* By the frame pointer, a return address of 0 says only that it was no frame pointer. */
    if (follow(cursor, &by_frame_pointer, &(struct eh_function){0}) != NATIVE_STEPPED)
        return NATIVE_LOST;
    cursor->base = 0; /* nothing says where that code has kept it */
    return NATIVE_STEPPED;
}

bool native_is_code_sigsafe(uint64_t address) {
    bool is_code = libraries_enter_sigsafe(address) != NULL;
    libraries_leave_sigsafe();
    return is_code;
}

struct native_cursor native_cursor_sigsafe(const void *context, uint64_t stack_high) {
    struct host_registers cpu = host_registers(context);
    uint64_t low = cpu.sp - RED_ZONE;
    return (struct native_cursor){cpu.pc,
                                  cpu.sp,
                                  cpu.fp,
                                  cpu.link,
                                  low,
                                  stack_high ? stack_high : host_stack_end(low),
                                  .base = cpu.numbered[DWARF_BASE]};
}
