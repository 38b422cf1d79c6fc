// The page of hprof-serve. The counts are those that testdata/ShopHeap.java plants for 20,000
// and 1,000 customers, and those of tests/e2e/lib_profile.sh.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { chromiumTest, dropped, reader, servedTest } from "./served.mjs";

const { page, go, click, type, press, back, reload, text, texts, until, focused } = reader;
const SHOP = ["shop.hprof.db"];
const SMALL = ["small.hprof.db"];
const REFUSED = /Failed to load resource/;
const ENDLESS =
  "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r";

const sqlAddress = (sql) => `#sql&${new URLSearchParams({ sql })}`;
const box = (name) => `.canvas [title^="${name}"]`;
const widthOf = (name) =>
  page.$eval(box(name), (one) =>
    Math.round((100 * one.offsetWidth) / one.parentElement.offsetWidth),
  );

servedTest("a problem leads to a planted entry, and Back retraces", SHOP, async () => {
  assert.match(await text(".problem .facts b"), /^ShopHeap\.SESSIONS/);
  assert.ok((await texts(".problem a")).includes("ShopHeap$Customer"));
  await click(".problem a", "See its entries");
  assert.equal(await text(".pager output"), "1–50 of 20,000");
  await type(".grid input", "user12345@example.com");
  assert.equal((await texts("tbody tr")).length, 1);
  await click("tbody a", "ShopHeap$Customer");
  assert.match(await text("tbody"), /email.*user12345@example\.com/);
  assert.match(await text("aside .path"), /class ShopHeap.*SESSIONS.*ShopHeap\$Customer/);
  await click("[role=tab]", "Referrers");
  assert.equal((await texts("tbody tr")).filter((row) => /Order.*buyer/.test(row)).length, 3);
  await back();
  await back();
  assert.match(await focused(), /user12345@example\.com/);
  await back();
  assert.equal(await text(".pager output"), "1–50 of 20,000");
  await back();
  assert.equal(await text("h1"), "Problems");
});

servedTest("order and page cover all rows, and outlast a reload", SMALL, async () => {
  const sql =
    "SELECT string(key) FROM statics('ShopHeap') s, entries(s.value) WHERE name = 'SESSIONS'";
  const csv = execFileSync("hprof-query", ["--csv", ...SMALL, sql]).toString();
  const keys = csv.trim().split(/\s+/).slice(1).sort();
  await go("#class&name=ShopHeap&show.tab=statics");
  await click("tbody a", "ConcurrentHashMap");
  await click("th button", "Key");
  assert.deepEqual(await texts("td .key"), keys.slice(0, 50));
  await click(".pager button", "Last");
  await reload();
  assert.equal(await text(".pager output"), "951–1,000 of 1,000");
  assert.deepEqual(await texts("td .key"), keys.slice(-50));

  await click(".grid button", "Command");
  const printed = execFileSync("sh", ["-c", `${await text(".grid .command code")} --json`]);
  const json = await page.$eval(".grid .sources a", async (link) =>
    (await fetch(link.href)).json(),
  );
  assert.deepEqual(json.entries, JSON.parse(printed).entries);
  assert.equal(json.entries.rows.at(-1).key, keys.at(-1));
});

servedTest("the keyboard walks the tree, and what is open is in the address", SHOP, async () => {
  await click("#views a", "Dominator tree");
  await press("ArrowDown", "ArrowDown");
  assert.match(await focused(), /^SESSIONS/);
  await press("ArrowRight");
  assert.match(await focused(), /20,000 × ShopHeap\$Customer/);
  await press("ArrowRight");
  await click("td.rest button", "Show 100");
  await reload();
  assert.match(await text("td.rest"), /^19,875 more/);
  await click(box("SESSIONS"), "", { offset: { x: 20, y: 8 } });
  assert.deepEqual(await texts(".crumbs li"), [
    "Heap",
    "class ShopHeap",
    "SESSIONS ConcurrentHashMap",
  ]);
  await press("Backspace");
  assert.deepEqual(await texts(".crumbs li"), ["Heap", "class ShopHeap"]);
  await press("?");
  assert.ok(await page.$("dialog[open]"));
  await press("Escape", "/");
  await type("#search-box", "shopheap$order");
  await press("ArrowDown", "Enter");
  assert.equal(await text("h1"), "ShopHeap$Order");
  await type(".entry input", "status");
  await press("Enter");
  assert.deepEqual((await texts("td.subject")).sort(), ["OPEN", "SHIPPED"]);
  const counts = (await texts("td[data-heading=Objects]")).map((count) =>
    Number(count.replace(",", "")),
  );
  assert.equal(counts[0] + counts[1], 60000);
});

servedTest(
  "SQL has clickable ids, and slow work can be cancelled or left",
  SMALL,
  async () => {
    await go(sqlAddress('SELECT buyer, (1 << 62) + 1 AS big FROM "ShopHeap$Order" WHERE id = 21'));
    assert.match(await text("tbody"), /4611686018427387905$/);
    await click("tbody a");
    assert.match(await text("tbody"), /user7@example\.com/);

    const startEndless = async () => {
      await page.evaluate((to) => location.assign(to), sqlAddress(ENDLESS));
      await until(() => document.querySelector(".grid .waiting"));
    };
    dropped.length = 0;
    await startEndless();
    await click(".grid .waiting button", "Cancel");
    assert.match(await text(".grid .notice"), /^Cancelled/);
    await go("#sql");
    await startEndless();
    await click("#views a", "Classes");
    assert.match(await text("tbody"), /ShopHeap\$Customer/);
    assert.equal(dropped.filter((address) => address.includes("/query")).length, 2);
    await go(sqlAddress("SELECT * FROM nowhere"));
    assert.match(await text(".failure"), /no such table: nowhere/i);
  },
  { expected: REFUSED },
);

chromiumTest("a late answer does not replace a newer one", SMALL, async () => {
  await go("#classes");
  await page.evaluate(() => {
    const real = fetch;
    const held = new Promise((resolve) => (window.release = resolve));
    window.fetch = async (address, options) => {
      if (!address.endsWith("match=Event")) return real(address, options);
      const answer = new Response(await (await real(address)).text());
      window.isHeld = true;
      return held.then(() => answer);
    };
  });
  await page.type(".grid input", "Event");
  await until(() => window.isHeld);
  await go("#classes&classes.match=ShopHeap%24Customer");
  await page.evaluate(() => window.release() ?? new Promise((resolve) => setTimeout(resolve, 100)));
  assert.deepEqual(await texts("td.subject"), ["ShopHeap$Customer"]);
});

servedTest(
  "a profile opens on its flame graph, which leads to callers",
  ["profile.hprof"],
  async () => {
    assert.equal(await widthOf("com.shop.Shop.main"), 90);
    await click(box("com.shop.Cart.total"));
    await reload();
    assert.equal(await widthOf("com.shop.Cart.price"), 67);
    await click("a.side", "Inverted");
    assert.equal(await widthOf("com.shop.Cart.price"), 70);
    await click("tbody a", "Cart.price");
    assert.deepEqual(await texts("#grid-callers td.subject"), [
      "com.shop.Cart.total",
      "com.shop.Shop.run",
    ]);
    await go("#flame&by-thread=1");
    assert.equal(await widthOf("worker"), 10);
    await click("a.side", "Allocated");
    assert.equal(await widthOf("byte[]"), Math.round((100 * 51200) / 123200));
  },
);

chromiumTest("a site leads to its live objects and their holder", ["recorded.db"], async () => {
  await go("#sites&class=ShopHeap%24Customer");
  await click("tbody a", "Live objects");
  assert.match(await text("tbody"), /ShopHeap\$Customer 0x.*ShopHeap\.SESSIONS/);
  assert.match(await text("aside .stack"), /^ShopHeap\.customer\(/);
});

chromiumTest("a thread shows its frames with their locals", SMALL, async () => {
  await click("#views a", "Threads");
  await click("tbody a", "main");
  assert.match(await text(".with-locals > li:last-child"), /^ShopHeap\.main\(/);
  await click('.local:has([title="dump.hprof"]) a');
  assert.equal(await text(".lead"), "dump.hprof");
});

chromiumTest("a shared stack leads to just its threads", ["threads.hprof"], async () => {
  await go("#method&name=java.util.concurrent.locks.LockSupport.park");
  await click("a.badge", "+3 with this stack");
  assert.equal(await text("h1"), "java.util.concurrent.locks.LockSupport.park");
  assert.match(await page.$eval(".grid input", (box) => box.value), /^0x/);
  assert.equal((await texts("tbody tr")).length, 4);
  await go("#search&for=K%C3%84SE");
  assert.match(await page.$eval("tbody a", (link) => link.hash), /^#thread&name=K.*&id=0x/);
});

chromiumTest("a profile's threads open, though it has no objects", ["profile.hprof"], async () => {
  await go("#threads");
  assert.equal(await page.$("tbody a.id"), null);
  await click("tbody a", "worker");
  await click(".lead a", "Flame graph");
  assert.equal(await widthOf("com.shop.Shop.run"), 100);
});

chromiumTest("a class with no instances leads to its object and its loader", SMALL, async () => {
  await go("#class&name=ShopHeap");
  assert.equal((await texts(".lead a.id")).length, 2);
  await click(".lead a.id");
  assert.match(await text("h1"), /^class ShopHeap /);
  await go("#class&name=ShopHeap%24Customer&show.tab=holders");
  assert.match(await text("tbody tr:first-child td[data-heading=Retained]"), /iB$/);
});

chromiumTest("SQL's rows can be filtered, and bytes are read as text", SMALL, async () => {
  const sql = `SELECT field(email, 'value') AS id, string(email) FROM "ShopHeap$Customer"`;
  await go(sqlAddress(sql));
  await type(".grid input", "USER987@");
  assert.equal((await texts("tbody tr")).length, 1);
  await click("tbody a");
  assert.equal(await text(".lead"), "user987@example.com");
});

chromiumTest("many referrers lead to their groups", SMALL, async () => {
  await go(
    sqlAddress("SELECT to_id FROM reference WHERE field = 'key' GROUP BY 1 ORDER BY count(*) DESC"),
  );
  await click("tbody a");
  await click("[role=tab]", "Referrers");
  await click(".note a.flag", "--paths 0x");
  assert.match(await text("tbody"), /ShopHeap\$Customer\.attributes/);
});

chromiumTest("two files are compared", [...SMALL, ...SHOP], async () => {
  await click("#views a", "What grew");
  assert.match(await text(".verdict"), /ShopHeap\.SESSIONS/);
  await go("#compare&show.tab=classes&classes.match=ShopHeap%24Customer");
  assert.equal(await text("td[data-heading=Objects]"), "+19,000");
});

servedTest("markup in names stays text", ["markup.db"], async () => {
  const shown = `${process.env.MARKUP}\\u001B`;
  for (const view of ["#classes", "#threads", "#sites", "#tree", "#flame&by-thread=1"]) {
    await go(view);
    assert.ok((await text("#view")).includes(shown), view);
    await click("tbody a.name");
    assert.ok((await text("h1")).includes(shown), view);
    assert.equal(await page.$("main img, main script, .failure"), null);
  }
});

servedTest(
  "every view fits a phone, and has the caveats that bear on it",
  ["recorded.db"],
  async () => {
    for (const view of await reader.views()) {
      await go(view);
      assert.equal(await text(".failure"), "", view);
      assert.match(await text("#caveats"), /has no end/, view);
      const isOfSites = view === "#sites" || view.includes("name=sites");
      assert.equal(/sampled objects/.test(await text("#caveats")), isOfSites, view);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 375), view);
    }
  },
  { width: 375 },
);

chromiumTest(
  "the import shows its progress, and a lost server is named",
  ["-"],
  async (server) => {
    const dump = readFileSync("small.hprof");
    server.stdin.write(dump.subarray(0, 100000));
    await until(() => document.querySelector("#import:not([hidden]) #phase")?.textContent);
    server.stdin.end(dump.subarray(100000));
    await reader.settle();
    assert.equal(await text("h1"), "Problems");
    server.kill();
    await once(server, "exit");
    await go("#classes");
    assert.match(await text("#lost:not([hidden])"), /server does not answer/);
  },
  { waits: false, expected: REFUSED },
);

// See write_timed_profile: a cell is 10 ms.
servedTest("a range on the heat map is in the address and the command", ["timed.txt"], async () => {
  const { page } = reader;
  const hash = () => page.evaluate(() => location.hash);
  const titles = () => page.$$eval(".canvas div", (all) => all.map((one) => one.title).join("|"));
  const top = () => page.$eval(".cells", (map) => map.getBoundingClientRect().top + scrollY);
  const [cells, topBefore] = [await page.$$(".cells i"), await top()];
  await cells[200].hover();
  await page.mouse.down();
  await cells[224].hover();
  await page.mouse.up();
  await reader.settle();
  assert.equal(await hash(), "#flame&from=2s&until=2.25s");
  assert.equal(await top(), topBefore);
  assert.match(await titles(), /App.unpack\n25 samples \(65.8%\), inlined/);
  assert.match(await reader.text(".command code"), /--from 2s --until 2.25s/);
  await page.focus(".cells");
  await reader.press("ArrowUp", "Enter");
  assert.equal(await hash(), "#flame&from=2.23s&until=2.24s");
  await reader.press("Escape");
  assert.equal(await hash(), "#flame");
  await reader.go("#flame&from=10:00:02Z&until=2100ms");
  assert.match(await reader.text(".heat-status"), /Selected: 2s to 2.1s/);
  await reader.click("a.side", "With native");
  assert.match(await titles(), /inflate\n10 samples .*native/);
  await reader.click("#grid-calls a.name", "App.unpack");
  assert.match(await reader.text("#grid-callees tbody"), /inflate.*10/s);
  await reader.go("#report&name=timeline&step=250ms");
  await reader.click("#grid-rows a", "2.00s");
  assert.equal(await hash(), "#flame&from=2s&until=2.25s");
});

servedTest("the heat map and the timeline's links keep the filters", ["timed.txt"], async () => {
  const warmCells = async () => (await reader.page.$$(".cells i[style]")).length;
  await reader.go("#report&name=timeline&step=250ms&method=inflate&native=1");
  assert.equal(await warmCells(), 25);
  await reader.click("#grid-rows a", "2.00s");
  assert.equal(await warmCells(), 25);
  assert.match(await reader.text(".command code"), /--method inflate/);
});

servedTest(
  "a range that is refused can be corrected",
  ["timed.txt"],
  async () => {
    await go("#flame&from=40s");
    assert.match(await text(".failure"), /has no part of this file/);
    assert.equal(await reader.page.$eval(".time input, input.time", (box) => box.value), "40s");
  },
  { expected: REFUSED },
);
