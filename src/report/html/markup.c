#include <string.h>

#include "report/html/html.h"

void html_text(const struct output *out, const char *text) {
    while (text && *text) {
        size_t plain = strcspn(text, "&<>\"'");
        output_put_inert(out->file, text, plain);
        text += plain;
        if (*text)
            fprintf(out->file, "&#%d;", *text++);
    }
}

void html_element(const struct output *out, const char *open, const char *text, const char *close) {
    if (!text)
        return;
    fputs(open, out->file);
    html_text(out, text);
    fputs(close, out->file);
}

/* With no "<" in it, nothing in the data can end the element or open a comment. */
static int put_json(const char *text, size_t size, void *file) {
    for (const char *bracket; (bracket = memchr(text, '<', size)); text = bracket + 1) {
        output_put_inert(file, text, (size_t)(bracket - text));
        fputs("\\u003C", file);
        size -= (size_t)(bracket - text) + 1;
    }
    output_put_inert(file, text, size);
    return 0;
}

void html_data(const struct output *out, const json_t *data) {
    fputs("<script type=\"application/json\">", out->file);
    json_dump_callback(data, put_json, out->file, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputs("</script>", out->file);
}
