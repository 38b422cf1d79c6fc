/* What must hold for any bytes at all. The fuzzers use this too, so it does without Check. */
#pragma once

#include "base/error.h"

/* A file in memory, which has a path all the same. */
struct memory_file {
    int fd;
    char path[32];
};

struct memory_file memory_file_new(const void *bytes, size_t count);
void memory_file_close(struct memory_file *file);
#define AUTO_MEMORY_FILE CLEANUP(memory_file_close)

/* Validates, repairs, imports and reports. False with the reason unless the tools all refuse the
 * file or all read it, and its repaired copy has no errors. Without `imports` it stops after the
 * repair, and is many times faster. */
bool exercise_dump(const void *bytes, size_t count, bool imports, struct error *err);
/* Imports the dump with the mapping, which may be refused, and reports. */
bool exercise_mapping(const char *dump_path, const void *bytes, size_t count, struct error *err);
