import assert from "node:assert/strict";
import {
  copied, downloaded, flow, follow, holdNext, intercept, keys, leave, open, page, press, ROWS, see,
  WIDGET, world,
} from "./harness.js";

const row = (text) => page.locator(".listing .row", { hasText: text }).first();
const piece = (text) => page.locator(".piece", { hasText: text }).first();
const ask = (text) => page.getByLabel("Offset or member").fill(text);
const ANSWERS = ".answer > :not(.reading)";

/** The request for struct point, which the widget embeds, is held back. */
async function openWithoutPoint() {
  await leave();
  await open(WIDGET);
  return holdNext("**/types/struct/point*");
}

flow("the listing has every member, hole and cache line", async () => {
  await open(WIDGET);
  await see(".listing > *", [
    "Offset Size",
    "struct widget {",
    "0 1 char tag;",
    "1 7 /* 7-byte hole */",
    "8 8 struct widget *parent;",
    "16 4 int weight;",
    "20 4 int legacy;",
    "24 32 struct point corners[4];",
    "56 4 union {",
    "56 4 widget_id serial;",
    "56 4 struct {",
    "56 2 short low;",
    "58 2 short high;",
    "};",
    "};",
    "60:0 1b unsigned int visible:1;",
    "60:1 5b unsigned int depth:5;",
    "60:6 26b /* 26-bit hole */",
    "cache line 1 at 64",
    "64 8 int (*paint)(struct point *, widget_id);",
    "72 4 enum mood mood;",
    "76 4 /* 4 bytes of padding */",
    "};",
  ]);
  await see(".statistics", /80 bytes.*2 cache lines.*7 bytes in 1 hole.*4 bytes of padding/);
});

flow("the picture is to scale, and stacks the members of a union", async () => {
  await open(WIDGET);
  const track = await page.locator(".track").nth(1).boundingBox();
  const [corners, serial, low, paint] = await Promise.all(
    ["corners", "serial", "low", "paint"].map((name) => piece(name).boundingBox()),
  );
  const inBytes = (pixels) => Math.round((pixels / track.width) * 64);
  assert.deepEqual([inBytes(corners.x - track.x), inBytes(corners.width)], [24, 32]);
  assert.ok(low.x === serial.x && low.y >= serial.y + serial.height);
  assert.ok(paint.x === track.x && paint.y >= track.y + track.height);
});

flow("pointing at the listing or the picture marks both", async () => {
  await open(WIDGET);
  await row("corners").hover();
  await see(".piece.pointed", ["corners[]"]);
  await piece("paint").hover();
  await see(".row.pointed", /^64 8 int \(\*paint\)/);
  await row("depth").hover();
  await see(".readout", /5 bits · mask 0x3e/);
});

flow("an offset is followed through arrays, unions, bit fields and holes", async () => {
  await open(WIDGET);
  for (const [text, answers] of [
    ["0x2d", ["corners[2].y + 1"]],
    ["42", ["2-byte hole in corners[2]"]],
    ["58", ["serial + 2", "high"]],
    ["60", ["visible", "depth", "26-bit hole"]],
    ["corners[3].x", ["corners[3].x"]],
    ["80", ["Nothing is there: the type has 80 bytes (0x50)."]],
  ]) {
    await ask(text);
    await see(ANSWERS, answers);
  }
  await ask("44");
  await see(".row.chosen", ["44 4 int y;"]);
});

flow("a name is found in a nested type that is still folded", async () => {
  await open(`/buildid/${world.odd}/types/struct/detail`);
  await ask("end");
  await see(ANSWERS, ["tail.end"]);
  await see(".row.chosen", ["0 4 int end;"]);
  await ask("nosuch");
  await see(ANSWERS, ["No member is named like that."]);
});

flow("a member beyond a pointer is a link to its own type", async () => {
  await open(WIDGET);
  await ask("parent->weight");
  await see(ANSWERS, ["parent->weight in struct widget"]);
  await page.locator(ANSWERS).click();
  await see(".row.chosen", ["16 4 int weight;"]);
});

flow("subscripts name an element, and none beyond an array's end", async () => {
  await open(`/buildid/${world.odd}/types/struct/odd`);
  const nothing = ["cells has no such element: int[3][4]."];
  for (const [text, answers] of [
    ["cells[1]", ["cells[1][0] at 20"]],
    ["cells[3]", nothing],
    ["cells[2][3]", ["cells[2][3] at 48"]],
    ["cells[0][4]", nothing],
  ]) {
    await ask(text);
    await see(ANSWERS, answers);
  }
});

flow("an array without a bound has any element, and so has a last one of one", async () => {
  for (const [type, text, answer] of [
    ["tailed", "points[3]", "points[3] at 32"],
    ["tailed", "points[3].second", "points[3].second"],
    ["listed", "names[2]", "names[2] at 24"],
    ["listed", "25", "names[2] + 1"],
    ["ancient", "slots[5]", "slots[5] at 24, past the declared end"],
  ]) {
    await open(`/buildid/${world.odd}/types/struct/${type}`);
    await ask(text);
    await see(ANSWERS, [answer]);
    if (text.endsWith("second")) await see(".row.chosen", ["36 4 int second;"]);
  }
});

flow("an offset is taken as a log or a disassembler writes it", async () => {
  await open(WIDGET);
  for (const text of [
    "0000000000000014", "0X14", "+0x14", "14h", "CR2: 0000000000000014", "widget+0x14",
    "0x14(%rdi)", "mov    0x14(%rdi,%rax,8),%eax", "DWORD PTR [rdi+0x14]", "ldr w0, [x1, #20]",
    "lw a0,20(a1)", "->legacy",
  ]) {
    await ask("");
    await see(".row.chosen", []);
    await ask(text);
    await see(ANSWERS, ["legacy"]);
  }
  for (const [text, answer] of [
    ["(%rdi)", /^tag$/],
    ["60:1", /^depth$/],
    ["-0x8(%rbp)", /^That is before the start/],
    ["ffff888003a4c014", /^Nothing is there/],
    ["0x14 0x18", /^That is no offset or member/],
  ]) {
    await ask(text);
    await see(ANSWERS, answer);
  }
});

flow("bare digits are in the base shown, which the answer says", async () => {
  await open(WIDGET);
  await ask("14");
  await see(".answer > *", ["parent + 6", "Read as decimal: 0xe. Read as hex"]);
  await press("Read as hex");
  await see(".answer > *", ["legacy", "0x14 = 20"]);
  await press("Hex");
  await ask("10");
  await see(".answer > *", ["weight", "Read as hex: 16 in decimal. Read as decimal"]);
  await press("Read as decimal");
  await see(".answer > *", ["parent + 2", "Read as decimal: 0xa. Read as hex"]);
});

flow("a late answer about an offset does not undo a later choice", async () => {
  const held = await openWithoutPoint();
  await ask("44");
  await row("weight").locator(".offset").click();
  await (await held.route).continue();
  await press("Unfold corners");
  await see(".listing", /int y;/);
  await see(".row.chosen", ["16 4 int weight;"]);
});

flow("a member that unfolds late leaves the focus where it has gone", async () => {
  const held = await openWithoutPoint();
  await row("corners").focus();
  await keys("ArrowRight", "ArrowUp");
  await (await held.route).continue();
  await see(".listing", /int y;/);
  await see(".row:focus", ["20 4 int legacy;"]);
});

flow("a screen reader is told what is nested, unfolded and chosen", async () => {
  await open(`${WIDGET}?member=corners[1].y`);
  const rows = (state) => page.getByRole("treegrid").getByRole("row", state);
  assert.match(await rows({ selected: true, level: 2 }).innerText(), /^36\s+4\s+int\s+y;$/);
  assert.equal(await rows({ expanded: true, name: "struct point" }).count(), 1);
});

flow("what is unfolded and chosen, and the base, are in the URL", async () => {
  await open(WIDGET);
  await press("Unfold corners");
  await row(/\by;/).locator(".offset").click();
  await press("Hex");
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await see(".row.chosen", ["0x1c 0x4 int y;"]);
});

flow("the listing works from the keyboard", async () => {
  await open(WIDGET);
  await page.keyboard.press("f");
  await page.keyboard.type("legacy");
  await see(".row.chosen", /legacy/);
  await keys("Enter", "ArrowDown", "ArrowRight");
  await see(".row:focus", /^24 32 struct point {/);
  await page.keyboard.press("ArrowDown");
  await see(".row:focus", ["24 2 short x;"]);
  await keys("ArrowLeft", "ArrowLeft");
  await see(".row:focus", ["24 32 struct point corners[4];"]);
});

flow("the focus follows the mark, Enter follows a type, and Esc unmarks", async () => {
  await open(`${WIDGET}?member=mood`);
  await see(".row:focus", ["72 4 enum mood mood;"]);
  await keys("Enter");
  await see("h1", ["enum mood"]);
  await page.goBack();
  await see(".row.chosen:focus", ["72 4 enum mood mood;"]);
  await piece("weight").click();
  await see(".row.chosen:focus", ["16 4 int weight;"]);
  await keys("Escape");
  await see(".row.chosen", []);
  assert.doesNotMatch(await page.evaluate(() => location.hash), /member=/);
});

flow("the focused row never hides under the pinned bar", async () => {
  await page.setViewportSize({ width: 400, height: 320 });
  await open(`${WIDGET}?offset=60`);
  await keys("End");
  await see(".row:focus", /padding/);
  for (let rows = 0; rows < 16; rows++) {
    await keys("ArrowUp");
    const hidden = await page.evaluate(() => {
      const bar = document.querySelector(".pinned").getBoundingClientRect();
      return bar.bottom - document.activeElement.getBoundingClientRect().top;
    });
    assert.ok(hidden <= 0, `${hidden} pixels are hidden`);
  }
});

/** The lines of each text in what `selector` finds. */
const linesOf = (selector) =>
  page.$$eval(selector, (elements) =>
    elements.flatMap((element) =>
      [...element.childNodes].filter((node) => node instanceof Text).map((text) => {
        const range = document.createRange();
        range.selectNodeContents(text);
        return [...range.getClientRects()].map(({ left, right, top }) => ({ left, right, top }));
      }),
    ),
  );

flow("on a phone, offsets keep clear of sizes, and labels break only between words", async () => {
  await page.setViewportSize({ width: 400, height: 800 });
  await open(`/buildid/${world.odd}/types/struct/vast?radix=hex`);
  const [offsets, sizes] = await Promise.all([linesOf(".row .offset"), linesOf(".row .size")]);
  assert.equal(offsets.length, sizes.length);
  offsets.forEach(([offset], index) => assert.ok(offset.right + 4 < sizes[index][0].left));
  await open(`/buildid/${world.odd}/types/struct/wordy`);
  await see(".piece", /unbreakablelongname/);
  for (const lines of await linesOf(".piece span")) {
    assert.ok(new Set(lines.map(({ top }) => top)).size <= 1);
  }
});

flow("types are links, among a function's parameters too", async () => {
  await open(WIDGET);
  await row("paint").getByRole("link", { name: "widget_id" }).click();
  await see(".facts", /typedef unsigned int widget_id;/);
  await page.goBack();
  await follow("mood");
  await see(ROWS, ["MOOD_CALM 0 0x0", "MOOD_CROSS 18 0x12"]);
});

flow("a type can be copied as C and downloaded as JSON", async () => {
  await open(WIDGET);
  assert.match(await copied("Copy as C"), /struct point {[^]*struct widget {/);
  const { name, size } = JSON.parse(await downloaded("Download JSON"));
  assert.deepEqual([name, size], ["widget", 80]);
});

flow("a misspelt type offers near names", async () => {
  await open(`/buildid/${world.old}/types/struct/widgit`);
  await follow("struct widget");
  await see("h1", ["struct widget"]);
}, { refusal: /status of 404/ });

flow("names that look like markup stay text", async () => {
  const name = "<script>alert(1)</script>";
  await open(`/buildid/${world.old}/types`);
  await follow(name);
  await see("h1", [`struct ${name}`]);
  await see(".listing", /int <img src=x onerror=alert\(1\)>;/);
  await page.getByRole("combobox", { name: "Search" }).fill("<script");
  await see("[role=option]:first-child .mono", [name]);
  assert.equal(await page.locator("body script, main img").count(), 0);
});

flow("a warning of split DWARF shows with types, lists, differences and searches", async () => {
  await leave();
  await intercept(/\/api\/v1\/(diff|search|buildid\/\w+\/(types|dwarf))/, async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({ json: { ...json, warning: "a.dwo is missing" } });
  });
  const [file, compare] = [WIDGET.split("/types")[0], `/compare?from=${world.old}&to=${world.new}`];
  const routes = [WIDGET, file, `${file}/types`, compare, `${compare}&type=struct/widget`];
  for (const route of [...routes, "/search?q=widget"]) {
    await open(route);
    await see("main .note", /Incomplete: a\.dwo is missing/);
  }
});
