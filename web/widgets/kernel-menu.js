/** A menu of the kernels that a question can be confined to. */
import { h } from "../lib/dom.js";
import { kernelName } from "../lib/files.js";
import { shortId } from "../lib/format.js";
import { groupBy } from "../lib/groups.js";
import { isUnread, seriesOf } from "../lib/kernels.js";
import { scopeOf } from "../lib/links.js";

/** @typedef {import("../lib/api.js").Query} Query */

/**
 * @param {string} anyText for the first option, which names no kernel
 * @param {import("../lib/shapes.js").Kernel[]} kernels
 * @param {Query} query whose `kernel`, `release` and `arch` say which is chosen at first
 * @param {(scope: Query) => void} onChoice is given all three
 */
export function kernelMenu(anyText, kernels, { kernel, release, arch }, onChoice) {
  /** @type {Map<HTMLOptionElement, Query>} */
  const scopes = new Map();
  /** @type {(text: string, scope: Query, selected?: boolean) => HTMLOptionElement} */
  function option(text, scope, selected) {
    const element = h("option", { selected }, text);
    scopes.set(element, { kernel: null, release: null, arch: null, ...scope });
    return element;
  }
  const fitting = kernels.filter((each) =>
    kernel
      ? each.build_id === String(kernel).toLowerCase()
      : each.release === release && (!arch || each.arch === arch),
  );
  // A link may name what fits no kernel here, or several.
  const linked = [release, arch, kernel && shortId(String(kernel))].filter(Boolean).join(" · ");
  /** @param {import("../lib/shapes.js").Kernel} each */
  function kernelOption(each) {
    const text = kernelName(each) + (isUnread(each) ? " · not read yet" : "");
    return option(text, scopeOf(each), fitting.length === 1 && each === fitting[0]);
  }
  const select = h(
    "select",
    { "aria-label": "Kernel" },
    option(anyText, {}),
    Boolean(linked) && fitting.length !== 1 && option(linked, { kernel, release, arch }, true),
    [...groupBy(kernels, seriesOf)].map(([label, series]) =>
      h("optgroup", { label }, series.map(kernelOption)),
    ),
  );
  select.addEventListener("change", () => onChoice(scopes.get(select.selectedOptions[0]) ?? {}));
  return select;
}
