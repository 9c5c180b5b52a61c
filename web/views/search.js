/** Every result of a search. */
import { div, fill, h, span } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { getKernels } from "../lib/kernels.js";
import { rankOf, search } from "../lib/search.js";
import { button } from "../widgets/controls.js";
import { kernelMenu } from "../widgets/kernel-menu.js";
import { card } from "../widgets/panels.js";
import { resultLink } from "../widgets/result.js";
import { deferred, empty } from "../widgets/states.js";

/** @typedef {import("../lib/search.js").Batch} Batch */
/** @typedef {import("../lib/router.js").Visit} Visit */

const FIRST_RESULTS = 15;
const RESULTS_AT_ONCE = 200;

/**
 * A few results, and a button for more. As many are shown again after Back.
 * @param {string} title
 * @param {Batch} batch
 * @param {string} sought
 * @param {Record<string, number>} lengths how many are shown, by title
 */
async function resultList(title, { results, more }, sought, lengths) {
  const [rows, tally] = [h("div"), span("dim")];
  const foot = div("padded", button("Show more", showMore));

  /** @param {number} length */
  async function show(length) {
    while (more && results.length < length) {
      const batch = await more();
      results = results.concat(batch.results);
      ({ more } = batch);
    }
    const added = results.slice(rows.childElementCount, length);
    rows.append(...added.map((result) => resultLink(result, sought)));
    lengths[title] = length;
    foot.hidden = !more && results.length <= length;
    fill(tally, ` · ${foot.hidden ? "" : "the first "}${count(rows.childElementCount)}`);
  }

  async function showMore() {
    const shown = rows.childElementCount;
    foot.inert = true;
    await show(shown + RESULTS_AT_ONCE).finally(() => (foot.inert = false));
    rows.querySelectorAll("a")[shown]?.focus({ preventScroll: true });
  }

  await show(lengths[title] ?? FIRST_RESULTS);
  return card([title, tally], rows, foot);
}

/**
 * @param {Visit} visit
 * @param {import("../lib/api.js").Query} scope
 */
async function findings({ query: { q = "" }, signal, memory }, scope) {
  const found = await search(q, { scope: { ...scope }, limit: RESULTS_AT_ONCE, signal });
  const best = (/** @type {Batch} */ { results: [first] }) => (first ? rankOf(first) : Infinity);
  const batches = Object.entries({
    Kernels: found.kernels,
    "Types, functions and variables": found.wholes,
    Files: found.files,
    "Members and enumerators": found.parts,
  });
  const lists = batches
    .filter(([, { results, more }]) => results.length || more)
    .sort(([, a], [, b]) => best(a) - best(b))
    .map(([title, batch]) => resultList(title, batch, found.sought, (memory.lengths ??= {})));
  return div(
    "stack",
    found.note ? div("note", found.note) : null,
    lists.length ? await Promise.all(lists) : empty("Nothing is named like that"),
  );
}

/** @type {import("../lib/router.js").View} */
export async function searchView(visit) {
  const { q, kernel, release, arch } = visit.query;
  // The search box keeps this object, and so follows the menu.
  const scope = { kernel, release, arch };
  if (!q) return { title: "Search", scope, content: empty("Type a name in the search box") };
  const [found, kernels] = await Promise.all([
    findings(visit, scope),
    getKernels(visit.signal),
  ]);
  const body = h("div", {}, found);
  // In place, as arrow keys change the choice at each step and must not lose the focus.
  const scopes = kernelMenu("Everywhere", kernels, visit.query, (chosen) => {
    visit.amend(Object.assign(scope, chosen));
    fill(body, deferred(findings(visit, scope)));
  });
  const heading = div("cluster spread", h("h1", {}, `Search for ${q}`), scopes);
  return { title: q, scope, content: [heading, body] };
}
