/* Lays out the figures that are text, and hands the others to the page's script. */
#include <string.h>

#include "report/html/html.h"
#include "report/listing.h"

static double percent_of(const json_t *row) {
    return json_number_value(json_object_get(row, "percent"));
}

static void put_finding(const struct output *out, const json_t *row) {
    fputs("<li", out->file);
    html_element(out, " data-report=\"", text_at(row, "report"), "\"");
    html_element(out, "><span class=\"topic\">", text_at(row, "topic"), "</span>");
    fputs("<p>", out->file);
    html_element(out, "<code>", text_at(row, "subject"), "</code> ");
    html_text(out, text_at(row, "text"));
    html_element(out, "<small>", text_at(row, "detail"), "</small>");
    fputs("</p></li>\n", out->file);
}

static void put_tile(const struct output *out, const json_t *row) {
    html_element(out, "<div><dt>", text_at(row, "label"), "</dt>");
    html_element(out, "<dd>", text_at(row, "value"), "</dd></div>\n");
}

static void put_segment(const struct output *out, const json_t *row) {
    html_element(out, "<i data-part=\"", text_at(row, "label"), "\"");
    fprintf(out->file, " style=\"flex:%.3f\"></i>", percent_of(row));
}

static void put_part(const struct output *out, const json_t *row) {
    html_element(out, "<li data-part=\"", text_at(row, "label"), "\">");
    html_element(out, "", text_at(row, "label"), " ");
    html_element(out, "<b>", text_at(row, "value"), "</b>");
    fprintf(out->file, " %.1f%%</li>\n", percent_of(row));
}

/* A kind may have several entries, which are written in turn. */
static const struct layout {
    const char *kind, *open, *close;
    void (*put_row)(const struct output *out, const json_t *row);
} layouts[] = {
    {"verdict", "<ul class=\"verdict\">\n", "</ul>\n", put_finding},
    {"tiles", "<dl class=\"tiles\">\n", "</dl>\n", put_tile},
    {"bar", "<div class=\"parts\" aria-hidden=\"true\">", "</div>\n", put_segment},
    {"bar", "<ul class=\"legend\">\n", "</ul>\n", put_part},
};

static void put_rows(const struct output *out, const json_t *figure, const json_t *rows) {
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        if (strcmp(layout->kind, text_at(figure, "kind")) != 0)
            continue;
        fputs(layout->open, out->file);
        for (size_t i = 0; i < json_array_size(rows); i++)
            layout->put_row(out, json_array_get(rows, i));
        fputs(layout->close, out->file);
    }
}

static void put_drawing(const struct output *out, const json_t *figure) {
    const char *kind = text_at(figure, "kind");
    fprintf(out->file, "<figure class=\"%s\" id=\"%s-%s\">", kind, kind, text_at(figure, "name"));
    html_element(out, "<figcaption>", text_at(figure, "title"),
                 "<noscript>: this drawing needs JavaScript</noscript></figcaption>");
    html_data(out, figure);
    fputs("</figure>\n", out->file);
}

void html_figures(const struct output *out) {
    if (!json_array_size(out->figures))
        return;
    fputs("<div class=\"figures\">\n", out->file);
    for (size_t i = 0; i < json_array_size(out->figures); i++) {
        const json_t *figure = json_array_get(out->figures, i);
        const json_t *rows = json_object_get(figure, "rows");
        if (rows)
            put_rows(out, figure, rows);
        else if (!json_object_get(figure, "ranges")) /* those go in the table's headings */
            put_drawing(out, figure);
    }
    fputs("</div>\n", out->file);
}
