/* True shallow sizes. A dump states neither headers nor padding, but it holds the VM's own layout
 * constants, and its ids are usually addresses: no object is larger than the gap to the next. */
#pragma once

#include "heap/layout.h"

struct size_options {
    bool like_mat;
    const struct layout *layout; /* overrides detection; may be NULL */
};

struct gap_sample {
    uint32_t cls, length, gap;
};

struct class_gaps {
    uint32_t smallest; /* 0 if none was seen */
    uint64_t count, at_smallest;
};

/* What the ids give away. Starts zeroed, and its size does not grow with the objects. */
struct size_evidence {
    uint64_t first_id, differing_bits; /* of all ids */
    uint64_t array_id, array_length;   /* of the last object array in the file */
    bool arrays_overlap;               /* two would, if references took 8 bytes */
    VEC(struct class_gaps) gaps;
    VEC(struct gap_sample) samples;
};

enum { MAX_GAP_SAMPLES = 1 << 16 };

/* Call for every object and class object, in the order of the file. */
static inline void evidence_note_id(struct size_evidence *evidence, uint64_t id) {
    if (UNLIKELY(!evidence->first_id))
        evidence->first_id = id;
    evidence->differing_bits |= id ? id ^ evidence->first_id : 0;
}

static inline void evidence_note_object(struct size_evidence *evidence,
                                        const struct object_record *record) {
    evidence_note_id(evidence, record->id);
    if (record->element_type != TYPE_OBJECT)
        return;
    evidence->arrays_overlap |= record->id > evidence->array_id && evidence->array_id &&
                                record->id - evidence->array_id < 16 + 8 * evidence->array_length;
    evidence->array_id = record->id;
    evidence->array_length = record->length;
}

/* Some other object starts `gap` bytes after one of class `cls`. */
static inline bool evidence_note_gap(struct size_evidence *evidence, uint32_t cls, uint32_t length,
                                     uint64_t gap, struct error *err) {
    while (UNLIKELY(cls >= evidence->gaps.count))
        if (!VEC_PUSH(evidence->gaps, err, (struct class_gaps){0}))
            return false;
    struct class_gaps *gaps = &evidence->gaps.items[cls];
    uint32_t bytes = (uint32_t)min_u64(gap, UINT32_MAX);
    if (UNLIKELY(bytes < gaps->smallest || !gaps->smallest)) {
        gaps->smallest = bytes;
        gaps->at_smallest = 0;
    }
    gaps->at_smallest += bytes == gaps->smallest;
    gaps->count++;
    return evidence->samples.count == MAX_GAP_SAMPLES ||
           VEC_PUSH(evidence->samples, err, (struct gap_sample){cls, length, bytes});
}

/* The alignment that the ids suggest, within what a JVM allows. */
unsigned evidence_alignment(const struct size_evidence *evidence);
void evidence_free(struct size_evidence *evidence); /* leaves it as new */

struct sizing {
    struct layout layout;
    const char *basis;     /* "constants", "addresses", "dialect", "assumed" or "option" */
    bool gaps_bound_sizes; /* ids are addresses, and the layout is the dump's own */
};

/* Chooses the layout and sets every class's size rule. `classes` is finished. */
struct sizing sizes_decide(struct classes *classes, const struct size_evidence *evidence,
                           const struct size_options *options);
/* `gap` is the distance to the next address, or 0 if that is unknown. */
uint64_t sizes_of_class_object(const struct sizing *sizing, const struct classes *classes,
                               const struct heap_class *cls, uint64_t gap);
