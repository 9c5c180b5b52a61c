/** All files, or those of one kernel. */
import { getList } from "../lib/api.js";
import { h, link, marked, span } from "../lib/dom.js";
import { fileFits } from "../lib/file-filter.js";
import { buildOf, compareFiles, nameOf } from "../lib/files.js";
import { bytes, shortId } from "../lib/format.js";
import { fileUrl } from "../lib/links.js";
import { longList } from "../widgets/long-list.js";
import { warningNote } from "../widgets/states.js";

/** @typedef {import("../lib/shapes.js").File} File */

/** @param {File} file */
const sizeOf = (file) => (file.debuginfo ?? file.executable)?.size ?? 0;

/** @param {File} file */
const contentsOf = ({ debuginfo, executable }) =>
  [debuginfo && (debuginfo.dwarf ? "DWARF" : "symbols"), executable && "code"]
    .filter(Boolean)
    .join(", ");

/**
 * Names come first in a narrow window, as those of modules often differ only at their ends.
 * @param {boolean} isOneBuild
 * @returns {import("../widgets/long-list.js").Column<File>[]}
 */
const columnsOf = (isOneBuild) => [
  {
    title: "Name",
    width: "minmax(min(230px, 66%), 3fr)",
    cell: (file, filter) => link(fileUrl(file.build_id), marked(nameOf(file), filter)),
    key: nameOf,
  },
  { title: "Kind", width: "80px", cell: (f) => f.kind, key: (f) => f.kind, optional: true },
  { title: "Build", width: "minmax(0, 3fr)", cell: buildOf, key: buildOf, optional: isOneBuild },
  { title: "Has", width: "110px", cell: contentsOf, key: contentsOf, optional: true },
  {
    title: "Build id",
    width: "100px",
    cell: (file) => span("dim", shortId(file.build_id)),
    optional: true,
  },
  {
    title: "Size",
    width: "76px",
    cell: (file) => bytes(sizeOf(file)),
    key: sizeOf,
    number: true,
    optional: !isOneBuild,
  },
];

/** @type {import("../lib/router.js").View} */
export async function filesView(visit) {
  const { kernel, release, arch } = visit.query;
  const scope = { kernel, release, arch };
  /** @type {{items: File[], warning?: string}} */
  const { items, warning } = await getList("/files", scope, visit.signal);
  items.sort(compareFiles);
  const builds = [...new Set(items.map(buildOf))];
  const title = (kernel || release) && builds.length === 1 ? `Files of ${builds[0]}` : "Files";
  const columns = columnsOf(builds.length === 1);
  return {
    title,
    scope,
    content: [
      h("h1", {}, title),
      warningNote(warning),
      longList(visit, { noun: "files", items, columns, fits: fileFits }),
    ],
  };
}
