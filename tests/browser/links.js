/** A link shows the same to someone who has never been here. */
import assert from "node:assert/strict";
import {
  flow, follow, inFreshProfile, keys, open, page, press, see, texts, WIDGET, world,
} from "./harness.js";

const row = (text) => page.locator(".listing .row", { hasText: text }).first();
const mark = (text) => row(text).locator(".offset").click();
const ask = (text) => page.getByLabel("Offset or member").fill(text);

/** Once `chosen` is marked, the page's address must give the same listing, mark and answer. */
async function share(chosen) {
  await see(".row.chosen", chosen);
  const parts = [".listing > *", ".row.chosen", ".answer > [aria-pressed=true]"];
  const shown = await Promise.all(parts.map(texts));
  await inFreshProfile(async () => {
    for (const [index, part] of parts.entries()) await see(part, shown[index]);
  });
}

flow("hex is in the link of every later type, and lasts for whoever opens one", async () => {
  await open(WIDGET);
  await press("Hex");
  await follow("point");
  await see(".row:has-text('y;')", ["0x4 0x4 int y;"]);
  await inFreshProfile(() => see(".row:has-text('y;')", ["0x4 0x4 int y;"]));
  await page.goBack();
  await see("h1", ["struct widget"]);
  await inFreshProfile(async () => {
    await follow("point");
    await see(".row:has-text('y;')", ["0x4 0x4 int y;"]);
  });
});

flow("a link has the member of a union that was chosen among the answers", async () => {
  await open(WIDGET);
  await ask("58");
  await press("high");
  await share(["58 2 short high;"]);
});

flow("a link has the anonymous member or the hole that was marked", async () => {
  await open(WIDGET);
  await mark("union {");
  await share(["56 4 union {"]);
  await mark("26-bit hole");
  await share(["60:6 26b /* 26-bit hole */"]);
});

flow("a link has what was folded, and no mark that was folded away", async () => {
  await open(`${WIDGET}?member=corners[1].y`);
  await press("Fold corners");
  await press("Fold anonymous member");
  await see(".row:has-text('serial')", []);
  await share([]);
});

flow("digits that were typed as hex mean the same in a link, in either base", async () => {
  await open(`${WIDGET}?radix=hex&offset=20`);
  await see(".row.chosen", ["0x14 0x4 int legacy;"]);
  await ask("40");
  await see(".row.chosen", /^0x40 .*paint/);
  await press("Dec");
  await share(/^64 .*paint/);
});

flow("a link to a list of differences has its filter", async () => {
  await open(`/compare?from=${world.old}&to=${world.new}`);
  await see(".list-body a", /widget/);
  await keys("f", "z");
  await see(".state", ["No differing types match"]);
  await inFreshProfile(async () => {
    assert.equal(await page.getByLabel("Filter differing types").inputValue(), "z");
  });
});
