#include "explore/web/assets.h"

#include <stddef.h>

#include "base/embed.h"

EMBED_TEXT(web_index_html, "explore/web/page/index.html");

#define PARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

const struct asset assets[] = {
    {"", "text/html; charset=utf-8", PARTS(web_index_html)},
    {"app.js", "text/javascript; charset=utf-8", PARTS("\"use strict\";\n")},
    {"app.css", "text/css; charset=utf-8", PARTS("\n")},
    {NULL},
};
