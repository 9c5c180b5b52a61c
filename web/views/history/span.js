/** One span of a history: its kernels, and how it differs from the span before. */
import { get, path } from "../../lib/api.js";
import { div, h, link, span } from "../../lib/dom.js";
import { pathEnding, plural, signed, sourcePlace } from "../../lib/format.js";
import { compareUrl, definitionUrl, kernelUrl, scopeOf, typeUrl } from "../../lib/links.js";
import { badge, buttonLink } from "../../widgets/controls.js";
import { fold, inSteps } from "../../widgets/fold.js";
import { card, facts } from "../../widgets/panels.js";
import { STATUSES, statusBadge } from "../compare/verdicts.js";
import { attachmentOf, extentOf, positionOf, rangeOf } from "./phrases.js";

/** @typedef {import("./shapes.js").Span} Span */
/** @typedef {import("./shapes.js").Facts} Facts */
/** @typedef {import("./shapes.js").Subject} Subject */
/** @typedef {import("../../lib/router.js").Visit} Visit */

const ENTRIES_AT_ONCE = 200;
const MOST_KERNELS_UNFOLDED = 6;

/**
 * @param {Span} shape
 * @param {number} index among its kernels
 */
const kernelOf = ({ releases, build_ids, arch }, index) => ({
  release: releases[index],
  build_id: build_ids[index],
  arch,
});

/**
 * The build id of the file that has the subject in one of a span's kernels, if just one does.
 * @param {Span} shape
 * @param {number} index
 * @param {AbortSignal} signal
 * @returns {Promise<string | null>}
 */
async function holderOf(shape, index, signal) {
  if (!shape.present) return null;
  if (shape.module === "vmlinux") return shape.build_ids[index];
  const query = { name: shape.module, ...scopeOf(kernelOf(shape, index)) };
  const { items } = await get("/files", query, signal);
  return items.length === 1 ? items[0].build_id : null;
}

/**
 * Of the types of one name, the id of the one that the span means.
 * @param {Subject} subject
 * @param {Span} shape
 * @param {string | null} holder
 * @param {AbortSignal} signal
 */
async function typeIdOf({ kind, name }, shape, holder, signal) {
  if (!holder || !shape.file) return undefined;
  /** @type {import("../../lib/shapes.js").Type} */
  const type = await get(path`/buildid/${holder}/types/${kind}/${name}`, {}, signal);
  const wanted = pathEnding(shape.file);
  const own = [type, ...type.alternatives].find(({ file }) => pathEnding(file ?? "") === wanted);
  return own === type ? undefined : own?.id;
}

/**
 * @param {Subject} subject
 * @param {Span} shape
 * @param {Span | null} before
 * @param {AbortSignal} signal
 */
async function onwardLinks(subject, shape, before, signal) {
  const { kind, name, member } = subject;
  const to = await holderOf(shape, 0, signal);
  if (!to) return null;
  if (kind === "function" || kind === "variable") {
    const url = definitionUrl(to, `${kind}s`, name, { file: shape.file });
    return buttonLink(url, `Open the ${kind}`);
  }
  const from = before && (await holderOf(before, before.releases.length - 1, signal));
  const to_id = await typeIdOf(subject, shape, to, signal);
  const from_id = before && (await typeIdOf(subject, before, from, signal));
  return [
    from &&
      buttonLink(compareUrl({ from, to, type: `${kind}/${name}`, from_id, to_id }), "Side by side"),
    buttonLink(typeUrl(to, subject, { id: to_id, member }), "Open the type"),
  ];
}

/**
 * @param {Facts | null} side
 * @param {string[]} differences
 */
function describeSide(side, differences) {
  if (!side) return div("entry-side absent");
  /** @type {(text: unknown, ...aspects: string[]) => HTMLElement | null} */
  const part = (text, ...aspects) =>
    text ? span([aspects.some((a) => differences.includes(a)) && "differs"], String(text)) : null;
  const position = positionOf(side);
  return div(
    "entry-side",
    part(side.signature ?? side.type, "type", "signature"),
    part(side.literal && `= ${side.literal}`, "value"),
    part(position && `at ${position}`, "offset"),
    part(extentOf(side), "size", "bit_size"),
    part("attach" in side && attachmentOf(side), "attach", "symbols"),
    part(differences.includes("module") && `in ${side.module}`, "module"),
  );
}

/**
 * @param {Subject} subject
 * @param {Span} shape
 * @param {Span} before
 * @param {Visit} visit
 */
function changeList(subject, { changes, releases }, before, visit) {
  if (!changes) return null;
  const isOfMembers = changes.differences.includes("members") && !subject.member;
  /** @param {(typeof STATUSES)[number]} status */
  const rows = (status) =>
    inSteps(changes[status], ENTRIES_AT_ONCE, ({ name, from, to, differences }) =>
      div(
        ["entry mono", status],
        span("", statusBadge(status)),
        isOfMembers ? link(visit.urlWith({ member: name, at: null }), name) : span("", name),
        describeSide(from, differences),
        describeSide(to, differences),
      ),
    );
  const edits = STATUSES.filter((status) => status !== "moved").flatMap(rows);
  const { length: moved } = changes.moved;
  if (!edits.length && !moved) return h("p", { class: "dim" }, "No member differs.");
  const heading = ["", isOfMembers ? "Member" : "", before.releases.at(-1), releases[0]];
  return div(
    "entries",
    div(
      "entry entry-head",
      heading.map((text) => span("", text)),
    ),
    edits,
    moved > 0 && edits.length > 0
      ? fold("moves", `${plural(moved, "other")} only moved`, () => rows("moved"))
      : rows("moved"),
  );
}

/**
 * @param {Span} shape
 * @param {Visit} visit
 */
const alternativesOf = ({ alternatives }, visit) =>
  alternatives.length > 0 &&
  alternatives.map(({ module, file, line }) => {
    const ending = file && pathEnding(file);
    const url = visit.urlWith({ module, file: ending, at: null });
    return div(
      "mono",
      link(url, file ? sourcePlace(file, line) : module),
      span("dim", ` in ${module}`),
    );
  });

/** @param {Span} shape */
function kernelLinks(shape) {
  const links = () =>
    div(
      "cluster mono releases",
      shape.releases.map((text, i) => link(kernelUrl(kernelOf(shape, i)), text)),
    );
  const { length } = shape.releases;
  return length > MOST_KERNELS_UNFOLDED ? fold("", plural(length, "kernel"), links) : links();
}

/**
 * @param {Subject} subject
 * @param {Span} shape
 * @param {Span | null} before in the same row
 * @param {Visit} visit
 */
export function spanCard(subject, shape, before, visit) {
  const { present, file, line, module, size } = shape;
  const growth = size != null && before?.size != null && !shape.bit_size ? size - before.size : 0;
  const text = shape.signature ?? shape.type;
  /** @type {(aspect: string, was: unknown) => HTMLElement | null} */
  const formerly = (aspect, was) =>
    was && shape.changes?.differences.includes(aspect) ? span("mono dim", ` (was ${was})`) : null;
  const actions = div("cluster onward");
  onwardLinks(subject, shape, before, visit.signal).then(
    (links) => actions.append(div("cluster", links)),
    () => {}, // The kernels' links lead there too.
  );
  return card(
    [
      h("span", { class: "mono strong" }, rangeOf(shape)),
      !present && badge("absent", "bad"),
      actions,
    ],
    facts({
      [shape.signature ? "Signature" : "Type"]: text && [
        h("code", {}, text),
        formerly("type", before?.type),
      ],
      Value: shape.literal && h("code", {}, shape.literal),
      Offset: positionOf(shape),
      Size: extentOf(shape) && [
        extentOf(shape),
        growth !== 0 && h("b", {}, ` (${signed(growth)})`),
      ],
      Code: present && "attach" in shape && attachmentOf(shape),
      In: module && [
        span("mono", module, file && span("dim", " · ", sourcePlace(file, line))),
        formerly("module", before?.module),
        formerly("file", before?.file && sourcePlace(before.file)),
      ],
      Kernels: kernelLinks(shape),
      "Same name": alternativesOf(shape, visit),
    }),
    before && changeList(subject, shape, before, visit),
  );
}
