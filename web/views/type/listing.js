/** A type as C, with offsets, sizes, holes and cache lines. */
import { div, h, span } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { declarationParts } from "../../widgets/declaration.js";

/** @typedef {import("./part.js").Part} Part */
/** @typedef {import("./layout.js").Drawing} Drawing */
/** @typedef {import("../../lib/dom.js").Child} Child */

/** Compilers pass an alignment up to every type around it, so small ones would be everywhere. */
const NATURAL_ALIGNMENT = 8;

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
 * @param {Part} root
 * @param {Drawing} drawing
 */
export function drawListing(root, { type, radix, register }) {
  const lineSize = type.cache_line_size;
  /** @type {HTMLElement[]} */
  const rows = [];
  let line = 0;

  /**
   * @param {number} depth
   * @param {Child} code
   * @param {Part} [part] without one the row has no numbers, and takes no focus
   */
  function addRow(depth, code, part) {
    const row = h(
      "div",
      { class: ["row", part?.gap], "--depth": depth },
      span("offset", part && radix.offset(part.extent)),
      span("size", part && radix.size(part.extent)),
      div("code", part?.canUnfold && foldButton(part), code),
    );
    rows.push(row);
    if (part) register(part, Object.assign(row, { tabIndex: -1 }));
  }

  /** @param {Part} part */
  function markLine({ start }) {
    const reached = Math.floor(start / 8 / lineSize);
    if (reached <= line) return;
    line = reached;
    const early = Math.floor(start / 8) - line * lineSize;
    const since = early > 0 && `, began ${plural(early, "byte")} ago`;
    rows.push(div("boundary", `cache line ${line} at ${radix.format(line * lineSize)}`, since));
  }

  /** @param {Part} part */
  function addPart(part) {
    const { member, depth } = part;
    markLine(part);
    if (part.gap) return addRow(depth, span("gap", `/* ${describeGap(part)} */`), part);
    const buildId = member.ref?.build_id ?? type.build_id;
    const [head, rest] = declarationParts(member.declaration, buildId, member);
    const hasWidth = member.bit_size === undefined || /:\s*\d+$/.test(member.declaration);
    const tail = [rest, !hasWidth && `:${member.bit_size}`, ";"];
    if (!part.open) {
      const code = [head && span("type", head, " "), span("name", tail, remarks(part, lineSize))];
      return addRow(depth, code, part);
    }
    const opening = member.members ? span("keyword", member.type.split(" {")[0]) : head;
    addRow(depth, span("name", opening, " {", remarks(part, lineSize)), part);
    part.children?.forEach(addPart);
    addRow(depth, span("name", "}", member.name && " ", tail));
  }

  const isTypedef = type.kind === "typedef";
  const opening = isTypedef ? `typedef ${type.resolved?.type.split(" {")[0]}` : type.kind;
  addRow(0, span("name", span("keyword", opening), " ", !isTypedef && type.name, " {"));
  root.children?.forEach(addPart);
  addRow(0, span("name", isTypedef ? `} ${type.name};` : "};"));
  return rows;
}
