/** Content that is folded away, and made only when it is wanted. */
import { h } from "../lib/dom.js";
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
