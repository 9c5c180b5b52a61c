import assert from "node:assert/strict";
import {
  eventually, flow, follow, holdNext, intercept, keys, open, page, press, ROWS, see, WIDGET, world,
} from "./harness.js";

const scrollPosition = () => page.evaluate(() => scrollY);

/** Scrolls to the foot of the page, follows a link from there, and gives the position. */
async function followFromFoot(name) {
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const position = await scrollPosition();
  assert.ok(position > 0);
  await page.getByRole("link", { name, exact: true }).last().dispatchEvent("click");
  return position;
}

flow("Back returns to the same place in a listing", async () => {
  await page.setViewportSize({ width: 1300, height: 300 });
  await open(WIDGET);
  const position = await followFromFoot("mood");
  await see("h1", ["enum mood"]);
  await page.goBack();
  await see("h1", ["struct widget"]);
  assert.equal(await scrollPosition(), position);
});

flow("Back returns to the same place in a part that arrives late", async () => {
  await page.setViewportSize({ width: 1300, height: 300 });
  await open(`/compare?from=${world.old}&to=${world.new}&type=struct/widget`);
  const position = await followFromFoot("mood");
  await see("h1", ["enum mood"]);
  await page.goBack();
  await see(".pair.added", /inserted/);
  assert.equal(await scrollPosition(), position);
});

flow("Back returns to the same row of a long list", async () => {
  await open(`/buildid/${world.many}/functions`);
  await see(".tally", ["50,000 functions"]);
  await keys("f", "ArrowDown", "End", "ArrowUp", "Enter");
  await see("h1", ["f49998"]);
  await page.goBack();
  await see(`${ROWS} :focus`, ["f49998"]);
});

flow("a new view takes the focus from the link that led to it", async () => {
  await open("/");
  await follow("Compare");
  await see("main:focus h1", ["Compare two builds"]);
});

flow("a new view leaves the focus with someone who is typing", async () => {
  await open("/");
  const held = await holdNext("**/api/v1/kernels*");
  await follow("Decode a crash");
  await keys("/");
  await (await held.route).continue();
  await see("h1", ["Decode a crash"]);
  await eventually(() => page.evaluate(() => document.activeElement.role), "combobox");
});

flow("an unknown page and an unknown build id say so", async () => {
  await open("/nowhere");
  await see("[role=alert]", /no page at \/nowhere/);
  await open("/buildid/00ff00ff");
  await see("[role=alert]", /Not found.*00ff00ff/);
}, { refusal: /status of 404/ });

flow("a slow answer shows as loading, and a lost one can be tried again", async () => {
  await open("/crash");
  const held = await holdNext("**/api/v1/problems*");
  await page.evaluate(() => (location.hash = "#/problems"));
  await see("main", ["Loading…"]);
  await (await held.route).abort();
  await see("[role=alert] h2", ["No connection"]);
  await press("Try again");
  await see("h1", ["Files that failed"]);
}, { refusal: /ERR_FAILED/ });

flow("a refusal that is no problem document still gives its status", async () => {
  const refusal = { status: 502, contentType: "application/json", body: "<html>" };
  await intercept("**/api/v1/problems*", (route) => route.fulfill(refusal));
  await open("/problems");
  await see("[role=alert] p", /^HTTP 502/);
}, { refusal: /status of 502/ });

flow("a release that fits two builds offers both", async () => {
  await open(`/buildid/${world.driver}`);
  await follow("3.0-rebuilt · x86_64");
  await follow(`3.0-rebuilt · x86_64 · ${world.rebuilt[1].slice(0, 12)}`);
  await see(`${ROWS} a`, ["driver", "vmlinux"]);
  await follow("vmlinux");
  await see(".facts", new RegExp(world.rebuilt[1]));
}, { refusal: /status of 409/ });
