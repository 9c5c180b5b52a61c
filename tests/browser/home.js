import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import {
  copied, flow, follow, intercept, open, page, press, see, texts, world,
} from "./harness.js";

flow("an empty server says how to add files, and shows them when they come", async () => {
  await open("/", world.empty.url);
  await see(".state", /Nothing is served yet.*relinfod \/path/);
  copyFileSync(world.package, `${world.empty.folder}/widget.deb`);
  process.kill(world.empty.pid, "SIGUSR1");
  await see("main", /1\.0-old x86_64 no vmlinux 1 module/);
});

flow("the home page lists kernels, failures and the line to copy", async () => {
  await open("/");
  await see("main", /3\.0-rebuilt x86_64 ready .*2\.0-new x86_64 no vmlinux.*1\.0-old/);
  await see(".problems li", /<b>cut\.deb \S+/);
  assert.equal(await copied("Copy"), `export DEBUGINFOD_URLS=${world.url}`);
});

flow("the home page's counts are those of the lists that they lead to", async () => {
  await open("/", world.aged.url);
  await see("a.figure", ["4 kernels", "8 files"]);
  await open("/", world.listing);
  // Its files come as a debug half and a stripped half, which have one build id.
  await see("tbody", /4\.0\.0-10-amd64 x86_64 listed Fetch.*4\.0\.0-9-amd64 x86_64 listed Fetch/);
  await press("Fetch 4.0.0-10-amd64");
  await see("tbody", /4\.0\.0-10-amd64 x86_64 ready 1 module.*4\.0\.0-9-amd64 x86_64 listed Fetch/);
  await page.reload();
  await see("a.figure", /\n\d+ files/);
  const [, files] = await texts("a.figure");
  await page.locator("a.figure").nth(1).click();
  await see(".tally", [files]);
  // Two releases have only a module.
  await open("/");
  await see("a.figure:first-child", ["2 kernels"]);
});

flow("the home page shows how to set up each tool", async () => {
  await open("/");
  await see(".commands", /set debuginfod enabled on/);
  for (const [tool, command] of [
    ["pahole", /pahole -F dwarf/], ["drgn", /--with drgn/], ["relinfo", /relinfo oops/],
  ]) {
    await press(tool);
    await see(".commands code", command);
  }
});

flow("a kernel leads to its modules, and Back returns", async () => {
  await open("/");
  await follow("2.0-new");
  await see(".state h2", ["Its vmlinux is not served"]);
  await follow("See the 1 module here");
  await see(".list-body a", ["widget"]);
  await follow("widget");
  await see(".facts", new RegExp(world.new));
  await page.goBack();
  await see("h1", ["Files of 2.0-new · x86_64"]);
});

flow("the home page keeps the focus as it changes, and says when it is out of date", async () => {
  await open("/");
  await page.getByRole("link", { name: "2.0-new" }).focus();
  const status = await (await page.request.get(`${world.url}/api/v1/status`)).json();
  const counts = { ...status.counts, packages: 77 };
  let answer = { json: { ...status, counts, background_jobs: 1 } };
  await intercept("**/api/v1/status", (route) => route.fulfill(answer));
  await see(".figures", /77 packages/);
  await see("a:focus", ["2.0-new"]);
  answer = { status: 503, json: { detail: "the index is busy" } };
  await see(".activity .warn", ["This page is out of date: the index is busy"]);
}, { refusal: /status of 503/ });
