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
import { splitAtDifference, STATUSES, statusBadge } from "./verdicts.js";

/** @typedef {import("../../lib/shapes.js").Type} Type */
/** @typedef {import("../../lib/shapes.js").Member} Member */
/** @typedef {Member | import("../../lib/shapes.js").Enumerator} Field */
/** @typedef {import("../../lib/shapes.js").Reason} Reason */
/**
 * @typedef {{
 *   name: string, status: string, differences: string[], from: object | null, to: object | null,
 * }} Change
 */

/**
 * Members under the names that the API's diff gives them.
 * @param {Member[]} members
 * @returns {[string, Field][]}
 */
const named = (members, prefix = "") =>
  members.flatMap((member) => {
    if (!member.name && member.members) return named(member.members, prefix);
    const name = prefix + (member.name ?? "(anonymous)");
    const inner = named(member.members ?? [], name + (member.dimensions ? "[0]." : "."));
    return [[name, member], ...inner];
  });

/**
 * Each under its name, a space, and how many before it have that name: those are paired in order.
 * @param {Type} type
 * @returns {Map<string, Field>}
 */
function fieldsOf({ members, enumerators }) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  /** @type {[string, Field][]} */
  const values = enumerators.map((each) => [each.name, each]);
  return new Map(
    [...named(members), ...values].map(([name, field]) => {
      const earlier = uses.get(name) ?? 0;
      uses.set(name, earlier + 1);
      return [`${name} ${earlier}`, field];
    }),
  );
}

/**
 * What a member and its entry in the diff have in common. The new side stands for both.
 * @param {string} name
 * @param {any} before
 * @param {any} after
 */
function changeKey(name, before, after) {
  const { offset, bit_offset } = after ?? before;
  return [name, Boolean(before), Boolean(after), offset, bit_offset].join();
}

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
 * @param {Reason | undefined} reason
 * @param {number} [growth]
 */
function summary(type, reason, growth) {
  const lost = type.holes.reduce((sum, hole) => sum + hole.size, type.padding);
  return h(
    "div",
    {},
    link(typeUrl(type.build_id, type, { id: type.id }), plural(type.size ?? 0, "byte")),
    growth ? h("b", {}, ` (${signed(growth)})`) : null,
    type.members.length > 0 &&
      span("dim", ` · ${plural(type.cache_lines, "cache line")} · ${lost} B unused`),
    type.kind === "typedef" && reason?.aspect !== "type" && [" · ", h("code", {}, type.type)],
  );
}

/**
 * The row for what has changed in the type itself, and not in a member.
 * @param {Reason} reason
 * @param {Type[]} types
 */
function reasonRow({ aspect, from, to }, types) {
  const spellings = splitAtDifference(String(from), String(to));
  const [before, after] = types.map(({ alignment, padding, size, members }, index) => {
    const [head, own, tail] = spellings[index];
    if (aspect === "type") return ["typedef ", head, span("differs", own), tail];
    const cause = aspect === "size" ? plural(size ?? 0, "byte") : `aligned to ${alignment}`;
    const effect = members.length > 0 && `, with ${plural(padding, "byte")} of padding`;
    return [span("differs", cause), effect];
  });
  const cell = (/** @type {import("../../lib/dom.js").Child} */ text) =>
    div("side whole", span("", text));
  return div("pair mono changed", cell(before), span("", statusBadge("changed")), cell(after));
}

/**
 * @param {import("../../lib/api.js").Query} question
 * @param {import("../../lib/router.js").Visit} visit
 */
export async function memberDiff(question, visit) {
  const diff = await get("/diff", question, visit.signal);
  const types = await Promise.all([getType(diff.from), getType(diff.to)]);
  const [before, after] = types.map(fieldsOf);
  /** @type {Change[]} */
  const entries = STATUSES.flatMap((status) =>
    diff[status].map((/** @type {object} */ entry) => ({ ...entry, status })),
  );
  const changes = new Map(entries.map((each) => [changeKey(each.name, each.from, each.to), each]));
  const keys = mergedNames(before, after);
  const extents = [...before.values(), ...after.values()].map((field) =>
    "literal" in field ? { offset: null, size: 0 } : field,
  );
  const radix = new Radix(visit, draw);
  const body = h("div");

  /** @param {string} key */
  function drawRow(key) {
    const name = key.slice(0, key.lastIndexOf(" "));
    const fields = [before.get(key), after.get(key)];
    const { status = "same", differences = [] } =
      changes.get(changeKey(name, fields[0], fields[1])) ?? {};
    const { show } = visit.query;
    if ((show && status === "same") || (show === "edits" && status === "moved")) return null;
    const [old, current] = fields.map((field, index) =>
      side(name, field, types[index].build_id, radix, differences),
    );
    if (differences.includes("size")) {
      current.lastElementChild?.append(innerComparison(fields[0], fields[1]) ?? "");
    }
    const verdict = span("", status !== "same" && statusBadge(status));
    return div(["pair mono", status], old, verdict, current);
  }
  function draw() {
    const reason = diff.reason && reasonRow(diff.reason, types);
    const rows = [reason, ...keys.map(drawRow)].filter(Boolean);
    radix.fitColumns(body, extents);
    fill(body, rows.length || !keys.length ? rows : empty("No member differs in that way"));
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
      radix.buttons,
      div("cluster tally", diff.identical ? badge("identical", "good") : tallies),
    ),
    warningNote(diff.warning),
    div(
      "pair summary",
      summary(types[0], diff.reason),
      span(""),
      summary(types[1], diff.reason, growth),
    ),
    body,
  );
}
