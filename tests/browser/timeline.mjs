// The heat map of a static page. See write_timed_profile: a cell is 10 ms.
import assert from "node:assert/strict";
import { box, pageTest, PHONE, widthOf } from "./page.mjs";

const flameOf = (page) => page.locator("#flame-cpu");
const titleOf = (flame, name) => box(flame, name).getAttribute("title");

async function drag(page, first, last) {
  const cells = page.locator(".cells i");
  await cells.nth(first).hover();
  await page.mouse.down();
  await cells.nth(last).hover();
  await page.mouse.up();
}

pageTest(
  "a dragged range redraws the flame graph, and Back undoes it",
  "timed.html",
  async (page) => {
    const flame = flameOf(page);
    assert.equal(await widthOf(flame, "App.unpack"), 11);
    await drag(page, 224, 200);
    assert.match(await flame.locator(".heat-status").innerText(), /2s to 2.25s .*: 38 samples/);
    assert.equal(await titleOf(flame, "App.unpack"), "App.unpack\n25 samples (65.8%)");
    await page.reload();
    assert.equal(await widthOf(flame, "App.unpack"), 66);
    await flame.getByRole("button", { name: "Inverted" }).click();
    assert.match(await titleOf(flame, "App.serve"), /13 samples/);
    await page.goBack();
    await page.goBack();
    assert.equal(await widthOf(flame, "App.unpack"), 11);
  },
);

pageTest("the keyboard selects a range too", "timed.html", async (page) => {
  const flame = flameOf(page);
  await flame.locator(".cells").focus();
  for (const key of ["End", "Shift+ArrowLeft", "Shift+ArrowDown", "Enter"])
    await page.keyboard.press(key);
  assert.match(await flame.locator(".heat-status").innerText(), /3.9s to 4s .*: 5 samples/);
  assert.equal(await box(flame, "App.unpack").count(), 0);
  await page.keyboard.press("Escape");
  assert.equal(await widthOf(flame, "App.unpack"), 11);
});

pageTest("a pause is in line with its cell", "timed.html", async (page) => {
  const cell = await page.locator(".cells .paused").boundingBox();
  const bar = await page.locator(".pauses [title^='8.0 ms']").boundingBox();
  assert.ok(Math.abs(cell.x - bar.x) < 1 && bar.height > 10);
  await page.locator(".cells .paused").hover();
  assert.match(await page.locator(".heat-status").innerText(), /^3s to .*8.0 ms of GC pause/);
});

pageTest(
  "frames have their kind's colour, and native ones show on request",
  "timed.html",
  async (page) => {
    const flame = flameOf(page);
    const kinds = (...names) =>
      Promise.all(names.map((name) => box(flame, name).getAttribute("class")));
    assert.deepEqual(await kinds("App.main", "App.serve", "App.unpack"), [
      "interpreted",
      "compiled",
      "inlined",
    ]);
    const colours = await flame
      .locator(".legend li:not(.plain, .switch)")
      .evaluateAll((keys) => keys.map((key) => getComputedStyle(key, "::before").backgroundColor));
    assert.equal(new Set(colours).size, 4);
    assert.equal(await box(flame, "inflate").count(), 0);
    await drag(page, 200, 209);
    await flame.getByRole("button", { name: "Native frames" }).click();
    assert.deepEqual(await kinds("inflate"), ["native"]);
    assert.match(await titleOf(flame, "inflate"), /10 samples/);
    await flame.getByRole("button", { name: "Colour by owner" }).click();
    assert.deepEqual(await kinds("App.serve", "inflate"), ["application", "library"]);
  },
  { colorScheme: "dark" },
);

pageTest("a page of a range says so, and has only that", "range.html", async (page) => {
  assert.match(await page.locator(".narrowed").innerText(), /Only 2s to 3s of the recording/);
  assert.equal(await page.locator(".cells i").count(), 100);
  assert.equal(await widthOf(flameOf(page), "App.unpack"), 33);
});

pageTest(
  "on a phone it fits, and takes a tap",
  "timed.html",
  async (page) => {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
    await page.locator(".cells i").nth(215).tap();
    assert.equal(await widthOf(flameOf(page), "App.unpack"), 100);
  },
  PHONE,
);
