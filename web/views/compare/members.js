/** One type of two files, member beside member. */
import { get } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { plural, signed } from "../../lib/format.js";
import { compareUrl, typeUrl } from "../../lib/links.js";
import { getType } from "../../lib/types.js";
import { badge, choice } from "../../widgets/controls.js";
import { declaration } from "../../widgets/declaration.js";
import { Radix } from "../../widgets/radix.js";
import { empty, warningNote } from "../../widgets/states.js";

/** @typedef {import("../../lib/shapes.js").Type} Type */
/** @typedef {import("../../lib/shapes.js").Member} Member */
/** @typedef {Member | import("../../lib/shapes.js").Enumerator} Field */

export const STATUSES = /** @type {const} */ (["added", "removed", "changed", "moved"]);

/** @type {Record<string, [sign: string, tone: "good" | "bad" | "warn" | false]>} */
const LOOKS = {
  added: ["+", "good"],
  removed: ["−", "bad"],
  changed: ["≠", "warn"],
  moved: ["↕", false],
};

/**
 * @param {string} status
 * @param {number} [amount]
 */
export const statusBadge = (status, amount) =>
  badge([LOOKS[status][0], " ", amount && `${amount} `, status], LOOKS[status][1]);

/**
 * Members under the names that the API's diff gives them.
 * @param {Member[]} members
 * @returns {[string, Member][]}
 */
const named = (members, prefix = "") =>
  members.flatMap((member) => {
    const name = member.name && prefix + member.name;
    const inner = named(member.members ?? [], name ? `${name}.` : prefix);
    return name ? [[name, member], ...inner] : inner;
  });

/**
 * @param {Type} type
 * @returns {Map<string, Field>}
 */
const fieldsOf = ({ members, enumerators }) =>
  new Map(
    /** @type {[string, Field][]} */ ([...named(members), ...enumerators.map((e) => [e.name, e])]),
  );

/**
 * The names in the order of `after`, with each one that it lacks behind its old predecessor.
 * @param {Map<string, Field>} before
 * @param {Map<string, Field>} after
 */
function mergedNames(before, after) {
  /** @type {Map<string, string[]>} */
  const removedBehind = new Map([["", []]]);
  let removed = removedBehind.get("") ?? [];
  for (const name of before.keys()) {
    if (after.has(name)) removedBehind.set(name, (removed = []));
    else removed.push(name);
  }
  const withRemoved = (/** @type {string} */ name) => [name, ...(removedBehind.get(name) ?? [])];
  return ["", ...after.keys()].flatMap(withRemoved).slice(1);
}

/**
 * @param {string} name
 * @param {Field | undefined} field
 * @param {string} buildId
 * @param {Radix} radix
 * @param {string[]} differences
 */
function side(name, field, buildId, radix, differences) {
  if (!field) return div("side absent");
  const differs = (/** @type {string[]} */ ...kinds) =>
    kinds.some((kind) => differences.includes(kind)) && "differs";
  if ("literal" in field) {
    return div("side", span(["offset", differs("value")], field.literal), span(""), span("", name));
  }
  return div(
    "side",
    span(["offset", differs("offset")], radix.offset(field)),
    span(["size", differs("size", "bit_size")], radix.size(field)),
    span(
      "",
      span([differs("type")], declaration(field.declaration, buildId, field)),
      name !== field.name && span("aside", name),
    ),
  );
}

/**
 * Leads on to why a member has changed its size, if it is the same type that both sides embed.
 * @param {Field | undefined} before
 * @param {Field | undefined} after
 */
function innerComparison(before, after) {
  const [from, to] = [before, after].map((f) => f && "aggregate" in f && f.aggregate && f.ref);
  if (!from || !to || !from.name || from.name !== to.name) return null;
  const type = `${from.kind}/${from.name}`;
  const sides = { from: from.build_id, to: to.build_id, from_id: from.id, to_id: to.id };
  return h("a", { class: "aside", href: compareUrl({ ...sides, type }) }, "compare inside");
}

/**
 * @param {Type} type
 * @param {number} [growth]
 */
function summary(type, growth) {
  const lost = type.holes.reduce((sum, hole) => sum + hole.size, type.padding);
  return h(
    "div",
    {},
    link(typeUrl(type.build_id, type, { id: type.id }), plural(type.size ?? 0, "byte")),
    growth ? h("b", {}, ` (${signed(growth)})`) : null,
    type.members.length > 0 &&
      span("dim", ` · ${plural(type.cache_lines, "cache line")} · ${lost} B unused`),
    type.kind === "typedef" && [" · ", h("code", {}, type.type)],
  );
}

/** @param {import("../../lib/router.js").Visit} visit */
export async function memberDiff(visit) {
  const { from, to, type, from_id, to_id } = visit.query;
  const diff = await get("/diff", { from, to, type, from_id, to_id }, visit.signal);
  const types = await Promise.all([getType(diff.from), getType(diff.to)]);
  const [before, after] = types.map(fieldsOf);
  /** @type {Map<string, {status: string, differences: string[]}>} */
  const changes = new Map(
    STATUSES.flatMap((status) =>
      diff[status].map((/** @type {{name: string}} */ entry) => [entry.name, { status, ...entry }]),
    ),
  );
  const names = [...new Set([...mergedNames(before, after), ...changes.keys()])];
  const radix = new Radix(visit);
  const body = h("div");

  /** @param {string} name */
  function drawRow(name) {
    const { status = "same", differences = [] } = changes.get(name) ?? {};
    const { show } = visit.query;
    if ((show && status === "same") || (show === "edits" && status === "moved")) return null;
    const [old, current] = [before, after].map((fields, index) =>
      side(name, fields.get(name), types[index].build_id, radix, differences),
    );
    if (differences.includes("size")) {
      current.lastElementChild?.append(innerComparison(before.get(name), after.get(name)) ?? "");
    }
    const verdict = span("", status !== "same" && statusBadge(status));
    return div(["pair mono", status], old, verdict, current);
  }
  function draw() {
    const rows = names.map(drawRow).filter(Boolean);
    fill(body, rows.length || !names.length ? rows : empty("No member differs in that way"));
  }
  draw();

  /** @type {[string, string][]} */
  const filters = [["", "All"], ["differences", "Differences"], ["edits", "Without moved"]];
  const onFilter = (/** @type {string} */ show) => {
    visit.amend({ show });
    draw();
  };
  const tallies = STATUSES.filter((status) => diff[status].length).map((status) =>
    statusBadge(status, diff[status].length),
  );
  const growth = (types[1].size ?? 0) - (types[0].size ?? 0);
  return h(
    "section",
    { class: "card" },
    div(
      "toolbar",
      choice("Members shown", filters, visit.query.show ?? "", onFilter),
      radix.buttons(draw),
      div("cluster tally", diff.identical ? badge("identical", "good") : tallies),
    ),
    warningNote(diff.warning),
    div("pair summary", summary(types[0]), span(""), summary(types[1], growth)),
    body,
  );
}
