/** Buttons and fields. */
import { request, serverUrl, token } from "../lib/api.js";
import { h, span } from "../lib/dom.js";
import { messageOf, notify } from "./states.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * A failure of `action` is shown as a notice.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {import("../lib/dom.js").Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const onclick = async () => {
    try {
      await action();
    } catch (error) {
      notify(messageOf(error));
    }
  };
  return h("button", { type: "button", class: "button", onclick, ...attributes }, label);
}

/** @param {string} text */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Pages that come over plain HTTP from another host have no clipboard object.
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser refused to copy.");
}

/**
 * @param {string} label
 * @param {() => string | Promise<string>} text
 */
export const copyButton = (label, text) =>
  button(label, async () => {
    await copy(await text());
    notify("Copied");
  });

/** @param {string} text */
export const commandLine = (text) =>
  h("div", { class: "command" }, h("code", {}, text), copyButton("Copy", () => text));

/**
 * A link cannot carry a token, so with one the file is fetched first and saved from memory.
 * @param {Child} label
 * @param {string} route
 * @param {string} name of the saved file
 */
export function downloadLink(label, route, name) {
  const onclick = async (/** @type {Event} */ event) => {
    if (!token.get()) return;
    event.preventDefault();
    notify(`Fetching ${name}…`);
    try {
      const href = URL.createObjectURL(await (await request(route)).blob());
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      notify(messageOf(error));
    }
  };
  const href = new URL(route, serverUrl).href;
  return h("a", { class: "button", href, download: name, onclick }, label);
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
 * A drop-down list of places to go.
 * @param {string} label
 * @param {string[][]} options each a URL and its text
 * @param {string} current
 */
export function menu(label, options, current) {
  const entries = options.map(([value, text]) =>
    h("option", { value, selected: value === current }, text),
  );
  const select = h("select", { "aria-label": label }, entries);
  select.addEventListener("change", () => location.assign(select.value));
  return select;
}

/**
 * @param {import("../lib/types.js").Radix} radix
 * @param {() => void} redraw
 */
export const radixChoice = (radix, redraw) =>
  choice("Base", [["dec", "Dec"], ["hex", "Hex"]], radix.name, (name) => {
    radix.choose(name);
    redraw();
  });
