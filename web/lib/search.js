/** One question, put to the lists of kernels, files and names. */
import { get } from "./api.js";
import { spelling } from "./file-filter.js";
import { buildOf, nameOf } from "./files.js";
import { count, hex, plural } from "./format.js";
import { getKernels, isUnread } from "./kernels.js";
import { definitionUrl, fileUrl, kernelUrl, typeUrl } from "./links.js";
import { findMembers, guessTypes, parseAccess } from "./member-search.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./shapes.js").Hit} Hit */
/**
 * @typedef {object} Result
 * @property {string} kind
 * @property {string} name
 * @property {string | null} [before] such as the type that has a member
 * @property {string} [after] such as the offset asked for
 * @property {string} place
 * @property {string} url
 * @property {string} [match] exact, prefix or substring
 * @property {boolean} [isPart] of a type
 */
/**
 * Some results, the best first. Each sort has its own pages, so that none crowds out another.
 * @typedef {object} Batch
 * @property {Result[]} results
 * @property {(() => Promise<Batch>) | null} more
 * @property {string} [note] why there may be others, or why there are none
 */
/** @typedef {{scope: Query, limit: number, signal: AbortSignal}} Asking */

const MATCHES = ["exact", "prefix", "substring"];
const WHOLES = "type,function,variable";
const TYPES_AT_ONCE = 12;

/** What a trace or a call has after a function's name. */
const AFTER_NAME = /(\.(isra|constprop|part)\.\d+)*((\.cold)?\+0x[\da-f]+\/0x[\da-f]+.*|\(\);?)?$/i;

/** The less, the better. @param {Result} result */
export const rankOf = ({ match = "", isPart }) => 2 * MATCHES.indexOf(match) + Number(!!isPart);

/** @param {Result[]} results */
export const ranked = (results) => results.toSorted((a, b) => rankOf(a) - rankOf(b));

/** @param {Hit} hit */
function urlOf({ kind, name, build_id, id, parent }) {
  if (parent) return typeUrl(build_id, parent, { id: parent.id, member: name });
  if (kind === "function" || kind === "variable") return definitionUrl(build_id, `${kind}s`, name);
  return typeUrl(build_id, { kind, name }, { id });
}

/** A type's size, or a member's place. @param {Hit} hit */
function extentOf({ size, offset, bit_offset }) {
  if (offset !== undefined) return `at ${offset} (${hex(offset)})`;
  return bit_offset === undefined ? size && `${count(size)} B` : `at bit ${bit_offset}`;
}

/**
 * @param {Hit} hit
 * @returns {Result}
 */
function resultOf(hit) {
  const { kind, name, match, parent, inlined, nested, file } = hit;
  const facts = [extentOf(hit), inlined && "inlined", file, buildOf(hit)];
  return {
    kind,
    name,
    before: parent?.name && parent.name + (nested ? ".…." : kind === "member" ? "." : ": "),
    place: facts.filter(Boolean).join(" · "),
    url: urlOf(hit),
    match,
    isPart: Boolean(parent),
  };
}

/** @param {any} answer of a search */
function doubtOf({ files, complete, silent, warning }) {
  if (complete || silent) return warning ? `Incomplete: ${warning}` : "";
  const pending = files.pending ? ` (${plural(files.pending, "file")} to go)` : "";
  return `Still indexing${pending}, so some names may be missing.`;
}

/**
 * @param {Query} query
 * @param {Asking} asking
 * @returns {Promise<Batch>}
 */
async function findNames(query, asking) {
  const { scope, limit, signal } = asking;
  const answer = await get("/search", { ...query, limit, ...scope }, signal);
  const more = answer.next && (() => findNames({ ...query, cursor: answer.next }, asking));
  return { results: answer.items.map(resultOf), more, note: doubtOf(answer) };
}

/**
 * @param {import("./member-search.js").Access} access
 * @param {Asking} asking
 * @param {string} [cursor]
 * @returns {Promise<Batch>}
 */
async function findWithin(access, asking, cursor) {
  const { scope, signal } = asking;
  const query = { q: access.type, kind: "struct,union,class,typedef", limit: TYPES_AT_ONCE };
  const answer = await get("/search", { ...query, cursor, ...scope }, signal);
  /** @type {Hit[]} */
  const types = answer.items.filter((/** @type {Hit} */ hit) => hit.match === "exact");
  const results = ranked(await findMembers(types, access, signal));
  const hasMore = answer.next && types.length === answer.items.length;
  const more = hasMore ? () => findWithin(access, asking, answer.next) : null;
  if (results.length || cursor) return { results, more, note: doubtOf(answer) };

  const likely = await guessTypes(access, scope, signal);
  const similar = ranked(await findMembers(likely, access, signal));
  const guesses = similar.filter(({ match }) => match === similar[0].match);
  const lack = access.offset === null ? "has no such member" : "ends before that offset";
  const notes = [
    types.length ? `${types[0].name} ${lack}.` : `No struct or union is named ${access.type}.`,
    guesses.length > 0 && "These types have a similar name.",
    doubtOf(answer),
  ];
  return { results: guesses, more, note: notes.filter(Boolean).join(" ") };
}

/**
 * What only looks like a member: a name with a dot, as Go has them, or an offset in a function.
 * @param {string} q
 * @param {import("./member-search.js").Access} access
 * @param {Asking} asking
 * @returns {Promise<Batch>}
 */
async function findLookalikes(q, { type, joint }, asking) {
  if (joint === "->") return { results: [], more: null };
  if (joint === ".") return findNames({ q, kind: WHOLES }, asking);
  const { results, note } = await findNames({ q: type, kind: "function" }, asking);
  return { results: results.filter(({ match }) => match === "exact"), more: null, note };
}

/**
 * @param {string} sought
 * @param {string[]} names that one thing goes by
 */
function matchOf(sought, ...names) {
  if (names.some((name) => spelling(name) === spelling(sought))) return "exact";
  return names.some((name) => spelling(name).startsWith(spelling(sought))) ? "prefix" : "substring";
}

/**
 * Those of the scope, and if it has none, those of every kernel.
 * @param {string} q
 * @param {Asking} asking
 * @param {string} [cursor]
 * @returns {Promise<Batch>}
 */
async function findFiles(q, asking, cursor) {
  const { scope, limit, signal } = asking;
  /** @type {{items: import("./shapes.js").File[], next: string | null}} */
  const { items, next } = await get("/files", { q, limit, cursor, ...scope }, signal);
  if (!items.length && !cursor && isConfined(scope)) return findFiles(q, { ...asking, scope: {} });
  const results = items.map((file) => ({
    kind: file.kind,
    name: nameOf(file),
    place: buildOf(file),
    url: fileUrl(file.build_id),
    match: matchOf(q, nameOf(file), file.build_id),
  }));
  return { results, more: next ? () => findFiles(q, asking, next) : null };
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Batch>}
 */
async function findKernels(text, signal) {
  const results = (await getKernels(signal))
    .filter(({ release }) => release.startsWith(text) || text.includes(release))
    .map((kernel) => ({
      kind: "release",
      name: kernel.release,
      place: [isUnread(kernel) ? kernel.state : plural(kernel.modules, "module"), kernel.arch]
        .join(" · "),
      url: kernelUrl(kernel),
      match: text.includes(kernel.release) ? "exact" : "prefix",
    }));
  return { results: ranked(results), more: null };
}

/** @param {Query} scope */
export const isConfined = (scope) => Object.values(scope).some(Boolean);

/**
 * `sought` is the part of a result's name to mark.
 * @param {string} text
 * @param {Asking} asking
 */
export async function search(text, asking) {
  const q = text.replace(/-$/, "").replace(AFTER_NAME, "") || text;
  const access = parseAccess(q);
  const [wholes, parts, files, kernels] = await Promise.all([
    access ? findLookalikes(q, access, asking) : findNames({ q, kind: WHOLES }, asking),
    access ? findWithin(access, asking) : findNames({ q, kind: "member,enumerator" }, asking),
    findFiles(text.replace(/(?<=.)\.ko$/, ""), asking),
    findKernels(text, asking.signal),
  ]);
  const hasOthers = [wholes, files, kernels].some(({ results }) => results.length);
  const note = (hasOthers ? wholes : parts).note ?? "";
  const name = q.replace(/^((const|volatile|struct|union|enum|class|typedef) +)*| *[*;].*/g, "");
  const sought = access ? (access.steps.at(-1) ?? "") : name;
  return { wholes, parts, files, kernels, sought, note };
}
