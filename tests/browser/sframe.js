import assert from "node:assert/strict";
import { flow, inFreshProfile, keys, open, page, ROWS, see, world } from "./harness.js";

const RULES = ".card:has(.stack-chart) tbody td:nth-child(2)";

flow("an SFrame list of a kernel's size is sorted, filtered and shared", async () => {
  await open(`/buildid/${world.many}/sframe`);
  await see(".tally", ["50,000 functions"]);
  await see(`${ROWS}:first-child a`, ["f49999"]);
  await keys("f", "ArrowDown", "End", "Enter");
  await see(".card:has(.stack-chart) h2", /^f00000/);
  assert.ok((await page.locator(ROWS).count()) < 150);
  await page.getByLabel("Filter functions").fill("f31415");
  await keys("Enter", "Enter");
  await see(RULES, ["sp+8", "sp+31423"]);
  await inFreshProfile(() => see(RULES, ["sp+8", "sp+31423"]));
});
