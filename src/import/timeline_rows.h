/* The extension rows that say what happened when, read and checked. It starts zeroed. */
#pragma once

#include "base/interner.h"
#include "parse/catalog.h"

/* The texts of these are numbers in `texts`. */
struct native_row {
    uint32_t library, symbol;
};

struct activity_row {
    const char *kind;
    uint32_t trace;
    uint32_t text; /* a sample's frames, a state, or a class */
    bool is_event_thread;
    int64_t count, amount; /* of all its moments */
};

struct moment_row {
    uint64_t time_ms;
    uint32_t activity; /* a place in `activities` */
    int64_t count, amount;
};

struct timeline_rows {
    uint64_t started_ms, step_ms; /* the step is 0 if the file has no times */
    uint64_t from_ms, until_ms;   /* the end is 0 unless the file tells it */
    struct interner texts;
    VEC(struct native_row) natives;
    VEC(struct activity_row) activities;
    VEC(struct moment_row) moments;
    struct map native_by_id, activity_by_id; /* their places */
};

/* A row that is malformed, or names what the file lacks, is left out and becomes a finding. */
bool timeline_rows_read(struct timeline_rows *rows, const struct catalog *catalog,
                        struct error *err);
void timeline_rows_free(struct timeline_rows *rows);
void note_bad_row(const struct catalog *catalog, const char *kind);

/* Takes the next part of a sample's frames: a letter, and its count or its native frame's id. */
bool take_frames(const char **text, char *letter, uint64_t *number);
