import assert from "node:assert/strict";
import { box, column, pageTest, PHONE, widthOf } from "./page.mjs";

pageTest("wall time has the waiting threads, and CPU has not", "wall.html", async (page) => {
  assert.ok((await widthOf(page.locator("#flame-wall"), "Bias.main")) < 50);
  assert.ok((await widthOf(page.locator("#flame-cpu"), "Bias.main")) > 80);
  assert.match(await page.locator(".verdict li").first().innerText(), /Bias\..* running threads/);
});

pageTest("the charts show the table's readings", "wall.html", async (page) => {
  const resident = await column(page.locator("#system"), 6);
  const chart = page.locator("#chart-resident");
  assert.equal(await chart.locator("b").innerText(), resident.at(-1));
  await chart.locator(".plot").press("ArrowLeft");
  assert.equal(await chart.locator("b").innerText(), resident.at(-2));
  await chart.locator(".plot").hover({ position: { x: 1, y: 20 } });
  assert.equal(await chart.locator("b").innerText(), resident[0]);
  assert.equal(await page.locator("#chart-gc polyline, #chart-load polyline").count(), 5);
});

pageTest(
  "a chart takes a tap",
  "wall.html",
  async (page) => {
    const chart = page.locator("#chart-resident");
    await chart.locator(".plot").tap({ position: { x: 1, y: 20 } });
    assert.equal(await chart.locator(".cursor").getAttribute("d"), "M0 0V100");
  },
  PHONE,
);

pageTest("method times have a flame graph", "times.html", async (page) => {
  assert.match(
    await box(page.locator("#flame-times"), "Calls.main").getAttribute("title"),
    /\d [µm]?s /,
  );
});

pageTest("an open stack is not squeezed by the columns before it", "wall.html", async (page) => {
  const stack = page.locator("#sites details").first();
  await stack.locator("summary").click();
  const { x, width } = await stack.locator("div").boundingBox();
  const table = await page.locator("#sites .rows").boundingBox();
  assert.ok(width > 0.8 * table.width && x >= table.x && x + width <= table.x + table.width);
});

pageTest(
  "on a phone, no heading or number is clipped",
  "wall.html",
  async (page) => {
    const clipped = await page
      .locator(".named :is(th, td)")
      .evaluateAll((cells) =>
        cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent),
      );
    assert.deepEqual(clipped, []);
  },
  PHONE,
);
