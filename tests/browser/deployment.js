import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import {
  downloaded, eventually, flow, follow, leave, open, page, press, see, WIDGET, world,
} from "./harness.js";

flow("the colours follow the light or dark setting", async () => {
  await open("/");
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const colour = await page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    return Number(/\d+/.exec(colour)[0]);
  };
  assert.ok((await brightness("dark")) < 40 && (await brightness("light")) > 220);
});

/** A server of the flow's own. `stop` resolves once it has ended cleanly. */
async function startServer(port) {
  const [program, ...flags] = world.command;
  const server = spawn(program, [...flags, `-p${port}`], { stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(server, "close");
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const address = /listening on (http:\S+)\s/;
  await eventually(() => log, address);
  const [, url] = address.exec(log);
  const scans = async () => (await (await fetch(`${url}/api/v1/status`)).json()).scans_completed;
  await eventually(scans, 1);
  async function stop() {
    server.kill();
    assert.deepEqual(await ended, [0, null], log);
  }
  return { url, stop };
}

flow("an open page outlasts a restart of the server", async () => {
  let server = await startServer(0);
  try {
    await open(`${WIDGET}?member=weight`, server.url);
    await server.stop();
    await press("Unfold corners");
    await see("#notice", /did not answer/);
    await follow("mood");
    await see("[role=alert] h2", ["No connection"]);
    server = await startServer(new URL(server.url).port);
    await press("Try again");
    await see("h1", ["enum mood"]);
    await page.goBack();
    await press("Unfold corners");
    await see(".listing", /int y;/);
    await see(".row.chosen", /weight/);

    await open(`/compare?from=${world.old}`, server.url);
    await server.stop();
    await page.getByRole("combobox", { name: "Name" }).fill("new");
    await see("[role=alert] h2", ["No connection"]);
    server = await startServer(new URL(server.url).port);
    await press("Try again");
    await see(".candidates .hit", /2\.0-new/);
  } finally {
    await leave();
    await server.stop();
  }
}, { refusal: /ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/ });

flow("a server that wants a token asks for it, and then works", async () => {
  const enter = async (token) => {
    await page.getByLabel("Token").fill(token);
    await press("Continue");
  };
  await open(`/buildid/${world.old}`, world.guarded.url);
  await enter("wrong");
  await see("[role=alert]", ["That token was refused."]);
  await enter(world.guarded.token);
  assert.deepEqual(await downloaded("Original"), readFileSync(world.oldFile));
  await follow("relinfod");
  await press("Forget the token");
  await see(".state h2", ["This server needs a token"]);
}, { refusal: /status of 401/ });
