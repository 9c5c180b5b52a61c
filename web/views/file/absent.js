/** What a file lacks, and what to do about it. */
import { flag, h, link } from "../../lib/dom.js";
import { nameOf } from "../../lib/files.js";
import { filesUrl, fileUrl } from "../../lib/links.js";
import { empty } from "../../widgets/states.js";

/** @typedef {import("../../lib/shapes.js").File} File */

/** @param {File} file */
export const noDwarf = (file) =>
  empty(
    `${nameOf(file)} has no DWARF here`,
    h(
      "p",
      {},
      "So it has no types, functions or lines to show. Give the server its debug package, ",
      ["whose name has dbg or debuginfo in it, or a build that was made with ", flag("-g"), "."],
    ),
    link(fileUrl(file.build_id, "sections"), "See its sections"),
    file.name && link(filesUrl({ q: file.name }), "See other files of this name"),
  );

/** @param {File} file */
export const noSframe = (file) =>
  empty(
    `${nameOf(file)} has no SFrame data here`,
    h(
      "p",
      {},
      ["The assembler writes it only when given ", flag("--gsframe"), "."],
      !file.executable && " It lies beside the code, so it may be in a package that is not served.",
    ),
    link(fileUrl(file.build_id), "See what it has"),
  );
