/** What stands in for content that is on its way, absent or refused. */
import { ApiError } from "../lib/api.js";
import { div, fill, h, span } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */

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
  422: "This file cannot be read",
  429: "Too many requests",
  503: "The server is busy",
};

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @param {Child[]} advice
 */
export function failure(error, ...advice) {
  const title = (error instanceof ApiError && TITLES[error.status]) || "That did not work";
  const content = [h("h2", {}, title), h("p", {}, messageOf(error)), advice];
  return h("div", { class: "state failure", role: "alert" }, content);
}

/**
 * A part of a page that loads, or fails, without holding up the rest.
 * @param {Promise<Child>} content
 * @param {string} [text] shown meanwhile
 */
export function deferred(content, text) {
  const box = h("div", {}, loading(text));
  content.then(
    (children) => fill(box, children),
    (error) => fill(box, failure(error)),
  );
  return box;
}

/**
 * A passing message at the foot of the window.
 * @param {string} text
 */
export function notify(text) {
  const toast = div("toast", text);
  toast.addEventListener("animationend", () => toast.remove());
  document.getElementById("notice")?.replaceChildren(toast);
}

/** Does what the user asked for, and shows a failure as a notice. @param {() => unknown} action */
export async function notifying(action) {
  try {
    await action();
  } catch (error) {
    notify(messageOf(error));
  }
}
