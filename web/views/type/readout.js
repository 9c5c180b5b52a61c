/** The particulars of the member that is pointed at. */
import { div, h, span } from "../../lib/dom.js";
import { hex, plural } from "../../lib/format.js";
import { describeGap } from "./listing.js";

/** @typedef {import("./part.js").Part} Part */

/**
 * The bits of a bit field's storage, the highest first, and its mask.
 * @param {Part} part
 * @param {string} endian
 */
function bitStrip({ start, end, offset, member }, endian) {
  const width = member.size * 8;
  const [first, length] = [start - offset * 8, end - start];
  if (width > 64 || first < 0 || first + length > width) return null;
  const lowest = endian === "big" ? width - first - length : first;
  const mask = ((1n << BigInt(length)) - 1n) << BigInt(lowest);
  const digits = [...mask.toString(2).padStart(width, "0")];
  const bits = digits.map((digit) => span([digit === "1" && "set"]));
  return [` · mask 0x${mask.toString(16)}`, span("bit-strip", bits)];
}

/**
 * @param {Part | null} part
 * @param {import("../../lib/shapes.js").Type} type
 */
export function drawReadout(part, { cache_line_size, endian }) {
  if (!part) return div("dim hint", "Point at a member; click to keep it marked.");
  const { member, index, stride } = part;
  const offset = index ? part.elementOffset : part.offset;
  const [start, end] = index ? [offset * 8, (offset + stride) * 8] : [part.start, part.end];
  const [first, last] = [start, Math.max(start, end - 1)].map((bit) =>
    Math.floor(bit / 8 / cache_line_size),
  );
  const isBits = member.bit_size !== undefined;
  const name = part.gap ? describeGap(part) : index ? part.elementPath : part.path;
  return [
    h("div", {}, h("b", {}, name), " ", span("dim", member.type)),
    h(
      "div",
      {},
      `offset ${offset} (${hex(offset)}) · `,
      isBits ? plural(end - start, "bit") : plural((end - start) / 8, "byte"),
      isBits
        ? bitStrip(part, endian)
        : ` · cache ${first === last ? `line ${first}` : `lines ${first}–${last}`}`,
    ),
  ];
}
