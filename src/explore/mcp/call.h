/* One call of a tool: from its arguments to its result. */
#pragma once

#include "explore/mcp/catalog.h"
#include "explore/mcp/shelf.h"

/* What the user allowed, when starting the server. */
struct mcp_settings {
    struct folders folders;
    bool shows_values;
    struct import_options import;
    const char *const *file_flags; /* as in a request */
};

struct tool_call {
    enum mcp_tool tool;
    const json_t *arguments;   /* an object, or NULL */
    struct progress *progress; /* may be NULL */
    const atomic_bool *cancelled;
};

/* A CallToolResult. A failure is one too, so that the model reads what to try. */
json_t *call_tool(const struct mcp_settings *settings, struct shelf *shelf, struct tool_call call);

/* NULL unless it is a string without a NUL. */
const char *json_plain_text(const json_t *value);
