import assert from "node:assert/strict";
import { flow, follow, keys, open, page, press, ROWS, see, WIDGET, world } from "./harness.js";

const { url, changes, kernels } = world.compared;
const CHANGES = `/compare?from=${changes[0]}&to=${changes[1]}`;
const KERNELS = `/compare?from=${kernels[0]}&to=${kernels[1]}`;

flow("a comparison tells added, removed, changed and moved members apart", async () => {
  await open(WIDGET);
  await follow("Compare with…");
  await page.locator(".candidates .hit", { hasText: "2.0-new" }).click();
  await see(".pair.summary", /^80 bytes.*88 bytes \(\+8\)/);
  await see(".pair.same:has-text('tag')", ["0 1 char tag 0 1 char tag"]);
  await see(".pair.moved:has-text('mood')", ["72 4 enum mood mood ↕ moved 80 4 enum mood mood"]);
  await press("Without moved");
  await see(".pair:not(.summary)", [
    "+ added 16 8 long inserted",
    "16 4 int weight ≠ changed 24 8 long weight",
    "20 4 int legacy − removed",
  ]);
  await follow("Swap sides");
  await see(".pair.added", ["+ added 20 4 int legacy"]);
  await see(".pair:is(.same, .moved)", []);
});

flow("the types that differ are listed, and lead to their comparison", async () => {
  await open(`/compare?from=${world.old}&to=${world.new}`);
  await see(".list-body .list-row:has-text('struct')", /^≠ changed struct widget .* 80 88 \+8$/);
  await page.locator(".list-body").getByRole("link", { name: "widget" }).click();
  await see("h1", ["Compare struct widget"]);
});

flow("a file does not differ from itself", async () => {
  await open(`/compare?from=${world.old}&to=${world.old}`);
  await see(".state", ["No type differs"]);
  await open(`/compare?from=${world.old}&to=${world.old}&type=struct/widget&show=differences`);
  await see(".state", ["No member differs in that way"]);
});

flow("members in an array of anonymous structs are marked", async () => {
  await open(`${CHANGES}&type=struct/edit`, url);
  await see(".pair:not(.summary)", [
    "+ added 0 8 long inserted",
    "0 32 struct {...} set[2] ↕ moved 8 32 struct {...} set[2]",
    "0 8 long fromset[0].from ↕ moved 8 8 long fromset[0].from",
    "8 8 long toset[0].to ↕ moved 16 8 long toset[0].to",
  ]);
});

flow("a change that no member shows has its reason, and twins have their files", async () => {
  await open(CHANGES, url);
  await see(`${ROWS}:has-text('hook')`, /gains _Bool/);
  await see(`${ROWS}:has-text('aligned')`, /alignment 8 → 64/);
  await see(`${ROWS}:has-text('twin')`, /north\.c:1 .*\n.*south\.c:1 /);
  await follow("hook");
  await see(".pair.changed .differs", ["", ", _Bool"]);
  await open(`${CHANGES}&type=struct/aligned&show=edits`, url);
  await see(".pair.changed", /^aligned to 8, with 0 bytes .* aligned to 64, with 56 bytes/);
});

flow("swapping sides keeps a list's filter", async () => {
  await open(CHANGES, url);
  await page.getByLabel("Filter differing types").fill("retired");
  await see(ROWS, /^− removed struct retired[^\n]*$/);
  await follow("Swap sides");
  await see(ROWS, /^\+ added struct retired[^\n]*$/);
});

flow("a type that only one side has leads to that side", async () => {
  await open(`${CHANGES}&type=struct/retired`, url);
  await see(".state h2", ["Only “Before” has struct retired"]);
  await follow("Swap sides");
  await see(".state h2", ["Only “After” has struct retired"]);
  await follow("Show it");
  await see(".listing", /int age;/);
  await open(`${CHANGES}&type=struct/edid`, url);
  await see(".state h2", ["Neither side has struct edid"]);
  await follow("struct edit");
  await see(".pair.added", /inserted/);
}, { refusal: /status of 404/ });

flow("two kernels are compared with their modules", async () => {
  await open(KERNELS, url);
  await see(ROWS, /^≠ changed struct driver_state \S+driver\.c:7 disk 1 changed .* \+16$/);
  await follow("driver_state");
  await see(".pair.changed", /slots\[1\].*slots\[3\]/);
});

flow("the picker filters by release, CPU and build id, and takes arrows and Enter", async () => {
  await open(`/compare?from=${kernels[0]}`, url);
  const input = page.getByRole("combobox", { name: "Name" });
  for (const [text, names] of [
    ["5.10", ["vmlinux"]],
    ["X86_64 befo", ["before"]],
    [changes[1].slice(0, 8), ["after"]],
    ["mouse.ko", ["mouse", "mouse"]],
    ["disk 4.4", []],
    ["s new", ["disk", "mouse"]],
  ]) {
    await input.fill(text);
    await see(".candidates :is(.hit .mono, h2)", names.length ? names : /No other file/);
  }
  await keys("ArrowDown", "ArrowDown", "ArrowUp", "Enter");
  await see(".halves .card:last-child", /^After mouse 5\.10-new/);
});

flow("the file list filters by release, CPU and build id", async () => {
  await open("/files", url);
  for (const [text, names] of [
    ["5.9-old x86_64", ["disk", "mouse", "vmlinux"]],
    [changes[0].slice(0, 12).toUpperCase(), ["before"]],
  ]) {
    await page.getByLabel("Filter files").fill(text);
    await see(`${ROWS} a`, names);
  }
});

flow("files of one name come with the newest first", async () => {
  await open("/files?q=mouse", url);
  await see(ROWS, /5\.10-new.*\n.*5\.9-old/);
  await open("/compare", url);
  await see("[aria-label=Before] .hit", /5\.10-new.*\n.*5\.9-old/);
});

flow("on a phone, the file list has room for a long name", async () => {
  await page.setViewportSize({ width: 400, height: 800 });
  await open("/files", url);
  const isCut = await page.locator(`${ROWS} a`).first().evaluate((name) => {
    name.textContent = "snd_soc_sst_bytcr_rt5651_test";
    return name.parentElement.scrollWidth > name.parentElement.clientWidth;
  });
  assert.equal(isCut, false);
});
