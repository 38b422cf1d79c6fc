/* What must hold for any HTTP request at all. The fuzzer uses this too, so it does without Check.
 * A request is written "METHOD\nHOST\nTARGET\nBODY", where a target's "/@" stands for the token. */
#pragma once

#include "explore/web/routes.h"

/* Requests to start from, each to free; NULL after the last. */
char *web_seed(size_t index);
/* False with the reason unless the reply is well formed, and shows nothing without the token.
 * Work that takes long is cancelled. */
bool exercise_web(struct site *site, const void *bytes, size_t count, struct error *err);
