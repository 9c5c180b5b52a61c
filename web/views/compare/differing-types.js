/** All the types that differ between two files, or two kernels and their modules. */
import { get, getAll } from "../../lib/api.js";
import { h, link, marked, span } from "../../lib/dom.js";
import { count, plural, signed, sourcePlace } from "../../lib/format.js";
import { compareUrl, typeUrl } from "../../lib/links.js";
import { longList, numberColumn } from "../../widgets/long-list.js";
import { empty, warningNote } from "../../widgets/states.js";
import { reasonText, STATUSES, statusBadge } from "./verdicts.js";

/** @typedef {import("../../lib/shapes.js").DifferingType} DifferingType */
/** @typedef {import("../../widgets/long-list.js").Column<DifferingType>} Column */

/** @param {DifferingType} type */
const growthOf = ({ from_size, to_size }) =>
  from_size === null || to_size === null ? 0 : to_size - from_size;

/** @param {DifferingType} type */
const moduleOf = ({ from_module, to_module }) =>
  [...new Set([from_module, to_module])].filter(Boolean).join(" → ");

/** Where it is declared, in the later build if that has it. @param {DifferingType} type */
function sourceOf({ from_file, from_line, to_file, to_line }) {
  if (to_file) return sourcePlace(to_file, to_line);
  return from_file ? sourcePlace(from_file, from_line) : "";
}

/** @param {DifferingType} type */
const changesOf = (type) =>
  [
    type.reason && reasonText(type.reason),
    ...STATUSES.map((status) => type[status] && `${count(type[status])} ${status}`),
  ].filter(Boolean).join(", ");

/** Narrow columns cut it short. @param {string} text */
const remark = (text) => h("span", { class: "dim", title: text }, text);

/**
 * @param {DifferingType} type
 * @param {import("../../lib/api.js").Query} files
 */
function urlOf(type, files) {
  const { kind, name, from_id, to_id } = type;
  const [from, to] = [type.from_build_id ?? files.from, type.to_build_id ?? files.to].map(String);
  if (!from_id) return typeUrl(to, type, { id: to_id });
  if (!to_id) return typeUrl(from, type, { id: from_id });
  return compareUrl({ from, to, type: `${kind}/${name}`, from_id, to_id });
}

/**
 * @param {DifferingType[]} items
 * @param {import("../../lib/api.js").Query} files
 * @returns {Column[]}
 */
function columnsOf(items, files) {
  /** @type {Column} */
  const module = {
    title: "Module",
    width: "minmax(0, 1fr)",
    cell: (type, filter) => marked(moduleOf(type), filter),
    key: moduleOf,
    optional: true,
  };
  return [
    {
      title: "Status",
      width: "90px",
      cell: ({ status }) => statusBadge(status),
      key: ({ status }) => ["changed", "added", "removed"].indexOf(status),
    },
    {
      title: "Type",
      width: "minmax(0, 3fr)",
      cell: (type, filter) => [
        span("keyword optional", type.kind, " "),
        link(urlOf(type, files), marked(type.name, filter)),
        " ",
        remark(sourceOf(type)),
      ],
      key: ({ name }) => name,
    },
    ...(items.some(moduleOf) ? [module] : []),
    { title: "Why", width: "minmax(0, 2fr)", cell: (t) => remark(changesOf(t)), optional: true },
    numberColumn("Before", "from_size", { optional: true }),
    numberColumn("After", "to_size", { optional: true }),
    {
      title: "Growth",
      width: "64px",
      cell: (type) => growthOf(type) !== 0 && signed(growthOf(type)),
      key: growthOf,
      number: true,
      optional: true,
    },
  ];
}

/**
 * @param {import("../../lib/api.js").Query} files `from`, `to` and `modules`
 * @param {import("../../lib/router.js").Visit} visit
 */
export async function differingTypes(files, visit) {
  const first = await get("/diff", { ...files, limit: 100000 }, visit.signal);
  const { next: cursor, modules } = first;
  const rest = cursor ? await getAll("/diff", { ...files, cursor }, visit.signal) : [];
  /** @type {DifferingType[]} */
  const items = first.items.concat(rest);
  const coverage =
    modules?.from > 0 &&
    `Each vmlinux with its modules: ${plural(modules.from, "module")} before, and ` +
      `${count(modules.to)} after. A type that several have is listed for one of them.`;
  const list = longList(visit, {
    noun: "differing types",
    items,
    order: "status",
    text: (type) => `${type.status} ${type.kind} ${type.name} ${moduleOf(type)}`,
    columns: columnsOf(items, files),
  });
  return h(
    "div",
    { class: "stack" },
    warningNote(first.warning),
    items.length ? list : empty("No type differs"),
    coverage && h("p", { class: "dim" }, coverage),
  );
}
