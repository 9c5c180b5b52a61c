/** Two files side by side: one type of theirs, or all the types that differ. */
import { get, getAll } from "../../lib/api.js";
import { div, h, link, marked, span } from "../../lib/dom.js";
import { getFile } from "../../lib/files.js";
import { count, signed } from "../../lib/format.js";
import { compareUrl, typeUrl } from "../../lib/links.js";
import { longList, numberColumn } from "../../widgets/long-list.js";
import { deferred, empty, warningNote } from "../../widgets/states.js";
import { memberDiff, STATUSES, statusBadge } from "./members.js";
import { chosenFile, filePicker } from "./picker.js";

/** @typedef {import("../../lib/shapes.js").DifferingType} DifferingType */

/** @param {DifferingType} type */
const growthOf = ({ from_size, to_size }) =>
  from_size === null || to_size === null ? 0 : to_size - from_size;

/**
 * @param {string} from
 * @param {string} to
 * @param {import("../../lib/router.js").Visit} visit
 */
async function differingTypes(from, to, visit) {
  const first = await get("/diff", { from, to, limit: 100000 }, visit.signal);
  const { next: cursor } = first;
  const rest = cursor ? await getAll("/diff", { from, to, cursor }, visit.signal) : [];
  /** @type {DifferingType[]} */
  const items = first.items.concat(rest);
  const note = warningNote(first.warning);
  if (!items.length) return [note, empty("No type differs")];
  /** @param {DifferingType} type */
  function urlOf(type) {
    const { kind, name, from_id, to_id } = type;
    if (!from_id) return typeUrl(to, type, { id: to_id });
    if (!to_id) return typeUrl(from, type, { id: from_id });
    return compareUrl({ from, to, type: `${kind}/${name}`, from_id, to_id });
  }
  /** @param {DifferingType} type */
  const tallies = (type) =>
    STATUSES.filter((status) => type[status]).map((status) => `${count(type[status])} ${status}`);
  const list = longList(visit, {
    noun: "differing types",
    items,
    order: "status",
    text: ({ status, kind, name }) => `${status} ${kind} ${name}`,
    columns: [
      {
        title: "Status",
        width: "90px",
        cell: ({ status }) => statusBadge(status),
        key: ({ status }) => ["changed", "added", "removed"].indexOf(status),
      },
      {
        title: "Type",
        width: "minmax(0, 1fr)",
        cell: (type, filter) => [
          span("keyword", type.kind, " "),
          link(urlOf(type), marked(type.name, filter)),
        ],
        key: ({ name }) => name,
      },
      {
        title: "Members",
        width: "minmax(0, 1fr)",
        cell: (type) => span("dim", tallies(type).join(", ")),
        optional: true,
      },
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
    ],
  });
  return [note, list];
}

/** @type {import("../../lib/router.js").View} */
export async function compareView(visit) {
  const { from, to, type, from_id, to_id } = visit.query;
  const [before, after] = await Promise.all(
    [from, to].map((id) => (id ? getFile(id, visit.signal) : null)),
  );
  /** @type {(side: "from" | "to", id: string | null) => string} */
  const urlWith = (side, id) =>
    compareUrl({ from, to, type, from_id, to_id, [side]: id, [`${side}_id`]: null });
  const sides = [
    before
      ? chosenFile("Before", before, urlWith("from", null))
      : filePicker("Before", after, (id) => urlWith("from", id), visit.signal),
    after
      ? chosenFile("After", after, urlWith("to", null))
      : filePicker("After", before, (id) => urlWith("to", id), visit.signal),
  ];
  const subject = type?.replace("/", " ");
  const swapped = compareUrl({ from: to, to: from, type, from_id: to_id, to_id: from_id });
  const actions = div(
    "cluster",
    type && h("a", { class: "button", href: compareUrl({ from, to }) }, "All types that differ"),
    h("a", { class: "button", href: swapped }, "Swap sides"),
  );
  const title = h("h1", {}, "Compare ", subject ? span("mono inherit", subject) : "two builds");
  return {
    title: `Compare ${subject ?? "two builds"}`,
    content: [
      div("cluster spread", title, before && after && actions),
      div("halves", sides),
      from &&
        to &&
        deferred(type ? memberDiff(visit) : differingTypes(from, to, visit), "Comparing…"),
    ],
  };
}
