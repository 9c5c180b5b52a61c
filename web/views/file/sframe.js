/** A file's SFrame data: how much it covers, its functions, and the rows of one of them. */
import { get, getAll, path } from "../../lib/api.js";
import { div, fill, h, isModified, marked, span } from "../../lib/dom.js";
import { bytes, count, hex, placeOf, placeOrder, plural } from "../../lib/format.js";
import { badge } from "../../widgets/controls.js";
import { longList, numberColumn } from "../../widgets/long-list.js";
import { card, figure, meter, table } from "../../widgets/panels.js";
import { deferred } from "../../widgets/states.js";
import { fileTab } from "./frame.js";
import { stackChart } from "./stack-chart.js";

/** @typedef {import("../../lib/shapes.js").SframeFunction} SframeFunction */
/** @typedef {import("../../lib/shapes.js").Code} Code */

/** @param {SframeFunction} entry */
const frameOf = (entry) => `${entry.frame_size_exact ? "" : "≥ "}${count(entry.frame_size)}`;

/** @param {SframeFunction} entry */
function details(entry) {
  const rows = (entry.rows ?? []).map(({ offset, cfa, fp, ra, ra_signed, outermost }) => [
    h("code", {}, `+${hex(offset)}`),
    h("code", {}, cfa?.text ?? span("dim", "no caller")),
    h("code", {}, fp?.text ?? span("dim", "unchanged")),
    h("code", {}, ra?.text ?? span("dim", outermost ? "none" : "link register")),
    ra_signed && badge("signed"),
  ]);
  return card(
    [
      h("code", {}, entry.name ?? placeOf(entry)),
      span("dim", `${plural(entry.size, "byte")} at ${placeOf(entry)}`),
      entry.repeat_size && badge(`repeats every ${entry.repeat_size} bytes`),
      entry.signal_frame && badge("signal frame"),
    ],
    stackChart(entry),
    table(["From", "CFA", "Frame pointer", "Return address", ""], rows),
  );
}

/** @param {{uncovered: Code[], uncovered_count: number}} coverage */
function gaps({ uncovered, uncovered_count }) {
  const rows = uncovered.map((code) => [
    span("mono wrap", code.name),
    span("mono dim", placeOf(code)),
    count(code.size),
  ]);
  const part = uncovered_count > rows.length && span("dim", `the first ${rows.length}`);
  return card(["Not covered", part], table(["Function", "Place", ">Bytes"], rows));
}

export const sframeView = fileTab("sframe", async (file, visit) => {
  const route = path`/buildid/${file.build_id}/sframe`;
  /** @type {[any, SframeFunction[]]} */
  const [summary, items] = await Promise.all([
    get(route, {}, visit.signal),
    getAll(`${route}/functions`, {}, visit.signal),
  ]);
  const { coverage } = summary;
  /** @type {number | string | undefined} */
  let chosen = visit.query.function ?? summary.largest_frames[0]?.index;

  const panel = div("scroll-target");
  function showChosen() {
    const answer = get(`${route}/functions`, { index: chosen, rows: 1 }, visit.signal);
    fill(panel, deferred(answer.then((page) => page.items.map(details))));
  }
  /**
   * @param {SframeFunction} entry
   * @param {string} filter
   */
  function chooser({ index, name }, filter) {
    const onclick = (/** @type {MouseEvent} */ event) => {
      if (isModified(event) || event.shiftKey) return;
      event.preventDefault();
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      anchor.ariaCurrent = "true";
      chosen = index;
      visit.amend({ function: index });
      showChosen();
      panel.scrollIntoView({ block: "nearest" });
    };
    const href = visit.urlWith({ function: index });
    const anchor = h("a", { href, onclick }, marked(name ?? "(no symbol)", filter));
    if (index === Number(chosen)) anchor.ariaCurrent = "true";
    return anchor;
  }
  if (chosen !== undefined) showChosen();

  /** @type {HTMLElement} */
  const list = longList(visit, {
    noun: "functions",
    items,
    text: ({ name }) => name ?? "",
    order: "-frame",
    columns: [
      { title: "Function", width: "minmax(0, 3fr)", cell: chooser, key: (e) => e.name ?? "" },
      {
        title: "Place",
        width: "minmax(0, 2fr)",
        cell: (entry) => span("dim", placeOf(entry)),
        key: placeOrder,
        optional: true,
      },
      numberColumn("Bytes", "size"),
      numberColumn("Rows", "row_count", { width: "48px", optional: true }),
      numberColumn("Frame", "frame_size", { cell: frameOf }),
    ],
  });
  const share = [`${(coverage.share * 100).toFixed(1)}%`, meter(coverage.share)];
  const uncovered = coverage.uncovered_count;
  return [
    div(
      "figures",
      figure(share, `of ${bytes(coverage.code_bytes)} of code covered`),
      figure(count(summary.function_count), `functions covered, ${count(uncovered)} not`),
      figure(count(summary.row_count), `rows in ${bytes(summary.size)}`),
      figure(`Version ${summary.version}`, [summary.abi, ...summary.flags].join(", ")),
    ),
    div("halves", list, div("stack", panel, uncovered > 0 && gaps(coverage))),
  ];
});
