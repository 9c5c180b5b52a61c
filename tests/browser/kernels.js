import assert from "node:assert/strict";
import {
  downloaded, flow, follow, holdNext, intercept, open, page, press, see, settled, texts, world,
} from "./harness.js";

const CLOUD = ".card:has(h2:has-text('cloud-amd64'))";
const savedName = (name) => page.getByRole("link", { name, exact: true }).getAttribute("download");

flow("hundreds of kernels are grouped, the newest first, and can be filtered", async () => {
  await open("/kernels", world.listing);
  await see(".tally", ["203 kernels"]);
  await see(".card:first-child li a.mono", ["4.0.0-10-amd64", "4.0.0-9-amd64", "4.0.0-8-amd64"]);
  await see(`${CLOUD} li:nth-child(-n + 2) a`, ["3.0.0-199-cloud-amd64", "3.0.0-198-cloud-amd64"]);
  assert.ok((await page.locator(`${CLOUD} li`).count()) < 10);
  await press("All of x86_64 · cloud-amd64");
  assert.equal(await page.locator(`${CLOUD} li`).count(), 200);

  await page.getByLabel("Filter by").fill("CLOUD 0-19");
  await page.reload();
  await see(".tally", ["11 of 203 kernels"]);
  await press("Read");
  await see(".state h2", ["No kernel matches"]);
});

flow("opening a listed kernel fetches it, and shows how far that has come", async () => {
  let isHeld = true;
  await intercept("**/api/v1/kernels?release=*", async (route) => {
    const json = await (await route.fetch()).json();
    const progress = { done: 1 << 20, total: 4 << 20 };
    if (isHeld && json.items[0].state !== "listed") {
      Object.assign(json.items[0], { state: "fetching", progress });
    }
    await route.fulfill({ json });
  });
  await open("/kernels", world.listing);
  await follow("4.0.0-8-amd64");
  await see(".progress", /^25%: 1\.0 MiB of 4\.0 MiB/);
  isHeld = false;
  await see(".heading .badge", ["x86_64", "ready"]);
  await see(".figures", /1 module/);
});

flow("a kernel whose package cannot be had says why", async () => {
  await open("/kernels?q=3.0.0-7-", world.listing);
  await press("Fetch 3.0.0-7-cloud-amd64");
  await follow("failed");
  await see(".card", /fetch has failed.*3\.0\.0-7-cloud-amd64-dbg/);
}, { refusal: /status of 503/ });

flow("a kernel's page offers its BTF and its Volatility table, named for its release", async () => {
  await open("/kernels/6.1.0-10-amd64", world.aged.url);
  const [BTF_MAGIC, XZ_MAGIC] = [0xeb9f, "fd377a585a00"];
  assert.equal((await downloaded("BTF")).readUInt16LE(0), BTF_MAGIC);
  assert.equal((await downloaded("Volatility table")).toString("hex", 0, 6), XZ_MAGIC);
  assert.deepEqual(
    await Promise.all(["BTF", "Volatility table"].map(savedName)),
    ["vmlinux-6.1.0-10-amd64.btf", "vmlinux-6.1.0-10-amd64.json.xz"],
  );
  await see(".facts", /Newer 6\.2\.0-1-amd64 · Compare types Older 6\.1\.0-9-amd64 · Compare/);
  await follow("Compare types");
  await see("main", /Before vmlinux 6\.1\.0-10-amd64.*After vmlinux 6\.2\.0-1-amd64/);
});

flow("a download that the server makes shows as busy, and then with its warning", async () => {
  await open("/kernels/6.1.0-10-amd64", world.aged.url);
  const held = await holdNext("**/btf");
  await follow("BTF");
  await see(".downloads [aria-busy]", ["BTF"]);
  await (await held.route).fulfill({ headers: { "X-Relinfod-Warning": "no Rust" }, body: "BTF" });
  await see(".downloads [aria-busy], .remark:not(:empty)", ["incomplete no Rust"]);
});

flow("a file's downloads and a type's are named for their release", async () => {
  await open(`/buildid/${world.old}`);
  assert.equal(await savedName("Portable"), "widget-1.0-old.portable.debug");
  await open(`/buildid/${world.new}/types/struct/point`);
  assert.equal(await savedName("Download JSON"), "point-2.0-new.json");
});

flow("a release that is not served, or has two builds, offers those that there are", async () => {
  await open("/kernels/6.1.0-11-amd64", world.aged.url);
  await see(".state .button", /^6\.1\.0-10-amd64 .*\n6\.1\.0-9-amd64 /);
  await open("/kernels/3.0-rebuilt");
  await follow(`3.0-rebuilt · x86_64 · ${world.rebuilt[1].slice(0, 12)}`);
  await see(".facts", new RegExp(world.rebuilt[1]));
  await settled();
  assert.ok((await texts(".command code")).includes(`relinfo fetch ${world.rebuilt[1]} -o debug`));
});
