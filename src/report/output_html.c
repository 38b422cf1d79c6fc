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
    return !column_is_text(column) && column->type != COL_FRAMES;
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

static void put_table(const struct output *out) {
    uint64_t shown = 0; /* a bit for each column */
    const struct column *columns = out->report->columns;
    fputs("<thead><tr>", out->file);
    for (unsigned c = 0; columns[c].type && c < 64; c++) {
        if (!output_shows(out, &columns[c]))
            continue;
        shown |= (uint64_t)1 << c;
        fprintf(out->file, "<th%s>", is_number(&columns[c]) ? " class=\"number\"" : "");
        put_element(out, "", columns[c].heading, "</th>");
    }
    fputs("</tr></thead>\n<tbody>\n", out->file);
    for (size_t i = 0; i < json_array_size(out->held_rows); i++) {
        fputs("<tr>", out->file);
        for (unsigned c = 0; c < 64; c++)
            if (shown >> c & 1)
                put_cell(out, &columns[c], json_array_get(out->held_rows, i));
        fputs("</tr>\n", out->file);
    }
    fputs("</tbody>", out->file);
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    fprintf(out->file, "<section id=\"%s\">\n", out->report->name);
    put_element(out, "<h2>", out->report->title, "</h2>\n");
    if (remark) {
        put_element(out, "<p>", remark, "</p>\n");
    } else {
        fputs("<table>\n", out->file);
        (out->report->is_list ? put_list : put_table)(out);
        fputs("</table>\n", out->file);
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
                                          .row = output_hold_row,
                                          .end_table = end_table,
                                          .end = end};
