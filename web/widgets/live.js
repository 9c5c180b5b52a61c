/** Parts of a page that keep up with the server. */
import { div, fill } from "../lib/dom.js";
import { messageOf } from "./states.js";

const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 4000;

/**
 * As fill(), but a link or button that had the focus passes it to its successor.
 * @param {HTMLElement} parent
 * @param {import("../lib/dom.js").Child} content
 */
export function refill(parent, content) {
  /** @param {Element | null} control */
  const identity = (control) =>
    control && (control.getAttribute("href") ?? control.ariaLabel ?? control.textContent);
  const focused = identity(parent.querySelector(":focus"));
  const controls = /** @type {HTMLElement[]} */ ([
    ...fill(parent, content).querySelectorAll("a, button"),
  ]);
  if (focused) controls.find((each) => identity(each) === focused)?.focus({ preventScroll: true });
}

/**
 * Calls `refresh` now and then, until `signal` aborts. The element tells of a failure.
 * @param {AbortSignal} signal
 * @param {() => unknown} isBusy whether changes are expected
 * @param {() => Promise<unknown>} refresh
 */
export function keepFresh(signal, isBusy, refresh) {
  const staleness = div("activity");
  let waited = 0;
  async function tick() {
    if (signal.aborted) return;
    waited += BUSY_POLL_MS;
    if (isBusy() || waited >= IDLE_POLL_MS) {
      waited = 0;
      await refresh().then(
        () => fill(staleness),
        (error) =>
          fill(staleness, div("note warn", `This page is out of date: ${messageOf(error)}`)),
      );
    }
    setTimeout(tick, BUSY_POLL_MS);
  }
  setTimeout(tick, BUSY_POLL_MS);
  return staleness;
}
