/** The boxes that pages are made of. */
import { div, h, span } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * @param {Child} title
 * @param {Child[]} content
 */
export const card = (title, ...content) =>
  h("section", { class: "card" }, h("h2", {}, title), content);

/**
 * Labelled values. Those that are missing or empty are left out.
 * @param {Record<string, Child>} values
 */
export function facts(values) {
  const pairs = Object.entries(values).filter(([, value]) => value || value === 0);
  const rows = pairs.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]);
  return h("dl", { class: "facts" }, rows);
}

/**
 * A large number and what it counts.
 * @param {Child} value
 * @param {string} label
 * @param {string} [href]
 */
export const figure = (value, label, href) =>
  h(href ? "a" : "div", { class: "figure", href }, h("b", {}, value), " ", span("dim", label));

/**
 * A bar that accompanies a number.
 * @param {number} share from 0 to 1
 */
export const meter = (share) =>
  h("span", { class: "meter", "--share": Math.min(share, 1) || 0, "aria-hidden": "true" });

/**
 * A short table. A heading starts with ">" for numbers, or with "?" if narrow windows may omit it.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const classes = headings.map(([mark]) => (mark === ">" ? "number" : mark === "?" && "optional"));
  const head = headings.map((text, i) =>
    h("th", { class: classes[i] }, text.replace(/^[>?]/, "")),
  );
  const body = rows.map((cells) =>
    h("tr", {}, cells.map((cell, i) => h("td", { class: classes[i] }, cell))),
  );
  return div("table", h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}
