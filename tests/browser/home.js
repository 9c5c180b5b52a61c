import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { copied, flow, follow, intercept, open, page, press, see, world } from "./harness.js";

flow("an empty server says how to add files, and shows them when they come", async () => {
  await open("/", world.empty.url);
  await see(".state", /Nothing is served yet.*relinfod \/path/);
  copyFileSync(world.package, `${world.empty.folder}/widget.deb`);
  process.kill(world.empty.pid, "SIGUSR1");
  await see("main", /1\.0-old x86_64 1 module/);
});

flow("the home page lists kernels, failures and the line to copy", async () => {
  await open("/");
  await see("main", /1\.0-old x86_64 1 module.*2\.0-new x86_64 1 module/);
  await see(".problems li", /<b>cut\.deb \S+/);
  assert.equal(await copied("Copy"), `export DEBUGINFOD_URLS=${world.url}`);
});

flow("a kernel that a repository lists is fetched from the home page", async () => {
  await open("/", world.listing);
  await see("main", /4\.0\.0-10-amd64 x86_64 Fetch.*4\.0\.0-9-amd64 x86_64 Fetch/);
  await press("Fetch");
  await see("main", /4\.0\.0-10-amd64 x86_64 1 module.*4\.0\.0-9-amd64 x86_64 Fetch/);
});

flow("a kernel leads to its modules, and Back returns", async () => {
  await open("/");
  await follow("2.0-new");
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
  await see(".activity", ["This page is out of date: the index is busy"]);
}, { refusal: /status of 503/ });
