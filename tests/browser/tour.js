/** A walk through the explorer, for flows that change only how it is reached. */
import assert from "node:assert/strict";
import { copied, follow, keys, open, page, press, ROWS, see, WIDGET, world } from "./harness.js";

const FILE = `/buildid/${world.old}`;
const PAIR = `/compare?from=${world.old}&to=${world.new}`;
const PARTS = [
  "", "types", "functions", "functions/widget_poke", "units", "sections", "sframe", "btf-ids",
  "source?path=/usr/src/debug/widget/widget.c",
];

/** One of each kind of view. */
export const VIEWS = [
  ...["/", "/files", "/problems", "/search?q=widget", "/crash", "/compare", WIDGET],
  ...PARTS.map((part) => `${FILE}/${part}`),
  ...[PAIR, `${PAIR}&type=struct/widget`],
];

/** Shows every view, and then searches, unfolds, copies and compares. */
export async function tour(url) {
  for (const route of VIEWS) {
    await open(route, url);
    assert.equal(await page.locator("main .failure").count(), 0, route);
  }
  await open(`${FILE}/functions`, url);
  await see(ROWS, /widget_poke/);
  await keys("/");
  await page.keyboard.type("struct widget");
  await keys("Enter");
  await see("h1", ["struct widget"]);
  await keys("f");
  await page.keyboard.type("corners[2].y");
  await see(".row.chosen", ["44 4 int y;"]);
  await press("Hex");
  await see(".row.chosen", ["0x2c 0x4 int y;"]);
  assert.match(await copied("Copy as C"), /struct widget {/);
  await follow("Compare with…");
  await see(".candidates .hit", /2\.0-new/);
  await keys("Enter");
  await see(".pair.added", /inserted/);
}
