#include "explore/web/address.h"

#include <ctype.h>
#include <string.h>

/* A NUL would cut the text short in silence. */
static bool unescape(char *text, struct error *err) {
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        if (*from != '%' || !isxdigit((unsigned char)from[1]) ||
            !isxdigit((unsigned char)from[2])) {
            *to = (char)(*from == '+' ? ' ' : *from);
            continue;
        }
        *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += 2;
        if (!*to)
            return error_set(err, ERROR_INPUT, "the address holds a NUL");
    }
    *to = '\0';
    return true;
}

bool address_parse(char *text, struct address *address, struct error *err) {
    char *path = strsep(&text, "?");
    *address = (struct address){path};
    while (text) {
        char *value = strsep(&text, "&"), *name = strsep(&value, "=");
        if (!name[0] && !value)
            continue;
        if (address->count == MAX_PARAMETERS)
            return error_set(err, ERROR_INPUT, "the address has too many parameters");
        if (!unescape(name, err) || (value && !unescape(value, err)))
            return false;
        address->parameters[address->count++] = (struct parameter){name, value};
    }
    return unescape(path, err);
}

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}
#define IS(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, NULL})

static bool take(const char *name, const char *value, bool is_view, struct asked *asked,
                 struct error *err) {
    const char *text = value ? value : "";
    bool is_on = !IS(text, "0", "false");
    if (IS(name, "quick"))
        return error_set(err, ERROR_INPUT, "--quick skips the import, so it has no use here");
    if (is_view && IS(name, "figures", "data"))
        asked->style = !is_on ? asked->style : IS(name, "data") ? VIEW_DATA : VIEW_FIGURES;
    else if (!is_view && IS(name, "format"))
        asked->format = text;
    else if (!is_view && IS(name, "json", "csv", "html"))
        asked->format = is_on ? name : asked->format;
    else if (!is_view && IS(name, "frames"))
        asked->frames = text;
    else if (!asked->question.set && IS(name, "sql"))
        asked->question.sql = text;
    else if (IS(name, "top") && !text[0])
        asked->question.top = text;
    else
        return question_set(&asked->question, name, value, err);
    return true;
}

static const char *name_of(const struct parameter *parameter, const struct report *report) {
    return report && IS(parameter->name, "argument") ? report->name : parameter->name;
}

bool address_ask(const struct address *address, const struct report *report, bool is_view,
                 struct asked *asked, struct error *err) {
    bool names_report = false;
    for (size_t i = 0; i < address->count; i++) {
        const char *name = name_of(&address->parameters[i], report);
        for (size_t before = 0; before < i; before++)
            if (IS(name, name_of(&address->parameters[before], report)))
                return error_set(err, ERROR_INPUT, "'%s' is given twice", name);
        if (!take(name, address->parameters[i].value, is_view, asked, err))
            return false;
        names_report |= report && IS(name, report->name);
    }
    return !report || (names_report && report->argument) ||
           question_set(&asked->question, report->name, NULL, err);
}
