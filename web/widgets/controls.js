/** Buttons and fields. */
import { queryString } from "../lib/api.js";
import { h, span } from "../lib/dom.js";
import { kernelName } from "../lib/files.js";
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
  const current = queryString({ kernel, release, arch });
  const scopes = [{}, ...kernels.map(scopeOf)];
  const options = [anyText, ...kernels.map(kernelName)].map((text, index) =>
    h("option", { selected: queryString(scopes[index]) === current }, text),
  );
  const select = h("select", { "aria-label": "Kernel" }, options);
  select.addEventListener("change", () =>
    onChoice({ kernel: null, release: null, arch: null, ...scopes[select.selectedIndex] }),
  );
  return select;
}
