#include "format/extension.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 32000 }; /* with one more row, still below the 64 KiB of a real symbol */

static void write_escaped(struct writer *text, const char *value) {
    for (size_t i = 0; value[i] && i < EXTENSION_MAX_TEXT; i++) {
        uint8_t byte = (uint8_t)value[i];
        if (byte <= ' ' || byte > '~' || strchr("%,;", byte))
            writer_printf(text, "%%%02X", byte);
        else
            writer_bytes(text, &byte, 1);
    }
}

static void start_row(struct extension_lines *lines, const char *kind) {
    byte_vec *bytes = &lines->text.bytes;
    if (bytes->count && strcmp(lines->kind, kind) == 0 &&
        bytes->count - lines->line_start < LINE_BYTES) {
        bytes->count--; /* the newline */
        return;
    }
    lines->kind = kind;
    lines->line_start = bytes->count;
    writer_printf(&lines->text, EXTENSION_MAGIC "%d %s", EXTENSION_VERSION, kind);
}

void extension_row(struct extension_lines *lines, const char *kind, const char *types, ...) {
    if (error_is_set(&lines->text.error))
        return;
    start_row(lines, kind);
    va_list args;
    va_start(args, types);
    for (const char *type = types; *type; type++) {
        writer_bytes(&lines->text, type == types ? ";" : ",", 1);
        if (*type == 's')
            write_escaped(&lines->text, va_arg(args, const char *));
        else if (*type == 'l')
            writer_printf(&lines->text, "%" PRIu64, va_arg(args, uint64_t));
        else
            writer_printf(&lines->text, "%u", va_arg(args, unsigned));
    }
    va_end(args);
    writer_bytes(&lines->text, "\n", 1);
}

void extension_lines_free(struct extension_lines *lines) {
    writer_free(&lines->text);
}

bool extension_open(struct extension_reader *reader, char *line) {
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, EXTENSION_MAGIC "%d ", EXTENSION_VERSION);
    if (strncmp(line, prefix, (size_t)length) != 0)
        return false;
    reader->rest = line + length;
    reader->kind = strsep(&reader->rest, ";");
    return true;
}

static char *unescape(char *field) {
    char *out = field;
    for (const char *in = field; *in; in++) {
        bool is_escape = in[0] == '%' && isxdigit((uint8_t)in[1]) && isxdigit((uint8_t)in[2]);
        *out++ = (char)(is_escape ? strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : in[0]);
        in += is_escape ? 2 : 0;
    }
    *out = '\0';
    return field;
}

bool extension_next_row(struct extension_reader *reader) {
    char *row = strsep(&reader->rest, ";");
    for (reader->field_count = 0; row && reader->field_count < EXTENSION_MAX_FIELDS;)
        reader->fields[reader->field_count++] = unescape(strsep(&row, ","));
    return reader->field_count > 0;
}
