#include "report/match.h"

#include <string.h>

#include "base/units.h"
#include "report/fold.h"
#include "report/listing.h"
#include "report/output/output.h"
#include "sql/vtab.h"

#define SPACES " \t\n\r"

size_t match_word_count(const char *text) {
    size_t count = 0;
    for (; *(text += strspn(text, SPACES)); text += strcspn(text, SPACES))
        count++;
    return count;
}

bool match_start(struct match *match, const char *text, struct error *err) {
    if (!fold_case(&match->text, text, err))
        return false;
    for (char *rest = (char *)match->text.items; rest && match->word_count < MAX_MATCH_WORDS;) {
        const char *word = strsep(&rest, SPACES);
        if (word[0])
            match->words[match->word_count++] = word;
    }
    if (!match->db)
        return true;
    match->frame_ids = sql_prepare(
        match->db, "SELECT frame_id, depth FROM trace_frame WHERE trace_serial = ?", err);
    match->frame_text =
        sql_prepare(match->db, "SELECT text FROM stack WHERE trace_serial = ? AND depth = ?", err);
    return !error_is_set(err);
}

void match_free(struct match *match) {
    VEC_FREE(match->text);
    VEC_FREE(match->cell);
    VEC_FREE(match->words_of_frames);
    map_free(&match->by_frame);
    sqlite3_finalize(match->frame_ids);
    sqlite3_finalize(match->frame_text);
}

static uint32_t words_in(struct match *match, const char *text, struct error *err) {
    uint32_t found = 0;
    if (!text || !text[0] || !fold_case(&match->cell, text, err))
        return 0;
    for (size_t i = 0; i < match->word_count; i++)
        found |= (uint32_t)(strstr((const char *)match->cell.items, match->words[i]) != NULL) << i;
    return found;
}

/* Of the current row of `frame_ids`. Many stacks share a frame, so its text is made once. */
static uint32_t words_in_frame(struct match *match, uint64_t trace, struct error *err) {
    uint64_t id = sql_column_u64(match->frame_ids, 0);
    uint32_t place = map_get(&match->by_frame, id), found = 0;
    if (place != MAP_MISSING)
        return match->words_of_frames.items[place];
    if (SQL_FIND(match->frame_text, err, sql_int(trace),
                 sql_int(sql_column_u64(match->frame_ids, 1))))
        found = words_in(match, sql_column_text(match->frame_text, 0), err);
    if (VEC_PUSH(match->words_of_frames, err, found))
        map_put(&match->by_frame, id, match->words_of_frames.count - 1, err);
    return found;
}

static uint32_t words_in_stack(struct match *match, uint64_t trace, struct error *err) {
    uint32_t found = 0;
    for (bool more = SQL_FIND(match->frame_ids, err, sql_int(trace)); more;
         more = sql_next(match->frame_ids, err))
        found |= words_in_frame(match, trace, err);
    return found;
}

static uint32_t words_in_cell(struct match *match, const struct column *column, const json_t *row,
                              struct error *err) {
    const json_t *value = json_object_get(row, column->name);
    if (column->type == COL_FRAMES)
        return json_is_integer(value)
                   ? words_in_stack(match, (uint64_t)json_integer_value(value), err)
                   : 0;
    struct short_text buffer;
    uint32_t found = words_in(match, output_cell(column, row, &buffer), err);
    for (size_t i = 0; i < json_array_size(value); i++)
        found |= words_in(match, json_string_value(json_array_get(value, i)), err);
    return found;
}

uint32_t match_value(struct match *match, const json_t *value, struct error *err) {
    char text[40];
    if (!json_is_number(value))
        return words_in(match, json_string_value(value), err);
    long long integer = json_integer_value(value);
    if (json_is_real(value))
        snprintf(text, sizeof text, "%.15g", json_real_value(value));
    else
        snprintf(text, sizeof text, "%lld", integer);
    uint32_t found = words_in(match, text, err);
    snprintf(text, sizeof text, "0x%llx", (unsigned long long)integer);
    for (size_t i = 0; json_is_integer(value) && i < match->word_count; i++)
        if (strncmp(match->words[i], "0x", 2) == 0 && strstr(text, match->words[i]))
            found |= (uint32_t)1 << i;
    return found;
}

/* The text of the string that a shortened value stands for; NULL if it is something else. */
static char *whole_value(struct match *match, const struct column *column, const json_t *row) {
    const char *name = column->name;
    bool is_own = strcmp(name, "value") == 0 || strcmp(name, "text") == 0;
    const char *id = is_own                     ? text_at(row, "id")
                     : strcmp(name, "key") == 0 ? text_at(row, "key_id")
                                                : NULL;
    uint32_t node = id ? node_in_text(match->objects, id) : NO_NODE;
    return node ? string_of(match->objects, node, UINT32_MAX) : NULL;
}

static bool is_shortened(const struct column *column, const json_t *row) {
    const char *text = column->flags & IS_VALUE ? text_at(row, column->name) : NULL;
    return text && strstr(text, "…");
}

bool match_row(struct match *match, const struct column *columns, const json_t *row,
               struct error *err) {
    uint32_t missing = match_all_words(match);
    bool is_cut = false;
    for (const struct column *column = columns; column->type && missing; column++) {
        if (!column->heading || column->flags & match->skipped_flags)
            continue;
        missing &= ~words_in_cell(match, column, row, err);
        if (missing && is_shortened(column, row)) {
            AUTO_FREE char *whole = whole_value(match, column, row);
            missing &= ~words_in(match, whole, err);
            is_cut |= !whole;
        }
    }
    match->has_cut_values |= missing && is_cut;
    match->rejected += missing != 0;
    return !missing;
}
