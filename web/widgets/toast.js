/** Passing messages at the foot of the window. */
import { div } from "../lib/dom.js";
import { messageOf } from "./states.js";

/** @param {string} text */
export function notify(text) {
  const toast = div("toast", text);
  toast.addEventListener("animationend", () => toast.remove());
  document.getElementById("notice")?.replaceChildren(toast);
}

/** Does what the user asked for, and shows a failure as a notice. @param {() => unknown} action */
export async function notifying(action) {
  try {
    await action();
  } catch (error) {
    notify(messageOf(error));
  }
}
