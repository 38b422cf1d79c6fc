#include <string.h>

#include "report/output/output.h"

const struct output_format *output_format_named(const char *name, struct error *err) {
    const struct output_format *formats[] = {&text_format, &json_format, &ndjson_format,
                                             &csv_format, &html_format};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    error_record(err, ERROR_INPUT, "unknown format '%s'; choose from text, json, ndjson, csv, html",
                 name);
    return NULL;
}
