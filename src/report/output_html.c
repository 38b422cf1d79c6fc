/* One page of plain tables, with no script and nothing to fetch. */
#include <string.h>

#include "base/embed.h"
#include "base/units.h"
#include "report/output.h"

EMBED_TEXT(page_css, "report/page.css");

static void put_text(const struct output *out, const char *text) {
    while (text && *text) {
        size_t plain = strcspn(text, "&<>\"'");
        output_put_inert(out->file, text, plain);
        text += plain;
        if (*text)
            fprintf(out->file, "&#%d;", *text++);
    }
}

static void put_element(const struct output *out, const char *open, const char *text,
                        const char *close) {
    fputs(open, out->file);
    put_text(out, text);
    fputs(close, out->file);
}

static void begin(struct output *out) {
    const char *file = json_string_value(json_object_get(out->source, "file"));
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out->file);
    put_element(out, "<title>", file, "</title>\n");
    fprintf(out->file, "<style>\n%s</style>\n", page_css);
    put_element(out, "<h1>", file, "</h1>\n");
    if (output_damage(out))
        put_element(out, "<p class=\"partial\">These results are partial: ", output_damage(out),
                    ".</p>\n");
}

static bool is_number(const struct column *column) {
    return !column_is_text(column) && column->type != COL_FRAMES && column->type != COL_LINES;
}

static const char *style_of(const struct column *column) {
    if (column->type == COL_FRAMES)
        return "stack";
    if (column->type == COL_NOTE)
        return "note";
    return column->type == COL_NAME ? "name" : is_number(column) ? "number" : "text";
}

static void put_frames(const struct output *out, const json_t *frames) {
    size_t count = json_array_size(frames);
    for (size_t i = 0; i < count; i++) {
        bool opens = i == 0 && count > 1;
        put_element(out, opens ? "<details><summary>" : "",
                    json_string_value(json_array_get(frames, i)), opens ? "</summary>" : "\n");
    }
    fputs(count > 1 ? "</details>" : "", out->file);
}

static void put_cell(const struct output *out, const struct column *column, const json_t *row) {
    struct short_text buffer;
    fprintf(out->file, "<td class=\"%s\">%*s", style_of(column),
            column->type == COL_NAME ? 2 * output_depth(out, row) : 0, "");
    if (column->type == COL_FRAMES)
        put_frames(out, json_object_get(row, column->name));
    else
        put_text(out, output_cell(column, row, &buffer));
    const json_t *lines = column->type == COL_LINES ? json_object_get(row, column->name) : NULL;
    for (size_t i = 0; i < json_array_size(lines); i++)
        put_element(out, "<div class=\"line\">", json_string_value(json_array_get(lines, i)),
                    "</div>");
    fputs("</td>", out->file);
}

static void put_list(const struct output *out) {
    const json_t *row = json_array_get(out->held_rows, 0);
    struct short_text buffer;
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (column->type == COL_NOTE || !output_shows(out, column))
            continue;
        put_element(out, "<tr><th scope=\"row\">", column->heading, "</th>");
        if (column_is_text(column))
            put_element(out, "<td colspan=\"2\">", output_cell(column, row, &buffer), "</td>");
        else
            put_cell(out, column, row);
        if (column[1].type == COL_NOTE)
            put_cell(out, &column[1], row);
        fputs("</tr>\n", out->file);
    }
}

static void open_section(const struct output *out) {
    fprintf(out->file, "<section id=\"%s\">\n", out->report->name);
    put_element(out, "<h2>", out->report->title, "</h2>\n");
}

static void put_headings(const struct output *out, const bool *shown) {
    const struct column *columns = out->report->columns;
    fputs("<table>\n<thead><tr>", out->file);
    for (size_t c = 0; columns[c].type; c++) {
        if (shown[c]) {
            fprintf(out->file, "<th%s>", is_number(&columns[c]) ? " class=\"number\"" : "");
            put_element(out, "", columns[c].heading, "</th>");
        }
    }
    fputs("</tr></thead>\n<tbody>\n", out->file);
}

static void put_held_rows(struct output *out) {
    const struct column *columns = out->report->columns;
    bool shown[MAX_COLUMNS] = {0};
    for (size_t c = 0; columns[c].type; c++)
        shown[c] = output_shows(out, &columns[c]);
    if (!out->rows_flushed) {
        open_section(out);
        put_headings(out, shown);
    }
    for (size_t i = 0; i < json_array_size(out->held_rows); i++) {
        fputs("<tr>", out->file);
        for (size_t c = 0; columns[c].type; c++)
            if (shown[c])
                put_cell(out, &columns[c], json_array_get(out->held_rows, i));
        fputs("</tr>\n", out->file);
    }
    output_release_rows(out);
}

static void add_row(struct output *out, json_t *row) {
    if (output_hold_row(out, row))
        put_held_rows(out);
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    if (remark || out->report->is_list)
        open_section(out);
    if (remark) {
        put_element(out, "<p>", remark, "</p>\n");
    } else if (out->report->is_list) {
        fputs("<table>\n", out->file);
        put_list(out);
        fputs("</table>\n", out->file);
    } else {
        put_held_rows(out);
        fputs("</tbody></table>\n", out->file);
    }
    if (omitted)
        fprintf(out->file, "<p class=\"omitted\">Rows omitted: %s</p>\n",
                units_count(omitted).text);
    if (out->note)
        put_element(out, "<p class=\"omitted\">", out->note, "</p>\n");
    fputs("</section>\n", out->file);
}

static void end(struct output *out) {
    fputs("</html>\n", out->file);
}

const struct output_format html_format = {.name = "html",
                                          .for_people = true,
                                          .names_tables = true,
                                          .begin = begin,
                                          .row = add_row,
                                          .end_table = end_table,
                                          .end = end};
