import assert from "node:assert/strict";
import {
  assertFitsWidth, flow, follow, intercept, keys, open, page, PHONE, press, see, world,
} from "./harness.js";

const { url, tenth } = world.aged;
const AMD64 = "[aria-label='x86_64 · amd64'] .shape";

flow("a type leads to its timeline, where a span shows what changed", async () => {
  await open(`/buildid/${tenth}/types/struct/load`, url);
  await follow("History");
  await see(".series > :first-child b", ["amd64", "cloud-amd64"]);
  await see(AMD64, ["6.1.0-9 – 6.1.0-10 8 bytes 2 kernels", "6.2.0-1 16 bytes 1 added, 1 moved"]);
  await see(".span-panel h2 .mono", ["6.1.0-9-amd64 to 6.1.0-10-amd64"]);
  await page.locator(AMD64).first().focus();
  await keys("ArrowRight");
  await page.reload();
  await see(".entry.added", /scale long int ?at 0 ?8 bytes$/);
  await follow("Side by side");
  await see(".pair.added", /scale/);
});

flow("a member has a history of its own, and a misspelt one is put right", async () => {
  await open("/history/struct/task", url);
  await page.locator(".entry.removed").getByRole("link", { name: "state" }).click();
  await see(`${AMD64} b`, ["at 8", "absent"]);
  await page.getByLabel("Member").fill("parnet");
  await keys("Enter");
  await follow("member parent");
  await see("h1", ["History of struct task.parent"]);
  await page.getByLabel("Flavour").fill("cloud");
  await press("Show");
  await see(".series > :first-child b", ["cloud-amd64"]);
}, { refusal: /status of 404/ });

flow("what moves from a module into vmlinux is opened where it is", async () => {
  await open("/history/struct/tunnel", url);
  await see(".facts", /In vmlinux .*\(was tunnel\)/);
  await follow("Side by side");
  await see("main", /Before tunnel 6\.1\.0-10-amd64.*After vmlinux 6\.2\.0-1-amd64/);
  await open("/history/function/tunnel_open?at=6.1.0-9-cloud-amd64", url);
  await follow("Open the function");
  await see(".crumbs", /^6\.1\.0-9-cloud-amd64 .*tunnel/);
  await follow("History");
  await see(".span-panel h2 .mono", ["6.1.0-9-cloud-amd64"]);
});

flow("another function of the name is offered", async () => {
  await open("/history/function/show", url);
  await see(".note", /^Several things have this name[^\n]*$/);
  await page.locator(".facts").getByRole("link", { name: /other\.c/ }).click();
  await see(`${AMD64} b`, ["absent", "has a symbol"]);
  await see(".facts code", /long int show\(int slot\)/);
});

flow("kernels that were left out are named once, with the way to them", async () => {
  await intercept("**/api/v1/history/**", async (route) => {
    const json = await (await route.fetch()).json();
    const reason = "not indexed yet";
    const left = { release: "6.1.0-11-amd64", arch: "x86_64", build_id: null, state: "pending" };
    Object.assign(json.kernels, { pending: 1, left_out: [{ ...left, reason }] });
    json.warning = `1 kernel is pending (${reason}); the kernels of upstream servers are left out`;
    await route.fulfill({ json });
  });
  await open("/history/enum/zone", url);
  await see(".note", [
    "1 kernel could not be searched, so changes may be missing",
    "Incomplete: the kernels of upstream servers are left out",
  ]);
  await page.locator(".note summary").click();
  await follow("6.1.0-11-amd64");
  await see("h1", ["6.1.0-11-amd64"]);
});

flow("the rows of a timeline share an axis, and fit a phone without it", async () => {
  await open("/history/struct/load", url);
  const boxes = await Promise.all((await page.locator(".shape").all()).map((s) => s.boundingBox()));
  const [nineToTen, later, cloudNine] = boxes.map(({ x, width }) => ({ start: x, end: x + width }));
  assert.equal(cloudNine.start, nineToTen.start);
  assert.ok(cloudNine.end < nineToTen.end && nineToTen.end < later.start);
  await page.setViewportSize(PHONE);
  await open("/history/struct/task", url);
  await assertFitsWidth();
});

flow("a type outside any kernel leads to a history too, which says what it covers", async () => {
  await open(`/buildid/${world.odd}/types/struct/odd`);
  await follow("History in kernels");
  await see(".state h2", /^struct odd is not in the \d kernels searched$/);
}, { refusal: /status of 404/ });
