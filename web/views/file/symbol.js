/** The functions or variables of one name, each with its source. */
import { getAll, path } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { getFile, nameOf, scopeOfFile } from "../../lib/files.js";
import { placeOf, plural, shortPath, sourcePlace } from "../../lib/format.js";
import { definitionUrl, fileUrl, searchUrl, sourceUrl } from "../../lib/links.js";
import { spanOf } from "../../lib/source-span.js";
import { button } from "../../widgets/controls.js";
import { namesakes } from "../../widgets/fold.js";
import { historyLink } from "../../widgets/history-link.js";
import { card, facts } from "../../widgets/panels.js";
import { isSourceServed, sourceLink } from "../../widgets/source-link.js";
import { getSource, sourceListing, unservedSource } from "../../widgets/source.js";
import { deferred, empty } from "../../widgets/states.js";
import { placeQuery, signature } from "./definition.js";
import { crumbs } from "./frame.js";

/** @typedef {import("../../lib/shapes.js").Definition} Definition */
/** @typedef {import("../../lib/router.js").Visit} Visit */

const MOST_EXCERPTS = 4;
const LINES_BEFORE = 3;
const LINES_WITHOUT_END = 30;

/** @type {Record<string, string>} */
const CODE_NOTES = {
  folded: "Folded: the compiler found it identical to another function. ",
  inlined: "Inlined everywhere: it has no code or symbol of its own.",
  alias: "An alias. ",
  assembly: "Assembly, so it has no signature.",
  undescribed: "Only its symbol is known: no DWARF describes it.",
};

/**
 * @param {Visit} visit
 * @param {{name: string, file: string, line: number}} item
 * @param {number} marked a line, which counts if it is one of the item's
 */
async function excerpt({ params: { id }, signal }, item, marked) {
  const { file, line } = item;
  if (!(await isSourceServed(id, file))) return unservedSource();
  const lines = await getSource(id, file, signal);
  const { first, last } = spanOf(lines, item);
  const end = last ?? Math.max(line, marked || 0) + LINES_WITHOUT_END;
  const chosen = marked >= first && marked <= end ? marked : line;
  return [
    sourceListing(lines, chosen, first - LINES_BEFORE, end),
    !last &&
      end < lines.length &&
      div("padded dim", "It may go on. ", link(sourceUrl(id, file, end), "Read on in the file")),
  ];
}

/**
 * @param {Visit} visit
 * @param {Definition} item
 * @param {boolean} isOpen whether its source is shown unasked
 * @param {number} [marked]
 */
function describe(visit, item, isOpen, marked = 0) {
  const { id } = visit.params;
  const { name, file, line, size, unit, code = "", same_as } = item;
  const source = h("div");
  if (file && line) {
    const show = () => fill(source, deferred(excerpt(visit, { name, file, line }, marked)));
    if (isOpen) show();
    else fill(source, div("padded", button("Show its source", show)));
  }
  const sharing = same_as && [
    "Its code is that of ",
    link(definitionUrl(id, "functions", same_as, { at: placeOf(item) }), same_as),
    ".",
  ];
  return card(
    h("code", {}, signature(id, item, name)),
    facts({
      Code: code in CODE_NOTES && [CODE_NOTES[code], sharing],
      Source: sourceLink(id, file, line),
      Place: code !== "inlined" && h("code", {}, placeOf(item) || "none"),
      Size: size !== null && (size > 0 || !code) && plural(size, "byte"),
      Linkage: item.external ? "external" : "static",
      Unit: code !== "inlined" && unit && h("code", {}, shortPath(unit)),
    }),
    source,
  );
}

/**
 * Those that a link means: the one `at` a place, or else the last to start at or before a line.
 * Each unit may have its own copy of that one.
 * @param {Definition[]} items
 * @param {Visit["query"]} query
 */
function meant(items, { at, file, line }) {
  if (!file) return items.filter((item) => at && placeOf(item) === at);
  const inFile = items.filter((item) => shortPath(item.file ?? "") === shortPath(file));
  const starts = inFile.map((item) => item.line ?? 0).filter((start) => start <= Number(line));
  return starts.length ? inFile.filter((item) => item.line === Math.max(...starts)) : inFile;
}

/**
 * @param {string} buildId
 * @param {string} noun
 * @param {Definition} item
 */
function namesakeLink(buildId, noun, item) {
  const text = item.file ? sourcePlace(item.file, item.line) : item.name;
  const url = definitionUrl(buildId, noun, item.name, placeQuery(item));
  return [link(url, text), span("dim", ` ${placeOf(item) || item.code || ""}`)];
}

/**
 * @param {"functions" | "variables"} noun
 * @returns {import("../../lib/router.js").View}
 */
export const symbolView = (noun) => async (visit) => {
  const { id } = visit.params;
  // A symbol may have a compiler's suffix, such as ".isra.0".
  const stem = visit.params.name.replace(/(?<=^\w+)\..*/, "");
  const inlined = noun === "functions" ? 1 : null;
  /** @type {[import("../../lib/shapes.js").File, Definition[]]} */
  const [file, similar] = await Promise.all([
    getFile(id, visit.signal),
    getAll(path`/buildid/${id}/${noun}`, { q: stem, inlined }, visit.signal),
  ]);
  const name = similar.some((item) => item.name === visit.params.name) ? visit.params.name : stem;
  const items = similar.filter((item) => item.name === name);
  const chosen = meant(items, visit.query);
  const shown = chosen.length ? chosen : items;
  const others = items.filter((item) => !shown.includes(item));
  const marked = chosen.length ? Number(visit.query.line) : 0;
  const isOpen = (/** @type {number} */ index) => index < (chosen.length ? 1 : MOST_EXCERPTS);
  const source = others.length ? shown[0].file : null;
  const kind = noun.slice(0, -1);
  const history = historyLink(file, { kind, name }, source);
  const places = [link(fileUrl(id), nameOf(file)), link(fileUrl(id, noun), noun)];
  return {
    title: name,
    scope: scopeOfFile(file),
    content: [
      div(
        "heading",
        crumbs(file, ...places),
        div("cluster spread", h("h1", { class: "mono" }, name), items.length > 0 && history),
      ),
      namesakes(kind, others.map((other) => namesakeLink(id, noun, other))),
      shown.map((item, index) => describe(visit, item, isOpen(index), marked)),
      !items.length &&
        empty(
          `${nameOf(file)} defines no ${noun} of this name`,
          link(searchUrl({ q: name }), "Search the other files"),
        ),
    ],
  };
};
