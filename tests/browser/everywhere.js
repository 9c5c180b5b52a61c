/** One walk through every kind of view, reached the hardest way. Firefox walks it too. */
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { INSECURE_HOST } from "./browsers.js";
import {
  assertFitsWidth, copied, downloaded, flow, follow, keys, leave, open, page, PHONE, press, ROWS,
  see, WIDGET, WINDOW, world,
} from "./harness.js";

const PREFIX = "/tools/debug";
const FILE = `/buildid/${world.old}`;
const PAIR = `/compare?from=${world.old}&to=${world.new}`;
const PARTS = [
  "", "types", "functions", "functions/widget_poke", "units", "sections", "sframe", "btf-ids",
  "source?path=/usr/src/debug/widget/widget.c",
];
const VIEWS = [
  ...["/", "/files", "/problems", "/search?q=widget", "/crash", "/compare", WIDGET],
  ...["/kernels", `/kernels/3.0-rebuilt?kernel=${world.rebuilt[0]}`, "/history/struct/run_queue"],
  ...PARTS.map((part) => `${FILE}/${part}`),
  ...[PAIR, `${PAIR}&type=struct/widget`],
];

/** Runs `body` with the server's address behind a proxy, under a prefix, on an insecure host. */
async function behindProxy(body) {
  const proxy = http.createServer((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    const { method, headers } = request;
    const target = world.url + request.url.slice(PREFIX.length);
    const onward = http.request(target, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await body(`http://${INSECURE_HOST}:${proxy.address().port}${PREFIX}`);
  } finally {
    await leave();
    proxy.close();
    proxy.closeAllConnections();
  }
}

async function showEveryViewOnPhone(url) {
  await page.setViewportSize(PHONE);
  for (const route of VIEWS) {
    await open(route, url);
    assert.equal(await page.locator("main .failure").count(), 0, route);
    await assertFitsWidth();
  }
  await page.setViewportSize(WINDOW);
}

async function searchCopyAndCompare(url) {
  await open(`${FILE}/functions`, url);
  await see(ROWS, /widget_poke/);
  await keys("/");
  await page.keyboard.type("struct widget");
  await keys("Enter");
  await see("h1", ["struct widget"]);
  await keys("f");
  await page.keyboard.type("corners[2].y");
  await see(".row.chosen", ["44 4 int y;"]);
  await press("Hex");
  await see(".row.chosen", ["0x2c 0x4 int y;"]);
  assert.equal(await page.evaluate(() => "clipboard" in navigator), false);
  assert.match(await copied("Copy as C"), /struct widget {/);
  assert.equal(JSON.parse(await downloaded("Download JSON")).size, 80);
  await follow("Compare with…");
  await see(".candidates .hit", /2\.0-new/);
  await keys("Enter");
  await see(".pair.added", /inserted/);
}

flow("all views fit a phone, and work under a proxy's path prefix and over plain HTTP", () =>
  behindProxy(async (url) => {
    await showEveryViewOnPhone(url);
    await open("/", url);
    await see(".command code", new RegExp(`^export DEBUGINFOD_URLS=${url}$`, "m"));
    await searchCopyAndCompare(url);
  }),
);
