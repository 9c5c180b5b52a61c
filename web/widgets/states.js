/** What stands in for content that is on its way, absent or refused. */
import { ApiError } from "../lib/api.js";
import { div, fill, h, isField, span } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/** @param {Child} [text] */
export const loading = (text = "Loading…") =>
  h("div", { class: "state loading", role: "status" }, span("spinner"), text);

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) => div("state", h("h2", {}, title), advice);

/** The `warning` of an answer, if it has one. @param {string} [text] */
export const warningNote = (text) => (text ? div("note warn", "Incomplete: ", text) : null);

/** @type {Record<number, string>} */
const TITLES = {
  0: "No connection",
  400: "The server did not understand",
  401: "This server needs a token",
  404: "Not found",
  409: "More than one build fits",
  413: "That is over the server's limit",
  422: "This file cannot be read",
  429: "Too many requests",
  503: "The server is busy",
};

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Sends a "retry" event upwards, to the deferred() that can load its part again or else to the app.
 * @param {string} label
 * @param {number | null} [seconds] after which it does so unasked, unless the user is typing
 */
export function retryButton(label, seconds) {
  const retry = () => control.dispatchEvent(new Event("retry", { bubbles: true }));
  const control = h("button", { type: "button", class: "button", onclick: retry }, label);
  if (!seconds) return control;
  // Screen readers would read out each second of an alert.
  const countdown = h("span", { class: "dim", "aria-live": "off" });
  const due = Date.now() + seconds * 1000;
  function tick() {
    const left = Math.ceil((due - Date.now()) / 1000);
    fill(countdown, left > 0 && `or by itself in ${left} s`);
    if (left <= 0 && !isField(document.activeElement)) retry();
    else setTimeout(() => control.isConnected && tick(), 1000);
  }
  tick();
  return div("cluster", control, countdown);
}

/**
 * It offers another try if one may help.
 * @param {unknown} error
 * @param {Child[]} advice
 */
export function failure(error, ...advice) {
  const refusal = error instanceof ApiError ? error : null;
  const content = [
    h("h2", {}, (refusal && TITLES[refusal.status]) ?? "That did not work"),
    h("p", {}, messageOf(error)),
    refusal?.isPassing && retryButton("Try again", refusal.retryAfter),
    advice,
  ];
  return h("div", { class: "state failure", role: "alert" }, content);
}

/**
 * A part of a page that loads, or fails, without holding up the rest.
 * @param {Promise<Child> | (() => Promise<Child>)} content a function is tried again on its own;
 *   for a promise, the whole view is
 * @param {Child} [text] shown meanwhile
 */
export function deferred(content, text) {
  const box = h("div");
  function load() {
    fill(box, loading(text));
    (typeof content === "function" ? content() : content).then(
      (children) => fill(box, children),
      (error) => fill(box, failure(error)),
    );
  }
  box.addEventListener("retry", (event) => {
    if (typeof content !== "function") return;
    event.stopPropagation();
    load();
  });
  load();
  return box;
}
