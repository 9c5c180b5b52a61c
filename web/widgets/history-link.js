/** The way from a type, function or variable to its history. */
import { h } from "../lib/dom.js";
import { pathEnding } from "../lib/format.js";
import { historyUrl } from "../lib/links.js";

/**
 * Only what belongs to a kernel has a history.
 * @param {import("../lib/shapes.js").File} file that has the subject
 * @param {{kind: string, name: string | null}} subject
 * @param {string | null} [source] which of several of that name it is
 */
export function historyLink({ release, kind, build_id, kernel }, { kind: sort, name }, source) {
  if (!release || !name) return null;
  const at = (kind === "kernel" ? build_id : kernel) ?? release;
  const href = historyUrl({ kind: sort, name }, { file: source && pathEnding(source), at });
  return h("a", { class: "button", href }, "History");
}
