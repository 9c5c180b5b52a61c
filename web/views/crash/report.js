/** One report of a log, folded under its title. */
import { div, h, span } from "../../lib/dom.js";
import { count, plural } from "../../lib/format.js";
import { badge } from "../../widgets/controls.js";
import { fold, inSteps } from "../../widgets/fold.js";
import { isSourceServed, sourceLink } from "../../widgets/source-link.js";
import { getSource, sourceListing, unservedSource } from "../../widgets/source.js";
import { deferred, warningNote } from "../../widgets/states.js";
import { codeListing, registerGrid, variableTable } from "./machine.js";
import { causeOf, functionOf, taskOf } from "./reports.js";
import { traceLine, traceLists, verdictBadge } from "./trace.js";

/** @typedef {import("./reports.js").Incident} Incident */
/** @typedef {import("./trace.js").Covered} Covered */
/** @typedef {import("../../lib/dom.js").Child} Child */

const LINES_AROUND = 4;
const MENTIONS_AT_ONCE = 100;
const REPEATS_NAMED = 20;

/** @type {(title: Child, ...content: Child[]) => HTMLElement} */
const part = (title, ...content) => h("section", { class: "part" }, h("h3", {}, title), content);

/**
 * @param {string} buildId
 * @param {string} file
 * @param {number} line
 * @param {AbortSignal} signal
 */
async function excerpt(buildId, file, line, signal) {
  if (!(await isSourceServed(buildId, file))) return unservedSource();
  const lines = await getSource(buildId, file, signal);
  if (line > lines.length)
    return div("padded dim", "The served file is shorter: is it another version?");
  return sourceListing(lines, line, line - LINES_AROUND, line + LINES_AROUND);
}

/**
 * The innermost line; and if that is in a header, the line that it was inlined into.
 * @param {import("./shapes.js").Result | undefined} result
 * @param {AbortSignal} signal
 */
function sourceParts(result, signal) {
  const { build_id, frames = [] } = result ?? {};
  if (!result || !build_id) return [];
  const caller = frames.find(({ file }) => file && !file.endsWith(".h"));
  return [...new Set([frames[0], caller])].flatMap((frame, index) => {
    if (!frame?.file || !frame.line) return [];
    const { file, line } = frame;
    const title = [index ? "Inlined into" : "In", h("code", {}, functionOf(frame))];
    return part(
      [title, sourceLink(build_id, file, line), verdictBadge(result)],
      deferred(() => excerpt(build_id, file, line, signal), "Reading the source…"),
    );
  });
}

/** @param {Incident} incident */
function preamble({ report, pc, repeats }) {
  const { title, message, panic, warning, explanation } = report;
  const cause = causeOf(report).map((text, index) => (index % 2 ? h("code", {}, text) : text));
  const lines = repeats.slice(0, REPEATS_NAMED).map((each) => count(each.log_line));
  if (lines.length < repeats.length) lines.push("…");
  const content = [
    cause.length > 0 && h("p", { class: "cause" }, cause),
    message && h("p", { class: "mono" }, message),
    panic && panic !== title && h("p", {}, span("dim", "Then: "), h("code", {}, panic)),
    pc?.frames &&
      !pc.warning &&
      explanation?.note &&
      h("p", { class: "dim" }, `Not explained: ${explanation.note}`),
    lines.length > 0 && h("p", { class: "dim" }, `Again at log line ${lines.join("; ")}`),
  ].filter(Boolean);
  return [warningNote(warning), content.length > 0 && div("preamble", content)];
}

/**
 * @param {Incident} incident
 * @param {Covered} covered
 * @param {AbortSignal} signal
 */
function body(incident, covered, signal) {
  const { report, pc, traces, mentions } = incident;
  const variables = report.explanation?.variables ?? [];
  const stacks = traces.reduce((sum, trace) => sum + trace.stacks.length, 0);
  const columns = [
    [
      ...sourceParts(pc, signal),
      variables.length > 0 && part("Variables", variableTable(variables)),
    ],
    [Boolean(report.code?.length) && part("Code", codeListing(report))],
  ].filter((column) => column.some(Boolean));
  const hasRegisters = Object.keys(report.registers).length > 0;
  return [
    preamble(incident),
    columns.length > 0 &&
      div(
        "columns",
        columns.map((column) => div("", column)),
      ),
    traces.length > 0 &&
      part(
        [stacks > 1 ? plural(stacks, "stack") : "Stack", span("dim", "innermost first")],
        traceLists(traces, covered),
      ),
    mentions.length > 0 &&
      part(
        traces.length ? "Other addresses" : "Addresses",
        // Only its line says what such an address is: a link register, or where a lock was taken.
        h(
          "ol",
          { class: "trace" },
          inSteps(mentions, MENTIONS_AT_ONCE, (each) => traceLine(each, covered, each.text)),
        ),
      ),
    hasRegisters && part("Registers", registerGrid(report)),
    !traces.length && !mentions.length && div("padded dim", "The log has no trace for it."),
  ];
}

/**
 * @param {Incident} incident
 * @param {Covered} covered
 * @param {boolean} isOpen
 * @param {AbortSignal} signal
 */
export function reportCard(incident, covered, isOpen, signal) {
  const { report, repeats } = incident;
  const { kind, fatal, title, cpu, release, log_line } = report;
  const about = [
    taskOf(report),
    cpu !== null && `CPU ${cpu}`,
    release,
    `log line ${count(log_line)}`,
  ];
  const isComplaint = !["sysrq", "trace"].includes(kind);
  const summary = [
    badge(
      fatal && kind !== "panic" ? `fatal ${kind}` : kind.replaceAll("_", " "),
      fatal ? "bad" : isComplaint && "warn",
    ),
    div(
      "",
      h("h2", { class: "mono" }, title ?? "A trace with no heading"),
      div("dim", about.filter(Boolean).join(" · ")),
    ),
    repeats.length > 0 && badge(`${count(repeats.length + 1)} times`),
  ];
  return fold(
    ["card report", fatal && "fatal"],
    summary,
    () => body(incident, covered, signal),
    isOpen,
  );
}
