/* A copy of an image's .eh_frame, which tells for each instruction where its caller's registers
 * are. Nothing in it is trusted. */
#pragma once

#include "agent/native/dwarf.h"
#include "agent/native/image.h"

struct eh_frame {
    /* From .eh_frame_hdr, in the order of the functions. Both count from `index_base`. */
    struct eh_entry {
        int32_t function, description;
    } * index;
    size_t count;
    uint64_t index_base;
    struct dwarf records;
};

/* NULL if the image has none, or one of more than `most_bytes`. */
struct eh_frame *eh_frame_copy(const struct image *image, uint64_t most_bytes);
uint64_t eh_frame_bytes(const struct eh_frame *table);
void eh_frame_free(struct eh_frame *table); /* accepts NULL */

/* The instructions that describe one function: those that it shares with others, then its own. */
struct eh_function {
    uint64_t start;
    struct dwarf shared, own;
    uint64_t code_unit, data_unit, return_register, encoding;
    bool has_extra_data, is_signal_frame;
};

bool eh_frame_find_sigsafe(const struct eh_frame *table, uint64_t address,
                           struct eh_function *function);
