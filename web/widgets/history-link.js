/** The way from a type, function or variable to its history. */
import { pathEnding } from "../lib/format.js";
import { historyUrl } from "../lib/links.js";
import { buttonLink } from "./controls.js";

/**
 * A history covers only kernels. For a file outside them, it is that of the same name there.
 * @param {import("../lib/shapes.js").File} file that has the subject
 * @param {{kind: string, name: string | null}} subject
 * @param {string | null} [source] which of several of that name it is
 */
export function historyLink(file, { kind, name }, source) {
  if (!name) return null;
  if (!file.release) return buttonLink(historyUrl({ kind, name }), "History in kernels");
  const at = (file.kind === "kernel" ? file.build_id : file.kernel) ?? file.release;
  const query = { file: source && pathEnding(source), at };
  return buttonLink(historyUrl({ kind, name }, query), "History");
}
