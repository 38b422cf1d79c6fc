#include "agent/walk/frames_sigsafe.h"

#include "agent/walk/compiled_sigsafe.h"

enum { MAX_BYTECODE = 0xFFFF };

/* Some slots have an address, or a number of words from the frame pointer: in the heap, and in
 * later releases. */
static uint64_t read_slot(struct memory *memory, uint64_t fp, int slot) {
    int64_t value = (int64_t)read_word(memory, fp, slot);
    return value && value == (int32_t)value && !range_has(memory->stack, (uint64_t)value, 1)
               ? fp + (uint64_t)value * 8
               : (uint64_t)value;
}

uint64_t frame_sp_at_call_sigsafe(struct memory *memory, uint64_t fp) {
    return read_slot(memory, fp, SLOT_SP_AT_CALL);
}

bool frame_awaits_return_sigsafe(struct memory *memory, struct frame frame) {
    struct blob blob;
    if (frame.pc == layout.call_stub_return)
        return frame.fp > frame.sp && range_has(memory->stack, frame.fp, LINK_BYTES);
    if (!blob_find_sigsafe(memory, frame.pc, &blob))
        return false;
    switch (blob.type) {
    case BLOB_INTERPRETER: /* it calls methods by a jump */
        return frame.fp > frame.sp && range_has(memory->stack, frame.fp, LINK_BYTES) &&
               frame_sp_at_call_sigsafe(memory, frame.fp) &&
               !cpu_follows_call_sigsafe(memory, frame.pc);
    case BLOB_METHOD:
        return compiled_has_position_sigsafe(
            memory, &blob, compiled_true_pc_sigsafe(memory, &blob, frame.pc, frame.sp));
    case BLOB_NATIVE_METHOD:
        return blob.frame_bytes && cpu_follows_call_sigsafe(memory, frame.pc);
    default:
        return blob.type == BLOB_THAW || blob.type == BLOB_UPCALL;
    }
}

/* During a collection, JDK 8 keeps a position and not an address. */
bool frame_find_method_sigsafe(struct memory *memory, uint64_t fp, struct method *method) {
    uint64_t saved = read_word(memory, fp, slot_of_bytecode());
    return method_find_sigsafe(memory, read_word(memory, fp, SLOT_METHOD),
                               saved <= MAX_BYTECODE ? 0 : saved, method);
}

static bool add_interpreted(struct walker *walker, uint64_t cursor) {
    struct method method;
    if (!frame_find_method_sigsafe(&walker->memory, walker->frame.fp, &method))
        return stack_lose(walker->stack, "bad_method");
    if (!method.length)
        return stack_add_method(walker->stack, method.id, 0, FRAME_NATIVE);
    if (cursor - method.bytecode >= method.length)
        cursor = read_word(&walker->memory, walker->frame.fp, slot_of_bytecode());
    uint64_t position = cursor <= MAX_BYTECODE ? cursor : cursor - method.bytecode;
    return stack_add_method(walker->stack, method.id, (int32_t)position, FRAME_INTERPRETED);
}

bool frame_step_interpreted_sigsafe(struct walker *walker, uint64_t cursor) {
    uint64_t fp = walker->frame.fp;
    if (!add_interpreted(walker, cursor))
        return false;
    struct frame caller = frame_above(&walker->memory, fp + LINK_BYTES);
    caller.sp = read_slot(&walker->memory, fp, SLOT_CALLER_SP);
    return walker_move(walker, caller, AT_METHOD_CALL);
}

bool frame_step_fixed_sigsafe(struct walker *walker, const struct blob *blob) {
    struct memory *memory = &walker->memory;
    struct frame frame = walker->frame;
    bool is_method = blob->type == BLOB_METHOD || blob->type == BLOB_NATIVE_METHOD;
    if (blob->type == BLOB_METHOD)
        frame.pc = compiled_true_pc_sigsafe(memory, blob, frame.pc, frame.sp);
    if (!is_method)
        stack_add_address(walker->stack, RAW_STUB, frame.pc);
    else if (!compiled_add_methods_sigsafe(memory, blob, frame.pc, true, walker->stack))
        return false;
    return walker_move(walker, frame_above(memory, frame.sp + blob->frame_bytes),
                       is_method ? AT_METHOD_CALL : AT_CALL);
}
