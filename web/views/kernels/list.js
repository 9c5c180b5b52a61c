/** All kernels, in a group for each CPU and flavour. */
import { getList } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { count, plural, shortId } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { isOnlyModules, isUnread, seriesOf } from "../../lib/kernels.js";
import { kernelUrl } from "../../lib/links.js";
import { badge, button, choice, field } from "../../widgets/controls.js";
import { keepFresh, refill } from "../../widgets/live.js";
import { card } from "../../widgets/panels.js";
import { empty, warningNote } from "../../widgets/states.js";
import { contents, kernelLink, stateBadge, stateTally } from "./parts.js";

/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */

/** Of a group's kernels, and again of those that are more than listed. */
const NEWEST_SHOWN = 5;
const WITHOUT_VMLINUX = "Modules whose kernel is not served";

/** @type {[string, string][]} */
const STATES = [
  ["", "All"],
  ["read", "Read"],
  ["unread", "Not read"],
];

/**
 * @param {Kernel} kernel
 * @param {Record<string, string | undefined>} query
 */
function fits(kernel, { q = "", state }) {
  if (state && isUnread(kernel) !== (state === "unread")) return false;
  const text = `${kernel.release} ${kernel.arch} ${kernel.state}`.toLowerCase();
  const words = q.toLowerCase().split(/\s+/);
  // A few digits are in many build ids by chance.
  return words.every((w) => text.includes(w) || (w.length > 3 && kernel.build_id?.startsWith(w)));
}

/**
 * Those with a kernel that has been read come first.
 * @param {Kernel[]} kernels
 */
function groupsOf(kernels) {
  const groups = groupBy(kernels, (each) =>
    isOnlyModules(each) ? WITHOUT_VMLINUX : seriesOf(each),
  );
  /** @type {(name: string) => number} */
  const rank = (name) => (name === WITHOUT_VMLINUX ? 2 : Number(groups.get(name)?.every(isUnread)));
  return [...groups].sort(([a], [b]) => rank(a) - rank(b) || a.localeCompare(b));
}

/** @type {import("../../lib/router.js").View} */
export async function kernelsView(visit) {
  const { query, signal, memory } = visit;
  /** @type {() => Promise<{items: Kernel[], warning?: string}>} */
  const load = () => getList("/kernels", { sort: "newest" }, signal);
  let list = await load();
  /** @type {Set<string>} */
  const unfolded = (memory.unfolded ??= new Set());
  // A group that a fetch promotes must not move away under the pointer.
  const order = groupsOf(list.items).map(([name]) => name);
  const tally = h("span", { class: "dim tally", role: "status" });
  const body = div("stack");

  /** @type {Set<string>} releases whose fetch was asked for here: if still listed, it failed */
  const started = new Set();
  /** @param {Kernel} kernel */
  async function onFetch({ release }) {
    list = await load();
    started.add(release);
    draw();
  }
  /** @param {Kernel} kernel */
  const stateCell = (kernel) =>
    kernel.state === "listed" && started.has(kernel.release)
      ? link(kernelUrl(kernel), badge("failed", "bad"))
      : stateBadge(kernel);

  /** @param {Kernel} kernel */
  const row = (kernel) =>
    h(
      "li",
      {},
      span("", kernelLink(kernel, query.q), isOnlyModules(kernel) && span("dim", " ", kernel.arch)),
      span("mono dim optional", kernel.build_id && shortId(kernel.build_id)),
      span("", stateCell(kernel)),
      span(
        "number",
        contents(kernel, signal, () => onFetch(kernel)),
      ),
    );

  /** @param {[string, Kernel[]]} group */
  function groupCard([name, kernels]) {
    const used = kernels.filter((each) => each.state !== "listed" || started.has(each.release));
    const kept = new Set([...kernels.slice(0, NEWEST_SHOWN), ...used.slice(0, NEWEST_SHOWN)]);
    const brief = kernels.filter((each) => kept.has(each));
    const isWhole = unfolded.has(name);
    function toggle() {
      if (!unfolded.delete(name)) unfolded.add(name);
      draw();
    }
    const label = isWhole ? "Show fewer" : `Show all ${count(kernels.length)}`;
    const attributes = {
      class: "more",
      "aria-label": `All of ${name}`,
      "aria-expanded": `${isWhole}`,
    };
    return card(
      [name, name !== WITHOUT_VMLINUX && span("dim", stateTally(kernels))],
      h("ul", { class: "kernels" }, (isWhole ? kernels : brief).map(row)),
      brief.length < kernels.length && button(label, toggle, attributes),
    );
  }

  function draw() {
    const shown = list.items.filter((kernel) => fits(kernel, query));
    const [some, all] = [shown, list.items].map((k) => k.filter((x) => !isOnlyModules(x)).length);
    fill(tally, some < all && `${count(some)} of `, plural(all, "kernel"));
    const place = (/** @type {string} */ name) => order.indexOf(name) + 1 || order.push(name);
    const groups = groupsOf(shown).sort(([a], [b]) => place(a) - place(b));
    const absence = list.items.length
      ? empty("No kernel matches")
      : empty("No kernel is served yet", link("#/", "The home page says how to add some"));
    refill(body, [
      warningNote(list.warning),
      shown.length ? div("kernel-groups", groups.map(groupCard)) : absence,
    ]);
  }

  async function refresh() {
    const latest = await load();
    if (JSON.stringify(latest) === JSON.stringify(list)) return;
    list = latest;
    draw();
  }

  /** @param {import("../../lib/api.js").Query} changes */
  function change(changes) {
    visit.amend(changes);
    draw();
  }

  draw();
  const isBusy = () => list.items.some(({ state }) => state === "fetching");
  return {
    title: "Kernels",
    content: [
      h("h1", {}, "Kernels"),
      div(
        "cluster filters",
        field("Filter by release, CPU or build id", query.q, (q) => change({ q }), {
          "data-key": "f",
        }),
        choice("Kernels shown", STATES, query.state ?? "", (state) => change({ state })),
        tally,
      ),
      keepFresh(signal, isBusy, refresh),
      body,
    ],
  };
}
