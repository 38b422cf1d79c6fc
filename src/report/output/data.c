/* JSON, NDJSON and CSV: the formats for programs. They stream. */
#include <string.h>

#include "report/output/output.h"

enum { JSON_FORMAT_VERSION = 1 };
#define CSV_LABEL_PREFIX "label_"
#define JSON_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* Jansson escapes the C0 controls only. It never splits a character between two calls. */
static int put_json(const char *text, size_t size, void *file) {
    output_put_inert(file, text, size);
    return 0;
}

static void write_json(const struct output *out, const json_t *value) {
    json_dump_callback(value, put_json, out->file, JSON_FLAGS);
}

static void json_begin(struct output *out) {
    fprintf(out->file, "{\n  \"format_version\": %d,\n  \"source\": ", JSON_FORMAT_VERSION);
    write_json(out, out->source);
}

static void json_begin_table(struct output *out) {
    fprintf(out->file, ",\n  \"%s\": {\"rows\": [", out->report->name);
}

static void json_row(struct output *out, json_t *row) {
    fputs(out->rows_written ? ",\n    " : "\n    ", out->file);
    write_json(out, row);
}

static void json_end_table(struct output *out, int64_t omitted, const char *remark UNUSED) {
    fprintf(out->file, "%s], \"omitted\": %lld%s}", out->rows_written ? "\n  " : "",
            (long long)omitted, out->has_uncounted_rows ? ", \"omitted_is_minimum\": true" : "");
}

static void json_end(struct output *out) {
    fputs("\n}\n", out->file);
}

const struct output_format json_format = {.name = "json",
                                          .names_tables = true,
                                          .begin = json_begin,
                                          .begin_table = json_begin_table,
                                          .row = json_row,
                                          .end_table = json_end_table,
                                          .end = json_end};

/* NULL if there are none. */
static json_t *labels_of(const struct output *out) {
    json_t *labels = json_object_get(out->source, "labels");
    return json_object_size(labels) ? labels : NULL;
}

bool output_reserves(const struct output *out, const char *name) {
    if (!labels_of(out) || out->format->names_tables)
        return false;
    if (strcmp(name, "captured_ms") == 0)
        return true;
    if (out->format == &ndjson_format)
        return strcmp(name, "labels") == 0;
    return strncmp(name, CSV_LABEL_PREFIX, strlen(CSV_LABEL_PREFIX)) == 0 &&
           json_object_get(labels_of(out), name + strlen(CSV_LABEL_PREFIX));
}

/* Bare rows have no other place to say where they belong, or that they are partial. */
static void ndjson_row(struct output *out, json_t *row) {
    if (out->table_count > 1)
        json_object_set_new(row, "report", json_string(out->report->name));
    if (labels_of(out)) {
        json_object_set(row, "labels", labels_of(out));
        json_object_set(row, "captured_ms", json_object_get(out->source, "captured_ms"));
    }
    if (output_damage(out))
        json_object_set_new(row, "partial", json_true());
    json_t *codes = output_caveat_codes(out);
    if (codes)
        json_object_set_new(row, "caveats", codes);
    write_json(out, row);
    fputc('\n', out->file);
}

const struct output_format ndjson_format = {.name = "ndjson", .row = ndjson_row};

/* Line breaks and tabs stay, and a quote is doubled. Other controls become escapes. */
static void csv_put(FILE *file, const char *text) {
    while (*text) {
        size_t plain = strcspn(text, "\"\n\r\t");
        output_put_inert(file, text, plain);
        text += plain;
        if (*text == '"')
            fputc('"', file);
        if (*text)
            fputc(*text++, file);
    }
}

/* `value` is a string, or a list of them. */
static const char *csv_part(const json_t *value, size_t index) {
    return json_string_value(json_is_array(value) ? json_array_get(value, index) : value);
}

/* A spreadsheet would run a cell that opens like a formula, so that gets an apostrophe first. */
static void csv_text(const struct output *out, const json_t *value) {
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    const char *quote = "", *first = count ? csv_part(value, 0) : "";
    for (size_t i = 0; i < count; i++)
        if (strpbrk(csv_part(value, i), ",\"\n\r\t"))
            quote = "\"";
    bool is_formula = first[0] && strchr("=+-@\t\r", first[0]) && (first[1] || count > 1);
    fprintf(out->file, "%s%s", quote, is_formula ? "'" : "");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ";" : "", out->file);
        csv_put(out->file, csv_part(value, i));
    }
    fputs(quote, out->file);
}

static void csv_cell(const struct output *out, const json_t *value) {
    if (json_is_string(value) || json_is_array(value))
        csv_text(out, value);
    else if (!json_is_null(value))
        write_json(out, value);
}

/* A query's column may be named by an expression, with commas and quotes. */
static void csv_heading(const struct output *out, const char *prefix, const char *name) {
    json_auto_t *heading = json_sprintf("%s%s", prefix, name);
    csv_cell(out, heading);
}

static void csv_begin_table(struct output *out) {
    const char *separator = out->tables_begun > 1 ? "\n" : "";
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (column_is_data(column)) {
            fputs(separator, out->file);
            csv_heading(out, "", column->name);
            separator = ",";
        }
    }
    json_t *labels = labels_of(out);
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        fputc(',', out->file);
        csv_heading(out, CSV_LABEL_PREFIX, json_object_iter_key(at));
    }
    json_auto_t *codes = output_caveat_codes(out);
    fprintf(out->file, "%s%s%s\n", labels ? ",captured_ms" : "",
            output_damage(out) ? ",partial" : "", codes ? ",caveats" : "");
}

static void csv_labels(const struct output *out, json_t *labels) {
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        fputc(',', out->file);
        csv_cell(out, json_object_iter_value(at));
    }
    fputc(',', out->file);
    csv_cell(out, json_object_get(out->source, "captured_ms"));
}

static void csv_row(struct output *out, json_t *row) {
    const char *separator = "";
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (!column_is_data(column))
            continue;
        const json_t *value = json_object_get(row, column->name);
        fputs(separator, out->file);
        separator = ",";
        bool is_nested = column->type == COL_JSON && !json_is_null(value);
        AUTO_FREE char *nested = is_nested ? json_dumps(value, JSON_FLAGS | JSON_COMPACT) : NULL;
        json_auto_t *nested_text = nested ? json_string(nested) : NULL;
        csv_cell(out, nested_text ? nested_text : value);
    }
    if (labels_of(out))
        csv_labels(out, labels_of(out));
    fputs(output_damage(out) ? ",true" : "", out->file);
    json_auto_t *codes = output_caveat_codes(out);
    if (codes) {
        fputc(',', out->file);
        csv_cell(out, codes);
    }
    fputc('\n', out->file);
}

const struct output_format csv_format = {
    .name = "csv", .begin_table = csv_begin_table, .row = csv_row};
