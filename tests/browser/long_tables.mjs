// The counts are those of write_wide_profile in tests/e2e/browser.sh.
import assert from "node:assert/strict";
import { column, pageTest } from "./page.mjs";

const sortBy = (table, name) => table.getByRole("button", { name: RegExp(`^${name}`) }).click();
const filter = (table, text) => table.getByRole("searchbox", { name: "Filter" }).fill(text);

pageTest("a sort finds the true leaders, and marks where they end", "wide.html", async (page) => {
  const table = page.locator("#methods");
  await sortBy(table, "Total");
  await table.getByRole("button", { name: /^Show/ }).click();
  const callers = Array.from({ length: 100 }, (_, at) => `Caller${299 - at}.call`);
  assert.deepEqual((await column(table, 5)).slice(0, 100), callers);
  assert.equal(await table.locator(".gap").evaluate((gap) => gap.sectionRowIndex), 100);
  assert.equal(await table.locator("output.caution").innerText(), "");
  await sortBy(page.locator("#sites"), "Allocated");
  assert.match((await column(page.locator("#sites"), 7))[0], /^Made1Leaf1\.run/);
});

pageTest("so does a sort by name or from the smallest", "wide.html", async (page) => {
  const sites = page.locator("#sites");
  const made = (first, step) =>
    Array.from({ length: 12 }, (_, at) => first + step * at).map((n) => `Made${n}Leaf${n}`);
  const shown = async () => (await column(sites, 7)).map((text) => text.split(".")[0]);
  await sortBy(sites, "Class");
  assert.deepEqual((await shown()).slice(2), made(1, 1).slice(0, 10));
  const methods = page.locator("#methods");
  await sortBy(methods, "Method");
  await methods.getByRole("button", { name: /^Show/ }).click();
  const callers = Array.from({ length: 25 }, (_, at) => `Caller${at}.call`);
  assert.deepEqual((await column(methods, 5)).slice(0, 25), callers);
  assert.equal(await methods.locator(".gap").evaluate((gap) => gap.sectionRowIndex), 25);
  await sortBy(sites, "Live");
  await sortBy(sites, "Live");
  assert.deepEqual(await shown(), made(1, 1));
  assert.deepEqual(
    await page
      .locator("output.caution")
      .allInnerTexts()
      .then((all) => all.join("")),
    "",
  );
});

pageTest("a search says what it did not see", "wide.html", async (page) => {
  const table = page.locator("#methods");
  await filter(table, "Leaf17.run");
  // 9,000 leaves, 301 callers and the small profile's 4, less 200 leaves, 100 callers and 75 from other ends.
  assert.match(
    await table.locator("output.caution").innerText(),
    /searched, and not the 8,930 omitted/,
  );
});

pageTest("so does a sort of rows that --top has cut", "fifty.html", async (page) => {
  await sortBy(page, "Total");
  assert.match(await page.innerText("output.caution"), /sorted, and not the 9,255 omitted/);
});

pageTest("a comparison keeps what gained most in total", "moved.html", async (page) => {
  const table = page.locator("#methods");
  await sortBy(table, "Total growth");
  assert.equal((await column(table, 5))[0], "Caller0.call");
  await sortBy(table, "Total growth");
  assert.equal((await column(table, 5))[0], "Caller299.call");
  assert.match(await page.innerText(".verdict"), /Caller0\.call went from 0% to 7%/);
});

pageTest("a verdict sees CPU time grow where no share does", "twice.html", async (page) => {
  assert.match(await page.innerText(".verdict"), /CPU time went from 40\.5 s to 81\.0 s/);
});

pageTest("a stack is searched and expands whole", "tall.html", async (page) => {
  const table = page.locator("#cpu");
  await filter(table, "Leaf8999 Caller298.call");
  const stack = table.locator("details");
  assert.match(await stack.innerText(), /^Leaf8999\.run/);
  await stack.locator("summary").click();
  await stack.getByText("Caller298.call").waitFor();
  assert.equal((await stack.innerText()).split("\n").length, 200);
});

pageTest("a large graph draws what is near the view", "tall.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  assert.ok((await flame.locator(".canvas div").count()) < 4000);
  await flame.locator(".view").evaluate((view) => (view.scrollTop = view.scrollHeight));
  await flame.locator('[title^="Leaf9000.run"]').waitFor();
  await flame.getByRole("searchbox").fill("Leaf8901");
  assert.match(
    await flame.locator(".tools output").innerText(),
    /^Not found\. The 2 omitted parts/,
  );
  await flame.getByRole("button", { name: "Inverted" }).click();
  assert.match(await flame.locator('[title^="<omitted parts>"]').getAttribute("title"), /samples/);
});
