/** One Chromium, and a way to write a test that fails on any console error. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** The servers and fixtures that test_explorer.py has made. */
export const world = JSON.parse(process.env.EXPLORER_WORLD);

export const ROWS = ".list-body .list-row";
export const WIDGET = `/buildid/${world.old}/types/struct/widget`;

const PATIENCE_MS = 1000 * (process.env.PATIENCE ?? 120);
const WINDOW = { width: 1300, height: 800 };

const browser = await chromium.launch({
  executablePath: world.chromium,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
after(() => browser.close());
const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
context.setDefaultTimeout(PATIENCE_MS);
export const page = await context.newPage();

let complaints = [];
page.on("console", (message) => {
  if (message.type() === "error") complaints.push(message.text());
});
page.on("pageerror", (error) => complaints.push(error.stack));
page.on("dialog", (dialog) => {
  complaints.push(`a dialog opened: ${dialog.message()}`);
  return dialog.dismiss();
});

let intercepting = false;

/** As page.route(), until the flow ends. */
export function intercept(pattern, handler) {
  intercepting = true;
  return page.route(pattern, handler);
}

/** Unloads the explorer: it forgets what it has fetched, and nothing of it is heard of later. */
export async function leave() {
  await page.goto("about:blank");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  intercepting = false;
}

/** Goes to a view that asks for nothing. Loading the explorer for each flow would be slow. */
async function rest() {
  await page.locator("#search input").evaluate((input) => {
    input.value = "";
    input.blur();
  });
  await page.mouse.move(0, 0);
  await open("/search", page.url().split("/#")[0]);
}

/**
 * A test. Chromium logs an error for each refused request, so one that provokes a refusal names
 * it in `refusal`; nothing else may be logged.
 */
export function flow(name, body, { refusal } = {}) {
  if (!name.includes(process.env.FLOW ?? "")) return;
  test(name, async () => {
    complaints = [];
    await page.setViewportSize(WINDOW);
    try {
      await body();
    } catch (error) {
      await leave();
      throw error;
    }
    await (refusal || intercepting || page.url() === "about:blank" ? leave() : rest());
    assert.deepEqual(complaints.filter((text) => !refusal?.test(text)), []);
  });
}

/** Waits until the view and all its parts have arrived. */
export const settled = () =>
  page.waitForFunction(() => document.querySelector("main:not([aria-busy], :has(.loading)) > *"));

/** Shows a view. The explorer is loaded only if it is not there yet. */
export async function open(route, server = world.url) {
  // Without this, the old view would pass for the new one.
  await page.evaluate(() => document.querySelector("main")?.replaceChildren());
  await page.goto(`${server}/#${route}`);
  await settled();
}

/**
 * Holds back the next request whose URL matches. The result's `route` resolves to it once it is
 * made, to be continued, fulfilled or aborted.
 */
export async function holdNext(pattern) {
  let deliver;
  const route = new Promise((resolve) => (deliver = resolve));
  await intercept(pattern, (each) => {
    if (!deliver) return each.continue();
    deliver(each);
    deliver = null;
  });
  return { route };
}

/** Waits until `read` resolves to `expected`, or to text that matches it. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await read();
    try {
      if (expected instanceof RegExp) return assert.match([found].flat().join("\n"), expected);
      return assert.deepEqual(found, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
  }
}

/** The text of each element that `selector` finds, with all spacing as single spaces. */
export async function texts(selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** Waits until texts(selector) is `expected`: a list, or a pattern for all of them together. */
export const see = (selector, expected) => eventually(() => texts(selector), expected);

export const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
export const press = (name) => page.getByRole("button", { name, exact: true }).first().click();

export async function keys(...names) {
  for (const name of names) await page.keyboard.press(name);
}

export async function copied(buttonName) {
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await press(buttonName);
  await eventually(clipboard, /./);
  return clipboard();
}

export async function downloaded(linkName) {
  const [download] = await Promise.all([page.waitForEvent("download"), follow(linkName)]);
  return readFileSync(await download.path());
}

/** The number of the line of the fixture's source that holds `text`. */
export function lineOf(text) {
  const source = readFileSync(new URL("../fixtures/explorer/widget.c", import.meta.url), "utf8");
  return source.split("\n").findIndex((line) => line.includes(text)) + 1;
}
