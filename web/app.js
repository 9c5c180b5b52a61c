/** The explorer's routes, and its start. */
import { ApiError } from "./lib/api.js";
import { link } from "./lib/dom.js";
import { Router } from "./lib/router.js";
import { compareView } from "./views/compare/compare.js";
import { crashView } from "./views/crash.js";
import { btfIdsView } from "./views/file/btf-ids.js";
import { functionsView, typesView, unitsView, variablesView } from "./views/file/lists.js";
import { overviewView } from "./views/file/overview.js";
import { sectionsView } from "./views/file/sections.js";
import { sframeView } from "./views/file/sframe.js";
import { symbolView } from "./views/file/symbol.js";
import { filesView } from "./views/files.js";
import { homeView } from "./views/home.js";
import { problemsView } from "./views/problems.js";
import { searchView } from "./views/search.js";
import { sourceView } from "./views/source.js";
import { tokenPage } from "./views/token.js";
import { typeView } from "./views/type/type.js";
import { button } from "./widgets/controls.js";
import { SearchBox } from "./widgets/search-box.js";
import { failure, loading } from "./widgets/states.js";

const routes = {
  "/": homeView,
  "/files": filesView,
  "/problems": problemsView,
  "/search": searchView,
  "/compare": compareView,
  "/crash": crashView,
  "/buildid/:id": overviewView,
  "/buildid/:id/types": typesView,
  "/buildid/:id/types/:kind/:name": typeView,
  "/buildid/:id/functions": functionsView,
  "/buildid/:id/functions/:name": symbolView("functions"),
  "/buildid/:id/variables": variablesView,
  "/buildid/:id/variables/:name": symbolView("variables"),
  "/buildid/:id/units": unitsView,
  "/buildid/:id/sections": sectionsView,
  "/buildid/:id/sframe": sframeView,
  "/buildid/:id/btf-ids": btfIdsView,
  "/buildid/:id/source": sourceView,
};

/** @param {string} selector of something in index.html */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const searchBox = new SearchBox(part("#search"));
addEventListener("searchscope", (event) => {
  searchBox.scope = /** @type {CustomEvent} */ (event).detail;
});

/** @type {Router} */
const router = new Router(part("main"), routes, {
  loading,
  arrived: () => (searchBox.scope = {}),
  failed(error) {
    const retry = () => router.show();
    if (error instanceof ApiError && error.status === 401) return tokenPage(retry);
    return {
      title: "Error",
      content: failure(error, button("Try again", retry), link("#/", "Go to the home page")),
    };
  },
});
router.show();

// A field names the key that focuses it in data-key.
addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLInputElement)) return;
  event.preventDefault();
  target.focus();
  target.select();
});
