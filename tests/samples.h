/* A small file in each dialect, written from its layout. The fuzzers start from these too. */
#pragma once

#include "dump.h"

struct sample_file {
    const uint8_t *bytes;
    size_t count;
};

/* The binary ones come first, then Dalvik's snapshot, then text. */
enum { BINARY_SAMPLES = 8, FIRST_TEXT_SAMPLE = 9, TEXT_SAMPLES = 6, SAMPLES = 15 };
extern const char *const sample_names[SAMPLES];

/* One of those, or any file in testdata/samples. It lasts until the test ends, and a NUL follows.
 */
struct sample_file sample_named(const char *name);
/* The same for any file, for a dump's bytes, and for text. */
struct sample_file sample_at(const char *path);
struct sample_file sample_of(struct dump *dump);
struct sample_file sample_of_text(const char *text);

/* Adds a frame with this signature and line to a class, and returns its id. */
uint64_t dump_frame(struct dump *dump, uint32_t class_serial, const char *name,
                    const char *signature, int32_t line);
