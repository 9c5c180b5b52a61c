/** One line of a list of things found. */
import { h, marked, span } from "../lib/dom.js";
import { badge } from "./controls.js";

/**
 * @param {import("../lib/search.js").Result} result
 * @param {string} sought
 */
export function resultLink({ kind, name, before, after, place, url }, sought) {
  const isType = ["struct", "union", "class", "enum", "typedef"].includes(kind);
  return h(
    "a",
    { class: "hit", href: url },
    badge(kind, isType ? "accent" : kind === "function" && "good"),
    span("mono", span("dim", before), marked(name, sought), after),
    span("dim", place),
  );
}
