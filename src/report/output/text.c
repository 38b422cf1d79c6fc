/* Aligned text in human units, which fits the terminal if there is one. */
#include <ctype.h>
#include <string.h>

#include "base/terminal.h"
#include "base/units.h"
#include "report/output/output.h"

enum { GAP = 2, INDENT = 2, FRAME_INDENT = 6, ROOMY_NAME = 44, NARROWEST = 12 };

struct table {
    const struct column *columns[MAX_COLUMNS];
    int widths[MAX_COLUMNS];
    size_t count;
};

static int max_int(int a, int b) {
    return a > b ? a : b;
}

static int min_int(int a, int b) {
    return a < b ? a : b;
}

static int room(const struct output *out, int used) {
    return out->width ? out->width - used : INT32_MAX;
}

/* "java.util.HashMap" becomes "j.u.HashMap". A package is a lower-case word before a dot; what is
 * in brackets is a file's name. */
static void shorten_packages(char *text) {
    char *out = text;
    for (const char *in = text; *in;) {
        size_t word = strcspn(in, ". (");
        bool is_package = in[word] == '.' && word > 1 && islower((unsigned char)in[0]);
        size_t kept = in[word] == '(' ? word + strcspn(in + word, ")") : word + (in[word] != '\0');
        if (is_package) {
            *out++ = in[0];
            *out++ = '.';
        } else {
            memmove(out, in, kept);
            out += kept;
        }
        in += kept;
    }
    *out = '\0';
}

static int print_name(const struct output *out, const char *name, int width) {
    AUTO_FREE char *shorter = terminal_width(name) > width ? strdup(name) : NULL;
    if (shorter)
        shorten_packages(shorter);
    return terminal_print_within(out->file, shorter ? shorter : name, width);
}

/* Leaves out the first parts of "a → b → c" until the rest fits. */
static int print_end(const struct output *out, const char *name, int width) {
    static const char arrow[] = " → ";
    AUTO_FREE char *shorter = terminal_width(name) > width ? strdup(name) : NULL;
    if (!shorter)
        return print_name(out, name, width);
    shorten_packages(shorter);
    const char *rest = terminal_width(shorter) > width ? strstr(shorter, arrow) : NULL;
    if (!rest)
        return terminal_print_within(out->file, shorter, width);
    for (const char *next; terminal_width(rest) >= width && (next = strstr(rest + 1, arrow));)
        rest = next;
    fputs("…", out->file);
    return 1 + terminal_print_within(out->file, rest, width - 1);
}

/* Wraps a sentence at spaces. */
static void print_indented(const struct output *out, const char *text, int indent) {
    AUTO_FREE char *words = strdup(text);
    int used = 0;
    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, " ");
        if (used) {
            bool fits = terminal_width(word) < room(out, used);
            fputc(fits ? ' ' : '\n', out->file);
            used = fits ? used + 1 : 0;
        }
        if (!used)
            used = fprintf(out->file, "%*s", indent, "");
        used += terminal_print_within(out->file, word, room(out, used));
    }
    fputc('\n', out->file);
}

static void print_paragraph(const struct output *out, const char *text) {
    print_indented(out, text, 0);
}

static int indent_of(const struct output *out, const struct column *column, const json_t *row) {
    return column->type == COL_NAME ? INDENT * output_depth(out, row) : 0;
}

static int natural_width(const struct output *out, const struct column *column) {
    int width = terminal_width(column->heading);
    for (size_t i = 0; i < json_array_size(out->held_rows); i++) {
        const json_t *row = json_array_get(out->held_rows, i);
        struct short_text buffer;
        width = max_int(width, indent_of(out, column, row) +
                                   terminal_width(output_cell(column, row, &buffer)));
    }
    return width;
}

/* By how much the table is too wide, if text columns took `text_limit` at most. */
static int excess(const struct output *out, const struct table *table, int text_limit) {
    int total = -GAP;
    for (size_t i = 0; i < table->count; i++)
        total += GAP + (column_is_text(table->columns[i]) ? min_int(table->widths[i], text_limit)
                                                          : table->widths[i]);
    return total - out->width;
}

static void drop_column(struct table *table, size_t at) {
    for (table->count--; at < table->count; at++) {
        table->columns[at] = table->columns[at + 1];
        table->widths[at] = table->widths[at + 1];
    }
}

/* Optional columns go first, from the right; then text is shortened; then numbers go too. */
static void fit(const struct output *out, struct table *table) {
    for (size_t i = table->count; i-- > 0 && excess(out, table, ROOMY_NAME) > 0;)
        if (table->columns[i]->flags & OPTIONAL)
            drop_column(table, i);
    while (table->count > 2 && excess(out, table, NARROWEST) > 0)
        drop_column(table, table->count - 2);
    int limit = out->width;
    while (limit > 1 && excess(out, table, limit) > 0)
        limit--;
    for (size_t i = 0; i < table->count; i++)
        if (column_is_text(table->columns[i]))
            table->widths[i] = min_int(table->widths[i], limit);
}

/* With no row, prints the headings. */
static void print_row(const struct output *out, const struct table *table, const json_t *row) {
    int pending = 0; /* spaces, held back so that no line ends in them */
    for (size_t i = 0; i < table->count; i++) {
        const struct column *column = table->columns[i];
        struct short_text buffer;
        const char *text = row ? output_cell(column, row, &buffer) : column->heading;
        int width = table->widths[i], before = width - terminal_width(text);
        if (column_is_text(column))
            before = row ? min_int(indent_of(out, column, row), max_int(width - NARROWEST, 0)) : 0;
        if (!text[0]) {
            pending += width + GAP;
            continue;
        }
        fprintf(out->file, "%*s", pending + before, "");
        pending = width - before + GAP -
                  (column->flags & KEEPS_END ? print_end : print_name)(out, text, width - before);
    }
    fputc('\n', out->file);
}

static void print_frames(const struct output *out, const json_t *frames) {
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        if (json_is_integer(frame)) {
            fprintf(out->file, "%*s… %lld more (--frames 0)\n", FRAME_INDENT, "",
                    json_integer_value(frame));
            continue;
        }
        fprintf(out->file, "%*sat ", FRAME_INDENT, "");
        print_name(out, json_string_value(frame), room(out, FRAME_INDENT + 3));
        fputc('\n', out->file);
    }
}

/* A command is never shortened, since it is there to be copied. */
static void print_line(const struct output *out, const char *line) {
    fprintf(out->file, "%*s", FRAME_INDENT, "");
    print_name(out, line, strncmp(line, "next: ", 6) == 0 ? INT32_MAX : room(out, FRAME_INDENT));
    fputc('\n', out->file);
}

static void print_detail(const struct output *out, const struct column *column,
                         const json_t *value) {
    if (column->type == COL_FRAMES)
        print_frames(out, value);
    else if (json_is_string(value))
        print_indented(out, json_string_value(value), FRAME_INDENT);
    for (size_t line = 0; column->type == COL_LINES && line < json_array_size(value); line++)
        print_line(out, json_string_value(json_array_get(value, line)));
}

static void print_table(const struct output *out) {
    struct table table = {0};
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (!output_shows(out, column) || table.count == MAX_COLUMNS)
            continue;
        if (!column_is_detail(column)) {
            table.widths[table.count] = natural_width(out, column);
            table.columns[table.count++] = column;
        }
    }
    if (out->width)
        fit(out, &table);
    if (!out->rows_flushed)
        print_row(out, &table, NULL);
    for (size_t i = 0; i < json_array_size(out->held_rows); i++) {
        const json_t *row = json_array_get(out->held_rows, i);
        print_row(out, &table, row);
        for (const struct column *column = out->report->columns; column->type; column++)
            if (column->heading && column_is_detail(column))
                print_detail(out, column, json_object_get(row, column->name));
    }
}

static void print_list(const struct output *out) {
    const json_t *row = json_array_get(out->held_rows, 0);
    struct short_text buffer;
    int heading_width = 0, number_width = 0;
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (!output_shows(out, column))
            continue;
        heading_width = max_int(heading_width, (int)strlen(column->heading) + GAP);
        if (!column_is_text(column))
            number_width = max_int(number_width, terminal_width(output_cell(column, row, &buffer)));
    }
    for (const struct column *column = out->report->columns; column->type; column++) {
        if (column->type == COL_NOTE || !output_shows(out, column))
            continue;
        int used = fprintf(out->file, "%-*s", heading_width, column->heading);
        const char *text = output_cell(column, row, &buffer);
        int width =
            strcmp(column->heading, "Next") == 0 ? INT32_MAX : room(out, used); /* a command */
        used += column_is_text(column) ? terminal_print_within(out->file, text, width)
                                       : fprintf(out->file, "%*s", number_width, text);
        if (column[1].type == COL_NOTE && output_shows(out, &column[1]) &&
            room(out, used + GAP) >= NARROWEST) {
            used += fprintf(out->file, "%*s", GAP, "");
            terminal_print_within(out->file, output_cell(&column[1], row, &buffer),
                                  room(out, used));
        }
        fputc('\n', out->file);
    }
}

static void begin(struct output *out) {
    for (size_t i = 0; !out->hides_damage && output_warning(out, i); i++) {
        print_paragraph(out, output_warning(out, i));
        fputc('\n', out->file);
    }
}

static void add_row(struct output *out, json_t *row) {
    if (output_hold_row(out, row)) {
        print_table(out);
        output_release_rows(out);
    }
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    if (out->tables_begun > 1)
        fputc('\n', out->file);
    if (out->table_count > 1 && (!out->report->is_list || out->tables_begun > 1))
        fprintf(out->file, "%s (--%s)\n", out->report->title, out->report->name);
    if (remark)
        print_paragraph(out, remark);
    else if (out->report->is_list)
        print_list(out);
    else
        print_table(out);
    if (omitted)
        fprintf(out->file, "… %s%s %s row%s\n", out->has_uncounted_rows ? "at least " : "",
                units_count(omitted).text, out->offset ? "other" : "more", omitted == 1 ? "" : "s");
    if (out->note)
        print_paragraph(out, out->note);
}

const struct output_format text_format = {.name = "text",
                                          .for_people = true,
                                          .names_tables = true,
                                          .begin = begin,
                                          .row = add_row,
                                          .end_table = end_table};
