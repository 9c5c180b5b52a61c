/** One Chromium, and a way to write a test that fails on any console error. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** The servers and fixtures that test_explorer.py has made. */
export const world = JSON.parse(process.env.EXPLORER_WORLD);

export const WIDGET = `/buildid/${world.old}/types/struct/widget`;

const PATIENCE_MS = 30_000;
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

/**
 * A test. Chromium logs an error for each refused request, so one that provokes a refusal names
 * it in `refusal`; nothing else may be logged.
 */
export function flow(name, body, { refusal } = {}) {
  test(name, async () => {
    complaints = [];
    await page.setViewportSize(WINDOW);
    await body();
    assert.deepEqual(complaints.filter((text) => !refusal?.test(text)), []);
  });
}

/** Waits until the view and all its parts have arrived. */
export const settled = () =>
  page.waitForFunction(() => document.querySelector("main:not([aria-busy], :has(.loading)) > *"));

/** Shows a view afresh. The page is loaded only when the server is another. */
export async function open(route, server = world.url) {
  if (page.url().split("#")[0] === `${server}/`) {
    await page.evaluate((hash) => {
      document.querySelector("main").replaceChildren();
      history.pushState(null, "", hash);
      dispatchEvent(new HashChangeEvent("hashchange"));
    }, `#${route}`);
  } else {
    await page.goto(`${server}/#${route}`);
  }
  await settled();
}

/** The text of each element that `selector` finds, with all spacing as single spaces. */
export async function texts(selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** Waits until texts(selector) is `expected`: a list, or a pattern for all of them together. */
export async function see(selector, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await texts(selector);
    try {
      if (expected instanceof RegExp) return assert.match(found.join("\n"), expected);
      return assert.deepEqual(found, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
  }
}

export const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
export const press = (name) => page.getByRole("button", { name, exact: true }).first().click();

export async function copied(buttonName) {
  await page.evaluate(() => document.getElementById("notice").replaceChildren());
  await press(buttonName);
  await see("#notice", ["Copied"]);
  return page.evaluate(() => navigator.clipboard.readText());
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
