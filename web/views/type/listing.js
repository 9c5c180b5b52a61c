/** A type as C, with offsets, sizes, holes and cache lines. */
import { h, span } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { declarationParts } from "../../widgets/declaration.js";

/** @typedef {import("./part.js").Part} Part */
/** @typedef {import("./layout.js").Drawing} Drawing */
/** @typedef {import("../../lib/dom.js").Child} Child */

/** Compilers pass an alignment up to every type around it, so small ones would be everywhere. */
const NATURAL_ALIGNMENT = 8;
const INDENT = 2.5; // In characters, as in type.css.
const WIDEST_TYPE_COLUMN = 36;

/** @param {Part} part */
export function describeGap({ gap, member: { size, bit_size } }) {
  const [amount, unit] = bit_size === undefined ? [size, "byte"] : [bit_size, "bit"];
  return gap === "hole" ? `${amount}-${unit} hole` : `${plural(amount, unit)} of padding`;
}

/** @param {Part} part */
const foldButton = (part) =>
  h("button", {
    class: "fold",
    type: "button",
    tabindex: -1,
    "aria-expanded": String(part.open),
    "aria-label": `${part.open ? "Fold" : "Unfold"} ${part.path || "anonymous member"}`,
  });

/**
 * @param {Part} part
 * @param {number} lineSize
 */
function remarks({ member, start, end, open, subscripts }, lineSize) {
  const lineOf = (/** @type {number} */ bit) => Math.floor(bit / 8 / lineSize);
  const straddles = member.size <= lineSize && end > start && lineOf(start) !== lineOf(end - 1);
  return [
    member.role?.replace("_", " "),
    (member.alignment ?? 0) > NATURAL_ALIGNMENT && `aligned ${member.alignment}`,
    open && subscripts && `element ${subscripts}`,
    straddles && !open && "crosses a cache line",
  ].map((text) => text && span("aside", text));
}

/**
 * The column that names start in, in characters: one that suits nearly all members.
 * @param {Part} root
 */
export function typeColumnWidth(root) {
  const widths = root.visible
    .filter(({ gap, open }) => !gap && !open)
    .map(({ member, depth }) => member.type.replace(/\s*[*([].*/, "").length + depth * INDENT + 2)
    .sort((a, b) => a - b);
  return Math.min(widths[Math.floor(widths.length * 0.95)] ?? 0, WIDEST_TYPE_COLUMN);
}

/**
 * @param {string} className
 * @param {Child[]} content
 */
const cell = (className, ...content) => h("div", { class: className, role: "gridcell" }, content);

/**
 * @param {number} depth
 * @param {Child} code
 */
function plainRow(depth, code) {
  const cells = [cell("offset"), cell("size"), cell("code", span("name", code))];
  return h("div", { class: "row", role: "row", "aria-level": depth || 1, "--depth": depth }, cells);
}

function headings() {
  const titles = ["Offset", "Size"].map((title) =>
    h("div", { class: title.toLowerCase(), role: "columnheader" }, title),
  );
  return h("div", { class: "row headings", role: "row" }, titles);
}

/**
 * A member's type, and what follows it up to the semicolon.
 * @param {Part} part
 * @param {Drawing} drawing
 */
function declarationOf({ member }, { type }) {
  const buildId = member.ref?.build_id ?? type.build_id;
  const [head, rest] = declarationParts(member.declaration, buildId, member);
  return { head, tail: [rest, member.bit_size !== undefined && `:${member.bit_size}`, ";"] };
}

/**
 * @param {Part} part
 * @param {Drawing} drawing
 */
function codeOf(part, drawing) {
  if (part.gap) return span("gap", `/* ${describeGap(part)} */`);
  const { head, tail } = declarationOf(part, drawing);
  const notes = remarks(part, drawing.type.cache_line_size);
  if (!part.open) return [head && span("type", head, " "), span("name", tail, notes)];
  const { members, type } = part.member;
  return span("name", members ? span("keyword", type.split(" {")[0]) : head, " {", notes);
}

/**
 * @param {Part} part
 * @param {Drawing} drawing
 */
function partRow(part, drawing) {
  const row = h(
    "div",
    {
      class: ["row", part.gap],
      role: "row",
      tabindex: -1,
      "aria-level": part.depth,
      "aria-expanded": part.canUnfold && String(part.open),
      "--depth": part.depth,
    },
    cell("offset", drawing.radix.offset(part.extent)),
    cell("size", drawing.radix.size(part.extent)),
    cell("code", part.canUnfold && foldButton(part), codeOf(part, drawing)),
  );
  drawing.register(part, row);
  return row;
}

/**
 * @param {Part} root
 * @param {Drawing} drawing
 */
export function drawListing(root, drawing) {
  const { type, radix } = drawing;
  const lineSize = type.cache_line_size;
  /** @type {import("./sheet.js").Entry[]} */
  const rows = [];
  /** @type {(key: string, build: () => HTMLElement) => unknown} */
  const add = (key, build) => rows.push({ key, build });
  let line = 0;

  /** @param {Part} part */
  function markLine({ start }) {
    const reached = Math.floor(start / 8 / lineSize);
    if (reached <= line) return;
    line = reached;
    const early = Math.floor(start / 8) - line * lineSize;
    const since = early > 0 ? `, began ${plural(early, "byte")} ago` : "";
    const text = `cache line ${line} at ${radix.format(line * lineSize)}${since}`;
    add(text, () => h("div", { class: "boundary", role: "row" }, cell("", text)));
  }

  /** @param {Part} part */
  function addPart(part) {
    const { serial, open, start, index, depth, member } = part;
    markLine(part);
    add(`${serial} ${open} ${start} ${index}`, () => partRow(part, drawing));
    if (!open) return;
    part.children?.forEach(addPart);
    add(`${serial} end`, () =>
      plainRow(depth, ["}", member.name && " ", declarationOf(part, drawing).tail]),
    );
  }

  const isTypedef = type.kind === "typedef";
  const opening = isTypedef ? `typedef ${type.resolved?.type.split(" {")[0]}` : type.kind;
  add("headings", headings);
  add("start", () => plainRow(0, [span("keyword", opening), " ", !isTypedef && type.name, " {"]));
  root.children?.forEach(addPart);
  add("end", () => plainRow(0, isTypedef ? `} ${type.name};` : "};"));
  return rows;
}
