import assert from "node:assert/strict";
import { box, column, pageTest, PHONE } from "./page.mjs";

const numbers = (texts) => texts.map((text) => Number(text.replaceAll(",", "")));

pageTest("findings come first", "heap.html", async (page) => {
  assert.match(
    await page.locator(".verdict li").first().innerText(),
    /SESSIONS — .* has 20,000 items/,
  );
  assert.match(await page.locator(".verdict small").first().innerText(), /hprof-diff/);
  assert.match(await page.locator("#summary .legend").innerText(), /^strong/);
  const sections = await page.locator("section").evaluateAll((all) => all.map(({ id }) => id));
  assert.deepEqual(sections.slice(0, 6), [
    "summary",
    "problems",
    "leaks",
    "dominators",
    "histogram",
    "threads",
  ]);
  assert.ok(!sections.includes("android") && !sections.includes("waste"));
  assert.match(await page.locator("#leaks").innerText(), /root .* → class ShopHeap/);
  assert.doesNotMatch(await page.content(), /user\d+@example/);
  await page.locator("nav").getByText("Threads").click();
  assert.ok((await page.locator("#threads h2").boundingBox()).y < 900);
});

pageTest("tables sort numbers as numbers, and filter", "heap.html", async (page) => {
  const table = page.locator("#histogram");
  const rows = parseInt(await table.locator(".tools output").innerText());
  await table.getByRole("button", { name: `Show ${rows - 12} more` }).click();
  await table.getByRole("button", { name: "Objects" }).click();
  const counts = numbers(await column(table, 3));
  assert.equal(counts.length, rows);
  assert.deepEqual(
    counts,
    counts.toSorted((a, b) => b - a),
  );
  await page.keyboard.press("Enter");
  assert.deepEqual(numbers(await column(table, 3)), counts.toReversed());
  await table.getByRole("searchbox").fill("shopheap$ORDER");
  assert.deepEqual(await column(table, 3), ["60,000"]);
  assert.equal(await table.locator(".tools output").innerText(), `1 of ${rows} rows`);
});

pageTest("a query's rows sort too", "query.html", async (page) => {
  await page.getByRole("button", { name: "n", exact: true }).click();
  assert.deepEqual(await column(page, 1), ["100", "10", "9", "-1.5"]);
  await page.getByRole("button", { name: "word" }).click();
  assert.deepEqual(await column(page, 2), ["a9", "a10", "b", ""]);
});

pageTest("--top limits a page too", "top.html", async (page) => {
  assert.equal((await column(page, 1)).length, 5);
  assert.match(await page.innerText("main"), /Rows omitted: [\d,]+/);
});

pageTest("the dominator tree folds, and keeps its shape", "heap.html", async (page) => {
  const tree = page.locator("#dominators");
  const row = (text) => tree.locator("tr", { hasText: text });
  assert.equal(await row("email java.lang.String").count(), 1);
  assert.equal(await row("ShopHeap$Order").count(), 0);
  await row("orders java.util.ArrayList").getByRole("button").click();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  assert.match(await row("ShopHeap$Order").innerText(), /60,000/);
  await row("SESSIONS").getByRole("button").click();
  assert.equal(await row("ShopHeap$Customer").count(), 0);
  await tree.getByRole("searchbox", { name: "Filter" }).fill("val ShopHeap$Customer");
  await tree.getByRole("button", { name: "Shallow" }).click();
  const names = await column(tree, 6);
  assert.deepEqual(
    names.map((name) => name.split(" ")[0]),
    ["class", "SESSIONS", "table", "[]", "val"],
  );
});

pageTest("the treemap zooms, with areas by size", "heap.html", async (page) => {
  const map = page.locator("#treemap-retained");
  await box(map, "val ShopHeap$Customer").click({ position: { x: 20, y: 8 } });
  assert.equal(await box(map, "SESSIONS").count(), 0);
  const area = async (name) => {
    const { width, height } = await box(map, name).boundingBox();
    return width * height;
  };
  // A token is a byte[64], and an email a String of 24 bytes with a byte[] of 40.
  assert.ok(Math.abs((await area("token")) / (await area("email")) - 80 / 64) < 0.05);
  await map.getByRole("button", { name: "all" }).click();
  assert.equal(await box(map, "SESSIONS").count(), 1);
});

pageTest("a suspect is found by its full name", "heap.html", async (page) => {
  const name = await page.locator(".verdict code").first().innerText();
  assert.equal(name, "ShopHeap.SESSIONS");
  for (const search of await page.locator("#dominators").getByRole("searchbox").all())
    await search.fill(name);
  assert.match((await column(page.locator("#dominators"), 6)).at(-1), /^SESSIONS /);
  assert.match(await page.locator("#treemap-retained .found").first().innerText(), /^SESSIONS /);
});

pageTest(
  "no name lies off a phone's screen",
  "heap.html",
  async (page) => {
    const ends = await page
      .locator("td.name")
      .evaluateAll((all) => all.map((cell) => cell.getBoundingClientRect().right));
    assert.ok(ends.length > 20 && Math.max(...ends) <= 360);
  },
  PHONE,
);

pageTest("stacks expand", "heap.html", async (page) => {
  const stack = page.locator("#threads details", { hasText: "ShopHeap.main" });
  assert.doesNotMatch(await stack.innerText(), /ShopHeap\.main/);
  await stack.locator("summary").press("Enter");
  assert.match(await stack.innerText(), /ShopHeap\.main\(ShopHeap\.java:\d+\)/);
});

pageTest(
  "it reads without JavaScript",
  "heap.html",
  async (page) => {
    assert.match(await page.innerText(".verdict"), /ShopHeap\.SESSIONS/);
    assert.ok((await page.locator("#histogram tbody tr:visible").count()) >= 200);
    assert.match(await page.innerText("#dominators"), /60,000.*ShopHeap\$Order/);
  },
  { javaScriptEnabled: false },
);

pageTest(
  "it is dark where the system is, and fits a phone",
  "heap.html",
  async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await background(), "rgb(20, 23, 28)");
    await page.getByRole("button", { name: "Light / dark" }).click();
    assert.equal(await background(), "rgb(255, 255, 255)");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  },
  { colorScheme: "dark", viewport: { width: 360, height: 700 } },
);

pageTest("a comparison shows what grew", "growth.html", async (page) => {
  assert.equal(await page.innerText("h1"), "small.hprof → shop.hprof");
  assert.match(await page.locator(".verdict li").first().innerText(), /SESSIONS.* grew by/);
  const customers = page.locator("#classes tr", { hasText: /ShopHeap\$Customer$/ });
  assert.match(await customers.innerText(), /\+19,000/);
  assert.equal(
    await box(page.locator("#flame-retained"), "SESSIONS").getAttribute("class"),
    "more",
  );
});

for (const [file, verdict] of [
  ["shrunk.html", /The live heap shrank by \d/],
  ["same.html", /No class, owner or allocation site grew/],
  ["unlike.html", /Nothing to compare/],
])
  pageTest(`${file} has a verdict, though nothing grew`, file, async (page) => {
    assert.match(await page.locator(".verdict li").first().innerText(), verdict);
  });

pageTest("--top takes no section away", "more.html", async (page) => {
  assert.equal(await page.innerText("#histogram output"), "300 rows");
  assert.equal(await page.locator("#threads").count(), 1);
});

pageTest("a long table sorts longs exactly, and folds its matches", "long.html", async (page) => {
  await page.getByRole("button", { name: "big" }).click();
  assert.deepEqual(numbers(await column(page, 1)).slice(0, 2), [1200, 1199]);
  await page.getByRole("searchbox").fill("row");
  assert.equal(await page.innerText("output"), "1,200 of 1,200 rows");
  await page.getByRole("button", { name: "Show 500 of 700 more" }).click();
  assert.equal((await column(page, 1)).length, 1000);
});
