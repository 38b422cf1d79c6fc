#include "import/timeline_rows.h"

#include <ctype.h>
#include <string.h>

#include "format/frame_kind.h"
#include "format/names.h"

/* No honest number comes near these, and sums of such do not overflow. */
#define MAX_NUMBER ((uint64_t)1 << 56)
#define MAX_TIME_MS ((uint64_t)1 << 42)

static bool take_number(const char **text, uint64_t most, uint64_t *number) {
    char *end;
    if (!isdigit((uint8_t) * *text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return *number <= most;
}

static bool number_at(const struct extension_reader *row, size_t field, uint64_t most,
                      uint64_t *number) {
    const char *text = field < row->field_count ? row->fields[field] : "";
    return take_number(&text, most, number) && !*text;
}

/* Takes ":NUMBER", if that comes next. */
static bool take_amount(const char **text, int64_t *amount) {
    if (**text != ':')
        return true;
    bool is_negative = (*text)[1] == '-';
    uint64_t size;
    *text += 1 + is_negative;
    if (!take_number(text, MAX_NUMBER, &size))
        return false;
    *amount = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool take_frames(const char **text, char *letter, uint64_t *number) {
    *letter = **text;
    *number = 1;
    if (!*letter || !(*letter == EXTRA_FRAME_LETTER || strchr(FRAME_LETTERS, *letter)))
        return false;
    const char *rest = *text + 1;
    if ((*letter == EXTRA_FRAME_LETTER || isdigit((uint8_t)*rest)) &&
        !take_number(&rest, UINT32_MAX, number))
        return false;
    *text = rest;
    return true;
}

struct row_reader {
    struct timeline_rows *rows;
    struct extension_reader row;
    struct error *err;
};

static uint32_t kept_text(struct row_reader *reader, const char *field) {
    AUTO_FREE char *text = text_from_utf8((const uint8_t *)field, strlen(field), reader->err);
    return text ? interner_add(&reader->rows->texts, text, strlen(text), reader->err) : 0;
}

static bool read_steps(struct row_reader *reader) {
    const struct extension_reader *row = &reader->row;
    uint64_t started, step, from = 0, until = 0;
    if (!number_at(row, 0, MAX_NUMBER, &started) || !number_at(row, 1, MAX_TIME_MS, &step) ||
        !step ||
        (row->field_count > 2 && !(number_at(row, 2, MAX_TIME_MS, &from) &&
                                   number_at(row, 3, MAX_TIME_MS, &until) && from < until)))
        return false;
    reader->rows->started_ms = started;
    reader->rows->step_ms = max_u64(reader->rows->step_ms, step);
    reader->rows->from_ms = from;
    reader->rows->until_ms = until;
    return true;
}

static bool read_native(struct row_reader *reader) {
    struct timeline_rows *rows = reader->rows;
    uint64_t id;
    if (reader->row.field_count < 3 || !number_at(&reader->row, 0, UINT32_MAX, &id))
        return false;
    struct native_row native = {kept_text(reader, reader->row.fields[1]),
                                kept_text(reader, reader->row.fields[2])};
    if (VEC_PUSH(rows->natives, reader->err, native))
        map_put(&rows->native_by_id, id, rows->natives.count - 1, reader->err);
    return true;
}

static bool frames_are_sound(const struct timeline_rows *rows, const char *text) {
    char letter;
    for (uint64_t number; take_frames(&text, &letter, &number);)
        if (letter == EXTRA_FRAME_LETTER && map_get(&rows->native_by_id, number) == MAP_MISSING)
            return false;
    return !*text;
}

/* A sample whose frames are wrong keeps its times. A kind that a later agent adds is passed over.
 */
static bool read_activity(struct row_reader *reader) {
    static const char *const kinds[] = {"sample", "state", "allocation", "live", "wait", "pause"};
    struct timeline_rows *rows = reader->rows;
    const struct extension_reader *row = &reader->row;
    uint64_t id, trace;
    if (row->field_count < 4 || !number_at(row, 0, UINT32_MAX, &id) ||
        !number_at(row, 2, UINT32_MAX, &trace) || map_get(&rows->activity_by_id, id) != MAP_MISSING)
        return false;
    struct activity_row activity = {.trace = (uint32_t)trace};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        activity.kind = strcmp(kinds[i], row->fields[1]) == 0 ? kinds[i] : activity.kind;
    bool is_sound = activity.kind != kinds[0] || frames_are_sound(rows, row->fields[3]);
    activity.text = kept_text(reader, is_sound ? row->fields[3] : "");
    activity.is_event_thread = row->field_count > 4 && strcmp(row->fields[4], "1") == 0;
    if (VEC_PUSH(rows->activities, reader->err, activity))
        map_put(&rows->activity_by_id, id, rows->activities.count - 1, reader->err);
    return is_sound;
}

static bool fits(int64_t sum, int64_t more) {
    return (uint64_t)llabs(sum + more) <= MAX_NUMBER;
}

static bool add_moment(struct row_reader *reader, uint64_t id, struct moment_row moment) {
    moment.activity = map_get(&reader->rows->activity_by_id, id);
    if (moment.activity == MAP_MISSING)
        return false;
    struct activity_row *activity = &reader->rows->activities.items[moment.activity];
    if (!activity->kind)
        return true;
    bool may_fall = strcmp(activity->kind, "live") == 0;
    if (((moment.count < 0 || moment.amount < 0) && !may_fall) ||
        !fits(activity->count, moment.count) || !fits(activity->amount, moment.amount))
        return false;
    activity->count += moment.count;
    activity->amount += moment.amount;
    return VEC_PUSH(reader->rows->moments, reader->err, moment);
}

static bool read_moments(struct row_reader *reader) {
    uint64_t time_ms, id = 0, gap;
    if (reader->row.field_count < 2 || !number_at(&reader->row, 0, MAX_TIME_MS, &time_ms))
        return false;
    bool is_sound = true;
    for (const char *text = reader->row.fields[1];; text++) {
        struct moment_row moment = {time_ms, .count = 1};
        if (!take_number(&text, UINT32_MAX, &gap) || !take_amount(&text, &moment.count) ||
            !take_amount(&text, &moment.amount) || (*text && *text != '/'))
            return false;
        is_sound &= add_moment(reader, id += gap, moment);
        if (!*text)
            return is_sound;
    }
}

void note_bad_row(const struct catalog *catalog, const char *kind) {
    findings_add(
        catalog->findings, FINDING_BAD_ROW, NO_POSITION, 1,
        "One of our agent's rows of the kind %s is malformed, or names what the file lacks", kind);
}

bool timeline_rows_read(struct timeline_rows *rows, const struct catalog *catalog,
                        struct error *err) {
    static const struct {
        const char *name;
        bool (*read)(struct row_reader *reader);
    } kinds[] = {{"steps", read_steps},
                 {"native", read_native},
                 {"activity", read_activity},
                 {"at", read_moments}};
    const byte_vec *lines = &catalog->extension_lines;
    struct row_reader reader = {rows, .err = err};
    for (size_t at = 0; at < lines->count && !error_is_set(err);
         at += strlen((const char *)lines->items + at) + 1) {
        AUTO_FREE char *line = allocate_text(err, "%s", (const char *)lines->items + at);
        if (!line || !extension_open(&reader.row, line))
            continue;
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            while (strcmp(kinds[i].name, reader.row.kind) == 0 && !error_is_set(err) &&
                   extension_next_row(&reader.row))
                if (!kinds[i].read(&reader))
                    note_bad_row(catalog, kinds[i].name);
    }
    return !error_is_set(err);
}

void timeline_rows_free(struct timeline_rows *rows) {
    interner_free(&rows->texts);
    VEC_FREE(rows->natives);
    VEC_FREE(rows->activities);
    VEC_FREE(rows->moments);
    map_free(&rows->native_by_id);
    map_free(&rows->activity_by_id);
}
