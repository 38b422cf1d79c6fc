/* --match: whether a row has all of some words, in any case. It reads the columns that have a
 * heading, spelled as people see them, and every frame of a stack and all of a string. Memory grows
 * with the distinct frames, not with the rows. */
#pragma once

#include "base/big.h"
#include "base/map.h"
#include "objects/objects.h"
#include "report/report.h"

enum { MAX_MATCH_WORDS = 32 };

/* A set of words has a bit for each. */
struct match {
    sqlite3 *db;             /* for the frames of stacks; needed if a column has them */
    unsigned skipped_flags;  /* columns with one of these are not read */
    struct objects *objects; /* for the rest of a long string; needed if a column is a value */
    int64_t rejected;        /* rows so far */
    bool has_cut_values;     /* one of those rows had a value that was read only in part */

    byte_vec text; /* in lower case, with a NUL after each word */
    const char *words[MAX_MATCH_WORDS];
    size_t word_count;
    byte_vec cell;
    sqlite3_stmt *frame_ids, *frame_text;
    struct map by_frame; /* a place in `words_of_frames` */
    u32_vec words_of_frames;
};

/* Words are parted by white space. */
size_t match_word_count(const char *text);
/* `match` starts zeroed but for its first three members. Words beyond the most are ignored. */
bool match_start(struct match *match, const char *text, struct error *err);
void match_free(struct match *match);

static inline uint32_t match_all_words(const struct match *match) {
    return (uint32_t)(((uint64_t)1 << match->word_count) - 1);
}
/* The words in a value from SQL, where an id is a number: one such as 0x7f00 finds that too. */
uint32_t match_value(struct match *match, const json_t *value, struct error *err);
/* In the row, a COL_FRAMES is a trace's serial. */
bool match_row(struct match *match, const struct column *columns, const json_t *row,
               struct error *err);
