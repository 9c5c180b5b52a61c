/** The kernels that the server has or lists. */
import { getAll } from "./api.js";
import { buildOf } from "./files.js";

/** @typedef {import("./shapes.js").Kernel} Kernel */

/**
 * The newest first.
 * @param {AbortSignal} signal
 * @returns {Promise<Kernel[]>}
 */
export const getKernels = (signal) => getAll("/kernels", { sort: "newest" }, signal);

/** @param {Kernel} kernel */
export const isUnread = ({ state }) => state === "listed" || state === "fetching";

/** Modules of a release whose vmlinux is not here are listed too. @param {Kernel} kernel */
export const isOnlyModules = (kernel) => !kernel.build_id && !isUnread(kernel);

/** @param {{arch: string, flavour?: string | null}} kernel */
export const seriesOf = ({ arch, flavour }) => (flavour ? `${arch} · ${flavour}` : arch);

/**
 * The kernels that have a file, with those first that a release is most like.
 * @param {string} release
 * @param {string} name a module's, or vmlinux
 * @param {AbortSignal} signal
 */
export async function getNearKernels(release, name, signal) {
  /** @type {Kernel[]} */
  const kernels = await getAll("/kernels", { near: release }, signal);
  if (name === "vmlinux") return kernels.filter((kernel) => !isOnlyModules(kernel));
  const builds = new Set((await getAll("/files", { name }, signal)).map(buildOf));
  return kernels.filter((kernel) => builds.has(buildOf(kernel)));
}
