/* Where this JVM keeps what our walker reads. It comes from the tables that HotSpot exports for
 * debuggers, and does not change once it is found. Numbers are offsets unless they say otherwise.
 */
#pragma once

#include <jni.h>

#include "base/error.h"

enum { ABSENT = -1, MAX_CODE_HEAPS = 8 };

/* A part of a code blob. Releases keep either its address or its distance from some base. */
struct place {
    int field;
    bool is_address;
};

struct layout {
    int release;
    struct {
        int env, state, anchor, stack_base, stack_size, poll_pc, deoptimizing, continuation;
    } thread;
    struct {
        int sp, pc, fp, in_call_wrapper;
    } anchor;
    struct {
        uint64_t addresses[MAX_CODE_HEAPS];
        int count, memory, segment_map, segment_shift, low, high, block_is_used, block_size;
    } heaps;
    struct {
        int name, size, frame_words;
        struct place code;
    } blob;
    struct {
        int method, id, stubs, original_pc;
        int constant_data, changing_data; /* ABSENT while they were inside the blob */
        struct place deopt_handler, handle_deopt_handler, positions, positions_end, scopes, methods;
    } compiled;
    struct {
        int size, pc, scope;
    } position;
    struct {
        int body, pool, code_size, number, body_size, holder, ids;
    } method;
    struct {
        int count, caller, caller_size, first, size, method, position;
    } deopt; /* the note of the frames that are to replace a compiled one */
    uint64_t interpreter, interpreter_end, call_stub_return; /* addresses */
};

extern struct layout layout;

/* In a Java thread. The error says what is unknown about this JVM. */
bool layout_find(JNIEnv *env, struct error *err);

static inline bool layout_is_interpreter(uint64_t pc) {
    return pc >= layout.interpreter && pc < layout.interpreter_end;
}
