#include "parse/input/sniff.h"

#include <ctype.h>
#include <string.h>

#include "format/tags.h"
#include "parse/binary/dalvik.h"
#include "parse/text/line.h"

enum { MAX_LEADING_BYTES = 1 << 20, LONGEST_SIGN = 300 };

/* The length of the start that could be text. Every container has a control byte early on. */
static size_t text_length(struct reader *reader) {
    size_t length = 0;
    while (length < MAX_LEADING_BYTES && reader_need(reader, length + 1)) {
        uint8_t byte = reader->pos[length];
        if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\x1B'))
            break;
        length++;
    }
    return length;
}

typedef bool line_test(const char *line);

/* The offset of the first line that passes, or SIZE_MAX. */
static size_t find_line(struct reader *reader, line_test *passes) {
    size_t length = text_length(reader);
    const char *text = (const char *)reader->pos;
    for (size_t at = 0, end; at < length; at = end + 1) {
        for (end = at; end < length && text[end] != '\n' && text[end] != '\r';)
            end++;
        char line[LONGEST_SIGN];
        size_t size = min_u64(end - at, sizeof line - 1);
        memcpy(line, text + at, size);
        line[size] = '\0';
        if (passes(line_trim(line, size)))
            return at;
    }
    return SIZE_MAX;
}

static bool is_header(const char *line) {
    return take(&line, HPROF_MAGIC) && (!line[0] || (line[0] >= '0' && line[0] <= '9'));
}

/* Dalvik's profiler and cpu=old write no header, and people cut it off. */
static bool opens_section(const char *line) {
    return line_opens_section(line) || take(&line, "THREAD START (obj=");
}

static bool starts_with(struct reader *reader, const char *magic, size_t length) {
    return reader_need(reader, length) && memcmp(reader->pos, magic, length) == 0;
}

/* Only a text header goes on after its version. */
static bool is_text_header(struct reader *reader, size_t start) {
    reader_need(reader, start + 32);
    for (size_t at = start; at < start + 32 && at < reader_available(reader); at++)
        if (reader->pos[at] == ',' || reader->pos[at] == '\0')
            return reader->pos[at] == ',';
    return false;
}

enum file_kind sniff_dump(struct reader *reader, size_t *start) {
    *start =
        starts_with(reader, HPROF_MAGIC, strlen(HPROF_MAGIC)) ? 0 : find_line(reader, is_header);
    if (*start != SIZE_MAX)
        return is_text_header(reader, *start) || reader->pos[*start] != 'J' ? FILE_TEXT
                                                                            : FILE_BINARY;
    *start = find_line(reader, opens_section);
    if (*start != SIZE_MAX)
        return FILE_TEXT;
    *start = 0;
    return dalvik_is_snapshot(reader) ? FILE_DALVIK_SNAPSHOT : FILE_OTHER;
}

bool sniff_is_dump(struct reader *reader) {
    size_t start;
    return sniff_dump(reader, &start) != FILE_OTHER;
}

static bool maps_class(const char *line) {
    const char *arrow = strstr(line, " -> ");
    return arrow && arrow == strchr(line, ' ') && line[strlen(line) - 1] == ':';
}

bool sniff_is_mapping(struct reader *reader) {
    return find_line(reader, maps_class) != SIZE_MAX;
}

static bool is_of_thread_dump(const char *line) {
    return take(&line, "Full thread dump ") || take(&line, "java.lang.Thread.State: ") ||
           take(&line, "DALVIK THREADS") || take(&line, "0SECTION ") ||
           take(&line, "\"threadDump\"");
}

static bool is_of_histogram(const char *line) {
    return strstr(line, "#instances") && strstr(line, "#bytes");
}

static bool has_header_further_on(const char *line) {
    return strstr(line, HPROF_MAGIC "1.0") != NULL;
}

static bool is_markup(struct reader *reader) {
    size_t at = starts_with(reader, "\xEF\xBB\xBF", 3) ? 3 : 0;
    while (at < LONGEST_SIGN && reader_need(reader, at + 1) && isspace(reader->pos[at]))
        at++;
    return reader_need(reader, at + 1) && reader->pos[at] == '<';
}

#define MAGIC(text) text, sizeof(text) - 1
#define BASE64 "it is in base64; base64 -d decodes it"

/* With a byte order mark, or else with a zero beside each of its first letters. */
static bool is_utf16(struct reader *reader) {
    enum { BYTES = 16 };
    if (starts_with(reader, MAGIC("\xFF\xFE")) || starts_with(reader, MAGIC("\xFE\xFF")))
        return true;
    if (!reader_need(reader, BYTES))
        return false;
    size_t letter = reader->pos[0] == 0, at = 0;
    while (at < BYTES && isprint(reader->pos[at + letter]) && !reader->pos[at + 1 - letter])
        at += 2;
    return at == BYTES;
}

const char *sniff_other_than_mapping(struct reader *reader) {
    return is_utf16(reader)
               ? "it is UTF-16 text, as PowerShell's > makes; convert it with iconv -f UTF-16 -t UTF-8"
               : NULL;
}

const char *sniff_other(struct reader *reader) {
    static const struct {
        const char *magic;
        size_t length;
        const char *description;
    } kinds[] = {
        {MAGIC("FLR\0"), "it is a JFR recording, which the jfr tool and JDK Mission Control read"},
        {MAGIC("\0\x12portable heap dump"),
         "it is a PHD heap dump from OpenJ9, which Eclipse MAT reads with IBM's DTFJ plug-in"},
        {MAGIC("*version"), "it is an Android method trace, which Android Studio reads"},
        {MAGIC("SQLite format 3"), "it is an SQLite database"},
        {MAGIC("version https://git-lfs"),
         "it is a Git LFS pointer; git lfs pull fetches the file"},
        {MAGIC("SkFWQSBQUk9GSUxF"), BASE64},
        {MAGIC("H4sI"), BASE64},
        {MAGIC("\0\0\0\0\0\0\0\0"), "it starts with zeros, so if it was one, its header is lost"},
        {MAGIC("PK"), "the zip archive holds none"},
        {MAGIC("7z\xBC\xAF"), "it is a 7z archive, which must be unpacked first"},
        {MAGIC("Rar!"), "it is a RAR archive, which must be unpacked first"},
    };
    enum { ELF_TYPE = 16, ELF_CORE = 4 };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(reader, kinds[i].magic, kinds[i].length))
            return kinds[i].description;
    if (starts_with(reader, MAGIC("\177ELF")) && reader_need(reader, ELF_TYPE + 2) &&
        (reader->pos[ELF_TYPE] | reader->pos[ELF_TYPE + 1]) == ELF_CORE)
        return "it is a core dump; jhsdb jmap --binaryheap --exe JAVA --core FILE makes an hprof file of it";
    if (is_utf16(reader))
        return "it is UTF-16 text, as PowerShell's > makes; copy the file itself, or convert a text profile with iconv -f UTF-16";
    if (is_markup(reader))
        return "it looks like HTML or XML, such as a download's error page";
    if (find_line(reader, has_header_further_on) != SIZE_MAX)
        return "its header has text in front, such as a mail's > or a log's time; cut that off each line";
    if (!reader_need(reader, strlen(HPROF_MAGIC)) && reader_available(reader) &&
        memcmp(reader->pos, HPROF_MAGIC, reader_available(reader)) == 0)
        return "it is cut short inside the header";
    if (find_line(reader, is_of_thread_dump) != SIZE_MAX)
        return "it is a thread dump, which any text editor reads; jcmd PID GC.heap_dump makes a heap dump";
    if (find_line(reader, is_of_histogram) != SIZE_MAX)
        return "it is a class histogram in plain text; jcmd PID GC.heap_dump makes a heap dump";
    return NULL;
}
