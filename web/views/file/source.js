/** One source file. */
import { isRefusal } from "../../lib/api.js";
import { div, h, link, span } from "../../lib/dom.js";
import { getFile, nameOf, scopeOfFile } from "../../lib/files.js";
import { shortPath } from "../../lib/format.js";
import { fileUrl } from "../../lib/links.js";
import { field } from "../../widgets/controls.js";
import { getSource, sourceListing, unservedSource } from "../../widgets/source.js";
import { crumbs } from "./frame.js";

/**
 * The listing, and a field that marks a line of it, as a click on the line's number does.
 * @param {string[][][]} lines
 * @param {import("../../lib/router.js").Visit} visit
 */
function markableListing(lines, visit) {
  const listing = sourceListing(lines, Number(visit.query.line));
  const marked = () => listing.querySelector("[aria-current]");
  const centre = () => marked()?.scrollIntoView({ block: "center", inline: "start" });
  /** @param {string} line */
  function mark(line) {
    marked()?.removeAttribute("aria-current");
    listing.querySelector(`[data-line="${Number(line)}"]`)?.setAttribute("aria-current", "true");
    visit.amend({ line });
  }
  const onInput = (/** @type {string} */ line) => {
    mark(line);
    centre();
  };
  const attributes = { "data-key": "f", inputmode: "numeric", placeholder: null };
  const input = field("Line", visit.query.line, onInput, attributes);
  listing.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.line) {
      input.value = target.dataset.line;
      mark(input.value);
    }
  });
  visit.whenShown(centre);
  return { listing, chooser: h("label", { class: "cluster dim" }, "Line", input) };
}

/** @type {import("../../lib/router.js").View} */
export async function sourceView(visit) {
  const { path = "" } = visit.query;
  const file = await getFile(visit.params.id, visit.signal);
  const lines = await getSource(file.build_id, path, visit.signal).catch((error) => {
    if (!isRefusal(error, 404)) throw error;
  });
  const { listing = unservedSource(), chooser } = lines ? markableListing(lines, visit) : {};
  const toolbar = div("toolbar pinned source-tools", span("mono wrap", path), chooser);
  return {
    title: shortPath(path),
    scope: scopeOfFile(file),
    content: [
      div(
        "heading",
        crumbs(file, link(fileUrl(file.build_id), nameOf(file))),
        h("h1", { class: "mono" }, path.split("/").at(-1)),
      ),
      h("section", { class: "card" }, toolbar, listing),
    ],
  };
}
