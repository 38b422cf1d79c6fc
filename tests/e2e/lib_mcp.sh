# shellcheck shell=bash disable=SC2016 # jq's variables
# For the tests that talk to hprof-mcp in raw lines.

MCP_META='{"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}'

# mcp_request ID METHOD [PARAMS]: a line of revision 2026-07-28.
mcp_request() {
    jq -nc --argjson id "$1" --arg method "$2" --argjson params "${3:-null}" --argjson meta "$MCP_META" \
        '{jsonrpc: "2.0", $id, $method, params: ({_meta: $meta} * ($params // {}))}'
}

# mcp_calls TOOL: makes a request of each set of arguments on stdin, with ids from 1.
mcp_calls() {
    jq -nc --arg name "$1" --argjson meta "$MCP_META" 'foreach inputs as $arguments (0; . + 1;
        {jsonrpc: "2.0", id: ., method: "tools/call", params: {$name, $arguments, _meta: $meta}})'
}

# mcp_answers TOOL [FLAG...]: prints the answer to each set of arguments on stdin, or {"error": TEXT}.
mcp_answers() {
    mcp_calls "$1" | hprof-mcp "${@:2}" |
        jq -c '.result | .content[0].text as $text | if .isError then {error: $text} else $text | fromjson end'
}

# mcp_ask TOOL ARGUMENTS [FLAG...]: OUT gets the answer.
mcp_ask() {
    mcp_answers "$1" "${@:3}" <<<"$2" >"$OUT"
}

# mcp_start [FLAG...]: starts a server for mcp_send and mcp_receive. It ends with mcp_stop.
mcp_start() {
    coproc MCP { exec hprof-mcp "$@"; }
    MCP_PROCESS=$!
}

mcp_send() {
    printf '%s\n' "$1" >&"${MCP[1]}"
}

# OUT gets the next message.
mcp_receive() {
    local line
    read -r line <&"${MCP[0]}"
    echo "$line" >"$OUT"
}

# mcp_call TOOL ARGUMENTS: OUT gets that server's answer.
mcp_call() {
    local line
    mcp_send "$(mcp_calls "$1" <<<"$2")"
    read -r line <&"${MCP[0]}"
    jq -c '.result.content[0].text | fromjson' <<<"$line" >"$OUT"
}

mcp_stop() {
    local input=${MCP[1]}
    exec {input}>&-
    wait "$MCP_PROCESS"
}
