/* The tools in plain words, for tests that include the agent's headers, whose names clash with the
 * tools'. Strings last until the test ends. */
#pragma once

#include "query.h"

/* `flags` are like "methods from=1s". */
char *answer(sqlite3 *db, const char *flags, const char *format);
/* Some keys of the first report's rows, as "a|b;c|d"; or "refused: " and why. */
char *answer_rows(sqlite3 *db, const char *flags, const char *keys);
#define ASSERT_ANSWER(db, flags, keys, expected)                                                   \
    ck_assert_str_eq(answer_rows(db, flags, keys), expected)
/* `kind` is "text" or "collapsed". It may be refused too. */
char *export_as(sqlite3 *db, const char *kind, const char *flags);

const char *text_of_file(const char *path);
sqlite3 *import_text(const char *text);
sqlite3 *validate_text(const char *text);
sqlite3 *import_repaired_file(const char *path);
sqlite3 *import_mapped_file(const char *path, const char *mapping);
