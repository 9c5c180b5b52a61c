/** Buttons and fields. */
import { h, span } from "../lib/dom.js";
import { notifying } from "./toast.js";

/** @typedef {import("../lib/dom.js").Child} Child */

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
 * A link that looks like a button.
 * @param {string} href
 * @param {Child} label
 */
export const buttonLink = (href, label) => h("a", { class: "button", href }, label);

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
