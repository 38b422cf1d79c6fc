#include "base/terminal.h"

#include <string.h>
#include <utf8proc.h>

/* One character: its bytes in the text, and how it is shown. */
struct glyph {
    size_t bytes;
    int width;
    char escape[16]; /* empty if it stands for itself */
};

bool terminal_obeys(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static struct glyph next_glyph(const char *text) {
    int32_t code;
    ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)text, (ptrdiff_t)strnlen(text, 4), &code);
    struct glyph glyph = {.bytes = bytes < 0 ? 1 : (size_t)bytes};
    if (bytes < 0)
        glyph.width = snprintf(glyph.escape, sizeof glyph.escape, "\\x%02X", (uint8_t)text[0]);
    else if (terminal_obeys((uint32_t)code))
        glyph.width = snprintf(glyph.escape, sizeof glyph.escape, "\\u%04X", (unsigned)code);
    else
        glyph.width = utf8proc_charwidth(code);
    return glyph;
}

/* Prints the glyphs that lie wholly between two columns, and returns their width. */
static int print_columns(FILE *file, const char *text, int from, int to) {
    int printed = 0;
    for (int column = 0; *text;) {
        struct glyph glyph = next_glyph(text);
        if (column >= from && glyph.width <= to - column) {
            printed += glyph.width;
            if (file && glyph.escape[0])
                fputs(glyph.escape, file);
            else if (file)
                fwrite(text, 1, glyph.bytes, file);
        }
        column += glyph.width;
        text += glyph.bytes;
    }
    return printed;
}

void terminal_print(FILE *file, const char *text) {
    print_columns(file, text, 0, INT32_MAX);
}

int terminal_width(const char *text) {
    return print_columns(NULL, text, 0, INT32_MAX);
}

int terminal_print_within(FILE *file, const char *text, int width) {
    int full = terminal_width(text);
    if (full <= width || width < 1)
        return print_columns(file, text, 0, width);
    int head = (width - 1) / 3, tail = width - 1 - head; /* a name's end says most */
    int printed = print_columns(file, text, 0, head);
    fputs("…", file);
    return printed + 1 + print_columns(file, text, full - tail, full);
}
