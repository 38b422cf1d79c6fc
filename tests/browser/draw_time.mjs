// For bench/page.sh: opens a page five times, and prints the seconds until it was painted with its drawings.
// Arguments: the page, and how many boxes it must have drawn by then.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
for (let run = 0; run < 5; run++) {
  await page.goto("about:blank");
  await page.goto(pathToFileURL(process.argv[2]).href);
  const [boxes, painted] = await page.evaluate(async () => {
    const drawn = document.querySelectorAll(".canvas div").length;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return [drawn, performance.now()];
  });
  if (boxes < Number(process.argv[3])) throw new Error(`only ${boxes} boxes were drawn`);
  console.log(painted / 1000);
}
await browser.close();
