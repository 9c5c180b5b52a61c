/** Choosing the two files to compare. */
import { get } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { buildOf, nameOf } from "../../lib/files.js";
import { shortId } from "../../lib/format.js";
import { fileUrl } from "../../lib/links.js";
import { badge, field } from "../../widgets/controls.js";
import { resultLink } from "../../widgets/result.js";
import { deferred, empty } from "../../widgets/states.js";

/** @typedef {import("../../lib/shapes.js").File} File */

const CANDIDATES = 40;

/**
 * @param {string} label
 * @param {File} file
 * @param {string} changeUrl
 */
export const chosenFile = (label, file, changeUrl) =>
  div(
    "card padded cluster spread",
    div(
      "cluster",
      badge(label),
      h("a", { class: "mono strong", href: fileUrl(file.build_id) }, nameOf(file)),
      buildOf(file),
      span("mono dim", shortId(file.build_id)),
    ),
    link(changeUrl, "Change"),
  );

/**
 * Before anything is typed: other builds of the other side, then kernels, then anything.
 * @param {string} q
 * @param {File | null} other
 * @param {AbortSignal} signal
 * @returns {Promise<File[]>}
 */
async function candidates(q, other, signal) {
  const guesses = [...(other?.name ? [{ name: other.name }] : []), { kind: "kernel" }, {}];
  for (const query of q ? [{ q }] : guesses) {
    /** @type {{items: File[]}} */
    const { items } = await get("/files", { ...query, limit: CANDIDATES }, signal);
    const usable = items.filter((f) => f.debuginfo?.dwarf && f.build_id !== other?.build_id);
    if (usable.length) return usable;
  }
  return [];
}

/**
 * @param {string} label
 * @param {File | null} other
 * @param {(buildId: string) => string} urlOf
 * @param {AbortSignal} signal
 */
export function filePicker(label, other, urlOf, signal) {
  const list = div("candidates");
  /** @param {string} q */
  async function offer(q) {
    const links = (await candidates(q, other, signal)).map((file) => {
      const place = `${buildOf(file)} · ${shortId(file.build_id)}`;
      const url = urlOf(file.build_id);
      return resultLink({ kind: file.kind, name: nameOf(file), place, url }, q);
    });
    return links.length ? links : empty("No other file with DWARF fits");
  }
  const update = (/** @type {string} */ q) => fill(list, deferred(offer(q)));
  update("");
  const toolbar = div("toolbar", badge(label), field("Name or build id", "", update));
  return h("section", { class: "card", "aria-label": label }, toolbar, list);
}
