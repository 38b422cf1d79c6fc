/* The vocabulary of the object graph. These numbers are stored in databases: never change one. */
#pragma once

#include <string.h>

#include "base/common.h"

/* Objects are nodes, numbered from 1 in the order of the file. Instances that precede their class
 * come after the others, and class objects last. Node 0 is "no object" as a target and "the roots"
 * as a holder, so a zeroed array needs no initialising. */
enum { NO_NODE = 0 };
#define MAX_NODES (UINT32_MAX - 1)

enum { SIZE_UNIT = 8 }; /* every size is a multiple, so 32 bits reach past the largest array */

/* For telling garbage from what the JVM holds unseen: see restore.h. Nearly any code leaves some of
 * the short-lived behind, so a dump with none that are unreachable came after a collection. */
#define SHORT_LIVED_CLASSES "java.lang.StringBuilder|java.util.*Iterator|java.util.*$Itr"
#define CLASS_VALUE_MAP "java.lang.ClassValue$ClassValueMap"
#define STACK_CHUNK "jdk.internal.vm.StackChunk"
#define ONE_RECORD_VERSION "1.0.1" /* it has no segments, so a heap states its whole length */
#define ROOT_CLASS_VALUE "class_value"
#define ROOT_VIRTUAL_FRAME "virtual_frame"

/* The weakest link on an object's best path from a root. */
enum reachability {
    REACH_UNREACHABLE,
    REACH_STRONG,
    REACH_SOFT,
    REACH_WEAK,
    REACH_FINALIZER,
    REACH_PHANTOM,
    REACH_LIMIT,
};

static inline const char *reachability_name(unsigned reachability) {
    static const char *const names[REACH_LIMIT] = {"unreachable", "strong",    "soft",
                                                   "weak",        "finalizer", "phantom"};
    return reachability < REACH_LIMIT ? names[reachability] : NULL;
}

/* How a direct subclass of java.lang.ref.Reference holds its referent. */
static inline uint8_t referent_strength(const char *class_name) {
    static const struct {
        const char *name;
        uint8_t strength;
    } kinds[] = {
        {"java.lang.ref.SoftReference", REACH_SOFT},
        {"java.lang.ref.WeakReference", REACH_WEAK},
        {"java.lang.ref.FinalReference", REACH_FINALIZER},
        {"java.lang.ref.FinalizerReference", REACH_FINALIZER}, /* Android */
        {"java.lang.ref.PhantomReference", REACH_PHANTOM},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(class_name, kinds[i].name) == 0)
            return kinds[i].strength;
    return REACH_STRONG;
}

/* A reference's slot says where in its holder it lies. In an array it is the index. In an instance
 * it counts the fields of any type: the class's own, then its superclass's, and so on. In a class
 * object it is one of these, with the statics counted from SLOT_FIRST_STATIC. */
enum class_slot {
    SLOT_SUPER,
    SLOT_LOADER,
    SLOT_SIGNERS,
    SLOT_DOMAIN,
    SLOT_CONSTANT,
    SLOT_FIRST_STATIC,
};

/* `slot` is below SLOT_FIRST_STATIC. */
static inline const char *class_slot_name(unsigned slot) {
    static const char *const names[SLOT_FIRST_STATIC] = {"<super>", "<loader>", "<signers>",
                                                         "<protection domain>", "<constant>"};
    return names[slot];
}
