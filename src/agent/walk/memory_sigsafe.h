/* Every read of our walker goes through here, and none can fault. Memory is read directly only in
 * the live part of the thread's stack and in the committed part of the code heaps, which never
 * shrinks. The rest is read through the kernel. What cannot be read is 0. */
#pragma once

#include <string.h>

#include "agent/walk/layout.h"

enum { WINDOW_BYTES = 512 }; /* it divides a page */

struct range {
    uint64_t low, high;
};

struct memory {
    uint64_t thread; /* the address of its JavaThread */
    struct range stack, live_stack;
    struct range code[MAX_CODE_HEAPS];
    int thread_id;
    uint64_t window_at; /* what the kernel gave last, since reads tend to be near each other */
    uint8_t window[WINDOW_BYTES];
};

static inline bool range_has(struct range range, uint64_t address, size_t size) {
    return address >= range.low && address < range.high && size <= range.high - address;
}

/* For memory that the JVM never frees while this thread lives. */
static inline uint64_t trusted_word(uint64_t object, int field) {
    uint64_t word;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    memcpy(&word, (const void *)(object + (uint64_t)field), sizeof word);
    return word;
}

/* For one walk of the calling thread. */
void memory_open_sigsafe(struct memory *memory, JNIEnv *env);
/* The number of the code heap that has the address, or ABSENT. */
int memory_heap_of_sigsafe(const struct memory *memory, uint64_t address);
void memory_read_sigsafe(struct memory *memory, uint64_t address, void *into, size_t size);

#define DEFINE_READ(name, type)                                                                    \
    static inline type name(struct memory *memory, uint64_t base, int64_t offset) {                \
        type value;                                                                                \
        memory_read_sigsafe(memory, base + (uint64_t)offset, &value, sizeof value);                \
        return value;                                                                              \
    }
DEFINE_READ(read_word, uint64_t)
DEFINE_READ(read_int, int32_t)
DEFINE_READ(read_short, uint16_t)
DEFINE_READ(read_byte, uint8_t)
