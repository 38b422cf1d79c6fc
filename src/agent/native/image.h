/* A library or the program, as the loader mapped it. It may be unloaded at any moment, and its file
 * deleted, cut or replaced, so it is only ever copied from, by calls that can fail. */
#pragma once

#include <elf.h>

#include "base/big.h"

enum { MAX_SEGMENTS = 32 };

struct image {
    char *path;
    uint64_t bias; /* from the file's addresses to the process's */
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t segment_count;
    char build_id[2 * 32 + 1]; /* in hex, or empty */
};

/* `segments` is an address in the process. It leaves `path` alone. */
bool image_read(struct image *image, uint64_t bias, uint64_t segments, size_t count);
/* Whether the two are of one build. */
bool image_equals(const struct image *a, const struct image *b);
/* The first of that type, or NULL. */
const Elf64_Phdr *image_segment(const struct image *image, uint32_t type);

/* Each of these gives a descriptor, or -1. The first, only if the file is still what was loaded. */
int image_open(const struct image *image);
int image_open_debug_file(const struct image *image);

/* These give an array for big_free with a NUL after it, or NULL; also if it would be too large. */
void *copy_of_memory(uint64_t address, uint64_t size);
void *copy_of_file(int fd, uint64_t offset, uint64_t size);
