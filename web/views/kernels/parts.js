/** How a kernel is shown wherever it is listed. */
import { post } from "../../lib/api.js";
import { div, h, link, marked, span } from "../../lib/dom.js";
import { count, plural } from "../../lib/format.js";
import { isOnlyModules, isUnread } from "../../lib/kernels.js";
import { filesUrl, kernelUrl, scopeOf, typeUrl } from "../../lib/links.js";
import { badge, button } from "../../widgets/controls.js";
import { meter } from "../../widgets/panels.js";

/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */

const WELL_KNOWN_STRUCTS = ["task_struct", "page", "sk_buff", "inode"];

/** @param {Kernel} kernel */
export const fetchedShare = ({ progress }) =>
  progress?.total ? progress.done / progress.total : 0;

/**
 * @param {{release: string, arch: string}} kernel
 * @param {AbortSignal} signal
 * @returns {Promise<Kernel[]>} the builds of its release
 */
export const startFetch = async ({ release, arch }, signal) =>
  (await post("/kernels/fetch", { release, arch }, null, signal)).items;

/**
 * @param {Kernel} kernel
 * @param {string} [filter]
 */
export const kernelLink = (kernel, filter = "") =>
  h(
    "a",
    { class: ["mono", !isUnread(kernel) && "strong"], href: kernelUrl(kernel) },
    marked(kernel.release, filter),
  );

/** @param {Kernel} kernel */
export function stateBadge(kernel) {
  if (isOnlyModules(kernel)) return badge("no vmlinux", "warn");
  /** @type {Record<string, "good" | "warn" | "accent">} */
  const tones = { ready: "good", fetching: "accent", gone: "warn" };
  return badge(kernel.state, tones[kernel.state]);
}

/**
 * Its modules, or what stands for them until it has been read.
 * @param {Kernel} kernel
 * @param {AbortSignal} signal
 * @param {() => unknown} onFetch
 */
export function contents(kernel, signal, onFetch) {
  if (kernel.state === "fetching") {
    const share = fetchedShare(kernel);
    return div("fetched", meter(share), span("dim", `${Math.floor(100 * share)}%`));
  }
  if (!isUnread(kernel)) return link(filesUrl(scopeOf(kernel)), plural(kernel.modules, "module"));
  const start = () => startFetch(kernel, signal).then(onFetch);
  return button("Fetch", start, { class: "button small", "aria-label": `Fetch ${kernel.release}` });
}

/** @param {string} buildId of a vmlinux */
export const shortcuts = (buildId) =>
  div(
    "cluster mono shortcuts",
    WELL_KNOWN_STRUCTS.map((name) => link(typeUrl(buildId, { kind: "struct", name }), name)),
  );

/** Such as "3 ready, 212 listed". @param {Kernel[]} kernels */
export const stateTally = (kernels) =>
  ["ready", "fetching", "listed", "gone"]
    .map((state) => ({ state, amount: kernels.filter((each) => each.state === state).length }))
    .flatMap(({ state, amount }) => (amount ? `${count(amount)} ${state}` : []))
    .join(", ");
