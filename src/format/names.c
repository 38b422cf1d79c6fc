#include "format/names.h"

#include <string.h>

#include "format/tags.h"

enum { REPLACEMENT = 0xFFFD, MAX_BYTES_PER_INPUT_BYTE = 3 };

struct chars {
    const uint8_t *at, *end;
};
/* Takes one UTF-16 unit, or a whole supplementary character. There is at least one byte. */
typedef uint32_t next_fn(struct chars *chars);

static uint32_t next_latin1(struct chars *chars) {
    return *chars->at++;
}

static uint32_t next_utf16_big(struct chars *chars) {
    uint32_t high = *chars->at++;
    return chars->at < chars->end ? high << 8 | *chars->at++ : REPLACEMENT;
}

static uint32_t next_utf16_little(struct chars *chars) {
    uint32_t low = *chars->at++;
    return chars->at < chars->end ? (uint32_t)*chars->at++ << 8 | low : REPLACEMENT;
}

static uint32_t next_utf8(struct chars *chars) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = *chars->at++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC0 || lead > 0xF4)
        return REPLACEMENT;
    unsigned more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t code = lead & (0x3Fu >> more);
    for (unsigned i = 0; i < more; i++) {
        if (chars->at == chars->end || (*chars->at & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (*chars->at++ & 0x3Fu);
    }
    return code < smallest[more] || code > 0x10FFFF ? REPLACEMENT : code;
}

static uint32_t next_character(struct chars *chars, next_fn *next) {
    uint32_t code = next(chars);
    if (code >= 0xD800 && code < 0xDC00 && chars->at < chars->end) {
        struct chars ahead = *chars;
        uint32_t low = next(&ahead);
        if (low >= 0xDC00 && low < 0xE000) {
            *chars = ahead;
            return 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        }
    }
    return code == 0 || (code >= 0xD800 && code < 0xE000) ? REPLACEMENT : code;
}

static char *put_utf8(char *out, uint32_t code) {
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80;
    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

static char *decode(const uint8_t *bytes, size_t count, next_fn *next, struct error *err) {
    char *text = allocate(count * MAX_BYTES_PER_INPUT_BYTE + 1, err);
    if (!text || count == 0)
        return text;
    struct chars chars = {bytes, bytes + count};
    for (char *out = text; chars.at < chars.end;)
        out = put_utf8(out, next_character(&chars, next));
    return text;
}

char *text_from_utf8(const uint8_t *bytes, size_t count, struct error *err) {
    return decode(bytes, count, next_utf8, err);
}

char *text_from_chars(const uint8_t *bytes, size_t count, enum char_encoding encoding,
                      struct error *err) {
    static next_fn *const decoders[] = {
        [LATIN1] = next_latin1, [UTF16_BIG] = next_utf16_big, [UTF16_LITTLE] = next_utf16_little};
    return decode(bytes, count, decoders[encoding], err);
}

const char *type_name(unsigned type) {
    static const char *const names[TYPE_LIMIT] = {NULL,      NULL,    "object", NULL,
                                                  "boolean", "char",  "float",  "double",
                                                  "byte",    "short", "int",    "long"};
    return type < TYPE_LIMIT ? names[type] : NULL;
}

uint8_t type_of_letter(char letter) {
    static const char letters[] = "ZCFDBSIJ"; /* in the order of enum value_type */
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (found)
        return (uint8_t)(TYPE_BOOLEAN + (found - letters));
    return letter == 'L' || letter == '[' ? TYPE_OBJECT : 0;
}

/* The element of an array descriptor, or NULL if it is malformed. */
static const char *element_name(const char *descriptor, size_t *length) {
    *length = strlen(descriptor);
    if (*length > 2 && descriptor[0] == 'L' && descriptor[*length - 1] == ';') {
        *length -= 2;
        return descriptor + 1;
    }
    uint8_t type = *length == 1 ? type_of_letter(descriptor[0]) : 0;
    const char *name = type == TYPE_OBJECT ? NULL : type_name(type);
    *length = name ? strlen(name) : 0;
    return name;
}

char *class_name_to_source(const char *name, struct error *err) {
    size_t dimensions = strspn(name, "["), length = 0;
    const char *element = dimensions ? element_name(name + dimensions, &length) : NULL;
    if (!element) {
        element = name;
        length = strlen(name);
        dimensions = 0;
    }
    char *source = allocate(length + 2 * dimensions + 1, err);
    if (!source)
        return NULL;
    for (size_t i = 0; i < length; i++)
        source[i] =
            (char)(element[i] == '/' && strncmp(element + i, "/0x", 3) != 0 ? '.' : element[i]);
    for (size_t i = 0; i < 2 * dimensions; i++)
        source[length + i] = "[]"[i % 2];
    /* Class.getName(), stack traces and jcmd all spell a hidden class "Name/0x…". */
    char *suffix = strstr(source, "+0x");
    if (suffix)
        *suffix = '/';
    return source;
}

uint8_t type_named(const char *name) {
    for (unsigned type = 0; type < TYPE_LIMIT; type++)
        if (type_name(type) && strcmp(type_name(type), name) == 0)
            return (uint8_t)type;
    return 0;
}

static bool is_bracketed(const char *text) {
    return text[0] == '<' && text[strlen(text) - 1] == '>';
}

bool method_name_is_valid(const char *name) {
    return is_bracketed(name) || (name[0] && !strpbrk(name, ".;[/<>") && !strstr(name, "\uFFFD"));
}

/* NULL unless a field's type starts there. */
static const char *after_type(const char *at) {
    at += strspn(at, "[");
    if (*at != 'L')
        return type_of_letter(*at) ? at + 1 : NULL;
    size_t length = strcspn(at, ";[()");
    return length > 1 && at[length] == ';' ? at + length + 1 : NULL;
}

bool descriptor_is_valid(const char *descriptor) {
    if (descriptor[0] != '(') /* GraalVM writes an empty one for every method */
        return !descriptor[0] || is_bracketed(descriptor);
    const char *at = descriptor + 1;
    while (at && *at != ')')
        at = after_type(at);
    if (at)
        at = at[1] == 'V' ? at + 2 : after_type(at + 1);
    return at && !*at;
}

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Generators follow these words with a counter or a hash, which starts with one of `first` and goes
 * on with `rest`. */
static const struct generated {
    const char *words, *first, *rest;
} generated[] = {
    {"$Proxy", DIGITS, DIGITS},
    {"jdk.proxy", DIGITS, DIGITS},
    {"MethodAccessor", DIGITS, DIGITS},
    {"ConstructorAccessor", DIGITS, DIGITS},
    {"CGLIB$$", DIGITS "abcdef", DIGITS "abcdef_"},
    {"ByGuice$$", DIGITS "abcdef", DIGITS "abcdef"},
    {"_$$_jvst", DIGITS "abcdef", DIGITS "abcdef_"},
    {"$HibernateProxy$", DIGITS LETTERS, DIGITS LETTERS},
    {"$ByteBuddy$", DIGITS LETTERS, DIGITS LETTERS},
    {"$MockitoMock$", DIGITS LETTERS, DIGITS LETTERS},
    {"$auxiliary$", DIGITS LETTERS, DIGITS LETTERS},
};

static bool ends_with(const char *start, const char *end, const char *words) {
    size_t length = strlen(words);
    return (size_t)(end - start) >= length && memcmp(end - length, words, length) == 0;
}

/* Groovy's scripts are classes in no package. */
static bool ends_with_script(const char *start, const char *end) {
    const size_t length = strlen("Script");
    return (ends_with(start, end, "Script") || ends_with(start, end, "script")) &&
           (end - length == start || *(end - length - 1) == ' ');
}

/* How much of the name, from `at` on, changes from run to run. JDK 8 has "$12.345" for "$12/0x…".
 */
static size_t changing_length(const char *name, const char *at) {
    const char *end = at;
    if (strncmp(at, "/0x", 3) == 0 || (strchr("$./", *at) && ends_with(name, at, "$$Lambda")))
        while (*end && strchr("$./", *end) && end[1] >= '0' && end[1] <= '9')
            end += 1 + strspn(end + 1, DIGITS "abcdefx");
    if (end > at || at == name || !(strchr(DIGITS, *at) || at[-1] == '$' || at[-1] == 't'))
        return (size_t)(end - at);
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        if (strchr(generated[i].first, *at) && ends_with(name, at, generated[i].words))
            return strspn(at, generated[i].rest);
    return ends_with_script(name, at) ? strspn(at, DIGITS) : 0;
}

char *stable_name(const char *name, struct error *err) {
    char *stable = allocate(strlen(name) + 1, err), *out = stable;
    for (const char *at = name; stable && *at;) {
        size_t changing = changing_length(name, at);
        if (!changing)
            *out++ = *at;
        at += changing ? changing : 1;
    }
    return stable;
}
