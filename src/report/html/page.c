/* One page that holds its own style and script, and may fetch nothing. */
#include <string.h>

#include "base/embed.h"
#include "base/units.h"
#include "report/html/html.h"
#include "report/listing.h"
#include "report/time_text.h"

EMBED_TEXT(common_css, "report/html/common.css");
EMBED_TEXT(page_css, "report/html/page.css");
EMBED_TEXT(common_js, "report/html/script/common.js");
EMBED_TEXT(address_js, "report/html/script/address.js");
EMBED_TEXT(stacks_js, "report/html/script/stacks.js");
EMBED_TEXT(table_js, "report/html/script/table.js");
EMBED_TEXT(tree_js, "report/html/script/tree.js");
EMBED_TEXT(callers_js, "report/html/script/callers.js");
EMBED_TEXT(layouts_js, "report/html/script/layouts.js");
EMBED_TEXT(heat_js, "report/html/script/heat.js");
EMBED_TEXT(drawing_js, "report/html/script/drawing.js");
EMBED_TEXT(explorer_js, "report/html/script/explorer.js");
EMBED_TEXT(chart_js, "report/html/script/chart.js");
EMBED_TEXT(page_js, "report/html/script/page.js");

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:;"
    " style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n"
    /* Laying out rows that the script is about to fold would take most of the loading time. */
    "<script>document.documentElement.className = \"loading\";</script>\n";

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Two files that are compared may differ only in their folders. */
static void put_title(const struct output *out, const char *open, const char *close) {
    const char *old = json_string_value(json_object_get(out->old_source, "file"));
    const char *file = json_string_value(json_object_get(out->source, "file"));
    bool needs_folders = old && file && strcmp(last_part(old), last_part(file)) == 0;
    fputs(open, out->file);
    html_element(out, "", !old || needs_folders ? old : last_part(old), " → ");
    html_element(out, "", !file ? "hprof" : needs_folders ? file : last_part(file), close);
}

/* The reader of a page has not seen the command that made it. */
static void put_filter(const struct output *out, const char *flag, const char *value,
                       const char *drawings) {
    if (!value)
        return;
    fprintf(out->file, "<p class=\"narrowed\">Narrowed by <code>--%s ", flag);
    html_element(out, "", value, "</code>.");
    fprintf(out->file, " The summary and %s cover the whole file.</p>\n", drawings);
}

static void put_range(const struct output *out, const json_t *source, const char *whose) {
    const json_t *range = json_object_get(source, "range");
    if (range)
        fprintf(out->file, "<p class=\"narrowed\">Only %s to %s of the %srecording.</p>\n",
                seconds_text(integer_at(range, "from_ms")).text,
                seconds_text(integer_at(range, "until_ms")).text, whose);
}

static void put_filters(const struct output *out) {
    put_range(out, out->old_source, "old ");
    put_range(out, out->source, out->old_source ? "new " : "");
    for (int i = 0; out->filters && i < FILTER_LIMIT; i++)
        put_filter(out, filter_names[i], out->filters[i], "drawings of the heap");
    put_filter(out, "match", out->match, "drawings");
}

static void begin(struct output *out) {
    fputs(head, out->file);
    put_title(out, "<title>", "</title>\n");
    fprintf(out->file, "<style>\n%s%s</style>\n<main>\n", common_css, page_css);
    put_title(out, "<header><h1>", "</h1></header>\n");
    for (size_t i = 0; output_warning(out, i); i++)
        html_element(out, "<p class=\"partial\">", output_warning(out, i), "</p>\n");
    put_filters(out);
}

static void open_section(const struct output *out) {
    fprintf(out->file, "<section id=\"%s\">\n", out->report->name);
    html_element(out, "<h2>", out->report->title, "</h2>\n");
    html_figures(out);
}

static void put_held_rows(struct output *out) {
    if (!out->rows_flushed)
        open_section(out);
    html_rows(out);
}

static void add_row(struct output *out, json_t *row) {
    if (output_hold_row(out, row))
        put_held_rows(out);
}

/* Its figures say the main things, so the rest need not stand before the next report. */
static void put_list(const struct output *out) {
    bool folds = out->table_count > 1 && json_array_size(out->figures) > 0;
    fputs(folds ? "<details class=\"rest\"><summary>More about the file</summary>\n" : "",
          out->file);
    html_list(out);
    fputs(folds ? "</details>\n" : "", out->file);
}

static void end_table(struct output *out, int64_t omitted, const char *remark) {
    if (remark || out->report->is_list)
        open_section(out);
    if (remark) {
        html_element(out, "<p class=\"note\">", remark, "</p>\n");
    } else if (out->report->is_list) {
        put_list(out);
    } else {
        put_held_rows(out);
        html_end_rows(out);
    }
    if (omitted)
        html_element(out, "<p class=\"omitted\">Rows omitted: ", units_count(omitted).text,
                     out->has_uncounted_rows ? " or more</p>\n" : "</p>\n");
    html_element(out, "<p class=\"note\">", out->note, "</p>\n");
    fputs("</section>\n", out->file);
}

static void end(struct output *out) {
    fputs("<footer>hprof toolkit " TOOLKIT_VERSION "</footer>\n</main>\n", out->file);
    const char *const scripts[] = {common_js,  address_js,  stacks_js,  table_js,
                                   tree_js,    callers_js,  layouts_js, heat_js,
                                   drawing_js, explorer_js, chart_js,   page_js};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        fprintf(out->file, "<script>\n%s</script>\n", scripts[i]);
    fputs("</html>\n", out->file);
}

const struct output_format html_format = {.name = "html",
                                          .for_people = true,
                                          .names_tables = true,
                                          .is_page = true,
                                          .begin = begin,
                                          .row = add_row,
                                          .end_table = end_table,
                                          .end = end};
