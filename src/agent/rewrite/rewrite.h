/* Puts calls of probes into a class file, of Java 1.1 to 25. It knows no JVM, keeps no state, and
 * never asks about another class, so any thread may call it while a class loads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The probes are static methods of this class. Every loader finds a class of java.lang, and every
 * module may use it.
 *
 *   long enter(int method)                 first in a method; the result is the token below
 *   void exit(long token)                  before each return
 *   void unwind(long token)                as an exception leaves the method
 *   void delegate(long token, int class)   before this(...) or super(...), which no handler may
 *   void delegated(long token)             cover, and after it; not around Object's constructor
 *
 *   void allocated(Object)                 after a new object's constructor, a new array of one
 *                                          dimension, and a lambda that captures
 *   void allocatedArrays(Object)           after multianewarray and Array.newInstance
 *   void cloned(Object)                    after Object's or an array's clone()
 *   void constructed(Object, int class)    after super(...), with the constructor's own class
 *
 *   long parking(Object lock)              before a call that parks the thread, with `this`
 *   void parked(long token)                after it
 */
#define PROBE_CLASS "java/lang/HprofProbe"

/* Modified UTF-8 inside the class file, with no terminator. */
struct class_text {
    const char *bytes;
    size_t size;
};

/* `source` is empty if the class names none. */
struct rewrite_method {
    struct class_text class_name, name, descriptor, source;
};

struct rewrite_plan {
    bool times;        /* enter, exit, unwind, delegate and delegated */
    bool allocations;  /* allocated, allocatedArrays and cloned */
    bool constructors; /* constructed */
    bool parks;        /* parking and parked; for code that keeps `this` in local 0 */
    void *context;
    /* The numbers to pass to the probes, from 0. A negative one leaves the method alone. */
    int32_t (*method_number)(void *context, const struct rewrite_method *method);
    int32_t (*class_number)(void *context, struct class_text name);
    /* With `constructors`: where a constructor calls this(...), as an offset in its new code. */
    void (*calls_this)(void *context, const struct rewrite_method *method, uint32_t offset);
    /* A method that should have probes keeps its code. `why` is a constant of a few words. */
    void (*left_alone)(void *context, const struct rewrite_method *method, const char *why);
};

struct rewrite_result {
    uint8_t *bytes; /* from malloc; NULL if nothing changed */
    size_t size;
    uint32_t methods; /* that got probes */
    const char *why;  /* if the whole class was left alone, else NULL */
};

struct rewrite_result rewrite_class(const uint8_t *bytes, size_t size,
                                    const struct rewrite_plan *plan);

/* The name that a class file gives itself, with slashes. Empty if it cannot be read. */
struct class_text rewrite_class_name(const uint8_t *bytes, size_t size);

/* The class file of PROBE_CLASS: public, with the probes as public native methods, and
 * `static void calibrate(int method, int count)`, which calls exit(enter(method)) `count` times.
 * From malloc; NULL without memory. */
uint8_t *probe_class_file(size_t *size);
