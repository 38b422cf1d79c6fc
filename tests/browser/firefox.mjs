// The main things again, in Firefox. Playwright drives only its own build of that, so this uses Puppeteer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const executablePath = execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"])
  .toString()
  .trim();
const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120000 });
after(() => browser.close());

function firefoxTest(name, file, check, width = 1280) {
  test(name, async () => {
    const page = await browser.newPage();
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    await page.setViewport({ width, height: 900 });
    await page.goto(pathToFileURL(file).href);
    await check(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent));
const box = (name) => `#flame-cpu [title^="com.shop.${name}"]`;
const widthOf = (page, name) =>
  page.$eval(box(name), (one) =>
    Math.round((100 * one.offsetWidth) / one.parentElement.offsetWidth),
  );

firefoxTest("a flame graph zooms, goes back and inverts", "profile.html", async (page) => {
  await page.click(box("Cart.total"));
  assert.equal(await widthOf(page, "Cart.price"), 67);
  await page.evaluate(() => history.back());
  await page.waitForSelector(box("Shop.run"));
  assert.equal(await widthOf(page, "Shop.run"), 10);
  await page.click("#flame-cpu .side");
  assert.equal(await widthOf(page, "Cart.price"), 70);
});

firefoxTest("a table sorts and filters, and a stack expands", "profile.html", async (page) => {
  await page.click("#methods th:nth-child(3) button");
  assert.deepEqual(await texts(page, "#methods td:nth-child(3)"), ["90", "90", "70", "10"]);
  await page.type("#cpu input", "worker");
  assert.deepEqual(await texts(page, "#cpu td:first-child"), ["10"]);
  await page.click("#cpu summary");
  assert.match(await page.$eval("#cpu details", (stack) => stack.innerText), /Shop\.run/);
});

firefoxTest(
  "a heap's page fits a phone, and its treemap finds the suspect",
  "heap.html",
  async (page) => {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
    await page.type("#treemap-retained input", "ShopHeap.SESSIONS");
    assert.match((await texts(page, "#treemap-retained .found"))[0], /^SESSIONS/);
  },
  360,
);

firefoxTest("a range on the heat map redraws the flame graph", "timed.html", async (page) => {
  const cells = await page.$$(".cells i");
  await cells[200].hover();
  await page.mouse.down();
  await cells[224].hover();
  await page.mouse.up();
  assert.match(await page.$eval(".canvas .inlined", (one) => one.title), /25 samples \(65.8%\)/);
});
