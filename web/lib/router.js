/** Shows the view that the URL's fragment names. */
import { queryString } from "./api.js";
import { fill, isField } from "./dom.js";

/**
 * One showing of a view.
 * @typedef {object} Visit
 * @property {Record<string, string>} params from the route's pattern
 * @property {Record<string, string | undefined>} query
 * @property {AbortSignal} signal aborted when the user moves on
 * @property {(changes: Query) => string} urlWith this view's URL, with another query
 * @property {(changes: Query) => void} amend records the view's state in the URL, without adding
 *   to the history
 * @property {(action: () => void) => void} whenAmended runs now, and after each such change
 * @property {Record<string, any>} memory is given again when Back or Forward returns here
 * @property {(action: () => void) => void} whenShown runs once the view is in the document
 */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {import("./dom.js").Child} content
 * @property {Query} [scope] the kernel that it belongs to
 * @property {HTMLElement | null} [focus] where typing should go
 */
/** @typedef {(visit: Visit) => Promise<Page>} View */
/** @typedef {import("./api.js").Query} Query */

const LOADING_DELAY_MS = 150;

/**
 * @param {string} pattern such as "/buildid/:id"
 * @param {string} path
 */
function match(pattern, path) {
  const wanted = pattern.split("/").filter(Boolean);
  const given = path.split("/").filter(Boolean);
  if (wanted.length !== given.length) return null;
  /** @type {Record<string, string>} */
  const params = {};
  for (const [index, segment] of wanted.entries()) {
    if (segment.startsWith(":")) params[segment.slice(1)] = decodeURIComponent(given[index]);
    else if (segment !== given[index]) return null;
  }
  return params;
}

/**
 * As for the server, a + in a release is a +, unless a form has written a banner's spaces so.
 * @param {string} search
 */
function parseQuery(search) {
  const escaped = search.replace(/(?<=^|&)release=[^&]*/g, (pair) =>
    pair.includes("Linux+version+") ? pair : pair.replaceAll("+", "%2B"),
  );
  return Object.fromEntries(new URLSearchParams(escaped));
}

export class Router {
  #leaving = new AbortController();
  /** @type {Map<number, Visit["memory"]>} by the key in a history entry's state */
  #memories = new Map();

  /**
   * @param {HTMLElement} outlet
   * @param {Record<string, View>} routes
   * @param {object} hooks
   * @param {() => Node} hooks.loading
   * @param {(error: unknown, visit: Visit) => Page} hooks.failed
   * @param {(page: Page) => void} hooks.shown
   */
  constructor(outlet, routes, hooks) {
    this.outlet = outlet;
    this.routes = routes;
    this.hooks = hooks;
    // Views arrive later than the browser would restore the position.
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => this.show());
  }

  #memory() {
    if (!history.state?.key) history.replaceState({ key: Math.random() }, "");
    const memory = this.#memories.get(history.state.key) ?? {};
    this.#memories.set(history.state.key, memory);
    return memory;
  }

  /**
   * @param {string} path
   * @param {Visit} visit
   */
  async #render(path, visit) {
    for (const [pattern, view] of Object.entries(this.routes)) {
      const params = match(pattern, path);
      if (!params) continue;
      visit.params = params;
      return view(visit);
    }
    throw new Error(`The explorer has no page at ${path}.`);
  }

  /**
   * @param {Page} page
   * @param {Visit} visit
   * @param {(() => void)[]} actions
   */
  #present(page, { memory, signal }, actions) {
    const { outlet } = this;
    document.title = page.title ? `${page.title} · relinfod` : "relinfod";
    fill(outlet, page.content);
    outlet.ariaBusy = null;
    this.hooks.shown(page);
    if (!isField(document.activeElement)) (page.focus ?? outlet).focus({ preventScroll: true });
    // The old height keeps the reader's place while parts of the page are still on their way.
    outlet.style.minHeight = memory.scrollY ? `${memory.height}px` : "";
    scrollTo(0, 0);
    for (const action of actions) action();
    if ("scrollY" in memory) scrollTo(0, memory.scrollY);
    signal.addEventListener("abort", () => {
      Object.assign(memory, { scrollY, height: outlet.offsetHeight });
    });
  }

  async show() {
    this.#leaving.abort();
    const { signal } = (this.#leaving = new AbortController());
    let address = location.hash;
    const [path, ...search] = address.slice(1).split("?");
    /** @type {(() => void)[]} */
    const actions = [];
    /** @type {(() => void)[]} */
    const followers = [];
    /** @type {Visit} */
    const visit = {
      params: {},
      query: parseQuery(search.join("?")),
      signal,
      urlWith: (changes) => `#${path}${queryString({ ...visit.query, ...changes })}`,
      amend(changes) {
        // The address changes a moment before the event that says so.
        if (signal.aborted || location.hash !== address) return;
        Object.assign(visit.query, changes);
        if (visit.urlWith({}) === address) return;
        history.replaceState(history.state, "", visit.urlWith({}));
        address = location.hash;
        for (const action of followers) action();
      },
      whenAmended(action) {
        followers.push(action);
        action();
      },
      memory: this.#memory(),
      whenShown: (action) => actions.push(action),
    };

    this.outlet.ariaBusy = "true";
    const showLoading = () => signal.aborted || fill(this.outlet, this.hooks.loading());
    const timer = setTimeout(showLoading, LOADING_DELAY_MS);
    const page = await this.#render(path, visit).catch((error) => {
      actions.length = 0;
      return this.hooks.failed(error, visit);
    });
    clearTimeout(timer);
    if (!signal.aborted) this.#present(page, visit, actions);
  }
}
