/** The files that could not be indexed or relocated. */
import { get } from "../lib/api.js";
import { div, h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { card } from "../widgets/panels.js";
import { empty } from "../widgets/states.js";

const MOST_SHOWN = 2000;

/** @param {import("../lib/shapes.js").ScanProblem[]} problems */
export const problemList = (problems) =>
  h(
    "ul",
    { class: "problems wrap" },
    problems.map(({ path, member, reason }) =>
      h("li", {}, div("mono", path, member && div("dim", member)), div("reason", reason)),
    ),
  );

/** @type {import("../lib/router.js").View} */
export async function problemsView({ signal }) {
  const { items, next } = await get("/problems", { limit: MOST_SHOWN }, signal);
  const tally = [next && "The first ", plural(items.length, "problem")];
  return {
    title: "Files that failed",
    content: [
      h("h1", {}, "Files that failed"),
      items.length ? card(tally, problemList(items)) : empty("Every file was read"),
    ],
  };
}
