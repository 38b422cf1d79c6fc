#include "agent/walk/chunks_sigsafe.h"

#include <stdatomic.h>

#include "agent/walk/chunk_layout.h"

/* The frame of Continuation.enterSpecial begins with a record that has the next such record further
 * out, and the Continuation. The collectors bring that address up to date before the thread runs
 * on. */
enum { ENTRY_PARENT = 8, ENTRY_CONTINUATION = 16 };
enum { MAX_NESTING = 16, MAX_CHUNKS = 4096, FORWARDED = 3 };

static uint64_t find_entry(struct walker *walker, const struct blob *stub) {
    static atomic_int learnt =
        ABSENT; /* JDK 21 does not describe the field, but the stub uses it */
    struct memory *memory = &walker->memory;
    if (layout.thread.continuation == ABSENT && learnt == ABSENT && stub)
        learnt = cpu_find_sp_field_sigsafe(memory, stub->code);
    int field = layout.thread.continuation == ABSENT ? learnt : layout.thread.continuation;
    uint64_t entry = field == ABSENT ? 0 : read_word(memory, memory->thread, field);
    for (int i = 0; i < MAX_NESTING && entry && entry < walker->frame.sp; i++)
        entry = read_word(memory, entry, ENTRY_PARENT);
    return range_has(memory->stack, entry, LINK_BYTES) ? entry : 0;
}

/* Shenandoah leaves the new address in the header of an object that it has moved. */
static uint64_t current_copy(struct memory *memory, uint64_t object) {
    uint64_t header = object && chunk_layout.has_forwarding ? read_word(memory, object, 0) : 0;
    return (header & FORWARDED) == FORWARDED && header > FORWARDED ? header - FORWARDED : object;
}

/* False if ZGC may have moved the object, since only its barriers can tell where to. */
static bool follow(struct memory *memory, uint64_t object, int field, uint64_t *target) {
    uint64_t value = chunk_layout.is_narrow ? (uint32_t)read_int(memory, object, field)
                                            : read_word(memory, object, field);
    if (chunk_layout.is_narrow && value)
        value = chunk_layout.narrow_base + (value << chunk_layout.narrow_shift);
    bool is_stale = chunk_layout.bad_colours && (value & trusted_word(chunk_layout.bad_colours, 0));
    if (chunk_layout.colour_shift && value >> 16 == 0) /* null has colours too */
        value = is_stale = false;
    if (chunk_layout.colour_shift)
        value >>= trusted_word(chunk_layout.colour_shift, 0) & 63;
    *target = current_copy(memory, value);
    return !is_stale;
}

/* In a chunk, the frame pointer of an interpreted frame counts words from where it is saved. */
static bool step_frame(struct walker *walker, uint64_t *link) {
    struct memory *memory = &walker->memory;
    struct blob blob;
    if (!blob_find_sigsafe(memory, walker->frame.pc, &blob))
        return stack_lose(walker->stack, "bad_chunk");
    if (blob.type == BLOB_INTERPRETER) {
        walker->frame.fp = *link + walker->frame.fp * 8;
        *link = walker->frame.fp;
        return frame_step_interpreted_sigsafe(walker, 0);
    }
    *link = walker->frame.sp + blob.frame_bytes - LINK_BYTES;
    if (!blob.frame_bytes ||
        (blob.type == BLOB_METHOD && !frame_awaits_return_sigsafe(memory, walker->frame)))
        return stack_lose(walker->stack, "bad_chunk");
    return frame_step_fixed_sigsafe(walker, &blob);
}

/* The last frame's return address means nothing, so the end is told by addresses. An interpreted
 * frame reaches as far as its first local variable. */
static bool add_chunk(struct walker *walker, uint64_t chunk) {
    struct memory *memory = &walker->memory;
    uint64_t words = chunk + (uint64_t)chunk_layout.frames;
    uint64_t top = words + (uint64_t)read_int(memory, chunk, chunk_layout.sp) * 8;
    uint64_t end = words + (uint64_t)read_int(memory, chunk, chunk_layout.bottom) * 8;
    uint64_t link = top - LINK_BYTES, reach = top;
    walker->frame = frame_above(memory, top);
    for (uint32_t room = 2 * walker->stack->max_methods + 2; reach < end; room--) {
        bool is_interpreted = layout_is_interpreter(walker->frame.pc);
        if (!room)
            return stack_lose(walker->stack, "bad_chunk");
        if (!step_frame(walker, &link))
            return false;
        reach = is_interpreted ? link + (read_word(memory, link, slot_of_locals()) + 1) * 8
                               : walker->frame.sp + LINK_BYTES;
    }
    return true;
}

/* It changes with each pause of the collector, and is odd during one. A thread in native code
 * runs on through those. */
static uint64_t heap_version(void) {
    atomic_thread_fence(memory_order_acquire); /* the chunks are read between two of these */
    uint64_t version =
        (uint64_t)(uint32_t)trusted_word(chunk_layout.heap, chunk_layout.heap_collections) << 1 |
        (trusted_word(chunk_layout.heap, chunk_layout.heap_is_paused) & 1);
    atomic_thread_fence(memory_order_acquire);
    return version;
}

static bool add_chunks(struct walker *walker, uint64_t entry) {
    struct memory *memory = &walker->memory;
    uint64_t chunk = current_copy(memory, read_word(memory, entry, ENTRY_CONTINUATION));
    for (int i = 0; i < MAX_CHUNKS; i++) {
        if (!follow(memory, chunk, i ? chunk_layout.parent : chunk_layout.tail, &chunk)) {
            chunk_layout.has_met_stale = true;
            return stack_lose(walker->stack, "gc_active");
        }
        if (!chunk)
            return true;
        if (!add_chunk(walker, chunk))
            return false;
    }
    return stack_lose(walker->stack, "bad_chunk");
}

/* A method returns to the stub only if the heap has more. And as a thread parks, its frames are in
 * both places for a moment; then the heap has the yield. */
static bool follows_on(const struct raw_stack *stack, const struct raw_stack *before) {
    if (!before->methods || stack->depth == before->depth)
        return !before->methods || stack->end == STACK_CUT;
    return stack->frames[before->depth].method != chunk_layout.yield;
}

static bool move_to_entry(struct walker *walker, uint64_t entry) {
    struct memory *memory = &walker->memory;
    uint64_t method = read_word(memory, (uintptr_t)chunk_layout.entrance, 0);
    uint64_t code = read_word(memory, method, chunk_layout.method_code);
    uint64_t pc = blob_place(memory, code, layout.blob.code, code);
    return walker_move(walker, (struct frame){pc, entry}, AT_ANCHOR);
}

bool chunks_step_sigsafe(struct walker *walker, const struct blob *stub) {
    uint64_t entry = chunk_layout.is_known ? find_entry(walker, stub) : 0;
    if (!entry)
        return stack_lose(walker->stack, "virtual_thread");
    struct raw_stack before = *walker->stack;
    uint64_t version = heap_version();
    bool goes_on = version % 2 == 0 && add_chunks(walker, entry);
    bool was_moved = version % 2 || version != heap_version();
    if (was_moved || walker->stack->end == STACK_LOST || !follows_on(walker->stack, &before)) {
        const char *why = was_moved ? "gc_active" : walker->stack->why_lost;
        *walker->stack = before;
        return stack_lose(walker->stack, why ? why : "parking");
    }
    return goes_on && move_to_entry(walker, entry);
}
