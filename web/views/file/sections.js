/** A file's ELF sections. */
import { marked, span } from "../../lib/dom.js";
import { longList, numberColumn } from "../../widgets/long-list.js";
import { meter } from "../../widgets/panels.js";
import { fileTab, getSections } from "./frame.js";

export const sectionsView = fileTab("sections", async (file, visit) => {
  const items = (await getSections(file)).filter(({ index }) => index > 0);
  const largest = items.reduce((most, { size }) => Math.max(most, size), 0);
  return longList(visit, {
    noun: "sections",
    items,
    text: ({ name, type }) => `${name} ${type}`,
    columns: [
      {
        title: "No.",
        width: "40px",
        cell: ({ index }) => span("dim", index),
        key: ({ index }) => index,
        optional: true,
      },
      {
        title: "Name",
        width: "minmax(0, 3fr)",
        cell: ({ name }, filter) => marked(name, filter),
        key: ({ name }) => name,
      },
      { title: "Type", width: "90px", cell: ({ type }) => type, key: ({ type }) => type },
      {
        title: "Flags",
        width: "minmax(0, 2fr)",
        cell: ({ flags }) => span("dim", flags.join(" ")),
        optional: true,
      },
      { title: "Address", width: "140px", cell: ({ address }) => address, optional: true },
      numberColumn("Bytes", "size", { width: "90px" }),
      { title: "", width: "1fr", cell: ({ size }) => meter(size / largest), optional: true },
    ],
  });
});
