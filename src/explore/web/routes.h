/* From an HTTP request to its reply, with no socket in sight. Thread-safe. */
#pragma once

#include "explore/web/site.h"
#include "explore/web/spool.h"

struct web_request {
    const char *method;
    const char *target; /* the path and the query, as they were sent */
    const char *host;   /* that header, or NULL */
    const char *body;   /* with a NUL after it; or NULL */
    size_t body_bytes;
    const atomic_bool *cancelled; /* may be NULL */
};

struct web_reply {
    unsigned status;
    const char *type;
    const char *header, *header_value; /* one besides those that every reply has; or NULL */
    char location[TOKEN_CHARS + 2];    /* for `header_value` to point to */
    struct spool body;
};

/* Each of these fills a zeroed reply, whose body the caller must empty. */

void web_answer(struct site *site, const struct web_request *request, struct web_reply *reply);
/* Looks at the method, the host and the token alone, and fills the reply only to refuse. */
bool web_admit(const struct site *site, const struct web_request *request, struct web_reply *reply);
/* Always false. */
bool web_refuse(struct web_reply *reply, unsigned status, const char *message);
