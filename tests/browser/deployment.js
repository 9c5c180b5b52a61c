import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import {
  downloaded, flow, follow, leave, open, page, press, see, WIDGET, world,
} from "./harness.js";

flow("no view is wider than a phone", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  const file = `/buildid/${world.old}/`;
  const pair = `/compare?from=${world.old}&to=${world.new}`;
  const parts = ["", "types", "functions", "functions/widget_poke", "units", "sections", "sframe"];
  for (const route of [
    ...["/", "/files", "/problems", "/search?q=widget", "/crash", "/compare", WIDGET],
    ...[...parts, "btf-ids", "source?path=/usr/src/debug/widget/widget.c"].map((p) => file + p),
    ...[pair, `${pair}&type=struct/widget`],
  ]) {
    await open(route);
    const excess = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
    assert.ok(excess <= 0, `${route} is ${excess} pixels too wide`);
  }
});

flow("the colours follow the light or dark setting", async () => {
  await open("/");
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const colour = await page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    return Number(/\d+/.exec(colour)[0]);
  };
  assert.ok((await brightness("dark")) < 40 && (await brightness("light")) > 220);
});

flow("it works behind a proxy, under a path prefix", async () => {
  const prefix = "/tools/debug";
  const proxy = http.createServer((request, response) => {
    if (!request.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    const { method, headers } = request;
    const target = world.url + request.url.slice(prefix.length);
    const onward = http.request(target, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    const url = `http://127.0.0.1:${proxy.address().port}${prefix}`;
    await open("/", url);
    await see(".command code", [`export DEBUGINFOD_URLS=${url}`]);
    await open(WIDGET, url);
    assert.equal(JSON.parse(await downloaded("Download JSON")).size, 80);
  } finally {
    await leave();
    proxy.close();
    proxy.closeAllConnections();
  }
});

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
