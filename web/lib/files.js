/** What several views need to know about a file. */
import { get, path } from "./api.js";
import { shortId } from "./format.js";
import { scopeOf } from "./links.js";

/** @typedef {import("./shapes.js").File} File */

/**
 * @param {string} buildId
 * @param {AbortSignal} [signal]
 * @returns {Promise<File>}
 */
export const getFile = (buildId, signal) => get(path`/buildid/${buildId}`, {}, signal);

/** @param {File} file */
export const nameOf = (file) => file.name ?? shortId(file.build_id);

const natural = new Intl.Collator("en", { numeric: true });

/**
 * An order of files: by name, and then the newest first.
 * @param {File} a
 * @param {File} b
 */
export const compareFiles = (a, b) =>
  Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)) ||
  natural.compare(b.release ?? "", a.release ?? "");

/**
 * What to save something of a file as. Every kernel has files of the same names.
 * @param {File} file
 * @param {string} suffix
 * @param {string} [name] of that thing, if it is not the file
 */
export const downloadName = (file, suffix, name = nameOf(file)) =>
  (file.release ? `${name}-${file.release}` : name) + suffix;

/** @param {{release: string | null, arch: string}} file */
export const buildOf = ({ release, arch }) => (release ? `${release} · ${arch}` : arch);

/** Rebuilt kernels differ only in their build ids. @param {import("./shapes.js").Kernel} kernel */
export const kernelName = (kernel) =>
  buildOf(kernel) + (kernel.build_id ? ` · ${shortId(kernel.build_id)}` : "");

/**
 * The parameters that name a file's kernel; none if it has no kernel.
 * @param {File} file
 */
export const scopeOfFile = ({ release, arch, kind, build_id, kernel }) =>
  release ? scopeOf({ release, arch, build_id: kind === "kernel" ? build_id : kernel }) : {};
