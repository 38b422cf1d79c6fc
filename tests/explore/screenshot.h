/* A canvas as text. The results last until the test ends. */
#pragma once

#include <utf8proc.h>

#include "explore/terminal/canvas.h"
#include "test.h"

/* Without the spaces at its end. */
static inline char *line_of(const struct canvas *canvas, int y) {
    char *text = NEW_ARRAY(char, (size_t)canvas->width *SPOT_CODES * 4), *end = text;
    for (int x = 0; x < canvas->width; x++) {
        const struct spot *spot = &canvas->spots[y * canvas->width + x];
        for (size_t i = 0; i < SPOT_CODES && spot->codes[i]; i++)
            end += utf8proc_encode_char((int32_t)spot->codes[i], (uint8_t *)end);
    }
    while (end > text && end[-1] == ' ')
        *--end = '\0';
    return text;
}

static inline char *screenshot(const struct canvas *canvas) {
    char *text = "";
    for (int y = 0; y < canvas->height; y++)
        text = format("%s%s\n", text, line_of(canvas, y));
    return text;
}
