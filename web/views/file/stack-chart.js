/** How much stack a function uses along its code. */
import { div, h, span } from "../../lib/dom.js";
import { count, hex } from "../../lib/format.js";

/** @param {import("../../lib/shapes.js").SframeFunction} entry */
export function stackChart(entry) {
  const rows = entry.rows ?? [];
  const length = entry.repeat_size || entry.size || 1;
  const known = rows.map(({ cfa }) => (cfa?.base === "sp" && !cfa.indirect ? cfa.offset : null));
  // On s390x the CFA lies above the caller's SP by a fixed amount, which frame_size leaves out.
  const bias = known.reduce((/** @type {number} */ most, at) => Math.max(most, at ?? 0), 0) -
    entry.frame_size;
  let depth = 0;
  const steps = rows.map((row, index) => {
    const distance = known[index];
    if (distance !== null) depth = Math.max(0, distance - bias);
    const end = rows[index + 1]?.offset ?? length;
    return h("div", {
      class: ["step", distance === null && "unknown"],
      title: `+${hex(row.offset)}: ${distance === null ? "at least " : ""}${depth} bytes`,
      "--start": row.offset / length,
      "--width": Math.max(0, end - row.offset) / length,
      "--height": depth / (entry.frame_size || 1),
    });
  });
  const label = `Stack depth along the function, up to ${entry.frame_size} bytes`;
  return h(
    "figure",
    { class: "stack-chart", role: "img", "aria-label": label },
    div("y-axis", span("", `${count(entry.frame_size)} B`), span("", "0")),
    div("steps", steps),
    div(
      "x-axis",
      span("", "+0x0"),
      span("", known.includes(null) ? "stack in use; hatched: at least" : "stack in use"),
      span("", `+${hex(length)}`),
    ),
  );
}
