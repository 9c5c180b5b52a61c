/** A type as a picture: one row for each cache line, with overlapping members stacked. */
import { div, h, span } from "../../lib/dom.js";
import { count } from "../../lib/format.js";

/** @typedef {import("./part.js").Part} Part */
/**
 * `top` and `height` are shares of a row's height.
 * @typedef {{part: Part, start: number, end: number, top: number, height: number}} Block
 */

const MOST_LANES = 32;
const TICKS = 8;

/**
 * The members of an unfolded part, in runs that overlap. An array is drawn whole.
 * @param {Part} part
 */
function runsOf(part) {
  /** @type {Part[][]} */
  const runs = [];
  let end = -1;
  for (const child of (part.open && !part.member.dimensions && part.children) || []) {
    if (child.end === child.start || child.member.offset === null) continue;
    if (child.start >= end) runs.push([]);
    if (child.start >= end || !child.gap) runs.at(-1)?.push(child);
    end = Math.max(end, child.end);
  }
  return runs.map((run) => run.slice(0, MOST_LANES));
}

/** @param {Part[]} run @returns {number} */
const lanesOfRun = (run) => run.reduce((sum, part) => sum + lanesOf(part), 0);

/** @param {Part} part */
const lanesOf = (part) => runsOf(part).reduce((most, run) => Math.max(most, lanesOfRun(run)), 1);

/**
 * @param {Part} part
 * @param {number} top
 * @param {number} height
 * @returns {Block[]}
 */
function blocksOf(part, top, height) {
  const runs = runsOf(part);
  if (!runs.length) return [{ part, start: part.start, end: part.end, top, height }];
  return runs.flatMap((run) => {
    const lane = height / lanesOfRun(run);
    let next = top;
    return run.flatMap((child) => {
      const share = lane * lanesOf(child);
      next += share;
      return blocksOf(child, next - share, share);
    });
  });
}

/**
 * What most members' names start with, such as "sk_". Labels have little room, and leave it out.
 * @param {Part} root
 */
function commonPrefix(root) {
  const names = (root.children ?? []).flatMap(({ member }) => member.name ?? []).sort();
  const prefix = /^[a-z]+_/i.exec(names[Math.floor(names.length / 2)] ?? "")?.[0] ?? "";
  const sharing = names.filter((name) => name.startsWith(prefix)).length;
  return sharing > Math.max(names.length * 0.7, 4) ? prefix : "";
}

/** A name that breaks after its underscores, if it must. @param {string} label */
const breakable = (label) => label.split(/(?<=[^_*]_)/).map((word) => [word, h("wbr")]);

/**
 * Each kind has a colour, and also a mark in its label or a pattern.
 * @param {Part} part
 * @param {string} prefix
 */
function styleOf({ gap, member }, prefix) {
  const { type, bit_size, dimensions, aggregate } = member;
  const fullName = member.name ?? "";
  const name = fullName.startsWith(prefix) ? fullName.slice(prefix.length) : fullName;
  if (gap) return { kind: gap, label: gap };
  if (bit_size !== undefined) return { kind: "bits", label: `${name}:${bit_size}` };
  if (dimensions) return { kind: "array", label: `${name}[]` };
  if (aggregate) return { kind: "nested", label: `${name}{}` };
  if (type.includes("*")) return { kind: "pointer", label: `*${name}` };
  return { kind: "value", label: name };
}

export const legend = () =>
  div(
    "legend",
    Object.entries({
      value: "value",
      pointer: "*pointer",
      nested: "nested{}",
      array: "array[]",
      bits: "bit field",
      hole: "hole",
      padding: "padding",
    }).map(([kind, label]) => span("", span(["swatch", kind]), label)),
  );

/**
 * @param {Part} root
 * @param {import("./layout.js").Drawing} drawing
 */
export function drawPicture(root, { type, radix, register }) {
  const lineSize = type.cache_line_size;
  // A small type gets the whole width.
  const rowBytes = Math.min(lineSize, Math.max(TICKS, 2 ** Math.ceil(Math.log2(root.member.size))));
  const rowBits = rowBytes * 8;
  const prefix = commonPrefix(root);
  const blocks = blocksOf(root, 0, 1).filter(({ start, end }) => end > start);
  const edges = blocks.flatMap(({ start, end }) => [start, end - 1]);
  const lines = [...new Set(edges.map((bit) => Math.floor(bit / rowBits)))].sort((a, b) => a - b);

  /**
   * @param {number} line
   * @param {number} repeats how many lines it stands for, in which nothing starts or ends
   */
  function entry(line, repeats) {
    const first = line * rowBits;
    const present = blocks.filter(({ start, end }) => start < first + rowBits && end > first);
    const key = [line, repeats, present.map(({ part, top, height }) => [part.serial, top, height])];
    return { key: key.join(), build: () => drawRow(line, repeats, present) };
  }

  /**
   * @param {number} line
   * @param {number} repeats
   * @param {Block[]} present
   */
  function drawRow(line, repeats, present) {
    const first = line * rowBits;
    const pieces = present.map(({ part, start, end, top, height }) => {
      const { kind, label } = styleOf(part, prefix);
      const [from, to] = [Math.max(start, first), Math.min(end, first + rowBits)];
      const piece = h(
        "div",
        {
          class: ["piece", kind, from > start && "continued", to < end && "continues"],
          "--start": (from - first) / rowBits,
          "--width": (to - from) / rowBits,
          "--from-top": top,
          "--height": height,
        },
        span("", breakable(label), repeats > 1 && ` ⋯ ${count(repeats)} lines`),
      );
      register(part, piece);
      return piece;
    });
    const lanes = present.reduce((most, { height }) => Math.max(most, 1 / height), 1);
    return h(
      "div",
      { class: "line", "--lanes": lanes },
      span("offset", radix.format(line * rowBytes)),
      div("track", pieces),
    );
  }

  const step = rowBytes / TICKS;
  const ticks = Array.from({ length: TICKS }, (_, tick) => span("", radix.format(tick * step)));
  return [
    { key: "ruler", build: () => div("line ruler", span("offset"), div("track", ticks)) },
    ...lines.flatMap((line, index) => {
      const skipped = (lines[index + 1] ?? 0) - line - 1;
      return [entry(line, 1), ...(skipped > 0 ? [entry(line + 1, skipped)] : [])];
    }),
  ];
}
