#include "explore/mcp/protocol.h"

#include <string.h>

#include "explore/mcp/call.h"

#define META(name) "io.modelcontextprotocol/" name
#define STATELESS "2026-07-28"
#define LAST_HANDSHAKE "2025-11-25"
#define WITH_BATCHES "2025-03-26"

enum { CACHE_MS = 3600000 };

static const char *const revisions[] = {STATELESS, LAST_HANDSHAKE, "2025-06-18", WITH_BATCHES,
                                        "2024-11-05"};

static bool is_text(const json_t *value, const char *text) {
    return json_plain_text(value) && strcmp(json_string_value(value), text) == 0;
}

/* NULL unless we speak it. */
static const char *revision_named(const json_t *name) {
    for (size_t i = 0; i < COUNT_OF(revisions); i++)
        if (is_text(name, revisions[i]))
            return revisions[i];
    return NULL;
}

static json_t *all_revisions(void) {
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(revisions); i++)
        json_array_append_new(list, json_string(revisions[i]));
    return list;
}

static json_t *server_info(void) {
    return json_pack("{ss ss}", "name", "hprof-mcp", "version", TOOLKIT_VERSION);
}

bool protocol_has_batches(const struct protocol *protocol) {
    return protocol->agreed && strcmp(protocol->agreed, WITH_BATCHES) == 0;
}

/* JSON-RPC gives null for an unknown id. The later revisions forbid that, and leave it out. */
json_t *protocol_error(const struct protocol *protocol, json_t *id, enum rpc_code code,
                       const char *message) {
    if (!id && (!protocol->latest || strcmp(protocol->latest, LAST_HANDSHAKE) < 0))
        id = json_null();
    return json_pack("{ss sO* s{si ss}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", message);
}

json_t *protocol_result(json_t *id, bool is_stateless, json_t *result) {
    if (is_stateless)
        json_object_update_new(result, json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                                 META("serverInfo"), server_info()));
    return json_pack("{ss sO so}", "jsonrpc", "2.0", "id", id, "result", result);
}

/* `progress` must only grow, and the phases have no common total, so it counts the messages. */
json_t *protocol_progress(json_t *token, int64_t step, const char *phase, uint64_t done,
                          uint64_t total) {
    json_t *message = total ? json_sprintf("Importing: %s, %d%%", phase,
                                           (int)(min_u64(done, total) * 100 / total))
                            : json_sprintf("Importing: %s", phase);
    return json_pack("{ss ss s{sO sI so}}", "jsonrpc", "2.0", "method", "notifications/progress",
                     "params", "progressToken", token, "progress", (json_int_t)step, "message",
                     message);
}

/* A request that is being read. */
struct rpc {
    struct protocol *protocol;
    json_t *id, *params;
    bool is_stateless;
};

static struct intent refuse(const struct rpc *rpc, enum rpc_code code, const char *message) {
    return (struct intent){protocol_error(rpc->protocol, rpc->id, code, message)};
}

static struct intent respond(const struct rpc *rpc, json_t *result) {
    return (struct intent){protocol_result(rpc->id, rpc->is_stateless, result)};
}

/* It depends on --values, so it is not for other users. */
static struct intent respond_cacheable(const struct rpc *rpc, json_t *result) {
    if (rpc->is_stateless)
        json_object_update_new(result,
                               json_pack("{si ss}", "ttlMs", CACHE_MS, "cacheScope", "private"));
    return respond(rpc, result);
}

static struct intent initialize(const struct rpc *rpc) {
    const json_t *wanted = json_object_get(rpc->params, "protocolVersion");
    if (!json_is_string(wanted))
        return refuse(rpc, RPC_INVALID_PARAMS, "initialize needs a protocolVersion");
    const char *agreed = is_text(wanted, STATELESS) ? NULL : revision_named(wanted);
    rpc->protocol->latest = rpc->protocol->agreed = agreed ? agreed : LAST_HANDSHAKE;
    return respond(rpc, json_pack("{ss s{s{}} so ss}", "protocolVersion", rpc->protocol->agreed,
                                  "capabilities", "tools", "serverInfo", server_info(),
                                  "instructions", mcp_instructions));
}

static struct intent ping(const struct rpc *rpc) {
    return respond(rpc, json_object());
}

static struct intent discover(const struct rpc *given) {
    struct rpc rpc = {given->protocol, given->id, given->params, true};
    return respond_cacheable(&rpc,
                             json_pack("{so s{s{}} ss}", "supportedVersions", all_revisions(),
                                       "capabilities", "tools", "instructions", mcp_instructions));
}

static struct intent list_tools(const struct rpc *rpc) {
    if (json_string_length(json_object_get(rpc->params, "cursor")))
        return refuse(rpc, RPC_INVALID_PARAMS, "the tools fit on one page, so give no cursor");
    return respond_cacheable(
        rpc, json_pack("{so}", "tools", catalog_tools(rpc->protocol->shows_values)));
}

static bool is_id(const json_t *value) {
    return json_is_string(value) || json_is_number(value);
}

static struct intent call(const struct rpc *rpc) {
    json_t *arguments = json_object_get(rpc->params, "arguments"),
           *token = json_object_get(json_object_get(rpc->params, "_meta"), "progressToken");
    enum mcp_tool tool = 0;
    while (tool < TOOL_LIMIT &&
           !is_text(json_object_get(rpc->params, "name"), mcp_tool_names[tool]))
        tool++;
    if (tool == TOOL_LIMIT)
        return refuse(rpc, RPC_INVALID_PARAMS,
                      "Unknown tool; the tools are problems, report, query and diff");
    if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        return refuse(rpc, RPC_INVALID_PARAMS, "a tool's arguments must be an object");
    return (struct intent){.call_id = rpc->id,
                           .tool = tool,
                           .arguments = json_is_object(arguments) ? arguments : NULL,
                           .progress_token = is_id(token) ? token : NULL,
                           .is_stateless = rpc->is_stateless};
}

static const struct method {
    const char *name;
    struct intent (*read)(const struct rpc *rpc);
    bool needs_revision;
} methods[] = {{"initialize", initialize},
               {"ping", ping},
               {"server/discover", discover, true},
               {"tools/list", list_tools, true},
               {"tools/call", call, true}};

static struct intent refuse_revision(const struct rpc *rpc, json_t *wanted) {
    struct intent intent = refuse(rpc, RPC_UNSUPPORTED_VERSION, "Unsupported protocol version");
    json_object_set_new(json_object_get(intent.response, "error"), "data",
                        json_pack("{so sO}", "supported", all_revisions(), "requested", wanted));
    return intent;
}

/* A request names its own revision, or else follows the handshake. */
static struct intent read_request(struct rpc *rpc, const json_t *name) {
    json_t *meta = json_object_get(rpc->params, "_meta"),
           *wanted = json_object_get(meta, META("protocolVersion"));
    const char *revision = wanted ? revision_named(wanted) : rpc->protocol->agreed;
    if (json_is_string(wanted) && !revision)
        return refuse_revision(rpc, wanted);
    rpc->protocol->latest = revision ? revision : rpc->protocol->latest;
    rpc->is_stateless = is_text(wanted, STATELESS);
    bool is_whole = revision && (!rpc->is_stateless ||
                                 json_is_object(json_object_get(meta, META("clientCapabilities"))));
    for (const struct method *method = methods; method < methods + COUNT_OF(methods); method++)
        if (is_text(name, method->name))
            return is_whole || !method->needs_revision
                       ? method->read(rpc)
                       : refuse(rpc, RPC_INVALID_PARAMS,
                                "give " META("protocolVersion") " and " META(
                                    "clientCapabilities") " in _meta, or send initialize first");
    return refuse(rpc, RPC_METHOD_NOT_FOUND, "Method not found; this server offers only tools");
}

struct intent protocol_read(struct protocol *protocol, json_t *message) {
    json_t *id = json_object_get(message, "id"), *method = json_object_get(message, "method");
    struct rpc rpc = {protocol, is_id(id) ? id : NULL, json_object_get(message, "params")};
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return (struct intent){0}; /* to answer a response could go on for ever */
    if (!is_text(json_object_get(message, "jsonrpc"), "2.0") || !json_is_string(method) ||
        id != rpc.id)
        return refuse(&rpc, RPC_INVALID_REQUEST,
                      "a request needs \"jsonrpc\": \"2.0\", a method, and a string or a number as "
                      "its id");
    if (!id)
        return (struct intent){.cancel_id = is_text(method, "notifications/cancelled")
                                                ? json_object_get(rpc.params, "requestId")
                                                : NULL};
    if (rpc.params && !json_is_object(rpc.params) && !json_is_null(rpc.params))
        return refuse(&rpc, RPC_INVALID_PARAMS, "params must be an object");
    return read_request(&rpc, method);
}
