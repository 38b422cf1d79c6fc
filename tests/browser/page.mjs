// Opens the pages that tests/e2e/browser.sh has left in the current folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

// A test that also fails at any request, dialog, error or console message.
export function pageTest(name, file, check, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const url = pathToFileURL(file).href;
    const faults = [];
    page.setDefaultTimeout(15000);
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    await page.goto(url);
    await check(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true };

// The text of a column, counted from 1, in the rows that are shown.
export function column(section, number) {
  return section.locator(`tbody tr:not(.unfold, .gap) td:nth-child(${number})`).allTextContents();
}

export function box(figure, name) {
  return figure.locator(`.canvas [title^=${JSON.stringify(name)}]`).first();
}

// A box's width, in whole percent of the drawing's.
export async function widthOf(figure, name) {
  const whole = await figure.locator(".canvas").boundingBox();
  return Math.round((100 * (await box(figure, name).boundingBox()).width) / whole.width);
}
