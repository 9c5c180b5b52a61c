/** The files that could not be indexed or relocated. */
import { get } from "../lib/api.js";
import { div, h, span } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { card, table } from "../widgets/panels.js";
import { empty } from "../widgets/states.js";

const MOST_SHOWN = 2000;

/** @param {import("../lib/shapes.js").ScanProblem[]} problems */
export const problemTable = (problems) =>
  table(
    ["File", "Why"],
    problems.map(({ path, member, reason }) => [
      div("mono wrap", path, member && div("dim", member)),
      span("wrap", reason),
    ]),
  );

/** @type {import("../lib/router.js").View} */
export async function problemsView({ signal }) {
  const { items, next } = await get("/problems", { limit: MOST_SHOWN }, signal);
  const tally = [next && "The first ", plural(items.length, "problem")];
  return {
    title: "Files that failed",
    content: [
      h("h1", {}, "Files that failed"),
      items.length ? card(tally, problemTable(items)) : empty("Every file was read"),
    ],
  };
}
