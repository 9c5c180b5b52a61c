/** A row for each CPU and flavour, and in it a span for each shape. */
import { div, h, isModified, span } from "../../lib/dom.js";
import { count, plural } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { seriesOf } from "../../lib/kernels.js";
import { STATUSES } from "../compare/verdicts.js";
import { aspectsOf, gistOf, rangeOf } from "./phrases.js";

/** @typedef {import("./shapes.js").Span} Span */

const FIRST_HUE = 262;
/** However many such steps are taken, no hue comes twice and neighbours are far apart. */
const GOLDEN_ANGLE = 137.5;

/** Spans that agree in this have one colour, in every row. @param {Span} shape */
const valueOf = (shape) => `${gistOf(shape)} ${shape.signature ?? shape.type}`;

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
  const values = [...new Set(spans.filter(({ present }) => present).map(valueOf))];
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
        "--kernels": shape.releases.length,
        "--hue": FIRST_HUE - GOLDEN_ANGLE * values.indexOf(valueOf(shape)),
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
  const rows = div(
    "timeline",
    [...groupBy(spans, seriesOf).values()].map((series) => {
      const [{ arch, flavour }] = series;
      const kernels = series.reduce((sum, shape) => sum + shape.releases.length, 0);
      return h(
        "div",
        { class: "series", role: "group", "aria-label": seriesOf(series[0]) },
        div(
          "",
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
  return rows;
}
