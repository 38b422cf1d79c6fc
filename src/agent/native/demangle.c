/* The Itanium C++ ABI's mangling, which Rust's older one follows too. Only types refer back to
 * earlier parts of a symbol, and those are skipped, so nothing has to be remembered. */
#include "agent/native/demangle.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NESTING = 32 };

struct demangler {
    const char *at;
    char *out;
    size_t length, size;
    const char *last; /* the last identifier, which names a constructor */
    size_t last_length;
    unsigned nesting;
    bool is_bad;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool take(struct demangler *d, const char *text) {
    bool is_there = !d->is_bad && strncmp(d->at, text, strlen(text)) == 0;
    d->at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool next_is_any(const struct demangler *d, const char *letters) {
    return *d->at && strchr(letters, *d->at);
}

/* Like take, but also true if there is nothing more to read. */
static bool ends(struct demangler *d, const char *text) {
    d->is_bad |= !*d->at;
    return take(d, text) || d->is_bad;
}

static void skip_past(struct demangler *d, const char *text) {
    while (!ends(d, text))
        d->at++;
}

static void put(struct demangler *d, const char *text, size_t length) {
    length = min_u64(length, d->size - 1 - d->length);
    memcpy(d->out + d->length, text, length);
    d->length += length;
    d->out[d->length] = '\0';
}

static void put_part(struct demangler *d, const char *prefix, const char *text, size_t length) {
    put(d, "::", d->length ? 2 : 0);
    put(d, prefix, strlen(prefix));
    put(d, text, length);
}

/* Its length comes first. */
static const char *read_identifier(struct demangler *d, size_t *length) {
    char *start;
    *length = strtoul(d->at, &start, 10);
    d->is_bad |= !is_digit(*d->at) || strnlen(start, *length) < *length;
    *length = d->is_bad ? 0 : *length;
    d->at = start + *length;
    return start;
}

static void skip_item(struct demangler *d);

static void skip_list(struct demangler *d) {
    d->is_bad |= ++d->nesting > MAX_NESTING;
    while (!ends(d, "E"))
        skip_item(d);
    d->nesting--;
}

/* A type and its value, or a whole symbol. */
static void skip_literal(struct demangler *d) {
    if (take(d, "_Z") || take(d, "Z")) {
        skip_list(d);
        return;
    }
    if (!next_is_any(d, "L"))
        skip_item(d);
    if (take(d, "I"))
        skip_list(d);
    skip_past(d, "E");
}

/* A piece of a type or an expression. It is enough to tell which pieces an E will close. */
static void skip_item(struct demangler *d) {
    size_t length;
    if (is_digit(*d->at)) {
        read_identifier(d, &length);
    } else if (take(d, "Ul")) {
        skip_list(d);
        skip_past(d, "_");
    } else if (take(d, "Ut") || take(d, "Dv") || take(d, "fp") || take(d, "A") || take(d, "T")) {
        skip_past(d, "_");
    } else if (take(d, "S")) {
        if (next_is_any(d, "tabsiod"))
            d->at++;
        else
            skip_past(d, "_");
    } else if (take(d, "Dt") || take(d, "DT") || take(d, "N") || take(d, "I") || take(d, "J") ||
               take(d, "X") || take(d, "F") || take(d, "Z")) {
        skip_list(d);
    } else if (take(d, "L")) {
        /* Before an identifier that has no value, it marks a name that is local to its file. */
        struct demangler ahead = *d;
        read_identifier(&ahead, &length);
        size_t digits = strspn(ahead.at + (*ahead.at == 'n'), "0123456789");
        if (ahead.is_bad || (digits && ahead.at[(*ahead.at == 'n') + digits] == 'E'))
            skip_literal(d);
    } else if (!d->is_bad && *d->at) {
        d->at += next_is_any(d, "CD") && is_digit(d->at[1]) ? 2 : 1;
    }
}

static void read_named_part(struct demangler *d) {
    d->last = read_identifier(d, &d->last_length);
    bool is_rust_hash =
        d->last_length == 17 && d->last[0] == 'h' && strspn(d->last + 1, "0123456789abcdef") == 16;
    if (strncmp(d->last, "_GLOBAL__N", 10) != 0 && !is_rust_hash)
        put_part(d, "", d->last, d->last_length);
}

/* Each entry is a code of two letters and its meaning. */
static bool read_coded_part(struct demangler *d, const char *prefix, const char *table) {
    for (const char *entry = table; *entry; entry += strcspn(entry, ";") + 1) {
        if (take(d, (char[]){entry[0], entry[1], '\0'})) {
            d->last = entry + 2;
            d->last_length = strcspn(d->last, ";");
            put_part(d, prefix, d->last, d->last_length);
            return true;
        }
    }
    return false;
}

static const char standard_names[] =
    "Saallocator;Sbbasic_string;Ssstring;Siistream;Soostream;Sdiostream;";
static const char operators[] =
    "nw new;na new[];dl delete;da delete[];ps+;ng-;ad&;de*;co~;pl+;mi-;ml*;dv/;rm%;an&;or|;eo^;aS=;"
    "pL+=;mI-=;mL*=;dV/=;rM%=;aN&=;oR|=;eO^=;ls<<;rs>>;lS<<=;rS>>=;eq==;ne!=;lt<;gt>;le<=;ge>=;"
    "ss<=>;nt!;aa&&;oo||;pp++;mm--;cm,;pm->*;pt->;cl();ix[];";

static void read_part(struct demangler *d) {
    size_t length;
    if (take(d, "St"))
        put_part(d, "std", "", 0);
    take(d, "L");
    if (is_digit(*d->at)) {
        read_named_part(d);
    } else if (next_is_any(d, "CD") && is_digit(d->at[1])) {
        put_part(d, *d->at == 'D' ? "~" : "", d->last, d->last_length);
        d->at += 2;
    } else if (next_is_any(d, "U")) {
        put_part(d, d->at[1] == 'l' ? "{lambda}" : "{unnamed}", "", 0);
        skip_item(d);
    } else if (take(d, "cv")) {
        put_part(d, "operator cast", "", 0);
        while (*d->at && *d->at != 'E' && !d->is_bad)
            skip_item(d);
    } else if (!read_coded_part(d, "std::", standard_names)) {
        d->is_bad |= !read_coded_part(d, "operator", operators);
    }
    while (take(d, "B"))
        read_identifier(d, &length);
    if (take(d, "I"))
        skip_list(d);
    take(d, "M");
}

static void read_name(struct demangler *d) {
    if (take(d, "Z")) { /* something within a function */
        d->is_bad |= ++d->nesting > MAX_NESTING;
        read_name(d);
        skip_list(d);
        read_name(d);
    } else if (take(d, "N")) {
        d->at += strspn(d->at, "rVKRO");
        while (!ends(d, "E"))
            read_part(d);
    } else {
        read_part(d);
    }
}

void demangle(const char *symbol, char *name, size_t size) {
    struct demangler d = {symbol, name, .size = size, .last = ""};
    d.is_bad = !take(&d, "_Z");
    if (take(&d, "Tv")) /* a thunk has one or two offsets before its function */
        skip_past(&d, "_"), skip_past(&d, "_");
    else if (take(&d, "Th"))
        skip_past(&d, "_");
    read_name(&d);
    const char *suffix = strchr(symbol, '@');
    if (d.is_bad || !d.length)
        snprintf(name, size, "%s", symbol);
    else if (suffix)
        put(&d, suffix, strlen(suffix));
}
