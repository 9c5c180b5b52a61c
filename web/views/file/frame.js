/** The heading and tabs that every view of one file shares. */
import { getLasting, isRefusal, path } from "../../lib/api.js";
import { div, h, link, span } from "../../lib/dom.js";
import { buildOf, getFile, nameOf, scopeOfFile } from "../../lib/files.js";
import { filesUrl, fileUrl } from "../../lib/links.js";
import { badge } from "../../widgets/controls.js";
import { deferred } from "../../widgets/states.js";
import { noDwarf, noSframe } from "./absent.js";

/** @typedef {import("../../lib/shapes.js").File} File */
/** @typedef {import("../../lib/router.js").Visit} Visit */
/** @typedef {import("../../lib/dom.js").Child} Child */

/** @type {Record<string, string>} */
const TITLES = {
  "": "Overview",
  types: "Types",
  functions: "Functions",
  variables: "Variables",
  units: "Units",
  sections: "Sections",
  sframe: "SFrame",
  "btf-ids": "BTF ids",
};

const DWARF_TABS = ["types", "functions", "variables", "units"];

/**
 * @param {File} file
 * @returns {Promise<import("../../lib/shapes.js").Section[]>}
 */
export const getSections = async (file) =>
  (await getLasting(path`/buildid/${file.build_id}/sections`, { limit: 100000 })).items;

/**
 * The way from the home page to a file's kernel, then `more`.
 * @param {File} file
 * @param {Child[]} more
 */
export const crumbs = (file, ...more) =>
  h(
    "nav",
    { class: "crumbs", "aria-label": "Place" },
    file.release ? link(filesUrl(scopeOfFile(file)), buildOf(file)) : link(filesUrl(), "Files"),
    more.map((crumb) => span("", crumb)),
  );

/**
 * @param {File} file
 * @param {string} current
 */
function tabs(file, current) {
  /** @param {string} tab */
  const tabLink = (tab) =>
    h(
      "a",
      { href: fileUrl(file.build_id, tab), "aria-current": tab === current && "page" },
      TITLES[tab],
    );
  const dwarf = file.debuginfo?.dwarf ? DWARF_TABS : [];
  const bar = h("nav", { class: "tabs", "aria-label": "Parts of the file" });
  bar.append(...["", ...dwarf, "sections"].map(tabLink));
  getSections(file).then(
    (sections) => {
      for (const [tab, section] of [["sframe", ".sframe"], ["btf-ids", ".BTF_ids"]]) {
        const present = sections.some(({ name }) => name === section);
        if (present || tab === current) bar.append(tabLink(tab));
      }
    },
    () => bar.append(tabLink("sframe"), tabLink("btf-ids")), // Each will say what is wrong.
  );
  return bar;
}

/**
 * @param {string} tab
 * @param {(file: File, visit: Visit) => Promise<Child>} render
 * @returns {import("../../lib/router.js").View}
 */
export const fileTab = (tab, render) => async (visit) => {
  const file = await getFile(visit.params.id, visit.signal);
  async function content() {
    if (DWARF_TABS.includes(tab) && !file.debuginfo?.dwarf) return noDwarf(file);
    try {
      return div("stack", await render(file, visit));
    } catch (error) {
      if (tab === "sframe" && isRefusal(error, 404)) return noSframe(file);
      throw error;
    }
  }
  const title = div("cluster", h("h1", { class: "mono" }, nameOf(file)), badge(file.kind));
  return {
    title: tab ? `${TITLES[tab]} of ${nameOf(file)}` : nameOf(file),
    scope: scopeOfFile(file),
    content: [
      div("heading", crumbs(file), title, tabs(file, tab)),
      deferred(content, "Reading the file…"),
    ],
  };
};
