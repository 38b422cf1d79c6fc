/* The constants of binary hprof. */
#pragma once

#include "base/common.h"

#define HPROF_MAGIC "JAVA PROFILE "

enum { RECORD_HEADER_BYTES = 9 }; /* tag, microseconds, length */

enum record_tag {
    TAG_UTF8 = 0x01,
    TAG_LOAD_CLASS = 0x02,
    TAG_UNLOAD_CLASS = 0x03,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_ALLOC_SITES = 0x06,
    TAG_HEAP_SUMMARY = 0x07,
    TAG_START_THREAD = 0x0A,
    TAG_END_THREAD = 0x0B,
    TAG_HEAP_DUMP = 0x0C,
    TAG_CPU_SAMPLES = 0x0D,
    TAG_CONTROL_SETTINGS = 0x0E,
    TAG_HEAP_SEGMENT = 0x1C,
    TAG_HEAP_END = 0x2C,
};

enum heap_tag {
    SUB_ROOT_JNI_GLOBAL = 0x01,
    SUB_ROOT_JNI_LOCAL = 0x02,
    SUB_ROOT_JAVA_FRAME = 0x03,
    SUB_ROOT_NATIVE_STACK = 0x04,
    SUB_ROOT_STICKY_CLASS = 0x05,
    SUB_ROOT_THREAD_BLOCK = 0x06,
    SUB_ROOT_MONITOR = 0x07,
    SUB_ROOT_THREAD = 0x08,
    SUB_CLASS = 0x20,
    SUB_INSTANCE = 0x21,
    SUB_OBJECT_ARRAY = 0x22,
    SUB_PRIMITIVE_ARRAY = 0x23,
    SUB_ROOT_UNKNOWN = 0xFF,
    /* Android */
    SUB_ROOT_INTERNED_STRING = 0x89,
    SUB_ROOT_FINALIZING = 0x8A,
    SUB_ROOT_DEBUGGER = 0x8B,
    SUB_ROOT_REFERENCE_CLEANUP = 0x8C,
    SUB_ROOT_VM_INTERNAL = 0x8D,
    SUB_ROOT_JNI_MONITOR = 0x8E,
    SUB_UNREACHABLE = 0x90,
    SUB_ARRAY_WITHOUT_DATA = 0xC3,
    SUB_HEAP_SWITCH = 0xFE,
};

enum value_type {
    TYPE_OBJECT = 2,
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_LIMIT,
};

enum { LINE_NATIVE = -3 }; /* a frame's line number; other values below 1 mean unknown */

static inline bool line_is_legal(int32_t line) {
    return line >= LINE_NATIVE && line <= UINT16_MAX;
}

/* The bytes of one value, or 0 for an illegal type. */
static inline unsigned type_width(unsigned type, unsigned reference_width) {
    static const uint8_t widths[TYPE_LIMIT] = {[TYPE_BOOLEAN] = 1, 2, 4, 8, 1, 2, 4, 8};
    return type == TYPE_OBJECT ? reference_width : type < TYPE_LIMIT ? widths[type] : 0;
}
