/** One question, put to the lists of kernels, files and names. */
import { get, path } from "./api.js";
import { buildOf, nameOf } from "./files.js";
import { count, plural } from "./format.js";
import { filesUrl, fileUrl, scopeOf, typeUrl } from "./links.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./shapes.js").Hit} Hit */
/**
 * @typedef {object} Result
 * @property {string} kind
 * @property {string} name
 * @property {string | null} [before] such as the type that has a member
 * @property {string} [after] such as the member or offset asked for
 * @property {string} place
 * @property {string} url
 * @property {boolean} [exact]
 */

/**
 * Takes `sock.sk_mark`, `sock->sk_mark` and `sock+0x1c8` apart.
 * @param {string} text
 */
function parse(text) {
  const [, name, member, offset] =
    /^([a-z_][\w ]*?)\s*(?:(?:\.|->)([\w.[\]]*)|\+\s*((?:0x)?[\da-f]*))$/i.exec(text) ?? [];
  if (!name) return { name: text, within: null };
  return { name, within: { member, offset }, after: text.slice(name.length) };
}

/**
 * @param {Hit} hit
 * @param {Query | null} within
 */
function urlOf({ kind, name, build_id, id, parent }, within) {
  if (parent) return typeUrl(build_id, parent, { id: parent.id, member: name });
  if (kind === "function" || kind === "variable") return fileUrl(build_id, path`${kind}s/${name}`);
  if (kind === "member" || kind === "enumerator") return fileUrl(build_id);
  return typeUrl(build_id, { kind, name }, { id, ...within });
}

/** What leads to a member or an enumerator, unless that is anonymous. @param {Hit} hit */
const ownerOf = ({ kind, parent }) =>
  parent?.name && parent.name + (kind === "member" ? "." : ": ");

/** @param {string} name of a file, in which "-" and "_" are alike */
const spelling = (name) => name.toLowerCase().replaceAll("-", "_");

/**
 * @param {string} text
 * @param {Query} scope of the names; kernels and files are sought everywhere
 * @param {number} limit
 * @param {AbortSignal} signal
 * @returns {Promise<{results: Result[], hasNames: boolean, sought: string, note: string}>}
 */
export async function search(text, scope, limit, signal) {
  const { name, within, after } = parse(text);
  const fileName = text.replace(/(?<=.)\.ko$/, "");
  const [names, files, kernels] = await Promise.all([
    get("/search", { q: name, kind: within && "type", limit, ...scope }, signal),
    get("/files", { q: fileName, limit: Math.ceil(limit / 4) }, signal),
    get("/kernels", { limit: 10000 }, signal),
  ]);
  /** @type {Result[]} */
  const results = [
    ...names.items.map((/** @type {Hit} */ hit) => ({
      kind: hit.kind,
      name: hit.name,
      before: ownerOf(hit),
      after,
      place: [hit.size && `${count(hit.size)} B`, hit.file, buildOf(hit)]
        .filter(Boolean)
        .join(" · "),
      url: urlOf(hit, within),
      exact: hit.match === "exact" && !hit.parent && fileName === text,
    })),
    ...files.items.map((/** @type {import("./shapes.js").File} */ file) => ({
      kind: file.kind,
      name: nameOf(file),
      place: buildOf(file),
      url: fileUrl(file.build_id),
      exact: [spelling(nameOf(file)), file.build_id].some((s) => s.startsWith(spelling(fileName))),
    })),
    .../** @type {import("./shapes.js").Kernel[]} */ (kernels.items)
      .filter(({ release }) => release.startsWith(text) || text.includes(release))
      .map((kernel) => ({
        kind: "release",
        name: kernel.release,
        place: `${plural(kernel.modules, "module")} · ${kernel.arch}`,
        url: filesUrl(scopeOf(kernel)),
        exact: true,
      })),
  ];
  results.sort((a, b) => Number(b.exact) - Number(a.exact));
  const pending = names.files.pending ? ` (${plural(names.files.pending, "file")} to go)` : "";
  const note = names.complete || names.silent
    ? names.warning ? `Incomplete: ${names.warning}` : ""
    : `Still indexing${pending}, so some names may be missing.`;
  const sought = name.replace(/^(struct|union|enum|class|typedef) /, "");
  return { results, hasNames: names.items.length > 0, sought, note };
}
