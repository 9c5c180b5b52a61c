import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  downloaded, flow, follow, intercept, keys, open, page, press, ROWS, see, settled, world,
} from "./harness.js";

const FILE = `/buildid/${world.old}`;

flow("a file's overview has its identity, relocations and DWARF", async () => {
  await open(FILE);
  await see("main", /x86_64, 64-bit, little-endian.*widget-dbg\.deb/);
  await see("main", /Resolved [1-9].*Kept [1-9].*Unsupported 0/);
  await see("main", /clang version.*\.debug_info/);
});

flow("each view of a file can be downloaded", async () => {
  await open(FILE);
  const original = readFileSync(world.oldFile);
  assert.deepEqual(await downloaded("Original"), original);
  const [portable, linked] = [await downloaded("Portable"), await downloaded("Linked")];
  const [ET_REL, ET_EXEC] = [1, 2];
  assert.deepEqual([portable, linked].map((elf) => elf.readUInt16LE(16)), [ET_REL, ET_EXEC]);
  assert.ok(!portable.equals(original));
});

flow("the tabs list sections, units, variables and functions", async () => {
  await open(FILE);
  await follow("Sections");
  await see(ROWS, /\.text PROGBITS alloc execute/);
  await follow("Units");
  await see(ROWS, /widget\.c C/);
  await follow("Variables");
  await see(ROWS, /first_widget struct widget first_widget .* 80/);
  await follow("Functions");
  await follow("widget_poke");
  await see(".source", /void widget_poke.* redraw\(widget->depth\); }$/);
});

flow("a list of 50,000 functions keeps few rows in the document", async () => {
  await open(`/buildid/${world.many}/functions`);
  await see(".tally", ["50,000 functions"]);
  await keys("f", "ArrowDown", "End");
  await see(":focus", ["f49999"]);
  assert.ok((await page.locator(ROWS).count()) < 150);
  await page.getByLabel("Filter functions").fill("f3141");
  await see(".tally", ["10 of 50,000 functions"]);
  await press("Name");
  await press("Name");
  await page.reload();
  await settled();
  await see(`${ROWS}:first-child > :first-child`, ["f31419"]);
  await page.getByLabel("Filter functions").fill("zzz");
  await see(".state", ["No functions match"]);
});

flow("a filter puts the exact name first", async () => {
  await open(`/buildid/${world.odd}/types`);
  await page.getByLabel("Filter types").fill("Tail");
  await see(`${ROWS} > :nth-child(2)`, ["tail", "detail", "tailed"]);
});

flow("Tab passes through one row of a list, and then leaves it", async () => {
  await open(`${FILE}/types`);
  await keys("f", "ArrowDown", "ArrowDown");
  await see(`${ROWS}:nth-child(2) :focus`, /./);
  await keys("Shift+Tab");
  await see(":focus", ["Units"]);
});

flow("a list whose rest does not come says so, also when filtered", async () => {
  await intercept("**/functions?cursor=*", (route) => route.abort());
  await open(`/buildid/${world.many}/functions`);
  await see("[role=alert] h2", ["No connection"]);
  await page.getByLabel("Filter functions").fill("f00007");
  await see(".tally", ["1 of 500 functions; the rest did not come"]);
}, { refusal: /ERR_FAILED/ });

flow("a type whose name starts like a keyword stays whole", async () => {
  await open(`/buildid/${world.odd}/functions/odd_address`);
  await follow("voidp");
  await see("h1", ["typedef voidp"]);
});

flow("SFrame has coverage, sortable functions, rows and a chart", async () => {
  await open(FILE);
  await follow("SFrame");
  await see(`${ROWS} a`, ["deep", "shallow"]);
  await see(".card:has(h2:has-text('Not covered'))", /bare/);
  await see(".card:has(.stack-chart) tbody td:nth-child(2)", ["sp+8", "sp+208", "sp+8"]);
  await press("Frame");
  await see(`${ROWS} a`, ["shallow", "deep"]);
  await follow("shallow");
  await see(`${ROWS} [aria-current]`, ["shallow"]);
  await see(".card:has(.stack-chart) tbody td:nth-child(2)", ["sp+8", "sp+16", "sp+8"]);
  const heights = await page.$$eval(".step", (steps) => steps.map((step) => step.offsetHeight));
  assert.deepEqual(heights.map((height) => Math.round((16 * height) / heights[1])), [8, 16, 8]);
});

flow("BTF ids come with their faults", async () => {
  await open(FILE);
  await follow("BTF ids");
  await see(ROWS, ["set allowed 70", "set allowed 30"]);
  await see(".note", /Names are missing[^]*allowed: /);
});
