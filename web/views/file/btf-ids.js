/** The lists and sets of .BTF_ids, and what is wrong with them. */
import { get, path } from "../../lib/api.js";
import { div, h, link, marked, span } from "../../lib/dom.js";
import { hex } from "../../lib/format.js";
import { searchUrl } from "../../lib/links.js";
import { scopeOfFile } from "../../lib/files.js";
import { longList } from "../../widgets/long-list.js";
import { fileTab } from "./frame.js";

const MOST_FAULTS_SHOWN = 20;

export const btfIdsView = fileTab("btf-ids", async (file, visit) => {
  const route = path`/buildid/${file.build_id}/btf-ids`;
  const answer = await get(route, { limit: 100000 }, visit.signal);
  /** @type {import("../../lib/shapes.js").BtfIdGroup[]} */
  const groups = answer.items;
  const faults = groups.flatMap(({ name, problems }) =>
    problems.map(({ detail }) => h("p", {}, h("b", {}, name ?? "Unnamed ids"), `: ${detail}`)),
  );
  const hidden = faults.length - MOST_FAULTS_SHOWN;
  const list = longList(visit, {
    noun: "ids",
    items: groups.flatMap((group) => group.entries.map((entry) => ({ ...entry, group }))),
    text: ({ name, id, group }) => `${name} ${id} ${group.name}`,
    columns: [
      {
        title: "List or set",
        width: "minmax(0, 1fr)",
        cell: ({ group }) => [span("dim", group.kind.padEnd(5, "\u00a0")), group.name],
        key: ({ group }) => group.name ?? "",
      },
      { title: "Id", width: "60px", cell: ({ id }) => id, key: ({ id }) => id, number: true },
      { title: "Kind", width: "70px", cell: ({ kind }) => span("keyword", kind), optional: true },
      {
        title: "Name",
        width: "minmax(0, 1fr)",
        cell: ({ name, symbol, id }, filter) =>
          name
            ? link(searchUrl({ q: name, ...scopeOfFile(file) }), marked(name, filter))
            : span("dim", symbol ?? (id ? "" : "unused")),
        key: ({ name }) => name ?? "",
      },
      {
        title: "Flags",
        width: "70px",
        cell: ({ flags }) => flags !== null && hex(flags),
        optional: true,
      },
    ],
  });
  return [
    answer.byte_swapped &&
      div(
        "note bad",
        h("b", {}, "Byte-swapped. "),
        "These ids make sense only in the other byte order, so the kernel misreads them. ",
        "They are shown as they were meant.",
      ),
    answer.names_missing && div("note warn", `Names are missing: ${answer.names_missing}`),
    faults.length > 0 &&
      div("note warn", faults.slice(0, MOST_FAULTS_SHOWN), hidden > 0 && `and ${hidden} more`),
    list,
  ];
});
