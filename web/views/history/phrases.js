/** What a history says of a kernel, in few words. */
import { plural } from "../../lib/format.js";

/** @typedef {import("./shapes.js").Facts} Facts */

/** As in a layout: for a bit field, its storage and its bit in that. @param {Facts} facts */
export function positionOf({ offset, bit_offset }) {
  if (offset == null) return null;
  return bit_offset === undefined ? String(offset) : `${offset}:${bit_offset - offset * 8}`;
}

/** @param {Facts} facts */
export function extentOf({ size, bit_size }) {
  if (bit_size) return plural(bit_size, "bit");
  return size == null ? null : plural(size, "byte");
}

/** @param {Facts} facts */
export function attachmentOf({ attach, symbols = [] }) {
  if (attach === "renamed") return `only as ${symbols.join(", ")}`;
  return attach === "symbol" ? "has a symbol" : attach ? "only inlined" : "no symbol";
}

/** @param {import("./shapes.js").Span} span */
export function gistOf(span) {
  if (!span.present) return "absent";
  if ("signature" in span) return attachmentOf(span);
  if (span.literal) return `= ${span.literal}`;
  const position = positionOf(span);
  return position ? `at ${position}` : (extentOf(span) ?? "no size");
}

/** @param {{releases: string[]}} span */
export const rangeOf = ({ releases }) =>
  releases[0] === releases.at(-1) ? releases[0] : `${releases[0]} to ${releases.at(-1)}`;

/** @type {Record<string, string>} */
const ASPECTS = {
  attach: "symbol",
  symbols: "symbol",
  bit_offset: "offset",
  bit_size: "size",
  file: "source",
};

/** Which of its own aspects have changed. @param {string[]} differences */
export const aspectsOf = (differences) => [...new Set(differences.map((d) => ASPECTS[d] ?? d))];
