/** The kernels that the server has or lists. */
import { getAll } from "./api.js";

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
 * Those that a release which is not served is most like.
 * @param {string} release
 * @param {number} most
 * @param {AbortSignal} signal
 */
export async function getNearKernels(release, most, signal) {
  /** @type {Kernel[]} */
  const kernels = await getAll("/kernels", { near: release }, signal);
  return kernels.filter((kernel) => !isOnlyModules(kernel)).slice(0, most);
}
