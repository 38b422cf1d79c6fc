/* Rows as plain tables, which read without the script. A number's cell has its value in base units,
 * for sorting. Stacks, paths and sentences go under the row's name, so that a table stays narrow.
 */
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "report/html/html.h"

struct layout {
    bool shown[MAX_COLUMNS];
    size_t name; /* the column that takes the details */
    double bar;  /* the largest value in the first column, or 0 if that gets no bars */
    struct tree *stacks;
};

static const char *class_of(const struct column *column) {
    return column->type == COL_NAME   ? "name"
           : column->type == COL_NOTE ? "note"
           : column->type == COL_ID   ? "id"
           : column_is_text(column)   ? "text"
                                      : "number";
}

static void put_detail(const struct output *out, const struct column *column, const json_t *row,
                       struct tree *stacks) {
    const json_t *value = json_object_get(row, column->name);
    if (column->type == COL_FRAMES)
        html_stack(out, value, stacks);
    else if (column->type == COL_PROSE)
        html_element(out, "<p>", json_string_value(value), "</p>");
    else
        for (size_t i = 0; i < json_array_size(value); i++)
            html_element(out, "<div class=\"line\">", json_string_value(json_array_get(value, i)),
                         "</div>");
}

/* Leaves the cell open. */
static void put_value(const struct output *out, const struct column *column, const json_t *row,
                      double bar) {
    struct short_text buffer;
    const json_t *value = json_object_get(row, column->name);
    double number = json_number_value(value);
    bool is_change = column->flags & IS_CHANGE && number != 0;
    fprintf(out->file, "<td class=\"%s%s%s\"", json_is_number(value) ? "number" : class_of(column),
            column->flags & OPTIONAL ? " optional" : "",
            !is_change   ? ""
            : number > 0 ? " more"
                         : " less");
    if (json_is_integer(value))
        fprintf(out->file, " data-value=\"%lld\"", (long long)json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out->file, " data-value=\"%.17g\"", number);
    if (bar > 0)
        fprintf(out->file, " style=\"--bar:%.1f%%\"", 100 * fabs(number) / bar);
    fputs(is_change && number > 0 ? ">+" : ">", out->file);
    html_text(out, output_cell(column, row, &buffer));
}

static void put_row(const struct output *out, const struct layout *layout, const json_t *row) {
    const struct column *columns = out->report->columns;
    if (out->is_tree)
        fprintf(out->file, "<tr style=\"--depth:%d\">", output_depth(out, row));
    else
        fputs("<tr>", out->file);
    for (size_t c = 0; columns[c].type; c++) {
        if (!layout->shown[c] || column_is_detail(&columns[c]))
            continue;
        put_value(out, &columns[c], row, c == 0 ? layout->bar : 0);
        for (size_t d = 0; c == layout->name && columns[d].type; d++)
            if (layout->shown[d] && column_is_detail(&columns[d]))
                put_detail(out, &columns[d], row, layout->stacks);
        fputs("</td>", out->file);
    }
    fputs("</tr>\n", out->file);
}

/* The figure that tells how the rows were chosen, or NULL. */
static const json_t *cut_of(const struct output *out) {
    const json_t *last = json_array_get(out->figures, json_array_size(out->figures) - 1);
    return json_object_get(last, "ranges") ? last : NULL;
}

static void put_bound(const struct output *out, const char *open, const json_t *value) {
    const char *text =
        json_is_boolean(value) ? (json_is_true(value) ? "yes" : "no") : json_string_value(value);
    if (json_is_number(value))
        fprintf(out->file, "%s%.17g\"", open, json_number_value(value));
    else
        html_element(out, open, text, "\"");
}

/* What the omitted rows have in a column tells the script how far a sorted table is right. */
static void put_omitted_range(const struct output *out, const struct column *column) {
    const json_t *range = json_object_get(json_object_get(cut_of(out), "ranges"), column->name);
    put_bound(out, " data-least=\"", json_array_get(range, 0));
    put_bound(out, " data-most=\"", json_array_get(range, 1));
}

static void put_headings(const struct output *out, const struct layout *layout) {
    const struct column *columns = out->report->columns;
    fprintf(out->file, "<div class=\"rows\"><table class=\"%s%s\"",
            columns[layout->name].type == COL_NAME ? "named" : "", out->is_tree ? " tree" : "");
    if (cut_of(out))
        fprintf(out->file, " data-first=\"%lld\"",
                json_integer_value(json_object_get(cut_of(out), "first")));
    fputs(">\n<thead><tr>", out->file);
    for (size_t c = 0; columns[c].type; c++) {
        if (!layout->shown[c] || column_is_detail(&columns[c]))
            continue;
        const json_t *first = json_object_get(json_array_get(out->held_rows, 0), columns[c].name);
        fprintf(out->file, "<th scope=\"col\" class=\"%s%s\"",
                json_is_number(first) ? "number" : class_of(&columns[c]),
                columns[c].flags & OPTIONAL ? " optional" : "");
        put_omitted_range(out, &columns[c]);
        html_element(out, ">", columns[c].heading, "</th>");
    }
    fputs("</tr></thead>\n<tbody>\n", out->file);
}

static double largest_first_value(const struct output *out) {
    const struct column *first = out->report->columns;
    bool is_amount = first->type == COL_COUNT || first->type == COL_BYTES ||
                     first->type == COL_DURATION || first->type == COL_PERCENT;
    double largest = 0;
    for (size_t i = 0; is_amount && i < json_array_size(out->held_rows); i++) {
        const json_t *row = json_array_get(out->held_rows, i);
        double value = fabs(json_number_value(json_object_get(row, first->name)));
        largest = value > largest ? value : largest;
    }
    return out->report->streams ? 0 : largest;
}

void html_rows(struct output *out) {
    const struct column *columns = out->report->columns;
    CLEANUP(tree_free) struct tree stacks = {0};
    struct layout layout = {.bar = largest_first_value(out), .stacks = &stacks};
    bool has_name = false;
    for (size_t c = 0; columns[c].type; c++) {
        layout.shown[c] = output_shows(out, &columns[c]);
        if (layout.shown[c] && !has_name && !column_is_detail(&columns[c])) {
            layout.name = c;
            has_name = columns[c].type == COL_NAME;
        }
    }
    if (!out->rows_flushed)
        put_headings(out, &layout);
    for (size_t i = 0; i < json_array_size(out->held_rows); i++)
        put_row(out, &layout, json_array_get(out->held_rows, i));
    html_stack_data(out, &stacks);
    output_release_rows(out);
}

void html_end_rows(const struct output *out) {
    fputs("</tbody></table></div>\n", out->file);
}

void html_list(const struct output *out) {
    const json_t *row = json_array_get(out->held_rows, 0);
    struct short_text buffer;
    fputs("<dl class=\"list\">\n", out->file);
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (column->type == COL_NOTE || !output_shows(out, column))
            continue;
        html_element(out, "<dt>", column->heading, "</dt><dd>");
        if (column_is_detail(column))
            put_detail(out, column, row, NULL);
        else
            html_text(out, output_cell(column, row, &buffer));
        if (column[1].type == COL_NOTE) {
            const char *note = output_cell(&column[1], row, &buffer);
            html_element(out, " <span class=\"note\">", note + strspn(note, " "), "</span>");
        }
        fputs("</dd>\n", out->file);
    }
    fputs("</dl>\n", out->file);
}
