import assert from "node:assert/strict";
import { flow, open, page, see, texts, WIDGET, world } from "./harness.js";

/** From within the old module, whose kernel is then searched first. */
async function type(text) {
  await open(`/buildid/${world.old}/sections`);
  await page.keyboard.press("/");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(text);
}

for (const [what, text, selector, expected] of [
  ["a type", "point", "h1", ["struct point"]],
  ["a member", "legacy", ".row.chosen", ["20 4 int legacy;"]],
  ["a member by its type", "widget->mood", ".row.chosen", ["72 4 enum mood mood;"]],
  ["an offset in a type", "widget+0x2c", ".answer", ["corners[2].y"]],
  ["an enumerator", "MOOD_CROSS", ".list-body .list-row", ["MOOD_CROSS 18 0x12"]],
  ["a function", "widget_poke", ".card h2", ["void widget_poke(struct widget *widget)"]],
  ["a module", "many", "h1", ["many"]],
  ["a release", "2.0-n", "h1", ["Files of 2.0-new · x86_64"]],
  ["a build id", world.new.slice(0, 10), ".facts", new RegExp(world.new)],
  ["a name that only another kernel has", "inserted", ".crumbs", /2\.0-new/],
]) {
  flow(`the search box finds ${what}`, async () => {
    await type(text);
    await page.keyboard.press("Enter");
    await see(selector, expected);
  });
}

flow("arrow keys move through the suggestions, and Escape closes them", async () => {
  await type("widget_");
  await see("[role=option] .mono", /widget_id\nwidget_poke/);
  const options = await texts("[role=option]");
  await page.keyboard.press("ArrowDown");
  await see("[aria-selected=true]", [options[1]]);
  await page.keyboard.press("Escape");
  assert.ok(await page.locator(".suggestions").isHidden());
});

flow("the last suggestion leads to the results of all kernels", async () => {
  await type("point");
  await see("[role=option] .mono", ["point", "Every result, in all kernels"]);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await see("main .hit", /1\.0-old[^]*2\.0-new|2\.0-new[^]*1\.0-old/);
});

flow("a search without results says so", async () => {
  await type("zzzz");
  await see(".suggestions", ["Nothing is named like that."]);
  await page.keyboard.press("Escape");
});

flow("typing in the search box leaves the page where it is", async () => {
  await page.setViewportSize({ width: 1300, height: 300 });
  await open(WIDGET);
  await page.evaluate(() => scrollTo(0, 250));
  await page.keyboard.press("/");
  await page.keyboard.type("point");
  await see("[role=option] .mono", /point/);
  assert.equal(await page.evaluate(() => scrollY), 250);
  await page.keyboard.press("Escape");
});
