/** The search box at the top of every page: an ARIA combobox that answers while one types. */
import { isRefusal } from "../lib/api.js";
import { div, fill, h, isModified } from "../lib/dom.js";
import { searchUrl } from "../lib/links.js";
import { isConfined, ranked, search } from "../lib/search.js";
import { field } from "./controls.js";
import { resultLink } from "./result.js";
import { messageOf } from "./states.js";

const SUGGESTIONS = 14;
/** These two hold unless there is room for more. */
const MOST_PARTS = 4;
const MOST_FILES = 4;
const TYPING_PAUSE_MS = 60;

/** @param {unknown[]} results */
const roomAfter = (results) => SUGGESTIONS - results.length;

/**
 * The best of every sort. Hundreds of types may have a member of one name.
 * @param {string} text
 * @param {import("../lib/api.js").Query} scope
 * @param {AbortSignal} signal
 */
async function suggestions(text, scope, signal) {
  const found = await search(text, { scope, limit: SUGGESTIONS, signal });
  const { wholes, parts, files, kernels, sought, note } = found;
  const fewFiles = files.results.slice(0, Math.max(MOST_FILES, roomAfter(wholes.results)));
  const others = [...kernels.results, ...wholes.results, ...fewFiles];
  const fewParts = parts.results.slice(0, Math.max(MOST_PARTS, roomAfter(others)));
  const results = ranked([...others, ...fewParts]).slice(0, SUGGESTIONS);
  return { results, sought, note, hasNames: wholes.results.length + parts.results.length > 0 };
}

/**
 * In one kernel if that has such a name, and otherwise in all.
 * @param {import("../lib/api.js").Query} scope
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function searchFrom(scope, text, signal) {
  const here = await suggestions(text, scope, signal).catch((error) => {
    if (!isRefusal(error, 409)) throw error; // A module's release can fit several kernels.
  });
  if (here && (here.hasNames || !isConfined(scope))) return { ...here, scope };
  const everywhere = await suggestions(text, {}, signal);
  const lack = here && everywhere.hasNames ? "This kernel has no such name. " : "";
  return { ...everywhere, scope: {}, note: lack + everywhere.note };
}

export class SearchBox {
  /** @type {import("../lib/api.js").Query} names are sought here first */
  scope = {};
  /** @type {HTMLAnchorElement[]} */
  #options = [];
  #active = 0;
  #asking = new AbortController();
  #answered = Promise.resolve();
  #list = h("div", {
    id: "suggestions", role: "listbox", "aria-label": "Suggestions", tabindex: -1,
  });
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
      if (isModified(event)) return;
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
    const { results, sought, note, scope } = await searchFrom(this.scope, text, signal);
    signal.throwIfAborted();
    if (!results.length) return this.#open([], `Nothing is named like that. ${note}`);
    /** @type {(where: string, query: import("../lib/api.js").Query) => typeof results[0]} */
    const all = (where, query) =>
      ({ kind: "all", name: `Every result, in ${where}`, place: "", url: searchUrl(query) });
    const shown = [
      ...results,
      ...(isConfined(scope) ? [all("this kernel", { q: text, ...scope })] : []),
      all("all kernels", { q: text }),
    ];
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
    else this.#input.removeAttribute("aria-activedescendant");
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
      if (this.#popup.hidden) this.#input.blur();
      else this.#close();
    } else if (event.key === "Enter") {
      if (this.#popup.hidden) this.#ask();
      // A fast typist means the text as it is now, unless more is typed meanwhile.
      const { signal } = this.#asking;
      await this.#answered;
      if (!signal.aborted) this.#options[this.#active]?.click();
    }
  }
}
