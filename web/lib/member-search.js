/** The members that `sock.sk_mark`, `sock->sk_socket->file` or `sock+0x1c8` stand for. */
import { get, getAll } from "./api.js";
import { buildOf } from "./files.js";
import { count, hex } from "./format.js";
import { groupBy } from "./groups.js";
import { memberUrl, typeUrl } from "./links.js";
import { parseOffset } from "./offset.js";
import { typeRoute } from "./types.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./shapes.js").Hit} Hit */
/** @typedef {import("./shapes.js").FoundMember} FoundMember */
/** @typedef {import("./search.js").Result} Result */
/** @typedef {{type: string, joint: string, steps: string[], offset: number | null}} Access */

const MOST_GUESSES = 4;
const HITS_TO_GUESS_FROM = 1000;
const ACCESS = /^([a-z_][\w :]*?)[\s*]*(\.|->|\+)\s*(.*)$/i;
const STEP = /^\w+(\[\d+\])*$/;

/**
 * Null unless the text is one, or is one so far.
 * @param {string} text
 * @returns {Access | null}
 */
export function parseAccess(text) {
  const [, type, joint, rest] = ACCESS.exec(text) ?? [];
  if (!type) return null;
  if (joint === "+") {
    const offset = parseOffset(rest.replace(/^(0x)?$/i, "0"), false)?.value ?? -1;
    return offset >= 0 && Number.isSafeInteger(offset) ? { type, joint, steps: [], offset } : null;
  }
  const steps = rest.replace(/\s|(-|\[\d*|;)$/g, "").split(/\.|->/);
  const isPath = steps.every((step, i) => STEP.test(step) || (!step && i === steps.length - 1));
  return isPath ? { type, joint, steps, offset: null } : null;
}

/** @param {Hit} hit */
const buildPlace = (hit) => [hit.file, buildOf(hit)].filter(Boolean).join(" · ");

/** @param {FoundMember} member */
function offsetOf({ offset, bit_offset, path, member, parent }) {
  const within = bit_offset === undefined ? ` (${hex(offset)})` : `:${bit_offset - 8 * offset}`;
  return `at ${offset}${within}${path === member ? "" : ` of ${parent.name ?? "its target"}`}`;
}

/**
 * @param {Hit} type
 * @param {Access} access
 * @param {AbortSignal} signal
 * @returns {Promise<Result[]>}
 */
async function byPath(type, { joint, steps }, signal) {
  const query = { id: type.id, q: steps.join(".") };
  /** @type {FoundMember[]} */
  const members = await getAll(`${typeRoute(type)}/members`, query, signal);
  return members.map((found) => ({
    kind: "member",
    before: type.name + joint,
    name: found.path,
    place: `${offsetOf(found)} · ${buildPlace(type)}`,
    url: memberUrl(found),
    match: found.match,
    isPart: true,
  }));
}

/**
 * @param {Hit} type
 * @param {number} offset
 * @param {AbortSignal} signal
 * @returns {Promise<Result[]>}
 */
async function byOffset(type, offset, signal) {
  /** @type {{items: FoundMember[], size: number | null}} */
  const { items, size } = await get(`${typeRoute(type)}/members`, { id: type.id, offset }, signal);
  if (!items.length && offset >= (size ?? 0)) return [];
  const what = items.length ? `in ${items[0].path}` : "unused";
  return [{
    kind: type.kind,
    name: type.name,
    after: `+${hex(offset)}`,
    place: `byte ${count(offset)} is ${what} · ${buildPlace(type)}`,
    url: typeUrl(type.build_id, type, { id: type.id, offset: hex(offset) }),
    match: "exact",
  }];
}

/**
 * Each type is asked, so that nothing is offered that it does not have.
 * @param {Hit[]} types
 * @param {Access} access
 * @param {AbortSignal} signal
 */
export async function findMembers(types, access, signal) {
  const { offset } = access;
  const lists = types.map((type) =>
    offset === null ? byPath(type, access, signal) : byOffset(type, offset, signal),
  );
  return (await Promise.all(lists)).flat();
}

/**
 * Whether `name` has the letters of `short`, in their order.
 * @param {string} short
 * @param {string} name
 */
const abbreviates = (short, name) =>
  [...name.toLowerCase()].reduce((taken, c) => taken + Number(c === short[taken]), 0) >=
  short.length;

/**
 * People write a variable's name, as in `skb->len`. These are the types that have such a member,
 * and whose name it may be short for: of each name, the newest.
 * @param {Access} access
 * @param {Query} scope
 * @param {AbortSignal} signal
 * @returns {Promise<Hit[]>}
 */
export async function guessTypes({ type, steps: [first] }, scope, signal) {
  if (!first) return [];
  const q = first.replace(/\[.*/, "");
  /** @type {{items: Hit[]}} */
  const { items } = await get(
    "/search", { q, kind: "member", limit: HITS_TO_GUESS_FROM, ...scope }, signal,
  );
  const owners = items.flatMap(({ parent, ...hit }) =>
    parent?.name && hit.match === items[0].match && abbreviates(type.toLowerCase(), parent.name)
      ? [{ ...hit, ...parent, name: parent.name }]
      : [],
  );
  const newest = [...groupBy(owners, ({ name }) => name).values()].map(([owner]) => owner);
  return newest.sort((a, b) => a.name.length - b.name.length).slice(0, MOST_GUESSES);
}
