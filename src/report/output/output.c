#include "report/output/output.h"

#include <string.h>

#include "base/terminal.h"
#include "base/units.h"

void output_begin(struct output *out, size_t table_count) {
    out->table_count = table_count;
    if (out->format->begin)
        out->format->begin(out);
}

void output_begin_table(struct output *out, const struct report *report) {
    out->report = report;
    out->rows_written = out->rows_flushed = 0;
    out->tables_begun++;
    json_array_clear(out->held_rows);
    if (out->format->begin_table)
        out->format->begin_table(out);
}

void output_end_table(struct output *out, int64_t omitted, const char *remark) {
    if (out->format->end_table)
        out->format->end_table(out, omitted, remark);
}

void output_end(struct output *out) {
    if (out->format->end)
        out->format->end(out);
}

const char *output_damage(const struct output *out) {
    return json_string_value(json_object_get(out->source, "damage"));
}

static const json_t *caveat_at(const struct output *out, size_t index) {
    bool is_shown = out->shows_caveats || (index == 0 && output_damage(out)); /* that comes first */
    return is_shown ? json_array_get(json_object_get(out->source, "caveats"), index) : NULL;
}

/* Anywhere but with sites, this caveat would cast doubt on rows that are exact. */
static bool is_about_estimates(const json_t *caveat) {
    return strcmp(json_string_value(json_object_get(caveat, "code")), "estimated") == 0;
}

const char *output_warning(const struct output *out, size_t index) {
    for (size_t i = 0; caveat_at(out, i); i++)
        if ((out->shows_sites || !is_about_estimates(caveat_at(out, i))) && index-- == 0)
            return json_string_value(json_object_get(caveat_at(out, i), "message"));
    return NULL;
}

json_t *output_caveat_codes(const struct output *out) {
    json_t *codes = NULL;
    for (size_t i = output_damage(out) && !out->old_source; caveat_at(out, i); i++) {
        if (is_about_estimates(caveat_at(out, i)) && strcmp(out->report->name, "sites") != 0)
            continue;
        codes = codes ? codes : json_array();
        json_array_append(codes, json_object_get(caveat_at(out, i), "code"));
    }
    return codes;
}

void output_put_inert(FILE *file, const char *text, size_t size) {
    for (size_t at = 0, end; at < size; at = end) {
        uint32_t code = (uint8_t)text[at];
        code &= code >= 0xF0 ? 0x07 : code >= 0xC0 ? 0x1F : 0x7F;
        for (end = at + 1; end < size && (text[end] & 0xC0) == 0x80; end++)
            code = code << 6 | (text[end] & 0x3F);
        if (terminal_obeys(code))
            fprintf(file, "\\u%04X", code);
        else
            while (at < end)
                putc_unlocked(text[at++], file);
    }
}

bool output_hold_row(struct output *out, json_t *row) {
    enum { BATCH_ROWS = 1000 };
    json_array_append(out->held_rows, row);
    return out->report->streams && json_array_size(out->held_rows) == BATCH_ROWS;
}

void output_release_rows(struct output *out) {
    out->rows_flushed += json_array_size(out->held_rows);
    json_array_clear(out->held_rows);
}

bool output_shows(const struct output *out, const struct column *column) {
    if (!column->heading || (out->brief && out->report->is_list && !(column->flags & BRIEF)))
        return false;
    if (out->report->streams)
        return true;
    for (size_t i = 0; i < json_array_size(out->held_rows); i++) {
        const json_t *value = json_object_get(json_array_get(out->held_rows, i), column->name);
        if (json_is_array(value) ? json_array_size(value) > 0 : !json_is_null(value))
            return true;
    }
    return false;
}

const char *output_cell(const struct column *column, const json_t *row, struct short_text *buffer) {
    const json_t *value = json_object_get(row, column->name);
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (!json_is_number(value))
        return "";
    if (column->type == COL_BYTES)
        *buffer = units_bytes(json_integer_value(value));
    else if (column->type == COL_DURATION)
        *buffer = units_duration(json_integer_value(value));
    else if (column->type == COL_COUNT)
        *buffer = units_count(json_integer_value(value));
    else if (column->type == COL_PERCENT)
        snprintf(buffer->text, sizeof buffer->text, "%.1f%%", json_number_value(value));
    else if (json_is_real(value))
        snprintf(buffer->text, sizeof buffer->text, "%.15g", json_real_value(value));
    else
        snprintf(buffer->text, sizeof buffer->text, "%lld", json_integer_value(value));
    return buffer->text;
}

int output_depth(const struct output *out, const json_t *row) {
    json_int_t depth = out->is_tree ? json_integer_value(json_object_get(row, "depth")) : 0;
    return depth > 0 && depth < 1000 ? (int)depth : 0;
}
