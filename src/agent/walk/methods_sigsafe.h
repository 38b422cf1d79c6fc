/* From the address of the JVM's Method to the id that JVMTI knows it by. */
#pragma once

#include "agent/walk/memory_sigsafe.h"

struct method {
    jmethodID id; /* NULL if it has none */
    uint64_t bytecode;
    uint32_t length; /* 0 for a native method */
};

/* False if no method is there. `bytecode_pointer` must be in its code, unless it is 0. */
bool method_find_sigsafe(struct memory *memory, uint64_t address, uint64_t bytecode_pointer,
                         struct method *method);
