#include "agent/walk/compiled_sigsafe.h"

#include "agent/walk/memo_sigsafe.h"
#include "agent/walk/methods_sigsafe.h"

struct position {
    uint32_t scope; /* or 0 */
    bool is_exact;
};

struct scope {
    uint64_t method;
    int32_t position;
    uint32_t outer; /* or 0 */
};

static uint64_t part_of(struct memory *memory, const struct blob *blob, struct place part,
                        int base_field) {
    uint64_t at = blob->address;
    return blob_place(memory, at, part,
                      base_field == ABSENT ? at : read_word(memory, at, base_field));
}

static struct memo_key key_in(struct memory *memory, const struct blob *blob, enum memo_topic topic,
                              uint64_t address) {
    return (struct memo_key){topic, address,
                             (uint32_t)read_int(memory, blob->address, layout.compiled.id)};
}

uint64_t compiled_true_pc_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc,
                                  uint64_t sp) {
    if (pc != part_of(memory, blob, layout.compiled.deopt_handler, ABSENT) &&
        pc != part_of(memory, blob, layout.compiled.handle_deopt_handler, ABSENT))
        return pc;
    return read_word(memory, sp, read_int(memory, blob->address, layout.compiled.original_pc));
}

/* A position marks the end of the instructions that it stands for. */
static struct position search(struct memory *memory, const struct blob *blob, uint64_t pc) {
    int data = layout.compiled.constant_data;
    uint64_t table = part_of(memory, blob, layout.compiled.positions, data);
    uint64_t end = part_of(memory, blob, layout.compiled.positions_end, data);
    uint64_t size = (uint64_t)layout.position.size, count = (end - table) / size, low = 0;
    int64_t offset = (int64_t)(pc - blob->code.low);
    for (uint64_t high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (read_int(memory, table + middle * size, layout.position.pc) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == count)
        return (struct position){0};
    return (struct position){(uint32_t)read_int(memory, table + low * size, layout.position.scope),
                             read_int(memory, table + low * size, layout.position.pc) == offset};
}

static struct position position_at(struct memory *memory, const struct blob *blob, uint64_t pc) {
    struct memo_key key = key_in(memory, blob, MEMO_POSITION, pc);
    struct memo_value value;
    if (memo_get_sigsafe(key, &value))
        return (struct position){(uint32_t)value.first, value.second};
    struct position position = search(memory, blob, pc);
    if (position.scope)
        memo_put_sigsafe(key, (struct memo_value){position.scope, position.is_exact});
    return position;
}

bool compiled_has_position_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc) {
    return position_at(memory, blob, pc).is_exact;
}

/* Up to five bytes, each worth 64 times the one before; one below 192 is the last. Later releases
 * add 1 to each byte. */
static uint32_t read_packed(struct memory *memory, uint64_t *at) {
    uint32_t sum = 0, bias = layout.release >= 21;
    for (unsigned i = 0, byte = 0xFF; i < 5 && byte >= 192; i++) {
        byte = read_byte(memory, (*at)++, 0);
        sum += (byte - bias) << 6 * i;
    }
    return sum;
}

static struct scope decode_scope(struct memory *memory, const struct blob *blob, uint32_t offset) {
    uint64_t at =
        part_of(memory, blob, layout.compiled.scopes, layout.compiled.constant_data) + offset;
    uint32_t outer = read_packed(memory, &at);
    int64_t method_index = (int64_t)read_packed(memory, &at) - 1;
    int32_t position = (int32_t)(read_packed(memory, &at) - 1);
    uint64_t methods =
        part_of(memory, blob, layout.compiled.methods, layout.compiled.changing_data);
    return (struct scope){read_word(memory, methods, 8 * method_index), position, outer};
}

static struct scope scope_at(struct memory *memory, const struct blob *blob, uint32_t offset) {
    struct memo_key key = key_in(memory, blob, MEMO_SCOPE, blob->address + offset);
    struct memo_value value;
    if (memo_get_sigsafe(key, &value))
        return (struct scope){value.first, (int32_t)value.second, (uint32_t)(value.second >> 32)};
    struct scope scope = decode_scope(memory, blob, offset);
    memo_put_sigsafe(key, (struct memo_value){scope.method, (uint64_t)scope.outer << 32 |
                                                                (uint32_t)scope.position});
    return scope;
}

static bool add_method(struct memory *memory, struct scope scope, enum frame_kind kind,
                       struct raw_stack *stack) {
    struct method method;
    if (!method_find_sigsafe(memory, scope.method, 0, &method))
        return stack_lose(stack, "bad_method");
    return stack_add_method(stack, method.id, scope.position, kind);
}

bool compiled_add_methods_sigsafe(struct memory *memory, const struct blob *blob, uint64_t pc,
                                  bool with_inlined, struct raw_stack *stack) {
    bool is_native = blob->type == BLOB_NATIVE_METHOD;
    uint32_t offset = is_native ? 0 : position_at(memory, blob, pc).scope;
    struct scope scope =
        offset ? scope_at(memory, blob, offset)
               : (struct scope){read_word(memory, blob->address, layout.compiled.method)};
    while (scope.outer) {
        if (scope.outer >= offset) /* an outer scope is written first */
            return stack_lose(stack, "bad_method");
        if (with_inlined && !add_method(memory, scope, FRAME_INLINED, stack))
            return false;
        offset = scope.outer;
        scope = scope_at(memory, blob, offset);
    }
    return add_method(memory, scope, is_native ? FRAME_NATIVE : FRAME_COMPILED, stack);
}
