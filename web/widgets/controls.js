/** Buttons and fields. */
import { h, span } from "../lib/dom.js";
import { kernelName } from "../lib/files.js";
import { shortId } from "../lib/format.js";
import { groupBy } from "../lib/groups.js";
import { isUnread, seriesOf } from "../lib/kernels.js";
import { scopeOf } from "../lib/links.js";
import { notifying } from "./states.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../lib/api.js").Query} Query */

/**
 * A failure of `action` is shown as a notice.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {import("../lib/dom.js").Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const onclick = () => notifying(action);
  return h("button", { type: "button", class: "button", onclick, ...attributes }, label);
}

/**
 * A row of buttons, of which one is pressed.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} current
 * @param {(value: string) => void} onChoice
 */
export function choice(label, options, current, onChoice) {
  const buttons = options.map(([value, text], index) => {
    const press = () => {
      buttons.forEach((each, other) => (each.ariaPressed = String(other === index)));
      onChoice(value);
    };
    return button(text, press, { "aria-pressed": String(value === current) });
  });
  return h("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string} label
 * @param {string | undefined} value
 * @param {(text: string) => void} onInput
 * @param {import("../lib/dom.js").Attributes} [attributes]
 */
export function field(label, value, onInput, attributes = {}) {
  const input = h("input", {
    type: "text",
    "aria-label": label,
    placeholder: label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    value,
    ...attributes,
  });
  input.addEventListener("input", () => onInput(input.value.trim()));
  return input;
}

/**
 * @param {Child} text
 * @param {"good" | "warn" | "bad" | "accent" | false} [tone]
 */
export const badge = (text, tone) => span(["badge", tone], text);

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
