import { flow, follow, open, page, press, ROWS, see, world } from "./harness.js";

const { url, id } = world.names;
const show = (name) => open(`/buildid/${id}/functions${name}`, url);
const SOURCE = ".source [data-line]";

for (const [name, heading, remark, line] of [
  ["parse_size", "int parse_size(long int size)", /Folded/, "int parse_size(long size)"],
  ["parse_size.isra.0", "int parse_size(long int size)", /Folded/, "int parse_size(long size)"],
  ["dispatch", "int dispatch(int call)", /Inlined everywhere/, /int dispatch\(int call\)$/],
  [
    "parse_alias", "int parse_alias(long int wide)", /Its code is that of parse_long/,
    "int parse_long(long wide)",
  ],
  ["copy_bytes", "copy_bytes", /Assembly/, "movq %rdx, %rcx"],
]) {
  flow(`the page of ${name} says what it is, and has its source`, async () => {
    await show(`/${name}`);
    await see(".card h2", [heading]);
    await see(".facts", remark);
    await see(".source [aria-current]", line instanceof RegExp ? line : [line]);
  });
}

flow("a function that is only inlined is in the list and in the search", async () => {
  await show("?q=dispatch");
  await see(ROWS, /^dispatch int dispatch\(int call\) \S+first\.c:\d+ inlined$/);
  await open("/search?q=dispatch", url);
  await see("main .hit", ["function dispatch inlined · names · 5.0-names · x86_64"]);
});

flow("the overview counts the functions that the list has", async () => {
  await open(`/buildid/${id}`, url);
  const figure = page.locator("a.figure", { hasText: "functions" });
  const promised = (await figure.innerText()).replace(/\s+/, " ");
  await figure.click();
  await see(".tally", [promised]);
});

flow("a row of the list opens that one of its name, and leads to the others", async () => {
  await show("?q=start second.c");
  await follow("start");
  await see(".card h2", ["int start(int second_position)"]);
  await page.getByText("This file has 1 other function of this name").click();
  await page.locator("details a").click();
  await see(".card h2", ["int start(int first_position)"]);
});

flow("a frame of a trace opens that one of its name at its line, in assembly too", async () => {
  await open("/crash", url);
  const frames = [`start+0x4/${world.names.secondStartSize}`, "copy_bytes+0x5/0x6"];
  await page.locator("textarea").fill(frames.map((frame) => ` ${frame} [names ${id}]`).join("\n"));
  await press("Decode");
  await follow("start");
  await see(".card h2", ["int start(int second_position)"]);
  await see(".source [aria-current]", ["return report(second_position) - 1;"]);
  await page.goBack();
  await follow("copy_bytes");
  await see("h1, .source [aria-current]", ["copy_bytes", "rep movsb"]);
});

flow("a function's source is whole, however long it is", async () => {
  await show("/lengthy");
  await see(SOURCE, /int lengthy\(int count\)[^]*return count;\n}$/);
  await show("/copy_bytes");
  await see(SOURCE, /copy_bytes:[^]*\.size copy_bytes, \. - copy_bytes$/);
  await see(".card .padded", []);
});

flow("source whose end is unknown says that it may go on", async () => {
  await show("/endless");
  await follow("Read on in the file");
  await see("h1", ["copy.S"]);
});
