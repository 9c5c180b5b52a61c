/** What the list and the page of functions or variables both show of one. */
import { span } from "../../lib/dom.js";
import { placeOf } from "../../lib/format.js";
import { declaration } from "../../widgets/declaration.js";

/** @typedef {import("../../lib/shapes.js").Definition} Definition */

/** What tells it from others of its name, for definitionUrl(). @param {Definition} item */
export const placeQuery = (item) =>
  placeOf(item) ? { at: placeOf(item) } : { file: item.file, line: item.line };

/**
 * Where DWARF does not tell, it is the name alone, or else the reason.
 * @param {string} buildId
 * @param {Definition} item
 * @param {string | null} name to set in bold
 */
export function signature(buildId, item, name) {
  const { code, ref } = item;
  if (code === "assembly") return name ?? span("dim", "assembly");
  if (code === "undescribed") return name ?? span("dim", "only a symbol");
  return declaration(item.signature ?? item.declaration ?? "", buildId, { name, ref });
}
