# shellcheck shell=bash
# Has tests/mcp try hprof-mcp with the official SDK's client. Needs `make node_modules`.

test_official_client() {
    copy_shop_dump shop.hprof 20000
    copy_shop_dump small.hprof
    node --test-reporter=spec "$TESTDATA/../tests/mcp/client.mjs"
}
