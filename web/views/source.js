/** One source file. */
import { ApiError } from "../lib/api.js";
import { div, h, link } from "../lib/dom.js";
import { nameOf } from "../lib/files.js";
import { shortPath } from "../lib/format.js";
import { fileUrl } from "../lib/links.js";
import { getSource, sourceListing } from "../widgets/source.js";
import { empty } from "../widgets/states.js";
import { crumbs, visitedFile } from "./file/frame.js";

const notServed = () =>
  empty(
    "This source file is not served",
    h(
      "p",
      {},
      "Sources come from source packages and from the folders that the server scans. ",
      "Its operator can add another tree with ",
      h("code", {}, "--source-root"),
      ".",
    ),
  );

/** @type {import("../lib/router.js").View} */
export async function sourceView(visit) {
  const { path = "", line } = visit.query;
  const file = await visitedFile(visit);
  const lines = await getSource(file.build_id, path, visit.signal).catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
  const body = lines ? sourceListing(lines, Number(line)) : notServed();
  visit.whenShown(() => body.querySelector("[aria-current]")?.scrollIntoView({ block: "center" }));
  body.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.dataset.line) return;
    body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    target.ariaCurrent = "true";
    visit.amend({ line: target.dataset.line });
  });
  return {
    title: shortPath(path),
    content: [
      div(
        "heading",
        crumbs(file, link(fileUrl(file.build_id), nameOf(file))),
        h("h1", { class: "mono" }, path.split("/").at(-1)),
      ),
      h("section", { class: "card" }, div("toolbar pinned mono wrap", path), body),
    ],
  };
}
