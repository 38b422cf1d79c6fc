// Starts hprof-serve on the files that tests/e2e/browser.sh has made, and opens it in $BROWSER.
// Puppeteer drives both Chromium and Firefox, so each gets the same tests.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";

const isFirefox = process.env.BROWSER === "firefox";
const find = isFirefox ? "command -v firefox-esr || command -v firefox" : "command -v chromium";
const browser = await puppeteer.launch({
  browser: isFirefox ? "firefox" : "chrome",
  executablePath: execFileSync("sh", ["-c", find]).toString().trim(),
  args: isFirefox ? [] : ["--no-sandbox", "--disable-gpu"],
  timeout: 120000,
});
const page = await browser.newPage();
after(() => browser.close());

let faults = [];
let origin = "";
/** The addresses of the requests that were given up. */
export const dropped = [];
page.setDefaultTimeout(60000);
page.on("console", (message) => faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.message));
page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
page.on("request", (request) => {
  const address = request.url(); // Firefox's own controls have a font in a data: address.
  if (!address.startsWith(origin) && !address.startsWith("data:")) faults.push(address);
});
page.on("requestfailed", (request) => dropped.push(request.url()));
await page.evaluateOnNewDocument(() =>
  addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective)),
);

// Each action waits until the page has settled.
export const reader = {
  page,
  async settle() {
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 10)));
    await reader.until(() => !document.querySelector(".starting, [aria-busy=true], [data-typing]"));
  },
  until: (condition, ...values) => page.waitForFunction(condition, { polling: 20 }, ...values),
  async go(hash) {
    await page.evaluate((to) => location.assign(to), hash);
    await reader.settle();
  },
  // The first match of the selector that has the text.
  async find(selector, text = "") {
    const found = await page.evaluateHandle(
      (all, words) =>
        [...document.querySelectorAll(all)].find((one) => one.textContent.includes(words)),
      selector,
      text,
    );
    assert.ok(found.asElement(), `no ${selector} has "${text}"`);
    return found;
  },
  async click(selector, text, options) {
    const found = await reader.find(selector, text);
    await found.evaluate((one) => one.scrollIntoView({ block: "center" }));
    await found.click(options);
    await reader.settle();
  },
  async press(...keys) {
    for (const key of keys) {
      await page.keyboard.press(key);
      await reader.settle();
    }
  },
  async type(selector, text) {
    await page.type(selector, text);
    await reader.settle();
  },
  async back() {
    await page.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener("popstate", () => resolve(), { once: true });
          history.back();
        }),
    );
    await reader.settle();
  },
  async reload() {
    await page.reload();
    await reader.settle();
  },
  texts: (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent)),
  text: async (selector) => (await reader.texts(selector)).join("\n"),
  focused: () => page.evaluate(() => document.activeElement.textContent),
  views: () => page.$$eval("#views a", (links) => links.map((link) => link.hash)),
};

// For what does not depend on the browser.
export const chromiumTest = isFirefox ? () => {} : servedTest;

// A test that also fails at any error, console message, dialog, policy violation or foreign request.
// `expected` matches the browser's own words on a request that is meant to fail.
export function servedTest(name, files, check, { width = 1400, waits = true, expected } = {}) {
  test(name, async () => {
    const server = spawn("hprof-serve", files, { stdio: ["pipe", "pipe", "ignore"] });
    const ended = once(server, "exit");
    try {
      const [line] = await Promise.race([once(server.stdout, "data"), ended]);
      origin = String(line).split("\n")[0];
      faults = [];
      await page.setViewport({ width, height: 900 });
      await page.goto(origin);
      if (waits) await reader.settle();
      await check(server);
      assert.deepEqual(
        faults.filter((fault) => !expected?.test(fault)),
        [],
      );
    } finally {
      server.stdin.destroy();
      server.kill();
      await ended;
    }
  });
}
