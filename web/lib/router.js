/** Shows the view that the URL's fragment names. */
import { queryString } from "./api.js";
import { fill } from "./dom.js";

/**
 * One showing of a view.
 * @typedef {object} Visit
 * @property {Record<string, string>} params from the route's pattern
 * @property {Record<string, string | undefined>} query
 * @property {AbortSignal} signal aborted when the user moves on
 * @property {(changes: import("./api.js").Query) => void} amend records the view's state in the
 *   URL, without adding to the history
 * @property {(action: () => void) => void} whenShown runs once the view is in the document
 */
/** @typedef {{title: string, content: import("./dom.js").Child}} Page */
/** @typedef {(visit: Visit) => Promise<Page>} View */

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

export class Router {
  #leaving = new AbortController();

  /**
   * @param {HTMLElement} outlet
   * @param {Record<string, View>} routes
   * @param {object} hooks
   * @param {() => Node} hooks.loading
   * @param {(error: unknown) => Page} hooks.failed
   * @param {(visit: Visit) => void} hooks.arrived
   */
  constructor(outlet, routes, hooks) {
    this.outlet = outlet;
    this.routes = routes;
    this.hooks = hooks;
    // Views arrive later than the browser would restore the position.
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => this.show());
    addEventListener("scrollend", () => {
      if (!outlet.ariaBusy) history.replaceState({ scrollY }, "");
    });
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
      this.hooks.arrived(visit);
      return view(visit);
    }
    throw new Error(`The explorer has no page at ${path}.`);
  }

  async show() {
    this.#leaving.abort();
    const { signal } = (this.#leaving = new AbortController());
    const [path, ...search] = location.hash.slice(1).split("?");
    const position = history.state?.scrollY;
    /** @type {(() => void)[]} */
    const actions = [];
    /** @type {Visit} */
    const visit = {
      params: {},
      query: Object.fromEntries(new URLSearchParams(search.join("?"))),
      signal,
      amend(changes) {
        if (signal.aborted) return;
        Object.assign(visit.query, changes);
        history.replaceState(history.state, "", `#${path}${queryString(visit.query)}`);
      },
      whenShown: (action) => actions.push(action),
    };

    this.outlet.ariaBusy = "true";
    const showLoading = () => signal.aborted || fill(this.outlet, this.hooks.loading());
    const timer = setTimeout(showLoading, LOADING_DELAY_MS);
    const page = await this.#render(path, visit).catch((error) => {
      actions.length = 0;
      return signal.aborted ? null : this.hooks.failed(error);
    });
    clearTimeout(timer);
    if (!page || signal.aborted) return;

    document.title = page.title ? `${page.title} · relinfod` : "relinfod";
    fill(this.outlet, page.content);
    this.outlet.ariaBusy = null;
    if (document.activeElement === document.body) this.outlet.focus({ preventScroll: true });
    scrollTo(0, 0);
    for (const action of actions) action();
    if (position) scrollTo(0, position);
  }
}
