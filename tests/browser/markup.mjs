import assert from "node:assert/strict";
import { pageTest } from "./page.mjs";

const shown = `${process.env.MARKUP}\\u001B`;

pageTest("markup in names stays text", "markup.html", async (page) => {
  assert.equal(await page.title(), shown.replaceAll("/", ""));
  for (const part of [
    ".verdict",
    "#leaks",
    "#histogram",
    "#threads",
    "#sites",
    "#dominators table",
  ])
    assert.ok((await page.innerText(part)).includes(shown), part);
  for (const id of ["#treemap-retained", "#flame-wall", "#flame-allocated"]) {
    await page.locator(`${id} .view`).press("ArrowDown");
    await page.keyboard.press("Enter");
    assert.ok((await page.innerText(`${id} .status`)).includes(shown), id);
  }
  assert.equal(await page.locator("img").count(), 0);
});
