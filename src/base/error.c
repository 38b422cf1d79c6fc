#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_record(struct error *err, enum error_kind kind, const char *format, ...) {
    if (error_is_set(err))
        return;
    err->kind = kind;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_record_errno(struct error *err, const char *format, ...) {
    int code = errno;
    char action[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(action, sizeof action, format, args);
    va_end(args);
    bool exhausted = code == ENOSPC || code == EDQUOT || code == EFBIG || code == ENOMEM;
    error_record(err, exhausted ? ERROR_RESOURCES : ERROR_INPUT, "%s: %s", action, strerror(code));
}

bool error_forward(struct error *err, const struct error *from) {
    if (error_is_set(from) && !error_is_set(err))
        *err = *from;
    return !error_is_set(from);
}

void tell(struct listener listener, const char *format, ...) {
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (listener.hear)
        listener.hear(listener.context, message);
}

void *allocate(size_t bytes, struct error *err) {
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        error_no_memory(err);
    return memory;
}

char *allocate_text(struct error *err, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length >= 0)
        return text;
    error_no_memory(err);
    return NULL;
}
