import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import {
  copied, eventually, flow, follow, intercept, lineOf, open, page, press, see, texts, world,
} from "./harness.js";

const LOG = `[ 9.1] CPU: 0 PID: 1 Comm: <b>init</b> Not tainted 1.0-old #1
[ 9.2] RIP: 0010:widget_poke+0x0/0x${world.pokeSize.toString(16)} [widget]
[ 9.3] Call Trace:
[ 9.4]  ? vanished+0x10/0x20 [widget]`;

const POKE = `widget_poke+0x0/0x${world.pokeSize.toString(16)} [widget]`;
const WARNING = `WARNING: CPU: 0 PID: 5 at widget.c:1 ${POKE}
CPU: 0 PID: 5 Comm: early Not tainted 1.0-old #1
RIP: 0010:${POKE}
---[ end trace 0000000000000000 ]---`;
const sleeper = (pid, state) => `task:worker${pid} state:${state} stack:0 pid:${pid} ppid:2
Call Trace:
 ${POKE}`;
/** The code is `movb $1, (%rdi)`. */
const DMESG = `${WARNING}
${WARNING}
sysrq: Show State
${[sleeper(1, "S"), sleeper(2, "S"), sleeper(3, "S"), sleeper(4, "D")].join("\n")}
BUG: kernel NULL pointer dereference, address: 0000000000000000
Oops: 0002 [#1] SMP
CPU: 1 PID: 9 Comm: poker Not tainted 1.0-old #1
RIP: 0010:${POKE}
Code: <c6> 07 01
RSP: 0018:ffffc90000003e90 EFLAGS: 00000206
RDX: 0000000000000003 RSI: 0000000000000007 RDI: 0000000000000000
CR2: 0000000000000000
Kernel panic - not syncing: Fatal exception`;

const { url: AGED, startSize, tenth } = world.aged;
const TRACE = `Call Trace:\n${` start_kernel+0x1/0x${startSize.toString(16)}\n`.repeat(3)}`;
const logOf = (release) => `CPU: 0 PID: 1 Comm: init Not tainted ${release} #1\n${TRACE}`;
const chosenKernel = () => page.locator("select").evaluate((menu) => menu.selectedOptions[0].text);

async function paste(text) {
  await page.getByLabel("Kernel log").fill(text);
  await press("Decode");
}

async function decode(text, server) {
  await open("/crash", server);
  await paste(text);
}

flow("an oops is decoded with its inlined frames, and its URL can be shared", async () => {
  await decode(LOG);
  await see(".trace li:last-child", /vanished.*\? guess unresolved/);
  await see(".sharing", /can be shared/);
  await page.reload();
  const [store, call] = [lineOf("(volatile char *)"), lineOf("\ttouch(widget);")];
  await see(".frame", new RegExp(`^touch inlined \\S+:${store}\nwidget_poke \\S+:${call}$`));
  assert.equal(await page.getByLabel("Kernel log").inputValue(), LOG);
  assert.match(await copied("Copy as text"), /touch at \S+widget\.c:\d+ \(inlined\)/);
  await page.locator(".frame").last().getByRole("link").first().click();
  await see("h1, .source [aria-current]", ["widget_poke", "touch(widget);"]);
  await page.goBack();
  await follow("touch");
  await see(".facts, .source [aria-current]", /Inlined everywhere.*\n.*volatile char/);
  await page.goBack();
  await page.locator(".frame a.place[href]").first().click();
  await see("h1, .source [aria-current]", /widget\.c\n.*volatile char/);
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

flow("the fatal report leads, with its cause, source, code and registers", async () => {
  await decode(DMESG);
  await see(".report h2", /^BUG: kernel NULL.*\nWARNING: CPU.*\nsysrq: Show State$/);
  await see(".report[open] > summary", /^fatal oops .* poker \(pid 9\) · CPU 1 · 1\.0-old · log/);
  await see(".preamble p", [
    "widget was NULL, and widget->tag was written.",
    "Then: Kernel panic - not syncing: Fatal exception",
  ]);
  await see(".source [aria-current]", /volatile char/);
  await see(".instructions [aria-current]", ["+0x0 c6 07 01 movb $1, (%rdi)"]);
  await see(".registers", /rsi 0x7 rdi 0x0 widget/);
});

flow("other reports are folded, and what recurs is told once", async () => {
  await decode(DMESG);
  await see(".report:not([open]) > summary", /1\.0-old · log line 1 2 times\n/);
  await page.getByText("sysrq: Show State").last().click();
  await eventually(() => page.url(), /open=/);
  await page.reload();
  await see(".task > summary > :first-child", [
    "worker4 (pid 4) blocked",
    "worker1 (pid 1), worker2 (pid 2) and 1 more asleep",
  ]);
  await see(".report:last-child h3", ["4 stacks innermost first"]);
});

flow("a kernel that is not served gets one notice, which offers the nearest", async () => {
  await decode(logOf("6.1.0-11-amd64"), AGED);
  await see(".notice b", ["The kernel 6.1.0-11-amd64 is not served."]);
  await see(".notice .button", /^6\.1\.0-10-amd64 .*\n6\.1\.0-9-amd64 /);
  assert.deepEqual(await texts(".trace .remark"), []);
  await page.locator(".notice .button").first().click();
  await see(".notice b", ["This log is of 6.1.0-11-amd64, but it is decoded with 6.1.0-10-amd64."]);
  await see(".outcome .dim", ["· 0 of 3 lines resolved, 3 doubtful"]);
  assert.match(await chosenKernel(), /^6\.1\.0-10-amd64/);
  assert.match(await copied("Copy as text"), /doubtful: the log is of the release 6\.1\.0-11/);
});

flow("kernels of another CPU than the log's are not offered", async () => {
  const registers = "pc : start_kernel+0x1/0x10\nx1 : 0000000000000001 x0 : 0000000000000000";
  await decode(logOf("6.1.0-10-arm64").replace("\n", `\n${registers}\n`), AGED);
  await see(".notice p", /^The kernel 6\.1\.0-10-arm64 is not served\..* that has it\.$/);
  assert.deepEqual(await texts(".notice .button"), []);
});

flow("a module that is not served gets one notice", async () => {
  await decode(`${logOf("6.1.0-10-amd64")} one+0x1/0x9 [nvidia]\n two+0x1/0x9 [nvidia]`, AGED);
  await see(".notice b", ["The module nvidia is not served for this kernel, 6.1.0-10-amd64."]);
  await see(".outcome .dim", ["· 3 of 5 lines resolved, 2 unresolved"]);
  assert.deepEqual(await texts(".trace .remark"), []);
});

flow("a module of a release that is not served is offered from those that have it", async () => {
  await decode(LOG.replace("1.0-old", "1.1-old"));
  await see(".notice .button", ["1.0-old · x86_64", "2.0-new · x86_64"]);
  await press("1.0-old · x86_64");
  await see(".trace li:first-child", /doubtful touch inlined/);
  await press("Use the log's own kernel");
  await see(".notice b", ["The kernel 1.1-old is not served."]);
});

flow("a kernel chosen for a log with no release decodes it, and not the next log", async () => {
  await decode(TRACE, AGED);
  await see(".notice b", ["The log does not say which kernel printed it."]);
  const label = `6.1.0-10-amd64 · x86_64 · ${tenth.slice(0, 12)}`;
  await page.getByLabel("Kernel", { exact: true }).selectOption({ label });
  await see(".outcome .dim, .notice", ["· 3 of 3 lines resolved"]);
  await paste(logOf("6.1.0-9-amd64"));
  await see(".report summary", /6\.1\.0-9-amd64/);
  await see(".outcome .dim, .notice", ["· 3 of 3 lines resolved"]);
  assert.equal(await chosenKernel(), "The kernel that the log names");
});

flow("the menu shows the release that a link names, served or not", async () => {
  await open("/crash?release=6.1.0-10-amd64", AGED);
  assert.match(await chosenKernel(), /^6\.1\.0-10-amd64 · x86_64/);
  await open("/crash?release=7.7-unknown", AGED);
  assert.equal(await chosenKernel(), "7.7-unknown");
});

flow("candidates are shown, and copied", async () => {
  // Neither function of this name is one byte long.
  await decode("CPU: 0 PID: 1 Comm: a Not tainted 6.2.0-1-amd64 #1\n show+0x0/0x1", AGED);
  await see(".candidate", /kernel\.c.*\n.*other\.c/);
  const text = await copied("Copy as text");
  assert.match(text, /unresolved: .*\n +candidate 1: show at .*\n +candidate 2: show at /);
});

flow("a long log is not called shareable, and a link that lacks it says so", async () => {
  const withNoise = (size) => `${LOG}\n${randomBytes(size).toString("base64")}`;
  await decode(withNoise(9000));
  await see(".sharing", /address may be cut/);
  await page.getByLabel("Kernel log").evaluate((area, text) => (area.value = text), withNoise(4e5));
  await press("Decode");
  await see(".sharing", /too long for an address/);
  await see(".frame", /widget_poke/);
  assert.ok(page.url().length < 100);
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await see(".note", /too long to be put in it/);
});
