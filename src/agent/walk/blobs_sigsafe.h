/* Finds the piece of generated code, which HotSpot calls a blob, that has an address. */
#pragma once

#include "agent/walk/memory_sigsafe.h"

enum blob_type {
    BLOB_STUB,
    BLOB_INTERPRETER,
    BLOB_METHOD,        /* compiled */
    BLOB_NATIVE_METHOD, /* the wrapper that calls it */
    BLOB_ADAPTERS,      /* between the interpreter's and the compilers' ways to call */
    BLOB_UPCALL,        /* calls a method for foreign code */
    BLOB_THAW,          /* brings a virtual thread's frames back from the heap */
};

struct blob {
    enum blob_type type;
    uint64_t address;
    struct range code;
    uint64_t frame_bytes; /* with the return address; 0 if it has no frame of a fixed size */
};

bool blob_find_sigsafe(struct memory *memory, uint64_t pc, struct blob *blob);

static inline uint64_t blob_place(struct memory *memory, uint64_t blob, struct place place,
                                  uint64_t base) {
    return place.is_address ? read_word(memory, blob, place.field)
                            : base + (uint64_t)read_int(memory, blob, place.field);
}
