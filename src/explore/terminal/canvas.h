/* A screen in memory. All text gets to the terminal through here, where controls, direction
 * overrides and malformed bytes become visible escapes. What falls outside is dropped. */
#pragma once

#include "base/common.h"

enum ink { INK_PLAIN, INK_FAINT, INK_STRONG, INK_BAR, INK_LINK, INK_WARNING, INK_INVERSE };
enum { SPOT_CODES = 3 };

struct spot {
    uint32_t codes[SPOT_CODES]; /* a character and its accents; none in a wide one's right half */
    enum ink ink;
};

struct canvas {
    int width, height;
    bool is_ascii;      /* the terminal shows nothing else */
    struct spot *spots; /* line by line */
};

/* A stretch of one line. */
struct strip {
    int y, x, width;
};

/* Makes it blank, and of this size. Without memory it gets no size at all. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

static inline struct strip canvas_line(const struct canvas *canvas, int y, int margin) {
    return (struct strip){y, margin, canvas->width - 2 * margin};
}

/* The columns that a text takes. */
int canvas_measure(const struct canvas *canvas, const char *text);
/* How many bytes of a text make a line of that width: whole words if it can, and never none. */
size_t canvas_wrap(const struct canvas *canvas, const char *text, int width);

/* These write at the start of the strip, and take that much off it. A long text loses its end. */
void canvas_put(struct canvas *canvas, struct strip *strip, const char *text, enum ink ink);
/* A long name has its packages shortened, then loses a remark in brackets, and then its start or
 * middle. */
void canvas_put_name(struct canvas *canvas, struct strip *strip, const char *name, enum ink ink);
/* This writes at the end of the strip instead. */
void canvas_put_right(struct canvas *canvas, struct strip *strip, const char *text, enum ink ink);

/* `share` is from 0 to 1. */
void canvas_bar(struct canvas *canvas, struct strip strip, double share);
void canvas_rule(struct canvas *canvas, struct strip strip);
/* Changes the ink of what is there. */
void canvas_paint(struct canvas *canvas, struct strip strip, enum ink ink);

static inline int64_t clamp(int64_t value, int64_t least, int64_t most) {
    value = value > most ? most : value;
    return value < least ? least : value;
}
