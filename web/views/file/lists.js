/** A file's types, functions, variables and units. */
import { get, getAll, path } from "../../lib/api.js";
import { link, marked, span } from "../../lib/dom.js";
import { count, placeOf, placeOrder, shortPath, sourcePlace } from "../../lib/format.js";
import { definitionUrl, typeUrl } from "../../lib/links.js";
import { longList, numberColumn } from "../../widgets/long-list.js";
import { sourceLink } from "../../widgets/source-link.js";
import { warningNote } from "../../widgets/states.js";
import { placeQuery, signature } from "./definition.js";
import { fileTab } from "./frame.js";

/** @typedef {import("../../lib/shapes.js").Definition} Definition */

const FIRST_PAGE = 500;

/**
 * @param {string} noun the tab, and also the route
 * @param {(buildId: string) => import("../../widgets/long-list.js").Column<any>[]} columnsOf
 * @param {(item: any) => string} text
 * @param {import("../../lib/api.js").Query} [query]
 */
const listTab = (noun, columnsOf, text, query) =>
  fileTab(noun, async ({ build_id }, visit) => {
    const route = path`/buildid/${build_id}/${noun}`;
    const first = { ...query, limit: FIRST_PAGE };
    const { items, next, warning } = await get(route, first, visit.signal);
    const rest = next && getAll(route, { cursor: next, ...query }, visit.signal);
    const columns = columnsOf(build_id);
    return [warningNote(warning), longList(visit, { noun, items, rest, text, columns })];
  });

export const typesView = listTab(
  "types",
  (buildId) => [
    { title: "Kind", width: "60px", cell: (t) => span("keyword", t.kind), key: (t) => t.kind },
    {
      title: "Name",
      width: "minmax(0, 440px)",
      cell: (type, filter) =>
        link(typeUrl(buildId, type, { id: type.id }), marked(type.name, filter)),
      key: ({ name }) => name,
    },
    numberColumn("Bytes", "size", { width: "84px" }),
    numberColumn("Units", "definitions", { optional: true }),
  ],
  ({ kind, name }) => `${kind} ${name}`,
);

/** @param {"functions" | "variables"} noun */
const definitionsView = (noun) =>
  listTab(
    noun,
    (buildId) => [
      {
        title: "Name",
        width: "minmax(0, 3fr)",
        cell: (/** @type {Definition} */ item, filter) => {
          const url = definitionUrl(buildId, noun, item.name, placeQuery(item));
          return link(url, marked(item.name, filter));
        },
        key: ({ name }) => name,
      },
      {
        title: "Declaration",
        width: "minmax(0, 5fr)",
        cell: (item) => signature(buildId, item, null),
        optional: true,
      },
      {
        title: "Source",
        width: "minmax(0, 4fr)",
        cell: ({ file, line }) => file && span("dim", sourcePlace(file, line)),
        key: ({ file, line }) => `${file} ${String(line).padStart(9)}`,
        optional: true,
      },
      {
        title: "Place",
        width: "140px",
        cell: (item) => span("dim", item.code === "inlined" ? "inlined" : placeOf(item)),
        key: placeOrder,
        optional: true,
      },
      numberColumn("Bytes", "size", {
        cell: ({ size, code }) => size !== null && (size > 0 || !code) && count(size),
      }),
    ],
    ({ name, file }) => `${name} ${shortPath(file ?? "")}`,
    noun === "functions" ? { inlined: 1 } : {},
  );

export const functionsView = definitionsView("functions");
export const variablesView = definitionsView("variables");

export const unitsView = listTab(
  "units",
  (buildId) => [
    {
      title: "Name",
      width: "minmax(0, 1fr)",
      cell: ({ name, directory, kind }) => {
        const isRelative = name && directory && !name.startsWith("/");
        return sourceLink(buildId, isRelative ? `${directory}/${name}` : name) ?? kind;
      },
      key: ({ name }) => name ?? "",
    },
    {
      title: "Language",
      width: "90px",
      cell: ({ language }) => language,
      key: ({ language }) => language ?? "",
      optional: true,
    },
    {
      title: "Producer",
      width: "minmax(0, 1fr)",
      cell: ({ producer }) => span("dim", producer),
      optional: true,
    },
    numberColumn("DWARF", "version", { optional: true }),
    numberColumn("Bytes", "size"),
  ],
  ({ name }) => name ?? "",
);
