import assert from "node:assert/strict";
import { copied, flow, intercept, lineOf, open, page, press, see, world } from "./harness.js";

const LOG = `[ 9.1] CPU: 0 PID: 1 Comm: <b>init</b> Not tainted 1.0-old #1
[ 9.2] RIP: 0010:widget_poke+0x0/0x${world.pokeSize.toString(16)} [widget]
[ 9.3] Call Trace:
[ 9.4]  ? vanished+0x10/0x20 [widget]`;

async function decode(text) {
  await open("/crash");
  await page.getByLabel("Kernel log").fill(text);
  await press("Decode");
}

flow("an oops is decoded with its inlined frames, and its URL can be shared", async () => {
  await decode(LOG);
  await see(".trace li:last-child", /vanished.*\? guess unresolved/);
  await page.reload();
  const [store, call] = [lineOf("(volatile char *)"), lineOf("\ttouch(widget);")];
  await see(".frame", new RegExp(`^touch inlined \\S+:${store}\nwidget_poke \\S+:${call}$`));
  assert.equal(await page.getByLabel("Kernel log").inputValue(), LOG);
  assert.match(await copied("Copy as text"), /touch at \S+widget\.c:\d+ \(inlined\)/);
  await page.locator(".frame").first().getByRole("link").click();
  await see(".source [aria-current]", /volatile char/);
});

flow("text without a trace says what a trace looks like", async () => {
  await decode("all is well");
  await see(".state h2", ["There is no trace in this text"]);
});

flow("a link to a crash that was cut short says so", async () => {
  await open("/crash?log=S8zJUcgs");
  await see("[role=alert]", /link is damaged/);
});

flow("demangled names stand in for mangled ones, as text", async () => {
  const demangled = "lab::Meter<b>::read() const";
  await intercept("**/api/v1/oops*", async (route) => {
    const json = await (await route.fetch()).json();
    json.results[0].demangled_symbol = json.results[0].frames.at(-1).demangled = demangled;
    await route.fulfill({ json });
  });
  await decode(LOG);
  await see(".trace li:first-child code", /^lab::Meter<b>::read\(\) const\+0x0/);
  await see(".frame", /\nlab::Meter<b>::read\(\) const \S+:\d+$/);
});
