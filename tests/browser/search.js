import assert from "node:assert/strict";
import {
  flow, holdNext, keys, open, page, press, ROWS, see, texts, WIDGET, world,
} from "./harness.js";

/** From within the old module, whose kernel is then searched first. */
async function type(text) {
  await open(`/buildid/${world.old}/sections`);
  await keys("/");
  // All at once, or the answer to its first letters could pass for the last.
  await page.keyboard.insertText(text);
}

for (const [what, text, selector, expected] of [
  ["a type", "point", "h1", ["struct point"]],
  ["a type by a declaration", "const struct point *where", "h1", ["struct point"]],
  ["a function by a trace's line", "widget_poke+0x4/0x10 [widget]", "h1", ["widget_poke"]],
  ["a member", "legacy", ".row.chosen", ["20 4 int legacy;"]],
  ["a member by its type", "widget->mood", ".row.chosen", ["72 4 enum mood mood;"]],
  ["an offset in a type", "widget+0x2c", ".answer > button", ["corners[2].y"]],
  ["an enumerator", "MOOD_CROSS", ROWS, ["MOOD_CROSS 18 0x12"]],
  ["a function", "widget_poke", ".card h2", ["void widget_poke(struct widget *widget)"]],
  ["a module", "many", "h1", ["many"]],
  ["a module by its file's name", "odd.ko", "h1", ["odd"]],
  ["an element of an array", "widget.corners[2].y", ".row.chosen", ["44 4 int y;"]],
  ["a release", "2.0-n", "h1", ["2.0-new"]],
  ["a build id", world.new.slice(0, 10), ".facts", new RegExp(world.new)],
  ["a name that only another kernel has", "inserted", ".crumbs", /2\.0-new/],
]) {
  flow(`the search box finds ${what}`, async () => {
    await type(text);
    await page.keyboard.press("Enter");
    await see(selector, expected);
  });
}

flow("arrow keys move through the suggestions, and Escape closes them", async () => {
  await type("widget_");
  await see("[role=option] .mono", /widget_id\nwidget_poke/);
  const options = await texts("[role=option]");
  await page.keyboard.press("ArrowDown");
  await see("[aria-selected=true]", [options[1]]);
  await page.keyboard.press("Escape");
  assert.ok(await page.locator(".suggestions").isHidden());
  await keys("ArrowDown");
  await see("[aria-selected=true]", [options[0]]);
});

flow("Enter is forgotten if more is typed before the answer comes", async () => {
  await type("widget_id");
  await see("[role=option] .mono", /^widget_id/);
  const held = await holdNext("**/api/v1/search?q=point*");
  await page.locator(":focus").fill("point");
  await keys("Enter");
  await held.route;
  await page.locator(":focus").fill("legacy");
  await see("[role=option] .mono", /^widget.legacy/);
  assert.match(page.url(), /sections$/);
});

flow("an enumerator of an anonymous enum is offered under its own name", async () => {
  await type("ODD_NAMELESS");
  await see("[role=option]:first-child .mono", ["ODD_NAMELESS"]);
  await keys("Enter");
  await see(ROWS, ["ODD_NAMELESS 3 0x3"]);
});

flow("a kernel's list of files is searched first, as its files are", async () => {
  await open("/files?release=2.0-new&arch=x86_64");
  await page.getByRole("combobox").fill("point");
  await see("[role=option] > .dim", ["8 B · widget · 2.0-new · x86_64", "", ""]);
});

flow("a + in the address's release is a +", async () => {
  const asked = page.waitForRequest(/api\/v1\/files\?release=2\.0%2Bnew&/);
  await open("/files?release=2.0+new");
  await asked;
});

flow("the search box works in a module whose release fits two kernels", async () => {
  await open(`/buildid/${world.driver}`);
  await page.getByRole("combobox").fill("start_kernel");
  await see("[role=option] .mono", /^start_kernel\nstart_kernel/);
}, { refusal: /status of 409/ });

flow("arrow keys confine the results to one kernel after another", async () => {
  await open("/search?q=point");
  await page.getByLabel("Kernel").focus();
  await keys("ArrowDown");
  await see("main .state h2", ["Nothing is named like that"]);
  await keys("End");
  await see("main .hit > .dim", ["8 B · widget · 1.0-old · x86_64"]);
  await keys("ArrowUp");
  await see("main .hit > .dim", ["8 B · widget · 2.0-new · x86_64"]);
  assert.match(page.url(), /release=2\.0-new/);
});

flow("the last suggestion leads to the results of all kernels", async () => {
  await type("point");
  await see("[role=option] .mono", [
    "point", "Every result, in this kernel", "Every result, in all kernels",
  ]);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await see("main .hit", /2\.0-new[^]*1\.0-old/);
});

flow("a search without results says so", async () => {
  await type("zzzz");
  await see(".suggestions", ["Nothing is named like that."]);
});

flow("typing in the search box leaves the page where it is", async () => {
  await page.setViewportSize({ width: 1300, height: 300 });
  await open(WIDGET);
  await page.evaluate(() => scrollTo(0, 250));
  await page.keyboard.press("/");
  await page.keyboard.type("point");
  await see("[role=option] .mono", /point/);
  assert.equal(await page.evaluate(() => scrollY), 250);
});

flow("the search box follows the kernel that is chosen for the results", async () => {
  await open("/search?q=mood");
  const menu = page.getByLabel("Kernel");
  await menu.selectOption(await menu.getByText("1.0-old").innerText());
  await page.locator("#search input").fill("point");
  await see("[role=option] > .dim", ["8 B · widget · 1.0-old · x86_64", "", ""]);
  await page.locator("#search input").fill("inserted");
  await see(".suggestions p", ["This kernel has no such name."]);
});

flow("results come in pages, and as many again after Back", async () => {
  await open("/search?q=f00");
  await see("main h2", /^Types, functions and variables · the first 15$/m);
  for (const shown of [...[215, 415, 615, 815].map((count) => `the first ${count}`), "1,000"]) {
    await press("Show more");
    await see("main h2", new RegExp(` · ${shown}$`, "m"));
  }
  await see(":focus .mono", ["f00815"]);
  await keys("Enter");
  await see("h1", ["f00815"]);
  await page.goBack();
  await see("main .hit:last-child .mono", /^f00999/);
});

/** The fixture asserts these offsets. */
for (const [text, rows, note = ""] of [
  ["sock.skc_family", ["sock.common.skc_family at 12 (0xc)"]],
  ["struct sock *->sk_socket->sk", ["sock->sk_socket->sk at 8 (0x8) of socket_t"]],
  ["backlog_len", ["sock_buffer.….backlog_length at 16 (0x10)"]],
  ["sk_high", ["sock.sk_high at bit 579"]],
  ["sock.sk_high", ["sock.sk_high at 72:3"]],
  ["sock+0xd", ["sock+0xd byte 13 is in common.skc_family"]],
  ["sock_buffer+20", [], "sock_buffer ends before that offset."],
  ["sock.nosuch", [], "sock has no such member."],
  [
    "skb->len",
    ["sock_buffer->len at 12 (0xc)"],
    "No struct or union is named skb. These types have a similar name.",
  ],
]) {
  flow(`only what exists is offered for ${text}`, async () => {
    await open(`/search?q=${encodeURIComponent(text)}`, world.names.url);
    const found = await texts("main .hit");
    assert.deepEqual(found.map((row) => row.replace(/^\w+ | · .*/g, "")), rows);
    assert.deepEqual(await texts("main .note"), note ? [note] : []);
  });
}

flow("a member beyond a pointer opens in its own type", async () => {
  await open("/search?q=sock->sk_socket->sk", world.names.url);
  await page.locator("main .hit").click();
  await see("h1", ["typedef socket_t"]);
  await see(".row.chosen", ["8 8 struct sock *sk;"]);
});

flow("members are listed apart from the rest, and after an exact name", async () => {
  await open("/search?q=sock", world.names.url);
  await see("main h2", ["Types, functions and variables · 6", "Members and enumerators · 2"]);
  await see("main .hit:first-child .mono", ["sock", "sock_type: SOCK_PLAIN"]);
  await open("/search?q=size", world.names.url);
  await see("main .hit:first-child .mono", ["skb_array.size", "parse_size"]);
});

flow("a member within another is not passed off as the type's own", async () => {
  await open("/search?q=backlog", world.names.url);
  await see("main .hit .mono", ["sock_buffer.backlog", "sock_buffer.….backlog_length"]);
  await page.locator("main .hit").last().click();
  await see(".row.chosen", ["16 4 int backlog_length;"]);
});
