/** C declarations, in which each type is a link. */
import { h, span } from "../lib/dom.js";
import { typeUrl } from "../lib/links.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../lib/shapes.js").TypeRef} TypeRef */

const TAGS = new Set(["struct", "union", "enum", "class"]);
const QUALIFIERS = new Set(["const", "volatile", "restrict", "_Atomic", "static", "extern"]);
const SCALARS = new Set(
  "void _Bool char short int long signed unsigned float double __int128 complex".split(" "),
);
const PREFIX = new RegExp(`^(?:(?:${[...QUALIFIERS, ...TAGS].join("|")}) )*`);

/**
 * @param {string} text
 * @param {string} buildId where to look for the types that it names
 * @param {string | null} name what it declares
 * @param {boolean} expectsType whether it starts with a type
 * @returns {Child[]}
 */
function colour(text, buildId, name, expectsType) {
  let kind = "any";
  return (text.match(/[\w$]+(?:::[\w$]+)*|\s+|./g) ?? []).map((token) => {
    if (TAGS.has(token)) kind = token;
    if (TAGS.has(token) || QUALIFIERS.has(token)) return span("keyword", token);
    if (!token.trim()) return token;
    const isType = expectsType && /^[a-z_]/i.test(token);
    const type = { kind, name: token };
    expectsType = token === "(" || token === ",";
    kind = "any";
    if (SCALARS.has(token)) return span("scalar", token);
    if (isType) return h("a", { href: typeUrl(buildId, type) }, token);
    if (token !== name) return token;
    name = null;
    return h("b", {}, token);
  });
}

/**
 * A declaration in two parts: the type that it starts with, and the rest.
 * @param {string} text
 * @param {string} buildId
 * @param {{name: string | null, ref?: TypeRef | null}} declared `ref` is the leading type
 * @returns {[Child, Child]}
 */
export function declarationParts(text, buildId, { name, ref }) {
  const prefix = PREFIX.exec(text)?.[0] ?? "";
  const leader = ref ? (ref.name ?? "{...}") : "void";
  const rest = text.slice(prefix.length + leader.length);
  if (!text.startsWith(leader, prefix.length) || /^[\w$]/.test(rest)) {
    return [null, colour(text, buildId, name, true)];
  }
  const href = ref && typeUrl(ref.build_id, ref, { id: ref.id });
  const isScalar = !ref || ref.kind === "base";
  return [
    [
      colour(prefix, buildId, null, true),
      h(href ? "a" : "span", { href, class: isScalar && "scalar" }, leader),
    ],
    colour(rest.trimStart(), buildId, name, false),
  ];
}

/**
 * @param {string} text
 * @param {string} buildId
 * @param {{name: string | null, ref?: TypeRef | null}} declared
 */
export function declaration(text, buildId, declared) {
  const [type, rest] = declarationParts(text, buildId, declared);
  return [type, type && " ", rest];
}
