/** The explorer's routes, and its start. */
import { isField, isModified } from "./lib/dom.js";
import { Router } from "./lib/router.js";
import { compareView } from "./views/compare/compare.js";
import { crashView } from "./views/crash/crash.js";
import { errorPage } from "./views/error.js";
import { btfIdsView } from "./views/file/btf-ids.js";
import { functionsView, typesView, unitsView, variablesView } from "./views/file/lists.js";
import { overviewView } from "./views/file/overview.js";
import { sectionsView } from "./views/file/sections.js";
import { sframeView } from "./views/file/sframe.js";
import { sourceView } from "./views/file/source.js";
import { symbolView } from "./views/file/symbol.js";
import { filesView } from "./views/files.js";
import { historyView } from "./views/history/history.js";
import { homeView } from "./views/home.js";
import { kernelView } from "./views/kernels/kernel.js";
import { kernelsView } from "./views/kernels/list.js";
import { problemsView } from "./views/problems.js";
import { searchView } from "./views/search.js";
import { typeView } from "./views/type/type.js";
import { SearchBox } from "./widgets/search-box.js";
import { loading } from "./widgets/states.js";

const routes = {
  "/": homeView,
  "/kernels": kernelsView,
  "/kernels/:release": kernelView,
  "/files": filesView,
  "/problems": problemsView,
  "/search": searchView,
  "/compare": compareView,
  "/history/:kind/:name": historyView,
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

/** @type {Router} */
const router = new Router(part("main"), routes, {
  loading,
  failed: (error, visit) => errorPage(error, visit, () => router.show()),
  shown: (page) => (searchBox.scope = page.scope ?? {}),
});
router.show();
part("main").addEventListener("retry", () => router.show());

// A field names the key that focuses it in data-key.
addEventListener("keydown", (event) => {
  if (isField(event.target) || isModified(event)) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLInputElement)) return;
  event.preventDefault();
  target.focus();
  target.select();
});
