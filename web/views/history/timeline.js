/** A row for each CPU and flavour, and in it a span for each shape, on one axis of versions. */
import { div, h, isModified, span } from "../../lib/dom.js";
import { count, plural } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { seriesOf } from "../../lib/kernels.js";
import { STATUSES } from "../compare/verdicts.js";
import { aspectsOf, gistOf, rangeOf } from "./phrases.js";

/** @typedef {import("./shapes.js").Span} Span */

const SCROLL_MARGIN_PX = 60;
const FIRST_HUE = 262;
/** However many such steps are taken, no hue comes twice and neighbours are far apart. */
const GOLDEN_ANGLE = 137.5;

/**
 * Spans that show the same have one hue, in every row. Neighbours never do, as they always differ.
 * @param {Span[]} spans
 */
function huesOf(spans) {
  /** @type {string[]} */
  const keys = [];
  for (const shape of spans) {
    const value = `${gistOf(shape)} ${shape.signature ?? shape.type}`;
    keys.push(shape.changes && keys.at(-1) === value ? `${value}, again` : value);
  }
  const distinct = [...new Set(keys)];
  return keys.map((key) => FIRST_HUE - GOLDEN_ANGLE * distinct.indexOf(key));
}

/**
 * The lines of the grid between which each span lies. The grid has a line only where some span
 * starts or ends, so the axis gives the order of versions and no scale.
 * @param {Span[]} spans
 */
function columnsOf(spans) {
  /** @type {number[][]} */
  const bounds = [];
  for (const { version_ranks: ranks, changes } of spans) {
    // Two builds of one version may differ.
    const start = Math.max(ranks[0], changes ? bounds[bounds.length - 1][1] : 0);
    bounds.push([start, Math.max(start, ranks[ranks.length - 1]) + 1]);
  }
  const lines = [...new Set(bounds.flat())].sort((a, b) => a - b);
  return {
    amount: lines.length - 1,
    places: bounds.map((pair) => pair.map((bound) => lines.indexOf(bound) + 1).join(" / ")),
  };
}

/** Its row names the flavour already. @param {Span} shape */
function versionsOf({ releases, flavour }) {
  const bare = (/** @type {string} */ release) =>
    release.endsWith(`-${flavour}`) ? release.slice(0, -`-${flavour}`.length) : release;
  return rangeOf({ releases: releases.map(bare) }).replace(" to ", " – ");
}

/** @param {Span} shape */
function changeOf({ changes, present, releases }) {
  if (!changes) return plural(releases.length, "kernel");
  if (changes.differences.includes("present")) return present ? "added" : "removed";
  const members = STATUSES.filter((status) => changes[status].length);
  return changes.differences.includes("members")
    ? members.map((status) => `${count(changes[status].length)} ${status}`).join(", ")
    : `${aspectsOf(changes.differences).join(", ")} changed`;
}

/**
 * @param {Span[]} spans
 * @param {Span} first the one that is chosen at the start
 * @param {(shape: Span) => void} onChoice
 */
export function timeline(spans, first, onChoice) {
  const [hues, columns] = [huesOf(spans), columnsOf(spans)];
  /** @param {Span} shape */
  function control(shape) {
    function onclick() {
      rows.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
      element.ariaPressed = "true";
      onChoice(shape);
    }
    const kernels = plural(shape.releases.length, "kernel");
    const element = h(
      "button",
      {
        type: "button",
        class: ["shape", !shape.present && "absent"],
        "--place": columns.places[spans.indexOf(shape)],
        "--hue": hues[spans.indexOf(shape)],
        "aria-pressed": String(shape === first),
        title: `${rangeOf(shape)}: ${kernels}`,
        onclick,
      },
      span("mono", versionsOf(shape)),
      h("b", {}, gistOf(shape)),
      span("dim", changeOf(shape)),
    );
    return element;
  }
  const rows = h(
    "div",
    { class: "timeline", "--columns": columns.amount },
    [...groupBy(spans, seriesOf).values()].map((series) => {
      const [{ arch, flavour }] = series;
      const kernels = series.reduce((sum, shape) => sum + shape.releases.length, 0);
      return h(
        "div",
        { class: "series", role: "group", "aria-label": seriesOf(series[0]) },
        div(
          "series-name",
          h("b", {}, flavour ?? arch),
          div("dim", flavour && `${arch} · `, plural(kernels, "kernel")),
        ),
        div("shapes", series.map(control)),
      );
    }),
  );
  rows.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const { previousElementSibling, nextElementSibling } = /** @type {Element} */ (target);
    const next = { ArrowLeft: previousElementSibling, ArrowRight: nextElementSibling }[key];
    if (!(next instanceof HTMLElement) || isModified(event)) return;
    next.focus();
    next.click();
  });
  // A long history is wider than the page.
  const observer = new ResizeObserver(() => {
    const chosen = rows.querySelector("[aria-pressed=true]");
    if (!rows.isConnected || !chosen) return;
    observer.disconnect();
    const [inner, outer] = [chosen, rows].map((element) => element.getBoundingClientRect());
    rows.scrollLeft = inner.right - outer.right + SCROLL_MARGIN_PX;
  });
  observer.observe(rows);
  return rows;
}
