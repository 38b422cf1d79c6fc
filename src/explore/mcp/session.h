/* Serves one client over a pair of streams, with a JSON message on each line. Calls of tools run
 * one at a time on a second thread, so that pings and cancellations are heard meanwhile. */
#pragma once

#include "explore/mcp/call.h"

enum { MCP_LINE_BYTES = 1 << 20 };

/* Returns when the input has ended and every request has been answered; or false, when a stream
 * has failed. */
bool mcp_serve(const struct mcp_settings *settings, FILE *input, FILE *output, struct error *err);
