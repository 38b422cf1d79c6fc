/* The command that a row suggests, as calls of the `report` tool. */
#pragma once

#include <jansson.h>

/* A list with the tool's arguments for each report that an hprof-report command names. */
json_t *next_calls(const char *command, const char *file);
