/* Runs the tools' work on a sample. Any failure fails the test; damage is no failure. */
#pragma once

#include "samples.h"

sqlite3 *import_sample(struct sample_file file);
sqlite3 *validate_sample(struct sample_file file);
/* The repaired copy, which must have no errors. */
struct sample_file repair_sample(struct sample_file file);

/* The codes of the findings of that severity or worse, like "truncated;bytes-lost". */
char *errors_of(sqlite3 *db);
char *warnings_of(sqlite3 *db);
/* Instances and arrays of a class, of any loader. */
int64_t objects_of(sqlite3 *db, const char *class_name);

/* Copies with a change. `from` must be there, and is replaced everywhere. */
struct sample_file replaced(struct sample_file file, const char *from, const char *to);
struct sample_file spliced(struct sample_file file, size_t at, size_t removed, const void *added,
                           size_t added_count);
struct sample_file with_u32(struct sample_file file, size_t at, uint32_t value);

static inline struct sample_file cut_at(struct sample_file file, size_t count) {
    return (struct sample_file){file.bytes, count};
}
