#include "base/terminal.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

/* One character: its bytes in the text, and how it is shown. */
struct glyph {
    size_t bytes;
    int width;
    char escape[16]; /* empty if it stands for itself */
};

void terminal_init(void) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* the output is UTF-8 whatever the environment says */
}

bool terminal_obeys(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static struct glyph next_glyph(const char *text) {
    struct glyph glyph = {.bytes = 1};
    mbstate_t state = {0};
    wchar_t code = 0;
    size_t bytes = mbrtowc(&code, text, strnlen(text, 4), &state);
    if (bytes > 4) {
        glyph.width = snprintf(glyph.escape, sizeof glyph.escape, "\\x%02X", (uint8_t)text[0]);
        return glyph;
    }
    glyph.bytes = bytes;
    if (terminal_obeys((uint32_t)code))
        glyph.width = snprintf(glyph.escape, sizeof glyph.escape, "\\u%04X", (unsigned)code);
    else
        glyph.width = wcwidth(code) < 0 ? 1 : wcwidth(code);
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
