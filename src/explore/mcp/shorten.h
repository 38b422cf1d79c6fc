/* Makes a JSON value small enough for a model to read. Each cut says so in its place. */
#pragma once

#include <jansson.h>

enum { COMPACT_JSON = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

size_t json_bytes(const json_t *value); /* as COMPACT_JSON */
/* A copy with long strings and lists cut, and cut further until it takes at most `bytes`. */
json_t *shortened(const json_t *value, size_t bytes);
