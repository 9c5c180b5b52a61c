/** Asks for a token, on a server that wants one. */
import { token } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { empty } from "../widgets/states.js";

/**
 * @param {() => void} retry
 * @returns {import("../lib/router.js").Page}
 */
export function tokenPage(retry) {
  const refused = token.get() !== null;
  const input = h("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    autocomplete: "current-password",
    pattern: String.raw`\s*[!-~]+\s*`, // All that a header can carry.
    required: true,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    token.set(input.value.trim());
    retry();
  };
  return {
    title: "Token",
    focus: input,
    content: empty(
      "This server needs a token",
      h("p", {}, "Its operator can give you one. It is kept until you close this tab."),
      refused && h("p", { class: "note bad", role: "alert" }, "That token was refused."),
      h(
        "form",
        { class: "cluster", onsubmit },
        input,
        h("button", { class: "button primary" }, "Continue"),
      ),
    ),
  };
}
