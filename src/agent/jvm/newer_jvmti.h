/* The parts of JVMTI that came after JDK 8, by their numbers in the specification. So an agent
 * built with any JDK's headers does everything on every JVM. */
#pragma once

#include "agent/jvm/agent.h"

#define EVENT_SAMPLED_OBJECT_ALLOC ((jvmtiEvent)86)
#define EVENT_VIRTUAL_THREAD_START ((jvmtiEvent)87)
#define EVENT_VIRTUAL_THREAD_END ((jvmtiEvent)88)

enum { LAST_EVENT = 88, FUNCTION_SET_HEAP_SAMPLING_INTERVAL = 156 };
enum newer_capability { CAN_SAMPLE_ALLOCATIONS = 43, CAN_SUPPORT_VIRTUAL_THREADS };

/* Like AGENT_NEEDS. The structure is a row of bits, from the lowest on little-endian machines. */
static inline bool needs_capability(enum newer_capability number) {
    union {
        jvmtiCapabilities named;
        uint8_t bytes[sizeof(jvmtiCapabilities)];
    } wanted = {0}, offered = {0};
    wanted.bytes[number / 8] = (uint8_t)(1u << number % 8);
    return JVMTI(GetPotentialCapabilities, &offered.named) &&
           (offered.bytes[number / 8] & wanted.bytes[number / 8]) &&
           JVMTI(AddCapabilities, &wanted.named);
}

/* Needs CAN_SAMPLE_ALLOCATIONS. */
static inline void set_heap_sampling_interval(jint bytes) {
    typedef jvmtiError(JNICALL * setter)(jvmtiEnv *, jint);
    ((const setter *)*agent.jvmti)[FUNCTION_SET_HEAP_SAMPLING_INTERVAL - 1](agent.jvmti, bytes);
}
