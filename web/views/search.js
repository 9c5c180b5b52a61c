/** Every result of a search. */
import { getAll } from "../lib/api.js";
import { div, h, span } from "../lib/dom.js";
import { buildOf } from "../lib/files.js";
import { plural } from "../lib/format.js";
import { scopeOf, searchUrl } from "../lib/links.js";
import { search } from "../lib/search.js";
import { menu } from "../widgets/controls.js";
import { resultLink } from "../widgets/search-box.js";
import { empty } from "../widgets/states.js";

const RESULTS = 500;

/** @type {import("../lib/router.js").View} */
export async function searchView({ query, signal }) {
  const { q, kernel, release, arch } = query;
  if (!q) return { title: "Search", content: empty("Type a name in the search box") };
  const scope = { kernel, release, arch };
  const [{ results, sought, note }, kernels] = await Promise.all([
    search(q, scope, RESULTS, signal),
    getAll("/kernels", {}, signal),
  ]);
  const scopes = menu(
    "Where to search",
    [
      [searchUrl({ q }), "Everywhere"],
      ...kernels.map((each) => [searchUrl({ q, ...scopeOf(each) }), buildOf(each)]),
    ],
    searchUrl({ q, ...scope }),
  );
  const tally = plural(results.length, "result");
  return {
    title: q,
    content: [
      h("h1", {}, `Search for ${q}`),
      note && div("note", note),
      h(
        "section",
        { class: "card" },
        div("toolbar", scopes, span("dim tally", results.length >= RESULTS && "The first ", tally)),
        results.map((result) => resultLink(result, sought)),
        !results.length && empty("Nothing is named like that"),
      ),
    ],
  };
}
