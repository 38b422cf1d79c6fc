#include "agent/walk/memory_sigsafe.h"

#include "agent/host/host.h"
#include "agent/host/peek.h"

enum { NO_WINDOW = 1 };

void memory_open_sigsafe(struct memory *memory, JNIEnv *env) {
    memory->thread = (uintptr_t)env - (uint64_t)layout.thread.env;
    uint64_t base = trusted_word(memory->thread, layout.thread.stack_base);
    uint64_t size = trusted_word(memory->thread, layout.thread.stack_size);
    uint64_t own_frame = (uintptr_t)__builtin_frame_address(0);
    memory->stack = (struct range){base - size, base};
    /* On a stack for signals, nothing shows where the thread's guard pages end. */
    memory->live_stack =
        (struct range){range_has(memory->stack, own_frame, 1) ? own_frame : base, base};
    for (int i = 0; i < layout.heaps.count; i++) {
        uint64_t space = layout.heaps.addresses[i] + (uint64_t)layout.heaps.memory;
        memory->code[i] = (struct range){trusted_word(space, layout.heaps.low),
                                         trusted_word(space, layout.heaps.high)};
    }
    memory->thread_id = 0;
    memory->window_at = NO_WINDOW;
}

int memory_heap_of_sigsafe(const struct memory *memory, uint64_t address) {
    for (int i = 0; i < layout.heaps.count; i++)
        if (range_has(memory->code[i], address, 1))
            return i;
    return ABSENT;
}

static bool is_mapped(const struct memory *memory, uint64_t address, size_t size) {
    if (range_has(memory->live_stack, address, size))
        return true;
    int heap = memory_heap_of_sigsafe(memory, address);
    return heap != ABSENT && range_has(memory->code[heap], address, size);
}

static uint8_t peek_byte(struct memory *memory, uint64_t address) {
    uint64_t start = address - address % WINDOW_BYTES;
    if (start != memory->window_at) {
        if (!memory->thread_id)
            memory->thread_id = host_thread_id();
        if (!start || !host_peek_sigsafe(memory->thread_id, start, memory->window, WINDOW_BYTES))
            memset(memory->window, 0, WINDOW_BYTES);
        memory->window_at = start;
    }
    return memory->window[address - start];
}

void memory_read_sigsafe(struct memory *memory, uint64_t address, void *into, size_t size) {
    if (is_mapped(memory, address, size)) {
        memcpy(into, (const void *)address, size); // NOLINT(performance-no-int-to-ptr)
        return;
    }
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)into)[i] = peek_byte(memory, address + i);
}
