/* Follows AArch64's instructions as far as they carry addresses of the stack or of code. Any other
 * result counts as 0. The masks are those of Arm's encoding index. */
#include "agent/walk/cpu.h"

enum { METHOD = 12, BYTECODE = 22, ZERO = 31 }; /* 31 is sp only in some places */
enum { INSTRUCTION_BYTES = 4, MAX_STUB_BYTES = 1 << 14 };

#define SP_FROM_FP 0x910003BFU /* mov sp, x29 */
#define POP_FRAME 0xA8C17BFDU  /* ldp x29, x30, [sp], #16 */

static uint32_t field(uint32_t word, unsigned at, unsigned bits) {
    return word >> at & ((1U << bits) - 1);
}

static uint64_t signed_field(uint32_t word, unsigned at, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (field(word, at, bits) ^ sign) - sign;
}

static uint32_t instruction_at(struct memory *memory, uint64_t pc) {
    return (uint32_t)read_int(memory, pc, 0);
}

/* These two are for the places where 31 is no register. */
static uint64_t get(const struct machine *machine, uint32_t number) {
    return number == ZERO ? 0 : machine->registers[number];
}

static void set(struct machine *machine, uint32_t number, uint64_t value) {
    if (number != ZERO)
        machine->registers[number] = value;
}

/* --- Arithmetic --- */

/* A run of ones, rotated. Those that repeat within the word are no use for addresses. */
static uint64_t logical_constant(uint32_t word) {
    uint64_t ones = ((uint64_t)2 << field(word, 10, 6)) - 1;
    unsigned turn = field(word, 16, 6);
    return field(word, 22, 1) ? ones >> turn | ones << (64 - turn) % 64 : 0;
}

static uint64_t moved_constant(const struct machine *machine, uint32_t word) {
    enum { INVERTED = 0, KEEPING = 3 };
    unsigned shift = 16 * field(word, 21, 2), kind = field(word, 29, 2);
    uint64_t part = (uint64_t)field(word, 5, 16) << shift;
    uint64_t rest = get(machine, field(word, 0, 5)) & ~((uint64_t)0xFFFF << shift);
    return kind == INVERTED ? ~part : kind == KEEPING ? rest | part : part;
}

static uint64_t address_near(uint64_t pc, uint32_t word) {
    uint64_t distance = signed_field(word, 5, 19) << 2 | field(word, 29, 2);
    return word >> 31 ? (pc & ~(uint64_t)0xFFF) + (distance << 12) : pc + distance;
}

static uint64_t extended_operand(const struct machine *machine, uint32_t word) {
    enum { UXTW = 2, SXTW = 6 };
    uint64_t value = get(machine, field(word, 16, 5));
    unsigned kind = field(word, 13, 3);
    return kind == UXTW   ? (uint32_t)value
           : kind == SXTW ? (uint64_t)(int64_t)(int32_t)value
                          : value;
}

static uint64_t sum(uint32_t word, uint64_t a, uint64_t b) {
    return field(word, 30, 1) ? a - b : a + b;
}

static void calculate(struct machine *machine, uint64_t pc, uint32_t word) {
    uint64_t *all = machine->registers;
    uint32_t to = field(word, 0, 5), from = field(word, 5, 5);
    uint64_t shifted = get(machine, field(word, 16, 5)) << field(word, 10, 6);
    if ((word & 0xBF800000) == 0x91000000) /* add or sub a constant */
        all[to] = sum(word, all[from], (uint64_t)field(word, 10, 12) << 12 * field(word, 22, 1));
    else if ((word & 0xBFE00000) == 0x8B200000) /* an extended register */
        all[to] = sum(word, all[from], extended_operand(machine, word) << field(word, 10, 3));
    else if ((word & 0xBFE00000) == 0x8B000000) /* a shifted one */
        set(machine, to, sum(word, get(machine, from), shifted));
    else if ((word & 0xFF800000) == 0x92000000) /* and */
        all[to] = get(machine, from) & logical_constant(word);
    else if ((word & 0xFF800000) == 0xB2000000) /* orr */
        all[to] = get(machine, from) | logical_constant(word);
    else if ((word & 0xFFE00000) == 0xAA000000) /* orr, which is also mov */
        set(machine, to, get(machine, from) | shifted);
    else if ((word & 0x1F800000) == 0x12800000)
        set(machine, to, moved_constant(machine, word));
    else if ((word & 0x1F000000) == 0x10000000) /* adr, adrp */
        set(machine, to, address_near(pc, word));
    else if ((word & 0x1FE00000) != 0x1A400000 &&
             (word & 0xFFFF0000) != 0xDAC10000) /* ccmp and signing change no address */
        set(machine, to, 0);
}

/* --- Loads and stores --- */

static uint64_t load(const struct machine *machine, uint64_t address) {
    uint64_t thread = machine->memory->thread;
    return address == thread + (uint64_t)layout.thread.poll_pc
               ? trusted_word(thread, layout.thread.poll_pc)
               : machine_load_sigsafe(machine, address);
}

struct transfer {
    bool is_load, is_word; /* of a whole integer register */
    bool is_vector;
};

static void transfer(struct machine *machine, struct transfer how, uint32_t number,
                     uint64_t address) {
    if (how.is_load && !how.is_vector)
        set(machine, number, how.is_word ? load(machine, address) : 0);
    else if (how.is_word)
        machine_store_sigsafe(machine, address, get(machine, number));
}

/* The two bits that say whether the base register moves: 1 afterwards, and 3 before. */
static uint64_t take_address(struct machine *machine, uint32_t word, unsigned indexing,
                             uint64_t offset) {
    uint64_t *base = &machine->registers[field(word, 5, 5)], before = *base;
    *base += indexing % 2 ? offset : 0;
    return indexing == 1 ? before : before + offset;
}

static void transfer_pair(struct machine *machine, uint32_t word) {
    bool is_vector = field(word, 26, 1);
    unsigned size = word >> 30, scale = 2 + (is_vector ? size : size / 2);
    struct transfer how = {field(word, 22, 1), !is_vector && size == 2, is_vector};
    uint64_t address =
        take_address(machine, word, field(word, 23, 2), signed_field(word, 15, 7) << scale);
    transfer(machine, how, field(word, 0, 5), address);
    transfer(machine, how, field(word, 10, 5), address + 8);
}

static void transfer_one(struct machine *machine, uint32_t word) {
    bool is_vector = field(word, 26, 1);
    unsigned size = word >> 30, kind = field(word, 22, 2);
    struct transfer how = {kind != 0, !is_vector && size == 3, is_vector};
    if (how.is_word && kind == 2) /* prfm */
        return;
    uint64_t address = 0; /* for an atomic one */
    if (field(word, 24, 1))
        address = take_address(machine, word, 0, (uint64_t)field(word, 10, 12) << size);
    else if (!field(word, 21, 1))
        address = take_address(machine, word, field(word, 10, 2), signed_field(word, 12, 9));
    else if (field(word, 10, 2) == 2)
        address = take_address(machine, word, 0,
                               extended_operand(machine, word) << (field(word, 12, 1) ? size : 0));
    transfer(machine, how, field(word, 0, 5), address);
}

/* ld1 and its kin, which move their base by a register or by what they transfer. */
static void pass_vectors(struct machine *machine, uint32_t word) {
    static const uint8_t vectors[16] = {
        [0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
    uint32_t step = field(word, 16, 5);
    machine->registers[field(word, 5, 5)] += step == ZERO ? (uint64_t)vectors[field(word, 12, 4)]
                                                                << (3 + field(word, 30, 1))
                                                          : get(machine, step);
}

static void use_memory(struct machine *machine, uint32_t word) {
    if ((word & 0x3A000000) == 0x28000000)
        transfer_pair(machine, word);
    else if ((word & 0x3A000000) == 0x38000000)
        transfer_one(machine, word);
    else if ((word & 0xBFA00000) == 0x0C800000)
        pass_vectors(machine, word);
    else if ((word & 0xBF000000) == 0x18000000 ||
             (word & 0x3F400000) == 0x08400000) /* a literal; ldar, ldxr */
        set(machine, field(word, 0, 5), 0);
}

/* --- Branches --- */

static bool is_call(uint32_t word) {
    return (word & 0xFC000000) == 0x94000000 || (word & 0xFFFFFC1F) == 0xD63F0000;
}

static enum machine_event jump(struct machine *machine, uint64_t target, struct range code) {
    machine->pc = target;
    return range_has(code, target, 1) ? MACHINE_CALLS : MACHINE_JUMPED;
}

static enum machine_event branch(struct machine *machine, uint64_t pc, uint32_t word,
                                 struct range code) {
    if (is_call(word)) {
        machine->registers[0] = machine->registers[CPU_LINK] =
            0; /* the result is not known, and the link is lost */
        return MACHINE_CALLS;
    }
    if ((word & 0xFC000000) == 0x14000000)
        return jump(machine, pc + (signed_field(word, 0, 26) << 2), code);
    if ((word & 0xFF00001E) == 0x5400000E) /* on the condition "always" */
        return jump(machine, pc + (signed_field(word, 5, 19) << 2), code);
    if ((word & 0xFFBFFC1F) == 0xD61F0000) { /* br, ret */
        machine->pc = return_address(get(machine, field(word, 5, 5)));
        return field(word, 22, 1) ? MACHINE_RETURNED : MACHINE_JUMPED;
    }
    if ((word & 0xFF000000) == 0x54000000 ||
        (word & 0x7E000000) == 0x34000000) /* b.cond, cbz, cbnz */
        machine_branch_sigsafe(machine, pc + (signed_field(word, 5, 19) << 2), code);
    else if ((word & 0x7E000000) == 0x36000000) /* tbz, tbnz */
        machine_branch_sigsafe(machine, pc + (signed_field(word, 5, 14) << 2), code);
    else if ((word & 0xFFC00000) != 0xD5000000) /* all but hints, barriers and the like are traps */
        return MACHINE_STUCK;
    return MACHINE_GOES_ON;
}

static bool sets_frame_pointer(uint32_t word) {
    return (word & 0xFFC003FF) == 0x910003FD; /* add x29, sp, #N */
}

static enum machine_event execute(struct machine *machine, uint32_t word, struct range code) {
    uint64_t pc = machine->pc;
    machine->pc += INSTRUCTION_BYTES;
    if ((word & 0x1C000000) == 0x14000000)
        return branch(machine, pc, word, code);
    if ((word & 0x1C000000) == 0x10000000 || (word & 0x0E000000) == 0x0A000000)
        calculate(machine, pc, word);
    else if ((word & 0x0A000000) == 0x08000000)
        use_memory(machine, word);
    else if (word >> 16 == 0) /* udf */
        return MACHINE_STUCK;
    if (word == SP_FROM_FP && instruction_at(machine->memory, machine->pc) == POP_FRAME) {
        use_memory(machine, POP_FRAME);
        machine->pc += INSTRUCTION_BYTES;
        return MACHINE_LEFT;
    }
    return sets_frame_pointer(word) ? MACHINE_ENTERED : MACHINE_GOES_ON;
}

enum machine_event machine_run_sigsafe(struct machine *machine, struct range code) {
    while (machine->budget > 0) {
        machine->budget--;
        if (!range_has(code, machine->pc, INSTRUCTION_BYTES))
            return MACHINE_STUCK;
        enum machine_event event =
            execute(machine, instruction_at(machine->memory, machine->pc), code);
        if (event != MACHINE_GOES_ON)
            return event;
    }
    return MACHINE_TIRED;
}

struct frame machine_caller_sigsafe(const struct machine *machine) {
    const uint64_t *all = machine->registers;
    return (struct frame){return_address(all[CPU_LINK]), all[CPU_SP], all[CPU_FP]};
}

struct interpreter_registers machine_interpreter_sigsafe(const struct machine *machine) {
    const uint64_t *all = machine->registers;
    return (struct interpreter_registers){all[METHOD], all[layout.release >= 21 ? 19 : 13],
                                          all[BYTECODE]};
}

bool cpu_follows_call_sigsafe(struct memory *memory, uint64_t pc) {
    return is_call(instruction_at(memory, pc - INSTRUCTION_BYTES));
}

/* add sp, sp, #N, or an ldp that moves sp. From JDK 21, three instructions that do nothing may come
 * first. */
bool cpu_pops_at_sigsafe(struct memory *memory, uint64_t pc) {
    enum { MOST_IDLE = 3 };
    uint32_t word = instruction_at(memory, pc);
    for (int i = 0; i < MOST_IDLE && (word == 0xD503201F || (word & 0xFF80001F) == 0xF280001F); i++)
        word = instruction_at(memory, pc += INSTRUCTION_BYTES);
    return (word & 0xFFC003FF) == 0x910003FF || (word & 0xFFC003E0) == 0xA8C003E0;
}

/* ldr x8, [x28, #N]; mov sp, x8 */
int cpu_find_sp_field_sigsafe(struct memory *memory, struct range code) {
    for (uint64_t pc = code.low; pc < min_u64(code.high, code.low + MAX_STUB_BYTES);
         pc += INSTRUCTION_BYTES) {
        uint32_t word = instruction_at(memory, pc);
        if ((word & 0xFFC003FF) == 0xF9400388 &&
            instruction_at(memory, pc + INSTRUCTION_BYTES) == 0x9100011F)
            return (int)field(word, 10, 12) * 8;
    }
    return ABSENT;
}
