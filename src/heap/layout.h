/* How a VM lays out its objects, and the size formulas that follow from it. */
#pragma once

#include "heap/classes.h"

enum size_model {
    MODEL_HOTSPOT,  /* from the fields */
    MODEL_DALVIK,   /* the class record's size, plus the allocator's word */
    MODEL_RECORDED, /* the class record's size: ART and GraalVM */
    MODEL_STATED,   /* each object's own, in a text file */
    MODEL_MAT,      /* Eclipse MAT's formulas */
};

struct layout {
    const char *name;
    enum size_model model;
    unsigned header, reference, array_base;
    unsigned alignment; /* a power of two, at least 8; 0 while unknown */
    bool fills_holes;   /* HotSpot 15 and later put fields in a superclass's gaps */
};

/* The HotSpot layouts come first. */
extern const struct layout known_layouts[];
extern const size_t known_layout_count;

/* Parses "NAME[,KEY=BYTES]…"; the error lists what is valid. */
bool layout_parse(const char *text, struct layout *layout, struct error *err);

/* By formula alone. Accepts array classes. */
struct size_rule layout_size_rule(const struct layout *layout, const struct classes *classes,
                                  const struct heap_class *cls);

enum { CONTENDED_PADDING = 128 };

/* What HotSpot adds to one class's fields: its own hidden ones, or else @Contended padding. */
struct padding {
    const struct heap_class *cls;
    unsigned bytes;
};

/* The aligned size of an instance of the padded class, or of one of its subclasses. */
uint64_t layout_padded_bytes(const struct layout *layout, const struct classes *classes,
                             const struct heap_class *cls, struct padding padding);

/* The class object of `cls` with its statics, where one without any takes `empty_bytes`. */
uint64_t layout_class_object_bytes(const struct layout *layout, const struct classes *classes,
                                   const struct heap_class *cls, uint64_t empty_bytes);

static inline uint64_t size_by_rule(struct size_rule rule, uint64_t length, unsigned alignment) {
    uint64_t bitmap = round_up(length * rule.bitmap_bits, 64) / 8;
    return round_up(rule.base + length * rule.element + bitmap, alignment);
}
