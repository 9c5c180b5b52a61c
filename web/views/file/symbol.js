/** The functions or variables of one name, each with the start of its source. */
import { getAll, path } from "../../lib/api.js";
import { div, h, link } from "../../lib/dom.js";
import { getFile, nameOf, scopeOfFile } from "../../lib/files.js";
import { placeOf, plural, shortPath } from "../../lib/format.js";
import { fileUrl, searchUrl } from "../../lib/links.js";
import { declaration } from "../../widgets/declaration.js";
import { card, facts } from "../../widgets/panels.js";
import { isSourceServed, sourceLink } from "../../widgets/source-link.js";
import { getSource, sourceListing } from "../../widgets/source.js";
import { deferred, empty } from "../../widgets/states.js";
import { crumbs } from "./frame.js";

const MOST_EXCERPTS = 4;
const LINES_BEFORE = 3;
const MOST_LINES = 60;

/**
 * Up to the line that ends the definition, as far as its first column tells.
 * @param {string} buildId
 * @param {string} file
 * @param {number} line
 * @param {AbortSignal} signal
 */
async function excerpt(buildId, file, line, signal) {
  if (!(await isSourceServed(buildId, file))) return div("padded dim", "Its source is not served.");
  const lines = await getSource(buildId, file, signal);
  const ahead = lines.slice(line - 1, line + MOST_LINES);
  const texts = ahead.map((pieces) => pieces.map(([, text]) => text).join(""));
  const length = texts.findIndex((text) => /^}|^\w.*;/.test(text));
  return sourceListing(lines, line, line - LINES_BEFORE, line + (length < 0 ? MOST_LINES : length));
}

/**
 * @param {string} buildId
 * @param {import("../../lib/shapes.js").Definition} item
 * @param {AbortSignal | null} signal null to leave the source out
 */
function describe(buildId, item, signal) {
  const { file, line, size, unit } = item;
  return card(
    h("code", {}, declaration(item.signature ?? item.declaration ?? "", buildId, item)),
    facts({
      Source: sourceLink(buildId, file, line),
      Place: h("code", {}, placeOf(item) || "none"),
      Size: size !== null && plural(size, "byte"),
      Linkage: item.external ? "external" : "static",
      Unit: unit && h("code", {}, shortPath(unit)),
    }),
    signal && file && line ? deferred(excerpt(buildId, file, line, signal)) : null,
  );
}

/**
 * @param {"functions" | "variables"} noun
 * @returns {import("../../lib/router.js").View}
 */
export const symbolView = (noun) => async (visit) => {
  const { id, name } = visit.params;
  const [file, similar] = await Promise.all([
    getFile(id, visit.signal),
    getAll(path`/buildid/${id}/${noun}`, { q: name }, visit.signal),
  ]);
  const items = similar.filter((item) => item.name === name);
  const places = [link(fileUrl(id), nameOf(file)), link(fileUrl(id, noun), noun)];
  return {
    title: name,
    scope: scopeOfFile(file),
    content: [
      div("heading", crumbs(file, ...places), h("h1", { class: "mono" }, name)),
      items.map((item, index) => describe(id, item, index < MOST_EXCERPTS ? visit.signal : null)),
      !items.length &&
        empty(
          `The DWARF of ${nameOf(file)} lists no ${noun} of this name`,
          link(searchUrl({ q: name }), "Search the other files"),
        ),
    ],
  };
};
