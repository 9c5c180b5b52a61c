/** The search box at the top of every page: an ARIA combobox that answers while one types. */
import { div, fill, h, marked, span } from "../lib/dom.js";
import { searchUrl } from "../lib/links.js";
import { search } from "../lib/search.js";
import { badge, field } from "./controls.js";
import { messageOf } from "./states.js";

const SUGGESTIONS = 14;
const TYPING_PAUSE_MS = 60;

/**
 * @param {import("../lib/search.js").Result} result
 * @param {string} sought
 */
export function resultLink({ kind, name, before, after, place, url }, sought) {
  const isType = ["struct", "union", "class", "enum", "typedef"].includes(kind);
  return h(
    "a",
    { class: "hit", href: url },
    badge(kind, isType ? "accent" : kind === "function" && "good"),
    span("mono", span("dim", before), marked(name, sought), after),
    span("dim", place),
  );
}

export class SearchBox {
  /** @type {import("../lib/api.js").Query} names are sought here first */
  scope = {};
  /** @type {HTMLAnchorElement[]} */
  #options = [];
  #active = 0;
  #asking = new AbortController();
  #answered = Promise.resolve();
  #list = h("div", { id: "suggestions", role: "listbox", "aria-label": "Suggestions" });
  #note = h("p", { role: "status" });
  #popup = div("suggestions", this.#list, this.#note);
  #input = field("Search", "", () => this.#ask(), {
    role: "combobox",
    placeholder: "Type, member, function, module, release or build id",
    "aria-controls": "suggestions",
    "aria-autocomplete": "list",
    "data-key": "/",
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
    onblur: () => this.#close(),
  });

  /** @param {HTMLElement} parent */
  constructor(parent) {
    fill(parent, this.#input, h("kbd", { "aria-hidden": "true" }, "/"), this.#popup);
    // Otherwise the box would lose the focus, and close, before the click arrives.
    this.#popup.addEventListener("mousedown", (event) => event.preventDefault());
    this.#list.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      this.#input.value = "";
      this.#input.blur();
    });
    addEventListener("hashchange", () => this.#close());
    this.#close();
  }

  #close() {
    this.#asking.abort();
    this.#options = [];
    this.#popup.hidden = true;
    this.#input.ariaExpanded = "false";
    this.#input.removeAttribute("aria-activedescendant");
  }

  #ask() {
    const text = this.#input.value.trim();
    if (!text) return this.#close();
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    this.#answered = this.#suggest(text, signal).catch((error) => {
      if (!signal.aborted) this.#open([], messageOf(error));
    });
  }

  /**
   * @param {string} text
   * @param {AbortSignal} signal
   */
  async #suggest(text, signal) {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const scoped = Object.keys(this.scope).length > 0;
    let answer = await search(text, this.scope, SUGGESTIONS, signal);
    if (scoped && !answer.results.length) answer = await search(text, {}, SUGGESTIONS, signal);
    signal.throwIfAborted();
    const { results, sought, note } = answer;
    if (!results.length) return this.#open([], `Nothing is named like that. ${note}`);
    const all = { kind: "all", name: "Every result, in all kernels", place: "", exact: false };
    const shown = [...results.slice(0, SUGGESTIONS), { ...all, url: searchUrl({ q: text }) }];
    this.#open(shown.map((result) => resultLink(result, result.place && sought)), note);
  }

  /**
   * @param {HTMLAnchorElement[]} options
   * @param {string} note
   */
  #open(options, note) {
    this.#options = options;
    options.forEach((option, index) => {
      Object.assign(option, { id: `suggestion-${index}`, role: "option", tabIndex: -1 });
    });
    fill(this.#list, options);
    fill(this.#note, note || null);
    this.#popup.hidden = false;
    this.#input.ariaExpanded = "true";
    if (options.length) this.#activate(0);
  }

  /** @param {number} index it wraps around */
  #activate(index) {
    this.#active = (index + this.#options.length) % this.#options.length;
    const active = this.#options[this.#active];
    for (const option of this.#options) option.ariaSelected = String(option === active);
    this.#input.setAttribute("aria-activedescendant", active.id);
    this.#list.scrollTop = active.offsetTop + active.offsetHeight - this.#list.clientHeight;
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (!this.#options.length) this.#ask();
      else this.#activate(this.#active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Escape") {
      this.#input.blur();
    } else if (event.key === "Enter") {
      if (this.#popup.hidden) this.#ask();
      await this.#answered; // A fast typist means the text as it is now.
      this.#options[this.#active]?.click();
    }
  }
}
