/** Every result of a search. */
import { getAll } from "../lib/api.js";
import { div, fill, h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { search } from "../lib/search.js";
import { kernelMenu } from "../widgets/controls.js";
import { card } from "../widgets/panels.js";
import { resultLink } from "../widgets/result.js";
import { deferred, empty } from "../widgets/states.js";

const RESULTS = 500;

/** @param {import("../lib/router.js").Visit} visit */
async function findings({ query: { q = "", kernel, release, arch }, signal }) {
  const { results, sought, note } = await search(q, { kernel, release, arch }, RESULTS, signal);
  const tally = [results.length >= RESULTS && "The first ", plural(results.length, "result")];
  const links = results.map((result) => resultLink(result, sought));
  return div(
    "stack",
    note ? div("note", note) : null,
    links.length ? card(tally, links) : empty("Nothing is named like that"),
  );
}

/** @type {import("../lib/router.js").View} */
export async function searchView(visit) {
  const { q } = visit.query;
  if (!q) return { title: "Search", content: empty("Type a name in the search box") };
  const [found, kernels] = await Promise.all([
    findings(visit),
    getAll("/kernels", {}, visit.signal),
  ]);
  const body = h("div", {}, found);
  // In place, as arrow keys change the choice at each step and must not lose the focus.
  const scopes = kernelMenu("Everywhere", kernels, visit.query, (scope) => {
    visit.amend(scope);
    fill(body, deferred(findings(visit)));
  });
  const heading = div("cluster spread", h("h1", {}, `Search for ${q}`), scopes);
  return { title: q, content: [heading, body] };
}
