#include "agent/walk/cpu.h"

#include "agent/native/unwind.h"
#include "agent/walk/x86_64_decode_sigsafe.h"

enum { RAX = 0, RBX = 3, RSP = CPU_SP, RBP = CPU_FP, R13 = 13, R15 = CPU_THREAD };
enum { MAX_STUB_BYTES = 1 << 14 };

static void push(struct machine *machine, uint64_t value) {
    machine->registers[RSP] -= 8;
    machine_store_sigsafe(machine, machine->registers[RSP], value);
}

static uint64_t pop(struct machine *machine) {
    machine->registers[RSP] += 8;
    return machine_load_sigsafe(machine, machine->registers[RSP] - 8);
}

static uint64_t address_of(const struct machine *machine, const struct x86_instruction *it) {
    return (it->base == X86_NONE ? 0 : machine->registers[it->base]) + (uint64_t)it->displacement +
           (it->index == X86_NONE ? 0 : machine->registers[it->index] << it->scale);
}

static uint64_t get_operand(const struct machine *machine, const struct x86_instruction *it) {
    if (!it->is_memory)
        return machine->registers[it->base];
    if (it->base == R15 && it->displacement == layout.thread.poll_pc)
        return trusted_word(machine->memory->thread, layout.thread.poll_pc);
    return machine_load_sigsafe(machine, address_of(machine, it));
}

static void set_operand(struct machine *machine, const struct x86_instruction *it, uint64_t value) {
    if (it->is_memory)
        machine_store_sigsafe(machine, address_of(machine, it), value);
    else
        machine->registers[it->base] = value;
}

/* `operation` is as in the opcodes 81 and 83. */
static uint64_t calculate(unsigned operation, uint64_t a, uint64_t b) {
    enum { ADD = 0, AND = 4, SUBTRACT = 5 };
    return operation == ADD ? a + b : operation == AND ? a & b : operation == SUBTRACT ? a - b : a;
}

/* Those with 64 bits that can carry an address of the stack or of code. */
static void move_data(struct machine *machine, const struct x86_instruction *it) {
    uint64_t *reg = &machine->registers[it->reg];
    switch (it->opcode) {
    case 0x01: /* add */
    case 0x29: /* sub */
        set_operand(machine, it, calculate(it->opcode >> 3, get_operand(machine, it), *reg));
        break;
    case 0x03:
    case 0x2B:
        *reg = calculate(it->opcode >> 3, *reg, get_operand(machine, it));
        break;
    case 0x81:
    case 0x83:
        set_operand(machine, it,
                    calculate(it->reg & 7, get_operand(machine, it), (uint64_t)it->immediate));
        break;
    case 0x89: /* mov */
        set_operand(machine, it, *reg);
        break;
    case 0x8B:
        *reg = get_operand(machine, it);
        break;
    case 0xBA: /* into R10, which is how HotSpot pushes an address */
    case 0xC7:
        set_operand(machine, it, (uint64_t)it->immediate);
        break;
    case 0x8D: /* lea */
        *reg = address_of(machine, it);
        break;
    default:
        break;
    }
}

static void use_stack(struct machine *machine, const struct x86_instruction *it) {
    unsigned opcode = it->opcode;
    if ((opcode & ~7u) == 0x50 || (opcode == 0xFF && (it->reg & 7) == 6))
        push(machine, get_operand(machine, it));
    else if ((opcode & ~7u) == 0x58 || opcode == 0x8F)
        set_operand(machine, it, pop(machine));
    else if (opcode == 0x68 || opcode == 0x6A || opcode == 0x9C) /* a constant, or the flags */
        push(machine, 0);
    else if (opcode == 0x9D)
        pop(machine);
    else if (it->is_wide)
        move_data(machine, it);
}

static bool sets_frame_pointer(const struct x86_instruction *it) {
    return it->is_wide && !it->is_memory &&
           ((it->opcode == 0x8B && it->reg == RBP && it->base == RSP) ||
            (it->opcode == 0x89 && it->reg == RSP && it->base == RBP));
}

static enum machine_event execute(struct machine *machine, const struct x86_instruction *it,
                                  struct range code) {
    unsigned opcode = it->opcode, extension = opcode == 0xFF ? it->reg & 7 : 0;
    uint64_t target = machine->pc + (uint64_t)it->immediate;
    if (opcode == 0xE8 || extension == 2) {
        machine->registers[RAX] = 0; /* the result is not known */
        return MACHINE_CALLS;
    }
    if (opcode == 0xE9 || opcode == 0xEB) {
        machine->pc = target;
        return range_has(code, target, 1) ? MACHINE_CALLS : MACHINE_JUMPED;
    }
    if (extension == 4) {
        machine->pc = it->is_memory ? 0 : machine->registers[it->base];
        return MACHINE_JUMPED;
    }
    if (opcode == 0xC3) {
        machine->pc = pop(machine);
        return MACHINE_RETURNED;
    }
    if (opcode == 0xC9) {
        machine->registers[RSP] = machine->registers[RBP];
        machine->registers[RBP] = pop(machine);
        return MACHINE_LEFT;
    }
    if ((opcode & ~15u) == 0x70 || (opcode & ~15u) == X86_ESCAPED + 0x80)
        machine_branch_sigsafe(machine, target, code);
    else
        use_stack(machine, it);
    return sets_frame_pointer(it) ? MACHINE_ENTERED : MACHINE_GOES_ON;
}

static bool decode(struct memory *memory, uint64_t pc, struct x86_instruction *instruction) {
    uint8_t bytes[2 * X86_MAX_LENGTH];
    memory_read_sigsafe(memory, pc, bytes, sizeof bytes);
    return x86_decode_sigsafe(bytes, instruction);
}

enum machine_event machine_run_sigsafe(struct machine *machine, struct range code) {
    while (machine->budget > 0) {
        struct x86_instruction instruction;
        machine->budget--;
        if (!range_has(code, machine->pc, 1) || !decode(machine->memory, machine->pc, &instruction))
            return MACHINE_STUCK;
        machine->pc += instruction.length;
        enum machine_event event = execute(machine, &instruction, code);
        if (event != MACHINE_GOES_ON)
            return event;
    }
    return MACHINE_TIRED;
}

struct frame machine_caller_sigsafe(const struct machine *machine) {
    uint64_t sp = machine->registers[RSP];
    return (struct frame){machine_load_sigsafe(machine, sp), sp + RETURN_BYTES,
                          machine->registers[RBP]};
}

struct interpreter_registers machine_interpreter_sigsafe(const struct machine *machine) {
    return (struct interpreter_registers){machine->registers[RBX], machine->registers[R13],
                                          machine->registers[R13]};
}

/* HotSpot calls by a distance, or through a register. */
bool cpu_follows_call_sigsafe(struct memory *memory, uint64_t pc) {
    if (read_byte(memory, pc, -2) == 0xFF && (read_byte(memory, pc, -1) & ~7) == 0xD0)
        return true;
    uint64_t target = pc + (uint64_t)read_int(memory, pc, -4);
    return read_byte(memory, pc, -5) == 0xE8 &&
           (memory_heap_of_sigsafe(memory, target) != ABSENT || native_is_code_sigsafe(target));
}

/* Compiled code has no position after such a call, so it needs no telling. */
bool cpu_pops_at_sigsafe(struct memory *memory UNUSED, uint64_t pc UNUSED) {
    return false;
}

int cpu_find_sp_field_sigsafe(struct memory *memory, struct range code) {
    enum { LOAD_RSP_FROM_R15 = 0xA78B49 };
    for (uint64_t pc = code.low; pc < min_u64(code.high, code.low + MAX_STUB_BYTES); pc++)
        if ((read_int(memory, pc, 0) & 0xFFFFFF) == LOAD_RSP_FROM_R15)
            return read_int(memory, pc, 3);
    return ABSENT;
}
