#include "agent/walk/ahead_sigsafe.h"

#include "agent/native/unwind.h"
#include "agent/walk/compiled_sigsafe.h"
#include "agent/walk/methods_sigsafe.h"

/* A path may end at a trap, and the next try takes other branches. */
enum { MAX_TRIES = 4, MAX_POLL_BYTES = 8, MAX_ARGUMENT_BYTES = 4096, MAX_LOCALS_BYTES = 1 << 20 };

/* On ARM, an interpreted frame's sp leaves room for its operands, which its callee may use. */
static bool is_above(const struct walker *walker, struct frame caller) {
    bool has_room =
        CPU_IS_ARM && (layout_is_interpreter(caller.pc) || caller.pc == layout.call_stub_return);
    return (has_room ? caller.fp : caller.sp) >= walker->frame.sp &&
           range_has(walker->memory.stack, caller.sp, 1);
}

static bool can_call_method(struct walker *walker, struct frame caller) {
    return is_above(walker, caller) && frame_awaits_return_sigsafe(&walker->memory, caller);
}

static bool can_call_stub(struct walker *walker, struct frame caller) {
    struct memory *memory = &walker->memory;
    if (!is_above(walker, caller))
        return false;
    if (memory_heap_of_sigsafe(memory, caller.pc) == ABSENT)
        return native_is_code_sigsafe(caller.pc);
    uint64_t poll = trusted_word(memory->thread, layout.thread.poll_pc);
    return cpu_follows_call_sigsafe(memory, caller.pc) || caller.pc - poll < MAX_POLL_BYTES ||
           frame_awaits_return_sigsafe(memory, caller);
}

static bool is_last(enum machine_event event) {
    return event >= MACHINE_RETURNED;
}

static bool has_left_code(enum machine_event event) {
    return event == MACHINE_RETURNED || event == MACHINE_JUMPED;
}

/* Who gets control in the end, if the code has returned or has handed over with no frame. */
static struct frame caller_after(const struct machine *machine, enum machine_event event) {
    return event == MACHINE_RETURNED ? machine_frame_sigsafe(machine)
                                     : machine_caller_sigsafe(machine);
}

/* Code that passes an exception on pops the return address, with the exception at most above it,
 * and jumps to the caller's handler. Where there is a link register, the address may be in that.
 */
static bool find_catcher(struct walker *walker, struct frame *catcher) {
    if (CPU_IS_ARM && can_call_method(walker, *catcher = machine_caller_sigsafe(&walker->machine)))
        return true;
    *catcher = machine_frame_sigsafe(&walker->machine);
    for (uint64_t back = 8; back <= 16 && catcher->sp - back >= walker->frame.sp; back += 8) {
        catcher->pc = return_address(machine_load_sigsafe(&walker->machine, catcher->sp - back));
        if (can_call_method(walker, *catcher))
            return true;
    }
    return false;
}

/* --- Stubs and compiled methods --- */

/* The stubs at the end of a compiled method run in a call of that method, with no frame. */
static bool is_method_body(struct walker *walker, const struct blob *blob) {
    if ((blob->type != BLOB_METHOD && blob->type != BLOB_NATIVE_METHOD) || !blob->frame_bytes)
        return false;
    int32_t stubs = read_int(&walker->memory, blob->address, layout.compiled.stubs);
    return blob->type == BLOB_NATIVE_METHOD || walker->frame.pc < blob->address + (uint64_t)stubs;
}

static bool is_caller(struct walker *walker, const struct blob *blob, struct frame caller) {
    return is_method_body(walker, blob) ? can_call_method(walker, caller)
                                        : can_call_stub(walker, caller);
}

/* A stub may jump to a method with the frames as they should be there. */
static bool find_target(struct walker *walker, struct frame *target) {
    struct blob blob;
    *target = machine_frame_sigsafe(&walker->machine);
    return is_above(walker, *target) && blob_find_sigsafe(&walker->memory, target->pc, &blob) &&
           blob.type == BLOB_METHOD;
}

/* An adapter takes room for the arguments, and tells the interpreter the sp from before. */
static bool find_caller_at_end(struct walker *walker, const struct blob *blob,
                               enum machine_event event, struct frame *caller) {
    if (blob->type == BLOB_STUB && event == MACHINE_JUMPED &&
        (find_catcher(walker, caller) || find_target(walker, caller)))
        return true;
    *caller = caller_after(&walker->machine, event);
    if (blob->type == BLOB_ADAPTERS && event == MACHINE_JUMPED) {
        uint64_t target = machine_frame_sigsafe(&walker->machine).pc;
        uint64_t saved_sp = machine_interpreter_sigsafe(&walker->machine).caller_sp;
        bool is_saved = (!target || layout_is_interpreter(target)) &&
                        saved_sp - caller->sp < MAX_ARGUMENT_BYTES;
        /* On the way to compiled code, the caller is found by its frame pointer. */
        caller->sp = is_saved ? saved_sp : max_u64(caller->sp, walker->frame.sp);
    }
    return is_caller(walker, blob, *caller);
}

/* Follows one path. At a call a frame of a fixed size is complete, unless something is popped after
 * it. So it takes the next event to confirm that. */
static bool find_caller(struct walker *walker, const struct blob *blob, struct frame *caller) {
    struct machine *machine = &walker->machine;
    uint64_t complete_sp = 0;
    for (;;) { /* the machine tires */
        enum machine_event event = machine_run_sigsafe(machine, blob->code);
        struct frame now = machine_frame_sigsafe(machine);
        if (complete_sp && now.sp <= complete_sp && is_caller(walker, blob, *caller))
            return true;
        bool is_switch = event == MACHINE_JUMPED && !now.pc && is_method_body(walker, blob);
        if (has_left_code(event) && !is_switch)
            return find_caller_at_end(walker, blob, event, caller);
        complete_sp = blob->frame_bytes && (event == MACHINE_CALLS || is_switch) ? now.sp : 0;
        if (complete_sp)
            *caller = machine_frame_above_sigsafe(machine, now.sp + blob->frame_bytes);
        if (is_last(event))
            return complete_sp && is_caller(walker, blob, *caller);
    }
}

static bool step_generated(struct walker *walker, const struct blob *blob) {
    struct frame frame = walker->frame, caller;
    bool is_method = is_method_body(walker, blob), is_found = false;
    for (int i = 0; i < MAX_TRIES && !is_found; i++) {
        machine_start_sigsafe(&walker->machine, frame);
        is_found = find_caller(walker, blob, &caller);
    }
    bool has_frame = !is_found || caller.sp >= frame.sp + blob->frame_bytes;
    if (!is_method)
        stack_add_address(walker->stack, RAW_STUB, frame.pc);
    else if (!compiled_add_methods_sigsafe(&walker->memory, blob, frame.pc, has_frame,
                                           walker->stack))
        return false;
    if (!is_found)
        return stack_lose(walker->stack, is_method ? "in_java" : "in_stub");
    return walker_move(walker, caller, is_method ? AT_METHOD_CALL : AT_CALL);
}

/* --- The interpreter --- */

static bool is_built(struct walker *walker) {
    struct frame frame = walker->frame;
    struct method method;
    return range_has(walker->memory.stack, frame.fp, LINK_BYTES) &&
           frame.sp <= frame.fp + (uint64_t)slot_of_bytecode() &&
           frame_find_method_sigsafe(&walker->memory, frame.fp, &method);
}

/* Compiled code leaves the frame pointer alone, so it may be that of a frame further out. Such a
 * frame is in a call, and the stack has grown since. */
static bool is_running(struct walker *walker) {
    return is_built(walker) && !frame_sp_at_call_sigsafe(&walker->memory, walker->frame.fp);
}

/* For a frame that is in a call: the machine has come back from it, or has only just made it. */
static bool is_at_its_call(struct walker *walker) {
    uint64_t fp = walker->frame.fp, sp = machine_frame_sigsafe(&walker->machine).sp;
    return is_built(walker) &&
           (!machine_load_sigsafe(&walker->machine, fp + (uint64_t)SLOT_SP_AT_CALL) ||
            (CPU_IS_ARM ? machine_interpreter_sigsafe(&walker->machine).caller_sp == sp
                        : frame_sp_at_call_sigsafe(&walker->memory, fp) - sp <= LINK_BYTES));
}

static bool step_entering(struct walker *walker, uint64_t address, struct frame caller) {
    struct method method;
    if (method_find_sigsafe(&walker->memory, address, 0, &method) && method.id &&
        !stack_add_method(walker->stack, method.id, 0,
                          method.length ? FRAME_INTERPRETED : FRAME_NATIVE))
        return false;
    return walker_move(walker, caller, AT_METHOD_CALL);
}

/* x86-64 sets the frame pointer and then pushes the slots. ARM fills the frame's fixed part, sets
 * the pointer, and only then stores the caller's sp; the room for the operands comes last. */
static bool find_half_built(struct walker *walker, uint64_t caller_sp, struct frame *caller) {
    struct frame frame = walker->frame;
    uint64_t size = frame.fp - frame.sp, fixed = (uint64_t)-slot_of_bytecode();
    *caller = frame_above(&walker->memory, frame.fp + LINK_BYTES);
    caller->sp =
        !CPU_IS_ARM && size ? read_word(&walker->memory, frame.fp, SLOT_CALLER_SP) : caller_sp;
    return (CPU_IS_ARM ? size == fixed + 8 &&
                             caller_sp - frame.fp + MAX_LOCALS_BYTES < 2 * MAX_LOCALS_BYTES
                       : size < fixed) &&
           can_call_method(walker, *caller);
}

/* The interpreter jumps to a stub only to throw an exception, so it looks for another way. */
static enum machine_event run_interpreter(struct walker *walker, const struct blob *blob) {
    struct machine *machine = &walker->machine;
    enum machine_event event = MACHINE_STUCK;
    for (int i = 0; i < MAX_TRIES && event == MACHINE_STUCK; i++) {
        machine_start_sigsafe(machine, walker->frame);
        do
            event = machine_run_sigsafe(machine, blob->code);
        while (event == MACHINE_CALLS);
        struct blob target;
        if (event == MACHINE_JUMPED &&
            blob_find_sigsafe(&walker->memory, machine_frame_sigsafe(machine).pc, &target) &&
            target.type == BLOB_STUB &&
            machine_frame_sigsafe(machine).pc != layout.call_stub_return)
            event = MACHINE_STUCK;
    }
    return event;
}

static bool step_interpreter(struct walker *walker, const struct blob *blob) {
    struct machine *machine = &walker->machine;
    struct interpreter_registers registers = machine_interpreter_sigsafe(machine);
    struct frame caller;
    if (CPU_IS_ARM && walker->arrival == AT_SIGNAL &&
        find_half_built(walker, registers.caller_sp, &caller) && is_built(walker))
        return step_entering(walker, read_word(&walker->memory, walker->frame.fp, SLOT_METHOD),
                             caller);
    if (is_running(walker))
        return frame_step_interpreted_sigsafe(walker, registers.cursor);
    enum machine_event event = run_interpreter(walker, blob);
    struct frame now = machine_frame_sigsafe(machine);
    caller = caller_after(machine, event);
    if (event == MACHINE_ENTERED) {
        caller = machine_frame_above_sigsafe(machine, now.fp + LINK_BYTES);
        caller.sp = machine_interpreter_sigsafe(machine).caller_sp;
        if (can_call_method(walker, caller))
            return step_entering(walker, registers.method, caller);
    }
    if (event == MACHINE_JUMPED && can_call_method(walker, now)) /* that is how it returns */
        return walker_move(walker, now, AT_METHOD_CALL);
    if (event == MACHINE_RETURNED && can_call_stub(walker, caller))
        return walker_move(walker, caller, AT_CALL);
    if (event == MACHINE_LEFT ? is_built(walker) : is_at_its_call(walker))
        return frame_step_interpreted_sigsafe(walker, registers.cursor);
    if (find_half_built(walker, registers.caller_sp, &caller))
        return step_entering(walker, registers.method, caller);
    if (event == MACHINE_JUMPED && find_catcher(walker, &caller))
        return walker_move(walker, caller, AT_METHOD_CALL);
    if (event == MACHINE_LEFT && is_above(walker, now)) /* a collector's barrier has a frame too */
        return walker_move(walker, now, AT_CALL);
    return stack_lose(walker->stack, "in_interpreter");
}

bool ahead_step_sigsafe(struct walker *walker, const struct blob *blob) {
    machine_keep_sigsafe(&walker->machine);
    return blob->type == BLOB_INTERPRETER ? step_interpreter(walker, blob)
                                          : step_generated(walker, blob);
}
