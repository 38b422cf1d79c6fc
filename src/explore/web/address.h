/* The parts of a request's address, and the question that its parameters ask. */
#pragma once

#include "explore/view.h"
#include "report/question.h"

enum { MAX_PARAMETERS = 64 };

struct address {
    const char *path;
    struct parameter {
        const char *name, *value; /* `value` is NULL if there is no "=" */
    } parameters[MAX_PARAMETERS];
    size_t count;
};

/* Cuts up `text`, such as "api/query?sql=SELECT+1", and undoes its escapes, in place. */
bool address_parse(char *text, struct address *address, struct error *err);

/* What the parameters say. Only flags that choose rows or a format get through: none names a file.
 */
struct asked {
    struct question question;
    const char *format, *frames; /* not for a view */
    enum view_style style;       /* only for a view */
};

/* `asked` comes with its question's set. `report` is the one that the path names, or NULL. */
bool address_ask(const struct address *address, const struct report *report, bool is_view,
                 struct asked *asked, struct error *err);
