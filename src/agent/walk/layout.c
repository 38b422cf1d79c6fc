#include "agent/walk/layout.h"

#include <string.h>

#include "agent/host/host.h"
#include "agent/host/peek.h"
#include "agent/jvm/hotspot.h"
#include "agent/walk/cpu.h"

struct layout layout;

/* The tables tell where fields are, but not what they mean. That was checked for these. */
static const int known_releases[] = {8, 11, 17, 21, 25};

/* A field may have moved to another type, or been renamed. */
struct name {
    const char *type, *field;
};

static int optional(const char *type, const char *field) {
    return (int)hotspot_offset(type, field);
}

static int first_of(struct error *err, const struct name *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int offset = optional(names[i].type, names[i].field);
        if (offset != ABSENT)
            return offset;
    }
    error_record(err, ERROR_INPUT, "this JVM does not describe %s::%s", names->type, names->field);
    return ABSENT;
}

#define ANY(...)                                                                                   \
    first_of(err, (struct name[]){__VA_ARGS__},                                                    \
             sizeof((struct name[]){__VA_ARGS__}) / sizeof(struct name))
#define FIELD(type, field) ANY({type, field})

static int size_of(const char *type, struct error *err) {
    int size = (int)hotspot_size(type);
    if (size <= 0)
        error_record(err, ERROR_INPUT, "this JVM does not describe %s", type);
    return size;
}

static uint64_t peek(uint64_t address, size_t size, struct error *err) {
    uint64_t value = 0;
    if (!host_peek_sigsafe(host_thread_id(), address, &value, size))
        error_record(err, ERROR_INPUT, "the system does not let the agent read the JVM's memory");
    return value;
}

static uint64_t peek_field(uint64_t object, int field, size_t size, struct error *err) {
    return peek(object + (uint64_t)field, size, err);
}

static uint64_t static_word(const char *type, const char *field, struct error *err) {
    const void *address = hotspot_static(type, field);
    if (!address)
        error_record(err, ERROR_INPUT, "this JVM does not describe %s::%s", type, field);
    return peek((uintptr_t)address, 8, err);
}

/* A thread's JNIEnv is a part of its JavaThread, whose address Thread.eetop has. */
static int find_env(JNIEnv *env, struct error *err) {
    jthread own = NULL;
    jclass cls = JNI(FindClass, "java/lang/Thread");
    jfieldID field = cls ? JNI(GetFieldID, cls, "eetop", "J") : NULL;
    if (!java_succeeded(env, err) || !JVMTI(GetCurrentThread, &own))
        return ABSENT;
    uint64_t offset = (uintptr_t)env - (uint64_t)JNI(GetLongField, own, field);
    JNI(DeleteLocalRef, own);
    JNI(DeleteLocalRef, cls);
    return offset < 1 << 16 ? (int)offset : ABSENT;
}

static void find_threads(JNIEnv *env, struct error *err) {
    layout.thread.env = find_env(env, err);
    if (layout.thread.env == ABSENT)
        error_record(err, ERROR_INPUT, "this JVM's threads are not as expected");
    layout.thread.state = FIELD("JavaThread", "_thread_state");
    layout.thread.anchor = FIELD("JavaThread", "_anchor");
    layout.thread.stack_base = FIELD("JavaThread", "_stack_base");
    layout.thread.stack_size = FIELD("JavaThread", "_stack_size");
    layout.thread.poll_pc = FIELD("JavaThread", "_saved_exception_pc");
    layout.thread.deoptimizing = FIELD("JavaThread", "_vframe_array_head");
    layout.thread.continuation = optional("JavaThread", "_cont_entry");
    layout.anchor.sp = FIELD("JavaFrameAnchor", "_last_Java_sp");
    layout.anchor.pc = FIELD("JavaFrameAnchor", "_last_Java_pc");
    layout.anchor.fp = FIELD("JavaFrameAnchor", "_last_Java_fp");
    layout.anchor.in_call_wrapper = FIELD("JavaCallWrapper", "_anchor");
}

static void list_heaps(struct error *err) {
    if (hotspot_static("CodeCache", "_heap")) {
        layout.heaps.addresses[layout.heaps.count++] = static_word("CodeCache", "_heap", err);
        return;
    }
    uint64_t list = static_word("CodeCache", "_heaps", err);
    uint64_t count = peek_field(
        list, ANY({"GrowableArrayBase", "_len"}, {"GenericGrowableArray", "_len"}), 4, err);
    uint64_t items = peek_field(list, FIELD("GrowableArray<int>", "_data"), 8, err);
    for (uint64_t i = 0; i < min_u64(count, MAX_CODE_HEAPS); i++)
        layout.heaps.addresses[layout.heaps.count++] = peek(items + 8 * i, 8, err);
}

static void find_heaps(struct error *err) {
    list_heaps(err);
    layout.heaps.memory = FIELD("CodeHeap", "_memory");
    layout.heaps.segment_map = FIELD("CodeHeap", "_segmap");
    layout.heaps.segment_shift = FIELD("CodeHeap", "_log2_segment_size");
    layout.heaps.low = FIELD("VirtualSpace", "_low");
    layout.heaps.high = FIELD("VirtualSpace", "_high");
    layout.heaps.block_is_used = FIELD("HeapBlock::Header", "_used");
    layout.heaps.block_size = size_of("HeapBlock", err);
}

#define PLACE(type, address_field, ...)                                                            \
    (optional(type, address_field) != ABSENT                                                       \
         ? (struct place){optional(type, address_field), .is_address = true}                       \
         : (struct place){ANY(__VA_ARGS__)})

static void find_blobs(struct error *err) {
    layout.blob.name = FIELD("CodeBlob", "_name");
    layout.blob.size = FIELD("CodeBlob", "_size");
    layout.blob.frame_words = FIELD("CodeBlob", "_frame_size");
    layout.blob.code = PLACE("CodeBlob", "_code_begin", {"CodeBlob", "_code_offset"});
    layout.position.size = size_of("PcDesc", err);
    layout.position.pc = FIELD("PcDesc", "_pc_offset");
    layout.position.scope = FIELD("PcDesc", "_scope_decode_offset");
}

static void find_compiled_methods(struct error *err) {
    bool is_split = layout.release >= 25;
    layout.compiled.method = ANY({"nmethod", "_method"}, {"CompiledMethod", "_method"});
    layout.compiled.id = FIELD("nmethod", "_compile_id");
    layout.compiled.stubs = FIELD("nmethod", "_stub_offset");
    layout.compiled.original_pc = FIELD("nmethod", "_orig_pc_offset");
    layout.compiled.constant_data = is_split ? FIELD("nmethod", "_immutable_data") : ABSENT;
    layout.compiled.changing_data = is_split ? FIELD("CodeBlob", "_mutable_data") : ABSENT;
    layout.compiled.deopt_handler =
        PLACE("CompiledMethod", "_deopt_handler_begin", {"nmethod", "_deopt_handler_offset"},
              {"nmethod", "_deoptimize_offset"});
    layout.compiled.handle_deopt_handler =
        PLACE("CompiledMethod", "_deopt_mh_handler_begin", {"nmethod", "_deopt_mh_handler_offset"},
              {"nmethod", "_deoptimize_mh_offset"});
    layout.compiled.scopes =
        PLACE("CompiledMethod", "_scopes_data_begin", {"nmethod", "_scopes_data_offset"});
    layout.compiled.positions.field = FIELD("nmethod", "_scopes_pcs_offset");
    /* These two are known by the part that comes after them, and before them. */
    layout.compiled.positions_end.field =
        FIELD("nmethod", is_split ? "_scopes_data_offset" : "_dependencies_offset");
    layout.compiled.methods.field =
        is_split ? FIELD("CodeBlob", "_relocation_size") : FIELD("nmethod", "_metadata_offset");
}

static void find_methods(struct error *err) {
    layout.method.body = FIELD("Method", "_constMethod");
    layout.method.pool = FIELD("ConstMethod", "_constants");
    layout.method.code_size = FIELD("ConstMethod", "_code_size");
    layout.method.number = FIELD("ConstMethod", "_method_idnum");
    layout.method.body_size = size_of("ConstMethod", err);
    layout.method.holder = FIELD("ConstantPool", "_pool_holder");
    layout.method.ids = FIELD("InstanceKlass", "_methods_jmethod_ids");
}

/* The note ends in an array, whose first element counts towards its size. */
static void find_deoptimisation(struct error *err) {
    layout.deopt.count = FIELD("vframeArray", "_frames");
    layout.deopt.caller = FIELD("vframeArray", "_caller");
    layout.deopt.caller_size = size_of("frame", err);
    layout.deopt.size = size_of("vframeArrayElement", err);
    layout.deopt.first = size_of("vframeArray", err) - layout.deopt.size;
    layout.deopt.method = FIELD("vframeArrayElement", "_method");
    layout.deopt.position = FIELD("vframeArrayElement", "_bci");
}

static void find_interpreter(struct error *err) {
    uint64_t queue = static_word("AbstractInterpreter", "_code", err);
    layout.interpreter = peek_field(queue, FIELD("StubQueue", "_stub_buffer"), 8, err);
    layout.interpreter_end =
        layout.interpreter + peek_field(queue, FIELD("StubQueue", "_buffer_limit"), 4, err);
    layout.call_stub_return = static_word("StubRoutines", "_call_stub_return_address", err);
}

static bool is_known(int release) {
    if (CPU_IS_ARM && release == 8) /* not checked on ARM */
        return false;
    for (size_t i = 0; i < COUNT_OF(known_releases); i++)
        if (known_releases[i] == release)
            return true;
    return false;
}

bool layout_find(JNIEnv *env, struct error *err) {
    layout = (struct layout){.release = java_release() == 1 ? 8 : java_release()};
    if (!is_known(layout.release))
        return error_set(err, ERROR_INPUT, "the agent does not know the frames of JDK %d",
                         layout.release);
    find_threads(env, err);
    find_heaps(err);
    find_blobs(err);
    find_compiled_methods(err);
    find_methods(err);
    find_deoptimisation(err);
    find_interpreter(err);
    return !error_is_set(err);
}
