#include "agent/walk/hotspot_sigsafe.h"

#include "agent/native/unwind.h"
#include "agent/walk/ahead_sigsafe.h"
#include "agent/walk/chunks_sigsafe.h"
#include "agent/walk/methods_sigsafe.h"

enum { THREAD_IN_JAVA = 8, MAX_NATIVE_STEPS = 1024, SPARE_STEPS = 64 };

/* The frame in which a thread left Java code, as the JVM notes it. Its sp is 0 if there is none. */
static struct frame read_anchor(struct memory *memory, uint64_t anchor) {
    return (struct frame){read_word(memory, anchor, layout.anchor.pc),
                          read_word(memory, anchor, layout.anchor.sp),
                          read_word(memory, anchor, layout.anchor.fp)};
}

/* With no pc, it was noted just before a call. */
static bool move_to_anchor(struct walker *walker, struct frame anchor) {
    if (!anchor.pc)
        anchor.pc = read_word(&walker->memory, anchor.sp, -RETURN_BYTES);
    return walker_move(walker, anchor, AT_ANCHOR);
}

static bool is_generated(const struct walker *walker, uint64_t pc) {
    return memory_heap_of_sigsafe(&walker->memory, pc) != ABSENT;
}

static bool is_in_java(const struct walker *walker) {
    return (int32_t)trusted_word(walker->memory.thread, layout.thread.state) == THREAD_IN_JAVA;
}

/* Adds native frames as far as generated code. NATIVE_STEPPED if it got there. */
static enum native_step add_native_frames(struct walker *walker) {
    struct frame *frame = &walker->frame;
    struct range stack = walker->memory.stack;
    struct native_cursor cursor = native_cursor_sigsafe(
        walker->context,
        walker->arrival != AT_SIGNAL || range_has(stack, frame->sp, 1) ? stack.high : 0);
    if (walker->arrival != AT_SIGNAL) {
        if (!range_has(walker->memory.live_stack, frame->sp, 1))
            return NATIVE_LOST;
        cursor = (struct native_cursor){frame->pc,
                                        frame->sp,
                                        frame->fp,
                                        .stack_low = frame->sp,
                                        .stack_high = stack.high,
                                        .is_return = true};
    }
    enum native_step step = NATIVE_STEPPED;
    for (int i = 0; step == NATIVE_STEPPED && !is_generated(walker, cursor.pc); i++) {
        stack_add_address(walker->stack, RAW_NATIVE, native_address(&cursor));
        step = i < MAX_NATIVE_STEPS ? native_step_sigsafe(&cursor) : NATIVE_LOST;
    }
    if (step == NATIVE_LOST) /* the walk may go on from an anchor, so the gap is shown */
        stack_add_address(walker->stack, RAW_NATIVE, 0);
    walker_move(walker, (struct frame){cursor.pc, cursor.sp, cursor.fp}, AT_CALL);
    return step;
}

/* Native code that was called with no anchor: a helper of compiled code, or a thread's beginning.
 */
static bool step_native(struct walker *walker) {
    if (walker->arrival > AT_CALL)
        return stack_lose(walker->stack, "bad_frame");
    enum native_step step = add_native_frames(walker);
    if (step == NATIVE_LOST && (walker->stack->methods || is_in_java(walker)))
        return stack_lose(walker->stack, "in_native");
    return step == NATIVE_STEPPED;
}

/* The JVM has called Java here, and has kept the anchor of the Java frames further out. */
static bool step_call_stub(struct walker *walker) {
    struct memory *memory = &walker->memory;
    uint64_t fp = walker->frame.fp, wrapper = read_word(memory, fp, SLOT_CALL_WRAPPER);
    if (wrapper <= fp || !range_has(memory->stack, wrapper, 1))
        return stack_lose(walker->stack, "bad_frame");
    struct frame anchor = read_anchor(memory, wrapper + (uint64_t)layout.anchor.in_call_wrapper);
    if (!anchor.sp)
        return false;
    walker_move(walker, frame_above(memory, fp + LINK_BYTES), AT_CALL);
    add_native_frames(walker);
    return move_to_anchor(walker, anchor);
}

/* While interpreted frames replace a compiled one, the stack has their room but old contents. The
 * JVM's note has them. In a virtual thread, its caller may skip the frames in the heap. */
static bool step_deoptimising(struct walker *walker, uint64_t note) {
    struct memory *memory = &walker->memory;
    struct frame caller =
        frame_described_at(memory, note + (uint64_t)layout.deopt.caller, layout.deopt.caller_size);
    int32_t count = read_int(memory, note, layout.deopt.count);
    for (int32_t i = 0; i < count; i++) { /* or until the stack is full */
        uint64_t element =
            note + (uint64_t)layout.deopt.first + (uint64_t)i * (uint64_t)layout.deopt.size;
        int32_t position = read_int(memory, element, layout.deopt.position);
        struct method method;
        if (!method_find_sigsafe(memory, read_word(memory, element, layout.deopt.method), 0,
                                 &method))
            return stack_lose(walker->stack, "deoptimizing");
        if (!stack_add_method(walker->stack, method.id, position, FRAME_INTERPRETED))
            return false;
    }
    struct blob blob;
    bool is_carrier =
        blob_find_sigsafe(memory, caller.pc, &blob) && blob.type == BLOB_NATIVE_METHOD;
    return is_carrier ? chunks_step_sigsafe(walker, NULL)
                      : walker_move(walker, caller, AT_METHOD_CALL);
}

static bool is_complete(struct walker *walker, const struct blob *blob) {
    bool is_interpreted = blob->type == BLOB_INTERPRETER;
    if (walker->arrival == AT_SIGNAL || !(is_interpreted || blob->frame_bytes))
        return false;
    if (walker->arrival == AT_CALL && cpu_pops_at_sigsafe(&walker->memory, walker->frame.pc))
        return false;
    return walker->arrival == AT_ANCHOR || (walker->arrival == AT_METHOD_CALL && is_interpreted) ||
           frame_awaits_return_sigsafe(&walker->memory, walker->frame);
}

static bool step(struct walker *walker) {
    struct blob blob;
    if (walker->frame.pc == layout.call_stub_return)
        return step_call_stub(walker);
    if (!is_generated(walker, walker->frame.pc))
        return step_native(walker);
    if (!blob_find_sigsafe(&walker->memory, walker->frame.pc, &blob) ||
        !range_has(walker->memory.stack, walker->frame.sp, 1))
        return stack_lose(walker->stack, "bad_frame");
    if (blob.type == BLOB_THAW)
        return chunks_step_sigsafe(walker, &blob);
    if (is_complete(walker, &blob))
        return blob.type == BLOB_INTERPRETER ? frame_step_interpreted_sigsafe(walker, 0)
                                             : frame_step_fixed_sigsafe(walker, &blob);
    if (walker->arrival == AT_METHOD_CALL && blob.type != BLOB_UPCALL)
        return stack_lose(walker->stack, "bad_frame");
    return ahead_step_sigsafe(walker, &blob);
}

/* Until it makes its call, code that has just set an anchor has no return address there. ARM's
 * interpreter sets the frame pointer last. */
static void begin(struct walker *walker) {
    struct memory *memory = &walker->memory;
    uint64_t own = memory->thread + (uint64_t)layout.thread.anchor;
    struct frame anchor = {trusted_word(own, layout.anchor.pc), trusted_word(own, layout.anchor.sp),
                           trusted_word(own, layout.anchor.fp)};
    walker_move(walker, machine_frame_sigsafe(&walker->machine), AT_SIGNAL);
    bool is_about_to_call = (!anchor.pc || (!anchor.fp && layout_is_interpreter(anchor.pc))) &&
                            is_in_java(walker) && is_generated(walker, walker->frame.pc);
    if (!anchor.sp || is_about_to_call)
        return;
    add_native_frames(walker);
    move_to_anchor(walker, anchor);
}

void hotspot_walk_sigsafe(JNIEnv *env, const void *context, struct raw_stack *stack) {
    struct walker walker;
    walker.stack = stack;
    walker.context = context;
    memory_open_sigsafe(&walker.memory, env);
    machine_open_sigsafe(&walker.machine, &walker.memory, context);
    begin(&walker);
    uint64_t note = trusted_word(walker.memory.thread, layout.thread.deoptimizing);
    if (note && !step_deoptimising(&walker, note))
        return;
    for (uint32_t room = 3 * stack->max_methods + SPARE_STEPS; room; room--)
        if (!step(&walker))
            return;
    stack_lose(stack, "bad_frame");
}
