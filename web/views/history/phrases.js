/** What a history says of a kernel, in few words. */
import { count, plural } from "../../lib/format.js";

/** @typedef {import("./shapes.js").Facts} Facts */

/** @param {Facts} facts */
export function positionOf({ offset, bit_offset, bit_size }) {
  if (bit_size && bit_offset !== undefined) return `bit ${count(bit_offset)}`;
  return offset == null ? null : count(offset);
}

/** @param {Facts} facts */
export function extentOf({ size, bit_size }) {
  if (bit_size) return plural(bit_size, "bit");
  return size == null ? null : plural(size, "byte");
}

/** @type {Record<string, string>} */
const ATTACHMENTS = { symbol: "has a symbol", renamed: "renamed", inlined: "only inlined" };

/** @param {Facts} facts */
export const attachmentOf = ({ attach }) => (attach ? ATTACHMENTS[attach] : "no symbol");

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
