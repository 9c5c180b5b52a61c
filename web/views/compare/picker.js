/** Choosing the two files to compare. */
import { div, fill, h, isModified, span } from "../../lib/dom.js";
import { buildOf, nameOf } from "../../lib/files.js";
import { shortId } from "../../lib/format.js";
import { getKernels, isUnread } from "../../lib/kernels.js";
import { fileUrl } from "../../lib/links.js";
import { badge, field } from "../../widgets/controls.js";
import { resultLink } from "../../widgets/result.js";
import { deferred, empty } from "../../widgets/states.js";
import { candidates } from "./candidates.js";

/** @typedef {import("../../lib/shapes.js").File} File */

/**
 * @param {string} label
 * @param {File} file
 * @param {HTMLElement} changeLink
 */
export const chosenFile = (label, file, changeLink) =>
  div(
    "card padded cluster spread",
    div(
      "cluster",
      badge(label),
      h("a", { class: "mono strong", href: fileUrl(file.build_id) }, nameOf(file)),
      buildOf(file),
      span("mono dim", shortId(file.build_id)),
    ),
    changeLink,
  );

/**
 * An ARIA combobox whose list is always open.
 * @param {string} label
 * @param {File | null} other
 * @param {(buildId: string) => string} urlOf
 * @param {AbortSignal} signal
 */
export function filePicker(label, other, urlOf, signal) {
  const list = h("div", { id: `files-${label}`, class: "candidates", role: "listbox" });
  /** @type {import("../../lib/shapes.js").Kernel[] | undefined} */
  let kernels;
  /** @type {HTMLAnchorElement[]} */
  let options = [];
  let active = 0;
  let asking = new AbortController();
  /** @type {Promise<unknown>} */
  let answered;

  /** @param {number} index it wraps around */
  function activate(index) {
    active = (index + options.length) % options.length;
    options.forEach((option, each) => (option.ariaSelected = String(each === active)));
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  /**
   * @param {string} text
   * @param {AbortSignal} overtaken
   */
  async function offer(text, overtaken) {
    kernels ??= (await getKernels(signal)).filter((kernel) => !isUnread(kernel));
    const files = await candidates(text, kernels, other, overtaken);
    overtaken.throwIfAborted();
    options = files.map((file, index) => {
      const place = `${buildOf(file)} · ${shortId(file.build_id)}`;
      const result = { kind: file.kind, name: nameOf(file), place, url: urlOf(file.build_id) };
      const id = `${list.id}-${index}`;
      return Object.assign(resultLink(result, text), { id, role: "option", tabIndex: -1 });
    });
    activate(0);
    return options.length ? options : empty("No other file with DWARF fits");
  }

  /** @param {string} text */
  function update(text) {
    asking.abort();
    asking = new AbortController();
    options = [];
    const overtaken = AbortSignal.any([signal, asking.signal]);
    const load = () => {
      const content = offer(text, overtaken);
      answered = content.catch(() => null);
      return content;
    };
    fill(list, deferred(load));
  }

  /** @param {KeyboardEvent} event */
  async function onkeydown(event) {
    if (!["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    if (event.isComposing || isModified(event)) return;
    event.preventDefault();
    // A fast typist means the text as it is now, unless more is typed meanwhile.
    const asked = asking.signal;
    await answered;
    if (asked.aborted || !options.length) return;
    if (event.key === "Enter") return options[active].click();
    activate(active + (event.key === "ArrowDown" ? 1 : -1));
    options[active].scrollIntoView({ block: "nearest" });
  }

  const input = field("Name, release, CPU or build id", "", update, {
    role: "combobox",
    "aria-controls": list.id,
    "aria-expanded": "true",
    "data-key": "f",
    onkeydown,
  });
  update("");
  const toolbar = div("toolbar", badge(label), input);
  return h("section", { class: "card", "aria-label": label }, toolbar, list);
}
