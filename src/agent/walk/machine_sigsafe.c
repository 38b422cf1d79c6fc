/* The part of running ahead that is the same for each CPU. */
#include "agent/host/host.h"
#include "agent/walk/cpu.h"
#include "base/map.h"

enum { MAX_INSTRUCTIONS = 6000 };

void machine_open_sigsafe(struct machine *machine, struct memory *memory, const void *context) {
    struct host_registers saved = host_registers(context);
    machine->memory = memory;
    machine->budget = MAX_INSTRUCTIONS;
    machine->store_count = 0;
    memset(machine->turns, 0, sizeof machine->turns);
    memcpy(machine->registers, saved.numbered, sizeof machine->registers);
    machine->pc = saved.pc;
    machine->registers[CPU_THREAD] = memory->thread;
}

void machine_keep_sigsafe(struct machine *machine) {
    memcpy(machine->kept, machine->registers, sizeof machine->kept);
}

void machine_start_sigsafe(struct machine *machine, struct frame frame) {
    memcpy(machine->registers, machine->kept, sizeof machine->kept);
    machine->pc = frame.pc;
    machine->registers[CPU_SP] = frame.sp;
    machine->registers[CPU_FP] = frame.fp;
#ifdef __aarch64__
    if (machine->registers[CPU_LINK] == frame.pc) /* it has served to get here */
        machine->registers[CPU_LINK] = 0;
#endif
    machine->store_count = 0;
}

uint64_t machine_load_sigsafe(const struct machine *machine, uint64_t address) {
    for (int i = 0; i < machine->store_count; i++)
        if (machine->stores[i].address == address)
            return machine->stores[i].value;
    bool is_stack = range_has(machine->memory->stack, address, 8);
    return is_stack ? read_word(machine->memory, address, 0) : 0;
}

void machine_store_sigsafe(struct machine *machine, uint64_t address, uint64_t value) {
    int i = 0;
    while (i < machine->store_count && machine->stores[i].address != address)
        i++;
    if (i == MAX_STORES || !range_has(machine->memory->stack, address, 8))
        return;
    machine->stores[i].address = address;
    machine->stores[i].value = value;
    machine->store_count += i == machine->store_count;
}

/* A branch that leaves the code is for failures, and is not taken. */
void machine_branch_sigsafe(struct machine *machine, uint64_t target, struct range code) {
    uint64_t bit = hash_add(machine->pc, 0) >> 56;
    machine->turns[bit / 64] ^= (uint64_t)1 << bit % 64;
    if (!(machine->turns[bit / 64] >> bit % 64 & 1) && range_has(code, target, 1))
        machine->pc = target;
}

struct frame machine_frame_sigsafe(const struct machine *machine) {
    return (struct frame){machine->pc, machine->registers[CPU_SP], machine->registers[CPU_FP]};
}

struct frame machine_frame_above_sigsafe(const struct machine *machine, uint64_t end) {
    return (struct frame){return_address(machine_load_sigsafe(machine, end - RETURN_BYTES)), end,
                          machine_load_sigsafe(machine, end - LINK_BYTES)};
}
