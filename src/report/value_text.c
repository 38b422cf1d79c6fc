#include "report/value_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/units.h"
#include "format/writer.h"
#include "objects/collections.h"

enum {
    MAX_PIECES = 4,
    MAX_DEPTH = 4,
    MAX_WORDS = 64, /* of a big number */
    MAX_ZEROS = 20, /* after a decimal point */
    SUMMARY_FIELDS = 6,
    SUMMARY_CHARS = 40,
};

struct printer {
    struct objects *objects;
    uint32_t max_chars;
    int depth;
    struct writer out;
};

#define PUT(...) writer_printf(&printer->out, __VA_ARGS__)

static bool put_value(struct printer *printer, struct value value);

/* With the fewest digits that give the same number back. */
static void put_real(struct printer *printer, double real, bool is_single) {
    char text[40];
    if (!isfinite(real)) {
        PUT("%s", isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (is_single ? strtof(text, NULL) == (float)real : strtod(text, NULL) == real)
            break;
    }
    PUT("%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void put_primitive(struct printer *printer, struct value value) {
    if (value.type == TYPE_BOOLEAN) {
        PUT("%s", value.bits ? "true" : "false");
    } else if (value.type == TYPE_CHAR) {
        const uint8_t bytes[] = {(uint8_t)(value.bits >> 8), (uint8_t)value.bits};
        AUTO_FREE char *text = text_from_chars(bytes, 2, UTF16_BIG, &printer->out.error);
        if (text && value.bits && (value.bits < 0xD800 || value.bits > 0xDFFF))
            PUT("%s", text);
        else
            PUT("\\u%04x", (unsigned)value.bits);
    } else if (value.type == TYPE_FLOAT || value.type == TYPE_DOUBLE) {
        put_real(printer, primitive_for_sql(value).real, value.type == TYPE_FLOAT);
    } else {
        PUT("%" PRId64, value_as_integer(value));
    }
}

static bool put_string(struct printer *printer, uint32_t node) {
    AUTO_FREE char *text = string_of(printer->objects, node, printer->max_chars + 1);
    size_t end = 0;
    uint64_t chars = 0; /* as Java counts them, so two for a character of four bytes */
    for (; text && text[end]; end++) {
        uint8_t byte = (uint8_t)text[end];
        chars += byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80;
        if (chars > printer->max_chars)
            break;
    }
    if (text)
        PUT("%.*s%s", (int)end, text, text[end] ? "…" : "");
    return text != NULL;
}

/* In groups of three digits. */
static void put_fraction(struct printer *printer, int64_t nanos) {
    int digits = 9;
    for (; nanos && nanos % 1000 == 0; nanos /= 1000)
        digits -= 3;
    if (nanos)
        PUT(".%0*" PRId64, digits, nanos);
}

static bool put_instant(struct printer *printer, int64_t seconds, int64_t nanos) {
    struct tm at;
    if (!gmtime_r(&(time_t){seconds}, &at))
        return false;
    PUT("%04lld-%02d-%02dT%02d:%02d:%02d", at.tm_year + 1900LL, at.tm_mon + 1, at.tm_mday,
        at.tm_hour, at.tm_min, at.tm_sec);
    put_fraction(printer, nanos);
    PUT("Z");
    return true;
}

/* Such as "1h 30m 0.500s". The nanoseconds count forward, also from negative seconds. */
static void put_duration(struct printer *printer, int64_t signed_seconds, int64_t nanos) {
    uint64_t seconds = (uint64_t)signed_seconds;
    if (signed_seconds < 0) {
        PUT("-");
        seconds = 0 - seconds - (nanos != 0);
        nanos = nanos ? 1000000000 - (int32_t)nanos : 0;
    }
    uint64_t hours = seconds / 3600, minutes = seconds / 60 % 60;
    if (hours)
        PUT("%" PRIu64 "h", hours);
    if (minutes)
        PUT("%s%" PRIu64 "m", hours ? " " : "", minutes);
    if (seconds % 60 || nanos || !seconds) {
        PUT("%s%" PRIu64, hours || minutes ? " " : "", seconds % 60);
        put_fraction(printer, nanos);
        PUT("s");
    }
}

/* Divides `words`, which have the highest first, by ten until nothing is left. The digits go before
 * `end`, and the result is the first. */
static char *digits_of(uint32_t *words, uint32_t count, char *end) {
    for (bool has_more = true; has_more;) {
        uint64_t rest = 0;
        has_more = false;
        for (uint32_t i = 0; i < count; i++) {
            rest = rest << 32 | words[i];
            words[i] = (uint32_t)(rest / 10);
            rest %= 10;
            has_more |= words[i] != 0;
        }
        *--end = (char)('0' + rest);
    }
    return end;
}

/* The pieces are a sign, its words, a scale, and a long that stands in for the first two. */
static bool put_decimal(struct printer *printer, const struct value *pieces) {
    struct array array = array_of(printer->objects, pieces[1].node);
    int64_t small = integer_or(pieces[3], INT64_MIN), scale = (int32_t)pieces[2].bits;
    bool is_small = small != INT64_MIN;
    if (!is_small && (!array.type || array.length > MAX_WORDS))
        return false;
    uint64_t size = small < 0 ? 0 - (uint64_t)small : (uint64_t)small;
    uint32_t words[MAX_WORDS] = {(uint32_t)(size >> 32), (uint32_t)size};
    for (uint32_t i = 0; !is_small && i < array.length; i++)
        words[i] = (uint32_t)array_element(printer->objects, array, i).bits;
    char buffer[MAX_WORDS * 10 + MAX_ZEROS + 2] = "", *end = buffer + sizeof buffer - 1,
                                             *digits =
                                                 digits_of(words, is_small ? 2 : array.length, end);
    PUT("%s", (is_small ? small : value_as_integer(pieces[0])) < 0 ? "-" : "");
    if (scale < 0 || scale > end - digits + MAX_ZEROS) {
        PUT("%sE%+" PRId64, digits, -scale);
        return true;
    }
    while (end - digits <= scale)
        *--digits = '0';
    PUT("%.*s%s%s", (int)(end - digits - scale), digits, scale ? "." : "", end - scale);
    return true;
}

/* The pieces are a date, a time, an offset and a zone, which may be the offset again. */
static bool put_date_time(struct printer *printer, const struct value *pieces) {
    bool is_whole = put_value(printer, pieces[0]);
    PUT("T");
    is_whole &= put_value(printer, pieces[1]);
    if (pieces[2].node)
        is_whole &= put_value(printer, pieces[2]);
    if (pieces[3].node && pieces[3].node != pieces[2].node) {
        PUT("[");
        is_whole &= put_value(printer, pieces[3]);
        PUT("]");
    }
    return is_whole;
}

/* The pieces are a number, an array of cells, and the field of a cell that adds to it. */
static void put_sum(struct printer *printer, const struct value *pieces, const char *field) {
    struct objects *objects = printer->objects;
    uint64_t sum = pieces[0].bits;
    for (struct span span = references_from(objects, pieces[1].node);
         field && span.next < span.end && objects_ok(objects); span.next++)
        sum += value_at(objects, reference_target(objects, span.next), field).bits;
    PUT("%" PRId64, (int64_t)sum);
}

static bool put_printable(struct printer *printer, uint32_t node, const struct rule *rule) {
    struct value pieces[MAX_PIECES];
    int64_t n[MAX_PIECES];
    for (size_t i = 0; i < MAX_PIECES; i++) {
        pieces[i] = role_value_at(printer->objects, node, ROLE_PRINTABLE,
                                  word_at(rule->fields[FIELD_PIECES], i));
        n[i] = value_as_integer(pieces[i]);
    }
    if (!pieces[0].type && !pieces[3].type)
        return false;
    int64_t millis = (n[0] % 1000 + 1000) % 1000;
    uint64_t high = pieces[0].bits, low = pieces[1].bits;
    switch (rule->decoder) {
    case DECODER_FLAG:
        return put_value(printer, (struct value){TYPE_BOOLEAN, pieces[0].bits});
    case DECODER_MILLIS:
        return put_instant(printer, n[0] / 1000 - (n[0] % 1000 < 0),
                           millis * 1000000 + (int32_t)n[1]);
    case DECODER_INSTANT:
        return put_instant(printer, n[0], n[1]);
    case DECODER_DATE_TIME:
        return put_date_time(printer, pieces);
    case DECODER_DECIMAL:
        return put_decimal(printer, pieces);
    case DECODER_SUM:
        put_sum(printer, pieces, word_at(rule->fields[FIELD_PIECES], 2));
        return true;
    case DECODER_DURATION:
        put_duration(printer, n[0], (uint32_t)n[1] % 1000000000);
        return true;
    case DECODER_DATE:
        PUT("%04" PRId64 "-%02" PRId64 "-%02" PRId64, n[0], n[1], n[2]);
        return true;
    case DECODER_TIME:
        PUT("%02" PRId64 ":%02" PRId64 ":%02" PRId64, n[0], n[1], n[2]);
        put_fraction(printer, n[3]);
        return true;
    case DECODER_UUID:
        PUT("%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
            high >> 16 & 0xFFFF, high & 0xFFFF, low >> 48, low & 0xFFFFFFFFFFFF);
        return true;
    default:
        return put_value(printer, pieces[0]);
    }
}

/* Every tail of an immutable list is a list too, and to count them all would take quadratic time.
 */
static bool put_size(struct printer *printer, uint32_t node) {
    struct objects *objects = printer->objects;
    const struct object_class *cls = class_of(objects, node);
    const struct rule *rule = rule_of(objects, node, ROLE_COLLECTION);
    if (!cls->is_array && !collection_is_readable(objects, node))
        return false;
    if (rule && rule->decoder == DECODER_OWN_CHAIN &&
        class_of(objects, path_parent_of(objects, node)) == cls) {
        PUT("the rest of a list");
        return true;
    }
    uint64_t size = cls->is_array ? array_of(objects, node).length : collection_size(objects, node);
    PUT("%s item%s", units_count((int64_t)size).text, size == 1 ? "" : "s");
    return true;
}

static bool put_object(struct printer *printer, uint32_t node) {
    struct objects *objects = printer->objects;
    const struct object_class *described = class_described_by(objects, node);
    const struct rule *printable = rule_of(objects, node, ROLE_PRINTABLE);
    if (!node || described) {
        PUT("%s", described ? described->name : "null");
        return true;
    }
    if (printable)
        return put_printable(printer, node, printable);
    if (rule_of(objects, node, ROLE_BOX))
        return put_value(printer, role_value(objects, node, ROLE_BOX, FIELD_VALUE));
    return put_string(printer, node) || put_size(printer, node);
}

/* False, with nothing written, if it has no text. */
static bool put_value(struct printer *printer, struct value value) {
    size_t start = printer->out.bytes.count;
    if (value.type > TYPE_OBJECT) {
        put_primitive(printer, value);
        return true;
    }
    bool has_text = ++printer->depth <= MAX_DEPTH && value.type && put_object(printer, value.node);
    printer->depth--;
    printer->out.bytes.count = has_text ? printer->out.bytes.count : start;
    return has_text;
}

static json_t *finish(struct printer *printer, bool has_text) {
    const byte_vec *bytes = &printer->out.bytes;
    json_t *text = has_text && error_forward(&printer->objects->error, &printer->out.error)
                       ? json_stringn(bytes->count ? (const char *)bytes->items : "", bytes->count)
                       : NULL;
    writer_free(&printer->out);
    return text;
}

json_t *value_text(struct objects *objects, struct value value, uint32_t max_chars) {
    struct printer printer = {objects, max_chars};
    return finish(&printer, put_value(&printer, value));
}

static bool put_fields(struct printer *printer, uint32_t node) {
    struct field_list fields = fields_in(printer->objects, node);
    printer->max_chars = SUMMARY_CHARS;
    for (uint32_t i = 0; i < fields.count && i < SUMMARY_FIELDS; i++) {
        PUT("%s%s=", i ? ", " : "{", fields.items[i].name);
        if (!put_value(printer, value_of_field(printer->objects, node, &fields.items[i])))
            PUT("…");
    }
    PUT("%s}", fields.count > SUMMARY_FIELDS ? ", …" : "");
    return fields.count > 0;
}

json_t *value_summary(struct objects *objects, struct value value) {
    struct printer printer = {objects, SHOWN_CHARS};
    return finish(&printer, put_value(&printer, value) || put_fields(&printer, value.node));
}
