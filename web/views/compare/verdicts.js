/** How a difference is put in words and signs. */
import { badge } from "../../widgets/controls.js";

export const STATUSES = /** @type {const} */ (["added", "removed", "changed", "moved"]);

/** @type {Record<string, [sign: string, tone: "good" | "bad" | "warn" | false]>} */
const LOOKS = {
  added: ["+", "good"],
  removed: ["−", "bad"],
  changed: ["≠", "warn"],
  moved: ["↕", false],
};

/**
 * @param {string} status
 * @param {number} [amount]
 */
export const statusBadge = (status, amount) =>
  badge([LOOKS[status][0], " ", amount && `${amount} `, status], LOOKS[status][1]);

/**
 * Two spellings in three parts each: the words that both start with, its own, and the common end.
 * @param {string} before
 * @param {string} after
 */
export function splitAtDifference(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/[\w$]+|./gs) ?? []);
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [a, b].map((words) => {
    const end = words.length - tail;
    return [words.slice(0, head), words.slice(head, end), words.slice(end)].map((w) => w.join(""));
  });
}

/** In a few words. @param {import("../../lib/shapes.js").Reason} reason */
export function reasonText({ aspect, from, to }) {
  if (aspect !== "type") return `${aspect} ${from ?? "unknown"} → ${to ?? "unknown"}`;
  const [lost, gained] = splitAtDifference(String(from), String(to)).map(([, own]) =>
    own.replace(/^[ ,]+|[ ,]+$/g, ""),
  );
  if (lost && gained) return `${lost} → ${gained}`;
  return gained ? `gains ${gained}` : `loses ${lost}`;
}
