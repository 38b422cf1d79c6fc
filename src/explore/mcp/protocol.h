/* The Model Context Protocol's messages, in each revision that we speak. It does no input or
 * output, and runs no tool. */
#pragma once

#include "explore/mcp/catalog.h"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNSUPPORTED_VERSION = -32022,
};

/* Starts with only `shows_values` set. */
struct protocol {
    bool shows_values;
    const char *agreed; /* the revision that `initialize` chose, or NULL */
    const char *latest; /* that of the last request which had one, or NULL */
};

/* What a message asks of the server. With none of the three, it is ignored. */
struct intent {
    json_t *response;  /* to send at once; the caller's */
    json_t *cancel_id; /* the rest borrow from the message */
    json_t *call_id;

    /* For a call. */
    enum mcp_tool tool;
    json_t *arguments, *progress_token; /* may be NULL */
    bool is_stateless;                  /* it is of a revision without `initialize` */
};

struct intent protocol_read(struct protocol *protocol, json_t *message);
bool protocol_has_batches(const struct protocol *protocol);

/* These make messages. `id` is NULL if it could not be read. The second takes `result`. */
json_t *protocol_error(const struct protocol *protocol, json_t *id, enum rpc_code code,
                       const char *message);
json_t *protocol_result(json_t *id, bool is_stateless, json_t *result);
json_t *protocol_progress(json_t *token, int64_t step, const char *phase, uint64_t done,
                          uint64_t total);
