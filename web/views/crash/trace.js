/** Call traces, with the source lines of each address. */
import { div, fill, h, link, span } from "../../lib/dom.js";
import { count, plural, shortPath, sourcePlace } from "../../lib/format.js";
import { definitionUrl, fileUrl } from "../../lib/links.js";
import { badge, button } from "../../widgets/controls.js";
import { fold, inSteps } from "../../widgets/fold.js";
import { sourceLink } from "../../widgets/source-link.js";
import { remarkOf } from "./notices.js";
import { functionOf, labelOf, taskOf, verdictOf } from "./reports.js";

/** @typedef {import("./shapes.js").Result} Result */
/** @typedef {import("./reports.js").Trace} Trace */
/** @typedef {Set<Result>} Covered those whose remark a notice stands for */

const TRACES_AT_ONCE = 40;
const TASKS_NAMED = 2;

/** These say that a task sleeps, and not why. */
const SCHEDULER =
  /schedule|__switch_to|wait_for_co|mutex_lock|msleep|rwsem_down_|show_stack|sched_show_task/;

/**
 * The frame's line tells which function of that name it is.
 * @param {string} buildId
 * @param {import("./shapes.js").SourceFrame} frame
 */
function functionLink(buildId, frame) {
  const { function: name, demangled, file, line } = frame;
  if (!name || demangled) return functionOf(frame);
  const which = { file: file && shortPath(file), line };
  return link(definitionUrl(buildId, "functions", name, which), name);
}

/** @param {import("./shapes.js").Resolved} result */
function frames({ build_id, frames: chain = [] }) {
  if (!build_id) return null;
  return chain.map((frame) =>
    div(
      ["frame", frame.inlined && "inlined"],
      span("mono", functionLink(build_id, frame), frame.inlined && [" ", badge("inlined")]),
      sourceLink(build_id, frame.file, frame.line),
    ),
  );
}

/** @param {Result} result */
export const verdictBadge = (result) =>
  verdictOf(result) !== "resolved" &&
  h("span", { class: "badge warn", title: remarkOf(result) }, verdictOf(result));

/**
 * @param {Result} result
 * @param {Covered} covered
 * @param {string} [label]
 * @param {boolean} [isInterrupted]
 */
export function traceLine(result, covered, label = labelOf(result), isInterrupted = false) {
  const { text, build_id, reliable, candidates = [], sought_file } = result;
  const module = result.module ?? sought_file?.name;
  return h(
    "li",
    { class: !reliable && "guess" },
    div(
      "cluster",
      h("code", { title: text }, label),
      module &&
        module !== "vmlinux" &&
        (build_id && !sought_file
          ? link(fileUrl(build_id), badge(module, "accent"))
          : badge(module)),
      !reliable && badge("? guess"),
      isInterrupted && badge("interrupted"),
      verdictBadge(result),
    ),
    h(
      "div",
      {},
      frames(result),
      remarkOf(result) && !covered.has(result) ? div("remark", remarkOf(result)) : null,
      candidates.map((candidate) => div("candidate", frames(candidate))),
    ),
  );
}

/**
 * The kernel's guesses are shown on request, unless there is little else.
 * @param {Trace} trace
 * @param {Covered} covered
 */
function traceList({ rows }, covered) {
  const sure = rows.filter(({ result }) => result.reliable);
  const list = h("ol", { class: "trace" });
  const hasMarks = new Set(rows.map(({ mark }) => mark)).size > 1;
  /** @param {typeof rows} shown */
  const draw = (shown) =>
    fill(
      list,
      shown.map(({ result, mark }, index) => [
        hasMarks &&
          mark &&
          mark !== shown[index - 1]?.mark &&
          h("li", { class: "mark" }, `${mark} stack`),
        traceLine(
          result,
          covered,
          undefined,
          index > 0 && result.reliable && !result.return_address,
        ),
      ]),
    );
  const guesses = sure.length > 1 ? rows.length - sure.length : 0;
  draw(guesses ? sure : rows);
  if (!guesses) return list;
  const lines = `${plural(guesses, "line")} that the kernel marked “?”`;
  let isWhole = false;
  const toggle = button(
    `Show ${lines}`,
    () => {
      isWhole = !isWhole;
      draw(isWhole ? rows : sure);
      fill(toggle, `${isWhole ? "Hide" : "Show"} ${lines}`);
    },
    { class: "more" },
  );
  return [list, toggle];
}

/** @param {Trace} trace */
function titleOf({ stacks, state }) {
  const [first] = stacks;
  if (first?.title && !state && !/call trace/i.test(first.title)) return first.title;
  const tasks = stacks.slice(0, TASKS_NAMED).map(taskOf).filter(Boolean).join(", ");
  const more = stacks.length > TASKS_NAMED ? ` and ${count(stacks.length - TASKS_NAMED)} more` : "";
  const cpu = stacks.length === 1 && !state && first.cpu !== null ? ` on CPU ${first.cpu}` : "";
  return (tasks || "Stack") + more + cpu;
}

/** Where the task is, past the scheduler. @param {Trace} trace */
function gistOf({ rows }) {
  const results = rows.map(({ result }) => result);
  const result =
    results.find((each) => each.reliable && !SCHEDULER.test(labelOf(each))) ?? results[0];
  const frame = result.frames?.at(-1);
  return span(
    "mono dim",
    frame ? functionOf(frame) : labelOf(result),
    frame?.file && span("optional", " · ", sourcePlace(frame.file, frame.line)),
    verdictOf(result) === "doubtful" && [" ", verdictBadge(result)],
  );
}

/**
 * @param {Trace[]} traces
 * @param {Covered} covered
 */
export function traceLists(traces, covered) {
  if (traces.length === 1 && traces[0].stacks.length < 2) return traceList(traces[0], covered);
  /** @param {Trace} trace */
  function folded(trace) {
    const { state, stacks } = trace;
    const summary = [
      span("", titleOf(trace), " ", state && badge(state, state === "blocked" && "warn")),
      gistOf(trace),
    ];
    const tasks = stacks.length > TASKS_NAMED && div("remark tasks", stacks.map(taskOf).join(", "));
    const isOpen = !state && traces.indexOf(trace) < 3;
    return fold("task", summary, () => [tasks, traceList(trace, covered)], isOpen);
  }
  return inSteps(traces, TRACES_AT_ONCE, folded);
}
