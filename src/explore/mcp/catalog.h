/* The tools as a model learns of them. Reports and flags come from their own tables. */
#pragma once

#include "report/question.h"

enum mcp_tool { TOOL_PROBLEMS, TOOL_REPORT, TOOL_QUERY, TOOL_DIFF, TOOL_LIMIT };
extern const char *const mcp_tool_names[TOOL_LIMIT];
extern const char mcp_instructions[];

/* The reports that a tool chooses from; NULL for SQL. */
const struct report_set *catalog_reports(enum mcp_tool tool);
/* The JSON Schema of each argument, by its name. */
json_t *catalog_arguments(enum mcp_tool tool, bool shows_values);
/* The `tools` of tools/list. */
json_t *catalog_tools(bool shows_values);
