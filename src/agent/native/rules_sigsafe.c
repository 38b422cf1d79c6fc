#include "agent/native/rules_sigsafe.h"

/* DW_CFA_*. The last three have their first operand in the low six bits. */
enum {
    NOP = 0x00,
    ADVANCE_1 = 0x02,
    ADVANCE_2 = 0x03,
    ADVANCE_4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEF_CFA = 0x0c,
    DEF_CFA_REGISTER = 0x0d,
    DEF_CFA_OFFSET = 0x0e,
    DEF_CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_EXTENDED_SIGNED = 0x11,
    DEF_CFA_SIGNED = 0x12,
    DEF_CFA_OFFSET_SIGNED = 0x13,
    VALUE_EXPRESSION = 0x16,
    TOGGLE_SIGNED_RETURN = 0x2d,
    ARGUMENTS_SIZE = 0x2e,
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

enum { OPERAND_BITS = 0x3f, MAX_REMEMBERED = 4 };

struct machine {
    const struct eh_function *function;
    struct dwarf in;
    uint64_t address;
    struct rules now, initial, remembered[MAX_REMEMBERED];
    size_t remembered_count;
    struct rule ignored;
};

static struct rule *rule_of(struct machine *machine, struct rules *rules, uint64_t number) {
    return number == machine->function->return_register ? &rules->pc
           : number == DWARF_FP                         ? &rules->fp
           : number == DWARF_BASE                       ? &rules->base
                                                        : &machine->ignored;
}

static struct rule expression_rule(struct dwarf *in, enum rule_kind kind) {
    struct dwarf expression = dwarf_part(in, dwarf_uleb(in));
    return (struct rule){kind, (uint32_t)(expression.end - expression.at), expression.at};
}

/* For the instructions whose first operand is a register. */
static struct rule read_rule(struct machine *machine, uint64_t code, uint64_t number) {
    struct dwarf *in = &machine->in;
    switch (code) {
    case OFFSET:
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SIGNED:
        return (struct rule){RULE_AT_OFFSET, 0,
                             dwarf_leb(in, code == OFFSET_EXTENDED_SIGNED) *
                                 machine->function->data_unit};
    case RESTORE:
    case RESTORE_EXTENDED:
        return *rule_of(machine, &machine->initial, number);
    case UNDEFINED:
        return (struct rule){RULE_UNDEFINED};
    case SAME_VALUE:
        return (struct rule){RULE_SAME};
    case REGISTER:
        return (struct rule){RULE_REGISTER, (uint32_t)dwarf_uleb(in)};
    case EXPRESSION:
        return expression_rule(in, RULE_AT_EXPRESSION);
    case VALUE_EXPRESSION:
        return expression_rule(in, RULE_EXPRESSION);
    default:
        in->is_bad = true;
        return machine->ignored;
    }
}

static void define_sp(struct machine *machine, uint64_t code) {
    struct dwarf *in = &machine->in;
    struct rule *sp = &machine->now.sp;
    if (code == DEF_CFA || code == DEF_CFA_SIGNED || code == DEF_CFA_REGISTER) {
        sp->kind = RULE_REGISTER;
        sp->number = (uint32_t)dwarf_uleb(in);
    }
    if (code == DEF_CFA || code == DEF_CFA_OFFSET)
        sp->offset = dwarf_uleb(in);
    if (code == DEF_CFA_SIGNED || code == DEF_CFA_OFFSET_SIGNED)
        sp->offset = dwarf_sleb(in) * machine->function->data_unit;
}

static void run_instruction(struct machine *machine) {
    struct dwarf *in = &machine->in;
    uint64_t byte = dwarf_unsigned(in, 1), operand = byte & OPERAND_BITS;
    uint64_t code = byte > OPERAND_BITS ? byte - operand : byte;
    switch (code) {
    case NOP:
    case TOGGLE_SIGNED_RETURN:
        return;
    case ARGUMENTS_SIZE:
        dwarf_uleb(in);
        return;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        operand = dwarf_unsigned(in, 1u << (code - ADVANCE_1)); /* fall through */
    case ADVANCE:
        machine->address += operand * machine->function->code_unit;
        return;
    case DEF_CFA:
    case DEF_CFA_SIGNED:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SIGNED:
        define_sp(machine, code);
        return;
    case DEF_CFA_EXPRESSION:
        machine->now.sp = expression_rule(in, RULE_EXPRESSION);
        return;
    case REMEMBER_STATE:
        if (!(in->is_bad |= machine->remembered_count == MAX_REMEMBERED))
            machine->remembered[machine->remembered_count++] = machine->now;
        return;
    case RESTORE_STATE:
        if (!(in->is_bad |= machine->remembered_count == 0))
            machine->now = machine->remembered[--machine->remembered_count];
        return;
    default:
        operand = byte > OPERAND_BITS ? operand : dwarf_uleb(in);
        *rule_of(machine, &machine->now, operand) = read_rule(machine, code, operand);
    }
}

static bool run(struct machine *machine, struct dwarf instructions, uint64_t until) {
    machine->in = instructions;
    while (dwarf_has_more(&machine->in) && machine->address <= until)
        run_instruction(machine);
    return !machine->in.is_bad;
}

bool rules_at_sigsafe(const struct eh_function *function, uint64_t address, struct rules *rules) {
    struct machine machine = {function, .address = function->start, .now.sp.kind = RULE_UNDEFINED};
    bool ok = run(&machine, function->shared, address);
    machine.initial = machine.now;
    ok = ok && run(&machine, function->own, address);
    *rules = machine.now;
    return ok;
}
