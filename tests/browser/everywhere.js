/** The flows that the quick tests walk in Firefox too. */
import assert from "node:assert/strict";
import { INSECURE_HOST } from "./browsers.js";
import { flow, page, world } from "./harness.js";
import { tour } from "./tour.js";

flow("all views work over plain HTTP, where a page has no clipboard object", async () => {
  await tour(world.url.replace("127.0.0.1", INSECURE_HOST));
  assert.equal(await page.evaluate(() => "clipboard" in navigator), false);
});
