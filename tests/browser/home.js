import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { copied, flow, follow, open, page, press, see, world } from "./harness.js";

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
  await see(".card:has-text('Files that failed') tbody tr", /<b>cut\.deb \S+/);
  assert.equal(await copied("Copy"), `export DEBUGINFOD_URLS=${world.url}`);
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

flow("an unknown page and an unknown build id say so", async () => {
  await open("/nowhere");
  await see("[role=alert]", /no page at \/nowhere/);
  await open("/buildid/00ff00ff");
  await see("[role=alert]", /Not found.*00ff00ff/);
}, { refusal: /status of 404/ });

flow("a slow answer shows as loading, and a lost one can be tried again", async () => {
  await open("/");
  const held = new Promise((hold) => page.route("**/api/v1/problems*", hold, { times: 1 }));
  await page.evaluate(() => (location.hash = "#/problems"));
  await see("main", ["Loading…"]);
  await (await held).abort();
  await see("[role=alert] h2", ["No connection"]);
  await press("Try again");
  await see("h1", ["Files that failed"]);
}, { refusal: /ERR_FAILED/ });
