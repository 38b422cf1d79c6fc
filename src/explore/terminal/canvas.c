#include "explore/terminal/canvas.h"

#include <string.h>
#include <utf8proc.h>

#include "base/terminal.h"

enum { FULL_BLOCK = 0x2588, RULE = 0x2500 };

/* One character: its bytes in the text, and how it is shown. */
struct glyph {
    size_t bytes;
    int width;
    uint32_t code;
    char stand_in[12]; /* empty if it stands for itself */
};

/* For the signs that our own texts use. */
static const char *ascii_for(int32_t code) {
    static const struct {
        int32_t code;
        const char *ascii;
    } signs[] = {{u'…', "..."}, {u'→', "->"}, {u'←', "<-"}, {u'›', ">"},  {u'▸', "+"},
                 {u'↑', "^"},   {u'↓', "v"},  {u'·', "|"},  {u'±', "+-"}, {u'×', "x"}};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].code == code)
            return signs[i].ascii;
    return NULL;
}

static struct glyph next_glyph(const struct canvas *canvas, const char *text) {
    if (text[0] >= ' ' && text[0] <= '~')
        return (struct glyph){1, 1, (uint32_t)text[0]};
    int32_t code;
    ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)text, (ptrdiff_t)strnlen(text, 4), &code);
    struct glyph glyph = {.bytes = bytes < 0 ? 1 : (size_t)bytes, .code = (uint32_t)code};
    char *stand_in = glyph.stand_in;
    if (bytes < 0)
        glyph.width = snprintf(stand_in, sizeof glyph.stand_in, "\\x%02X", (uint8_t)text[0]);
    else if (canvas->is_ascii && ascii_for(code))
        glyph.width = snprintf(stand_in, sizeof glyph.stand_in, "%s", ascii_for(code));
    else if (canvas->is_ascii || terminal_obeys(glyph.code))
        glyph.width = snprintf(stand_in, sizeof glyph.stand_in,
                               code > 0xFFFF ? "\\U%08X" : "\\u%04X", glyph.code);
    else
        glyph.width = utf8proc_charwidth(code);
    return glyph;
}

void canvas_reset(struct canvas *canvas, int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    free(canvas->spots);
    canvas->spots = malloc((count + 1) * sizeof *canvas->spots);
    canvas->width = canvas->spots ? width : 0;
    canvas->height = canvas->spots ? height : 0;
    for (size_t i = 0; canvas->spots && i < count; i++)
        canvas->spots[i] = (struct spot){{' '}};
}

void canvas_free(struct canvas *canvas) {
    free(canvas->spots);
    *canvas = (struct canvas){0};
}

static struct spot *spot_at(struct canvas *canvas, int y, int x) {
    bool is_inside = y >= 0 && y < canvas->height && x >= 0 && x < canvas->width;
    return is_inside ? &canvas->spots[y * canvas->width + x] : NULL;
}

static void set_spot(struct canvas *canvas, int y, int x, uint32_t code, enum ink ink) {
    struct spot *spot = spot_at(canvas, y, x);
    if (spot)
        *spot = (struct spot){{code}, ink};
}

static void add_accent(struct canvas *canvas, const struct strip *strip, uint32_t code) {
    struct spot *spot = spot_at(canvas, strip->y, strip->x - 1);
    if (spot && !spot->codes[0])
        spot = spot_at(canvas, strip->y, strip->x - 2);
    for (size_t i = 1; spot && i < SPOT_CODES; i++)
        if (!spot->codes[i]) {
            spot->codes[i] = code;
            return;
        }
}

int canvas_measure(const struct canvas *canvas, const char *text) {
    int width = 0;
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = next_glyph(canvas, text);
        width += glyph.width;
    }
    return width;
}

size_t canvas_wrap(const struct canvas *canvas, const char *text, int width) {
    size_t at = 0, word_end = 0;
    for (int used = 0; text[at];) {
        if (strchr(" (", text[at]) && used > width / 3 && at && text[at - 1] != ' ')
            word_end = at;
        struct glyph glyph = next_glyph(canvas, text + at);
        if ((used += glyph.width) > width && at)
            return word_end ? word_end : at;
        at += glyph.bytes;
    }
    return at;
}

/* Writes as much as fits in the strip with `spare` columns left over. */
static void put_start(struct canvas *canvas, struct strip *strip, const char *text, int spare,
                      enum ink ink) {
    for (struct glyph glyph; *text; text += glyph.bytes) {
        glyph = next_glyph(canvas, text);
        if (glyph.width > strip->width - spare)
            return;
        if (!glyph.width)
            add_accent(canvas, strip, glyph.code);
        for (int i = 0; i < glyph.width; i++, strip->width--)
            set_spot(canvas, strip->y, strip->x++,
                     glyph.stand_in[0] ? (uint32_t)glyph.stand_in[i]
                     : i               ? 0
                                       : glyph.code,
                     ink);
    }
}

void canvas_put(struct canvas *canvas, struct strip *strip, const char *text, enum ink ink) {
    bool is_cut = canvas_measure(canvas, text) > strip->width;
    put_start(canvas, strip, text, is_cut ? canvas_measure(canvas, "…") : 0, ink);
    if (is_cut)
        put_start(canvas, strip, "…", 0, ink);
}

void canvas_put_right(struct canvas *canvas, struct strip *strip, const char *text, enum ink ink) {
    int width = (int)clamp(canvas_measure(canvas, text), 0, strip->width);
    strip->width -= width;
    canvas_put(canvas, &(struct strip){strip->y, strip->x + strip->width, width}, text, ink);
}

/* Cuts packages to their first letters, from the left, until `excess` columns are saved. */
static void abbreviate(char *name, int excess) {
    char *out = name;
    for (const char *in = name; *in;) {
        size_t word = strcspn(in, ". (");
        bool is_package = in[word] == '.' && word > 1 && in[0] >= 'a' && in[0] <= 'z' &&
                          strspn(in, "abcdefghijklmnopqrstuvwxyz0123456789_") == word;
        if (is_package && excess > 0) {
            *out++ = in[0];
            excess -= (int)word - 1;
            in += word;
            continue;
        }
        size_t kept = word + (in[word] != '\0');
        memmove(out, in, kept);
        out += kept;
        in += kept;
    }
    *out = '\0';
}

/* "Cart.total(Cart.java:3)" becomes "Cart.total:3". */
static void drop_file_name(char *frame) {
    char *start = strrchr(frame, '('), *line = start ? strrchr(start, ':') : NULL;
    size_t digits = line ? strspn(line + 1, "0123456789") : 0;
    if (digits && strcmp(line + 1 + digits, ")") == 0) {
        memmove(start, line, digits + 1);
        start[digits + 1] = '\0';
    }
}

/* What is left of a name without its first `excess` columns, or the stumps of its packages. */
static const char *end_of(const struct canvas *canvas, const char *name, int excess) {
    for (struct glyph glyph; *name && excess > 0; name += glyph.bytes) {
        glyph = next_glyph(canvas, name);
        excess -= glyph.width;
    }
    while (name[0] == '.' || (name[0] && name[1] == '.' && name[-1] == '.'))
        name++;
    return name;
}

static void put_shortened(struct canvas *canvas, struct strip *strip, const char *name,
                          enum ink ink) {
    enum { LEAST_WITH_HEAD = 48 };
    int width = canvas_measure(canvas, name);
    AUTO_FREE char *shorter = width > strip->width ? strdup(name) : NULL;
    if (shorter) {
        abbreviate(shorter, width - strip->width);
        if (canvas_measure(canvas, shorter) > strip->width)
            drop_file_name(shorter);
        name = shorter;
        width = canvas_measure(canvas, name);
    }
    if (width > strip->width) {
        int head = strip->width < LEAST_WITH_HEAD ? 0 : strip->width / 4;
        put_start(canvas, strip, name, strip->width - head, ink);
        put_start(canvas, strip, "…", 0, ink);
        name = end_of(canvas, name, width - strip->width);
    }
    put_start(canvas, strip, name, 0, ink);
}

void canvas_put_name(struct canvas *canvas, struct strip *strip, const char *name, enum ink ink) {
    enum { LEAST_REMARK = 12 };
    const char *remark = strstr(name, " (");
    AUTO_FREE char *start =
        remark && !strstr(remark, "→") ? strndup(name, (size_t)(remark - name)) : NULL;
    if (start)
        abbreviate(start, canvas_measure(canvas, name) - strip->width);
    put_shortened(canvas, strip, start ? start : name, ink);
    if (start && (strip->width >= LEAST_REMARK || strip->width >= canvas_measure(canvas, remark)))
        canvas_put(canvas, strip, remark, ink);
}

/* The seven characters after the full block are each an eighth narrower. */
void canvas_bar(struct canvas *canvas, struct strip strip, double share) {
    int64_t eighths = (int64_t)(share * strip.width * 8 + 0.5);
    for (int i = 0; i < strip.width && eighths > 0; i++, eighths -= 8) {
        uint32_t block = FULL_BLOCK + 8 - (uint32_t)clamp(eighths, 1, 8),
                 ascii = eighths >= 4 ? '#' : '.';
        set_spot(canvas, strip.y, strip.x + i, canvas->is_ascii ? ascii : block, INK_BAR);
    }
}

void canvas_rule(struct canvas *canvas, struct strip strip) {
    for (int i = 0; i < strip.width; i++)
        set_spot(canvas, strip.y, strip.x + i, canvas->is_ascii ? '-' : RULE, INK_FAINT);
}

void canvas_paint(struct canvas *canvas, struct strip strip, enum ink ink) {
    for (int i = 0; i < strip.width; i++) {
        struct spot *spot = spot_at(canvas, strip.y, strip.x + i);
        if (spot && spot->ink != INK_BAR) /* an inverted bar would show the rest */
            spot->ink = ink;
    }
}
