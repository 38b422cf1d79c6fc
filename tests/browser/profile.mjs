// The counts are those of tests/e2e/lib_profile.sh.
import assert from "node:assert/strict";
import { box, column, pageTest, widthOf } from "./page.mjs";

pageTest("a flame graph has the samples' shares, and zooms", "profile.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  assert.match(await page.innerText(".verdict"), /com\.shop\.Cart\.price .* 70% of the samples/);
  assert.equal(await widthOf(flame, "com.shop.Shop.main"), 90);
  assert.equal(await widthOf(flame, "com.shop.Shop.run"), 10);
  await box(flame, "com.shop.Cart.total").hover();
  assert.equal(
    await flame.locator(".status").innerText(),
    "com.shop.Cart.total 90 samples (90.0%), itself 30 samples",
  );
  await box(flame, "com.shop.Cart.total").click();
  assert.equal(await widthOf(flame, "com.shop.Cart.price"), 67);
  assert.equal(await box(flame, "worker").count(), 0);
  await page.keyboard.press("Escape");
  assert.equal(await widthOf(flame, "worker"), 10);
});

pageTest("a search counts recursion once", "profile.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  await flame.getByRole("searchbox").fill("cart.TOTAL");
  assert.equal(await flame.locator(".found").count(), 2);
  assert.equal(await flame.locator(".tools output").innerText(), "Found in 90 (90.0%)");
  await flame.getByRole("searchbox").fill("(");
  assert.equal(await flame.locator(".tools output").innerText(), "Not found");
});

pageTest("the keyboard alone zooms", "profile.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  await flame.getByRole("searchbox").focus();
  for (const key of ["Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowDown", "Enter"])
    await page.keyboard.press(key);
  assert.equal(await widthOf(flame, "com.shop.Shop.run"), 100);
  assert.match(await flame.locator(".status").innerText(), /^com\.shop\.Shop\.run 10 samples/);
});

pageTest("allocations end in their classes", "profile.html", async (page) => {
  assert.equal(
    await widthOf(page.locator("#flame-allocated"), "byte[]"),
    Math.round((100 * 51200) / 123200),
  );
  assert.equal(
    await widthOf(page.locator("#flame-live"), "byte[]"),
    Math.round((100 * 2048) / 26048),
  );
});

pageTest("filters apply to flame graphs", "worker.html", async (page) => {
  assert.match(await page.innerText(".narrowed"), /--thread worker/);
  assert.equal(await widthOf(page.locator("#flame-cpu"), "com.shop.Shop.run"), 100);
  assert.match(
    await box(page.locator("#flame-cpu"), "com.shop.Cart.price").getAttribute("title"),
    /\(10\.0%\)/,
  );
  assert.equal((await column(page.locator("#methods"), 2))[0], "10.0%");
});

pageTest("an inverted graph starts from where the time is spent", "profile.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  await flame.getByRole("button", { name: "Inverted" }).click();
  assert.equal(await widthOf(flame, "com.shop.Cart.price"), 70);
  assert.equal(await widthOf(flame, "com.shop.Cart.total"), 30);
  await box(flame, "com.shop.Cart.price").click();
  assert.equal(await widthOf(flame, "com.shop.Shop.run"), Math.round(100 / 7));
});

pageTest("a method's callers come from all its stacks", "profile.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  await box(flame, "com.shop.Cart.price").click();
  await flame.getByRole("button", { name: "Callers" }).click();
  assert.match(await flame.locator(".status").innerText(), /price 70 samples \(70\.0%\)/);
  assert.equal(await widthOf(flame, "com.shop.Cart.total"), Math.round(600 / 7));
});

pageTest(
  "the address keeps zoom and filter, and Back undoes them",
  "profile.html",
  async (page) => {
    const [flame, table] = [page.locator("#flame-cpu"), page.locator("#methods")];
    await box(flame, "com.shop.Shop.run").click();
    await table.getByRole("searchbox", { name: "Filter" }).pressSequentially("price");
    await page.locator("nav").getByText("Threads").click();
    await page.reload();
    assert.equal(await widthOf(flame, "com.shop.Shop.run"), 100);
    assert.deepEqual(await column(table, 5), ["com.shop.Cart.price"]);
    await page.goBack();
    await page.goBack();
    assert.equal((await column(table, 5)).length, 4);
    await page.goBack();
    assert.equal(await widthOf(flame, "com.shop.Shop.run"), 10);
  },
);

pageTest("a differential flame graph compares shares", "change.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  assert.equal(await box(flame, "com.shop.Shop.run").getAttribute("class"), "more");
  assert.equal(await box(flame, "com.shop.Shop.main").getAttribute("class"), "less");
  assert.match(
    await box(flame, "com.shop.Shop.run").getAttribute("title"),
    /10 samples \(10\.0%\) → 120 samples \(60\.0%\)/,
  );
  assert.equal(await widthOf(flame, "com.shop.Shop.run"), 60);
  await flame.getByRole("button", { name: "Widths" }).click();
  assert.equal(await widthOf(flame, "com.shop.Shop.run"), 10);
});

pageTest("a search scrolls down to a deep match", "deep.html", async (page) => {
  const flame = page.locator("#flame-cpu");
  await flame.getByRole("searchbox").fill("Cart.price");
  const view = await flame.locator(".view").boundingBox();
  const { y } = await flame.locator(".found").first().boundingBox();
  assert.ok(y > view.y && y < view.y + view.height);
});

pageTest("drawings round as the tables do", "deep.html", async (page) => {
  assert.equal(await page.evaluate("spell(64768, 'bytes')"), "63.2 KiB");
});
