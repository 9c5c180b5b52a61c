/** Taking things away: by the clipboard, and as downloads. */
import { request, serverUrl, token } from "../lib/api.js";
import { div, h, span } from "../lib/dom.js";
import { button } from "./controls.js";
import { notify, notifying } from "./toast.js";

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

/** Text, and a button that copies it. @param {string} text */
export const copyable = (text, className = "cluster") =>
  div(className, h("code", {}, text), copyButton("Copy", () => text));

/** @param {string} text */
export const commandLine = (text) => copyable(text, "command");

/** @param {string[][]} steps each a purpose, and its command */
export const commandSteps = (steps) =>
  steps.map(([purpose, command]) => [span("dim", purpose), commandLine(command)]);

/**
 * A link cannot carry a token, so with one the file is fetched first and saved from memory.
 * @param {string} label
 * @param {string} route
 * @param {string} name of the saved file
 * @param {(headers: Headers) => void} [onFetched] has it fetched so in any case. It is for a file
 *   that the server makes on request, which may fail or come with a warning
 */
export function downloadLink(label, route, name, onFetched) {
  async function save() {
    notify(`Fetching ${name}…`);
    const response = await request(route);
    const href = URL.createObjectURL(await response.blob());
    onFetched?.(response.headers);
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const onclick = (/** @type {Event} */ event) => {
    if (!token.get() && !onFetched) return;
    event.preventDefault();
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    notifying(save).then(() => (control.ariaBusy = null));
  };
  const href = new URL(route, serverUrl).href;
  const control = h("a", { class: "button", href, download: name, onclick }, label);
  return control;
}
