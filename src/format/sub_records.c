#include "format/sub_records.h"

#include "base/cursor.h"

static const struct root_layout {
    const char *kind;
    bool has_jni_ref, has_thread, has_frame, has_trace;
} root_layouts[256] = {
    [SUB_ROOT_UNKNOWN] = {.kind = "unknown"},
    [SUB_ROOT_JNI_GLOBAL] = {.kind = "jni_global", .has_jni_ref = true},
    [SUB_ROOT_JNI_LOCAL] = {.kind = "jni_local", .has_thread = true, .has_frame = true},
    [SUB_ROOT_JAVA_FRAME] = {.kind = "java_frame", .has_thread = true, .has_frame = true},
    [SUB_ROOT_NATIVE_STACK] = {.kind = "native_stack", .has_thread = true},
    [SUB_ROOT_STICKY_CLASS] = {.kind = "sticky_class"},
    [SUB_ROOT_THREAD_BLOCK] = {.kind = "thread_block", .has_thread = true},
    [SUB_ROOT_MONITOR] = {.kind = "monitor"},
    [SUB_ROOT_THREAD] = {.kind = "thread", .has_thread = true, .has_trace = true},
    [SUB_ROOT_INTERNED_STRING] = {.kind = "interned_string"},
    [SUB_ROOT_FINALIZING] = {.kind = "finalizing"},
    [SUB_ROOT_DEBUGGER] = {.kind = "debugger"},
    [SUB_ROOT_REFERENCE_CLEANUP] = {.kind = "reference_cleanup"},
    [SUB_ROOT_VM_INTERNAL] = {.kind = "vm_internal"},
    [SUB_ROOT_JNI_MONITOR] = {.kind = "jni_monitor", .has_thread = true, .has_frame = true},
};

const char *root_kind_name(uint8_t tag) {
    return root_layouts[tag].kind;
}

unsigned root_body_bytes(uint8_t tag, unsigned id_size) {
    const struct root_layout *layout = &root_layouts[tag];
    unsigned words = (unsigned)layout->has_thread + layout->has_frame + layout->has_trace;
    return (1u + layout->has_jni_ref) * id_size + words * 4;
}

struct root_record root_decode(uint8_t tag, const uint8_t *body, unsigned id_size) {
    const struct root_layout *layout = &root_layouts[tag];
    struct cursor cursor = {body, body + root_body_bytes(tag, id_size), id_size, false};
    struct root_record root = {.tag = tag, .has_thread = layout->has_thread};
    root.id = cursor_id(&cursor);
    root.thread = layout->has_thread ? cursor_u32(&cursor) : 0;
    root.frame = layout->has_frame ? (int32_t)cursor_u32(&cursor) : -1;
    root.trace = layout->has_trace ? cursor_u32(&cursor) : 0;
    return root;
}

static void skip_members(struct cursor *cursor, unsigned name_width, bool has_values) {
    for (uint64_t count = cursor_uint(cursor, 2); count > 0 && !cursor->overrun; count--) {
        cursor_skip(cursor, name_width);
        unsigned width = type_width((unsigned)cursor_uint(cursor, 1), cursor->id_size);
        cursor->overrun |= width == 0;
        cursor_skip(cursor, has_values ? width : 0);
    }
}

size_t class_dump_bytes(const uint8_t *at, size_t size, unsigned id_size) {
    struct cursor cursor = {at, at + size, id_size, false};
    cursor_skip(&cursor, 1 + 7 * id_size + 8);
    skip_members(&cursor, 2, true);
    skip_members(&cursor, id_size, true);
    skip_members(&cursor, id_size, false);
    return cursor.overrun ? 0 : (size_t)(cursor.pos - at);
}
