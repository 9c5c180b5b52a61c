/** Content that is folded away, and made only when it is wanted. */
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { button } from "./controls.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * @param {string | (string | false)[]} className
 * @param {Child} summary
 * @param {() => Child} render
 * @param {boolean} [open]
 */
export function fold(className, summary, render, open = false) {
  const details = h("details", { class: className, open }, h("summary", {}, summary));
  const unfold = () =>
    details.open && details.childElementCount === 1 && details.append(h("div", {}, render()));
  details.addEventListener("toggle", unfold);
  unfold();
  return details;
}

/**
 * Leads to the others that have the name of what a page shows.
 * @param {string} noun
 * @param {Child[]} others
 */
export function namesakes(noun, others) {
  if (!others.length) return null;
  const summary = `This file has ${plural(others.length, `other ${noun}`)} of this name`;
  return fold("note", summary, () => h("ul", {}, others.map((other) => h("li", {}, other))));
}

/**
 * The first `step` items, and a button that adds as many again.
 * @template Item
 * @param {Item[]} items
 * @param {number} step
 * @param {(item: Item) => HTMLElement} render
 * @returns {HTMLElement[]}
 */
export function inSteps(items, step, render) {
  const [shown, rest] = [items.slice(0, step).map(render), items.slice(step)];
  if (!rest.length) return shown;
  function showMore() {
    const added = inSteps(rest, step, render);
    more.replaceWith(...added);
    /** @type {HTMLElement | null} */ (added[0].querySelector("summary, a"))?.focus();
  }
  const more = button(`Show more (${rest.length} left)`, showMore, { class: "more" });
  return [...shown, more];
}
