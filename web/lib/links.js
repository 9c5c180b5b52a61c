/** The URL of each view. */
import { path, queryString } from "./api.js";

/** @typedef {import("./api.js").Query} Query */

/**
 * @param {string} buildId
 * @param {string} [tab]
 * @param {Query} [query]
 */
export const fileUrl = (buildId, tab = "", query = {}) =>
  path`#/buildid/${buildId}` + (tab && `/${tab}`) + queryString(query);

/**
 * @param {string} buildId
 * @param {{kind: string, name: string | null}} type
 * @param {Query} [query]
 */
export const typeUrl = (buildId, { kind, name }, query) =>
  fileUrl(buildId, path`types/${kind}/${name ?? "-"}`, query);

/** @param {import("./shapes.js").FoundMember} found */
export const memberUrl = ({ parent, member }) =>
  typeUrl(parent.build_id, parent, { id: parent.id, member });

/**
 * @param {string} buildId
 * @param {string} noun functions or variables
 * @param {string} name
 * @param {Query} [query] which of that name: the one `at` a place, or that has a `file` and `line`
 */
export const definitionUrl = (buildId, noun, name, query) =>
  fileUrl(buildId, path`${noun}/${name}`, query);

/**
 * @param {string} buildId
 * @param {string} file
 * @param {number | null} [line]
 */
export const sourceUrl = (buildId, file, line) => fileUrl(buildId, "source", { path: file, line });

/**
 * The parameters that confine a question to one kernel and its modules.
 * @param {{build_id?: string | null, release: string | null, arch: string}} kernel
 * @returns {Query}
 */
export const scopeOf = ({ build_id, release, arch }) =>
  build_id ? { kernel: build_id } : { release, arch };

/** @param {Query} [query] */
export const filesUrl = (query = {}) => `#/files${queryString(query)}`;

/** @param {Query} query */
export const searchUrl = (query) => `#/search${queryString(query)}`;

/** @param {Query} query */
export const compareUrl = (query) => `#/compare${queryString(query)}`;

/** @param {Query} query */
export const crashUrl = (query) => `#/crash${queryString(query)}`;

/** @param {{release: string, arch: string, build_id: string | null}} kernel */
export const kernelUrl = ({ release, arch, build_id }) =>
  path`#/kernels/${release}` + queryString(build_id ? { kernel: build_id } : { arch });

/**
 * @param {{kind: string, name: string}} subject
 * @param {Query} [query]
 */
export const historyUrl = ({ kind, name }, query = {}) =>
  path`#/history/${kind}/${name}` + queryString(query);
