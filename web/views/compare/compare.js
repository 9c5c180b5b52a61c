/** Two files side by side: one type of theirs, or all the types that differ. */
import { isRefusal } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { getFile } from "../../lib/files.js";
import { compareUrl } from "../../lib/links.js";
import { buttonLink } from "../../widgets/controls.js";
import { deferred } from "../../widgets/states.js";
import { differingTypes } from "./differing-types.js";
import { memberDiff } from "./members.js";
import { oneSided } from "./one-sided.js";
import { chosenFile, filePicker } from "./picker.js";

/** @typedef {import("../../lib/shapes.js").File} File */
/** @typedef {import("../../lib/router.js").Visit} Visit */

/**
 * @param {File[]} files
 * @param {Visit} visit
 */
async function comparison(files, visit) {
  const { from, to, type, from_id, to_id } = visit.query;
  const modules = files.every(({ kind }) => kind === "kernel") ? 1 : null;
  if (!type) return differingTypes({ from, to, modules }, visit);
  const question = { from, to, modules, type, from_id, to_id };
  return memberDiff(question, visit).catch(async (error) => {
    const notice = isRefusal(error, 404) && (await oneSided(files, question, visit.signal));
    if (!notice) throw error;
    return notice;
  });
}

/** @type {import("../../lib/router.js").View} */
export async function compareView(visit) {
  const { from, to, type, from_id, to_id } = visit.query;
  const [before, after] = await Promise.all(
    [from, to].map((id) => (id ? getFile(id, visit.signal) : null)),
  );
  /**
   * It keeps the filters, as they are when it is followed.
   * @param {string} text
   * @param {import("../../lib/api.js").Query} changes
   * @param {string} [className]
   */
  function linkWith(text, changes, className) {
    const anchor = h("a", { class: className }, text);
    visit.whenAmended(() => (anchor.href = visit.urlWith(changes)));
    return anchor;
  }
  /** @type {(label: string, key: string, file: File | null, other: File | null) => HTMLElement} */
  const side = (label, key, file, other) =>
    file
      ? chosenFile(label, file, linkWith("Change", { [key]: null, [`${key}_id`]: null }))
      : filePicker(label, other, (id) => visit.urlWith({ [key]: id }), visit.signal);
  const sides = div(
    "halves",
    side("Before", "from", before, after),
    side("After", "to", after, before),
  );
  const subject = type?.replace("/", " ");
  const actions = div(
    "cluster",
    type && buttonLink(compareUrl({ from, to }), "All types that differ"),
    linkWith("Swap sides", { from: to, to: from, from_id: to_id, to_id: from_id }, "button"),
  );
  const title = h("h1", {}, "Compare ", subject ? span("mono inherit", subject) : "two builds");
  return {
    title: `Compare ${subject ?? "two builds"}`,
    focus: before || after ? sides.querySelector("input") : null,
    content: [
      div("cluster spread", title, before && after && actions),
      sides,
      before && after && deferred(() => comparison([before, after], visit), "Comparing…"),
    ],
  };
}
