// Talks to hprof-mcp through the official SDK's client. tests/e2e/sdk_mcp.sh makes the dumps.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const ENDLESS =
  "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r";

/** Each revision, with the client's options that lead to it. */
const REVISIONS = [
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
  ["2026-07-28", { versionNegotiation: { mode: "auto" } }],
  ["2025-11-25", {}],
  ...["2025-06-18", "2025-03-26", "2024-11-05"].map((revision) => [
    revision,
    { supportedProtocolVersions: [revision] },
  ]),
];

/**
 * @param {Client} client
 * @param {string} name
 * @param {object} given
 * @param {object} [options]
 */
async function ask(client, name, given, options) {
  const result = await client.callTool({ name, arguments: given }, options);
  assert.equal(result.isError, false, result.content[0].text);
  return JSON.parse(result.content[0].text);
}

for (const [index, [revision, options]] of REVISIONS.entries()) {
  test(`revision ${revision}, with ${JSON.stringify(options)}`, async (t) => {
    const client = new Client({ name: "test", version: "1" }, options);
    const errors = [];
    client.onerror = (error) => errors.push(error);
    await client.connect(new StdioClientTransport({ command: "hprof-mcp", args: ["--values"] }));
    t.after(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.equal(client.getServerVersion().name, "hprof-mcp");
    assert.match(client.getInstructions(), /Start with `problems`/);
    const { tools } = await client.listTools();
    assert.deepEqual(
      tools.map((tool) => tool.name),
      ["problems", "report", "query", "diff"],
    );

    const old = `small-${index}.hprof`;
    copyFileSync("small.hprof", old);
    const steps = [];
    const onprogress = (step) => steps.push(step.progress);
    const { classes } = await ask(
      client,
      "diff",
      { old, new: "shop.hprof", report: "classes", class: "*$Customer" },
      { onprogress },
    );
    assert.equal(classes.rows[0].new_objects - classes.rows[0].old_objects, 19000);
    assert.deepEqual(steps.slice(0, 2), [1, 2]);

    const file = "shop.hprof";
    const [problem] = (await ask(client, "problems", { file })).problems.rows;
    assert.match(problem.holder, /^ShopHeap\./);
    const first = (await ask(client, "report", problem.next_calls[0])).entries;
    const second = (await ask(client, "report", first.next_page)).entries;
    assert.equal(second.rows[0].position, first.rows.length);

    const signal = AbortSignal.timeout(100);
    await assert.rejects(ask(client, "query", { file, sql: ENDLESS }, { signal }), /abort/i);
    const sql = 'SELECT count(*) AS n FROM "ShopHeap$Customer"';
    assert.deepEqual((await ask(client, "query", { file, sql })).query.rows, [{ n: 20000 }]);

    const missing = await client.callTool({ name: "problems", arguments: { file: "none" } });
    assert.equal(missing.isError, true);
    assert.match(missing.content[0].text, /shop\.hprof/);
    await assert.rejects(client.callTool({ name: "nothing" }), { code: -32602 });
    if (revision < "2026") await client.ping();
    assert.deepEqual(errors, []);
  });
}
