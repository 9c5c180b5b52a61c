/** One browser, and a way to write a test that fails on any console error. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { LAUNCHERS } from "./browsers.js";

/** The servers and fixtures that test_explorer.py has made. */
export const world = JSON.parse(process.env.EXPLORER_WORLD);

export const ROWS = ".list-body .list-row";
export const WIDGET = `/buildid/${world.old}/types/struct/widget`;

const PATIENCE_MS = 1000 * (process.env.PATIENCE ?? 120);
const LONGEST_PAUSE_MS = 200;
export const WINDOW = { width: 1300, height: 800 };
export const PHONE = { width: 360, height: 700 };

const browser = await LAUNCHERS[world.browser.name](world.browser.program);
after(() => browser.close());

let complaints = [];

/** A page that shares no storage, history or cache with any other. Animations cost CPU. */
async function newProfile() {
  const context = await browser.newContext({ viewport: WINDOW, reducedMotion: "reduce" });
  // A whole Chromium allows this unasked, and its headless shell does not.
  if (world.browser.name === "chromium") await context.grantPermissions(["clipboard-write"]);
  context.setDefaultTimeout(PATIENCE_MS);
  const opened = await context.newPage();
  opened.on("console", (message) => {
    if (message.type() === "error") complaints.push(message.text());
  });
  opened.on("pageerror", (error) => complaints.push(error.stack));
  opened.on("dialog", (dialog) => {
    complaints.push(`a dialog opened: ${dialog.message()}`);
    return dialog.dismiss();
  });
  return opened;
}

export let page = await newProfile();

/** Opens the page's address in a new profile, which is `page` while `body` runs. */
export async function inFreshProfile(body) {
  const own = page;
  const address = await own.evaluate(() => location.href);
  page = await newProfile();
  try {
    await page.goto(address);
    await settled();
    await body();
  } finally {
    await page.context().close();
    page = own;
  }
}

let intercepting = false;

/** As page.route(), until the flow ends. */
export function intercept(pattern, handler) {
  intercepting = true;
  return page.route(pattern, handler);
}

/** Unloads the explorer: it forgets what it has fetched, and nothing of it is heard of later. */
export async function leave() {
  await page.evaluate(() => location.host && localStorage.clear());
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
    // The base of numbers would last into the next flow.
    await (refusal || intercepting || /^about:|radix=/.test(page.url()) ? leave() : rest());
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
  for (let pause = 10; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const found = await read();
    try {
      if (expected instanceof RegExp) return assert.match([found].flat().join("\n"), expected);
      return assert.deepEqual(found, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(pause);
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

/** Fails if the page can be scrolled sideways. */
export async function assertFitsWidth() {
  const excess = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
  assert.ok(excess <= 0, `${page.url()} is ${excess} pixels too wide`);
}

export const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
export const press = (name) => page.getByRole("button", { name, exact: true }).first().click();

export async function keys(...names) {
  for (const name of names) await page.keyboard.press(name);
}

/** What a button copies. It is pasted, as a page over plain HTTP cannot read the clipboard. */
export async function copied(buttonName) {
  await page.evaluate(() => document.querySelector("#notice").replaceChildren());
  await press(buttonName);
  await see("#notice", ["Copied"]);
  const area = await page.evaluateHandle(() => {
    const added = document.body.appendChild(document.createElement("textarea"));
    added.focus({ preventScroll: true });
    return added;
  });
  await keys("Control+v");
  await eventually(() => area.inputValue(), /./);
  const text = await area.inputValue();
  await area.evaluate((added) => added.remove());
  return text;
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
