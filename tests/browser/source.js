import assert from "node:assert/strict";
import {
  flow, follow, intercept, keys, lineOf, open, page, see, WIDGET, world,
} from "./harness.js";

flow("the declaration leads to its line of source", async () => {
  await open(WIDGET);
  await follow(`/usr/src/debug/widget/widget.c:${lineOf("struct widget {")}`);
  await see(".source [aria-current]", ["struct widget {"]);
});

flow("a place whose source is not served is no link", async () => {
  for (const view of ["types/struct/odd", "units", "functions/odd_address"]) {
    await open(`/buildid/${world.odd}/${view}`);
    await see(".place[title$='is not served']:not([href])", /odd\.c/);
  }
  await see(".card", /Its source is not served\. .*--source-root\.$/);
});

flow("source that fails to come is not said to be absent", async () => {
  await intercept("**/source/*", (route) => route.abort());
  await open(`/buildid/${world.old}/functions/widget_poke`);
  await see(".card [role=alert] h2", ["No connection"]);
}, { refusal: /ERR_FAILED/ });

flow("the address of a source that is not served says so", async () => {
  await open(`/buildid/${world.old}/source?path=/nowhere.c`);
  await see(".card", /Its source is not served/);
}, { refusal: /status of 404/ });

flow("a line is marked from the keyboard or by a click, and goes in the URL", async () => {
  const [typed, clicked] = [lineOf("enum mood {"), lineOf("struct point {")];
  await open(`/buildid/${world.old}/source?path=/usr/src/debug/widget/widget.c`);
  await keys("f", ...String(typed));
  await see(".source [aria-current]", ["enum mood {"]);
  await page.locator(`[data-line="${clicked}"]`).click({ position: { x: 20, y: 10 } });
  await see(".source [aria-current]", ["struct point {"]);
  assert.ok(page.url().endsWith(`&line=${clicked}`));
});
