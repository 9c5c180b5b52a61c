/** The reports of a log, put in order for reading: what recurs is told once. */
import { count, plural } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";

/** @typedef {import("./shapes.js").Result} Result */
/** @typedef {import("./shapes.js").Report} Report */
/** @typedef {{result: Result, mark: string | null}} Row */
/** @typedef {{stacks: import("./shapes.js").Stack[], rows: Row[], state?: string}} Trace */
/**
 * @typedef {object} Incident
 * @property {Report} report
 * @property {number} index among the log's reports
 * @property {Result | undefined} pc or else the address that the report is about
 * @property {Trace[]} traces each with all the stacks that have it; the most telling first
 * @property {Result[]} mentions addresses that are in no stack, such as a link register
 * @property {Report[]} repeats later reports that are like it
 */

/** @type {Record<string, string>} */
const TASK_STATES = { D: "blocked", R: "running" };
const URGENCY = [undefined, "blocked", "running", "asleep"];

/** The function and offset as the log has them, or else the address. @param {Result} result */
export function labelOf({ text, symbol, demangled_symbol, address }) {
  const mentions = [...text.matchAll(/([\w.$]+)(\+0x[\da-f]+\/0x[\da-f]+)/gi)];
  // A line of 32-bit Arm has a callee and a caller.
  const [, name, offsets] = mentions.find((each) => each[1] === symbol) ?? mentions.at(-1) ?? [];
  return name ? (demangled_symbol ?? name) + offsets : (address ?? text);
}

/** @param {Result} result */
const keyOf = (result) => `${result.build_id} ${result.address} ${labelOf(result)}`;

/** The kernel's guesses differ between stacks that are the same. @param {Row[]} rows */
function keyOfRows(rows) {
  const sure = rows.filter(({ result }) => result.reliable);
  return (sure.length ? sure : rows).map(({ result }) => keyOf(result)).join();
}

/**
 * @param {Report} report
 * @param {Result[]} results
 * @param {Result | undefined} pc
 * @returns {Trace[]}
 */
function tracesOf({ stacks }, results, pc) {
  const owner = pc && stacks.find((stack) => stack.log_line >= pc.log_line);
  /** @type {Trace[]} */
  const traces = stacks.map((stack) => {
    const rows = stack.segments.flatMap(({ mark, results: indexes }) =>
      indexes.map((index) => ({ result: results[index], mark })),
    );
    if (pc && stack === owner) {
      // Some CPUs begin the trace with the pc.
      if (rows.length && keyOf(rows[0].result) === keyOf(pc)) rows.shift();
      return { stacks: [stack], rows: [{ result: pc, mark: stack.segments[0]?.mark }, ...rows] };
    }
    const letter = /state:(\w)/.exec(stack.title ?? "")?.[1];
    return { stacks: [stack], rows, state: letter && (TASK_STATES[letter] ?? "asleep") };
  });
  if (pc && !owner) traces.unshift({ stacks: [], rows: [{ result: pc, mark: null }] });
  // KASAN's "Allocated by" and "Freed by" stay apart.
  const alike = groupBy(
    traces.filter(({ rows }) => rows.length),
    ({ state, stacks: [stack], rows }) => `${state ?? stack?.title} ${keyOfRows(rows)}`,
  );
  /** @param {Trace} trace */
  const urgency = ({ rows, state }) => (rows[0].result === pc ? -1 : URGENCY.indexOf(state));
  return [...alike.values()]
    .map((group) => ({ ...group[0], stacks: group.flatMap((trace) => trace.stacks) }))
    .sort((a, b) => urgency(a) - urgency(b));
}

/**
 * The first fatal report leads, or else the first complaint. The others follow in the log's order.
 * @param {import("./shapes.js").Answer} answer
 * @returns {Incident[]}
 */
export function incidentsOf({ reports, results }) {
  const byReport = groupBy(results, (result) => result.report);
  const all = reports.map((report, index) => {
    const pc = report.pc_result === null ? undefined : results[report.pc_result];
    const traces = tracesOf(report, results, pc);
    const stacked = new Set(
      report.stacks.flatMap(({ segments }) =>
        segments.flatMap((s) => s.results.map((i) => results[i])),
      ),
    );
    // A title, and the summary after an oops, repeat the pc.
    const mentions = (byReport.get(index) ?? []).filter(
      (result) => !stacked.has(result) && !(pc && keyOf(result) === keyOf(pc)),
    );
    const named = mentions.find((result) => result.log_line === report.log_line);
    return { report, index, pc: pc ?? named, traces, mentions };
  });
  const alike = groupBy(all, ({ report: { kind, title, fatal, release }, traces, mentions }) => {
    const places = [...traces.map(({ rows }) => keyOfRows(rows)), ...mentions.map(keyOf)];
    return [fatal, release, places.length ? kind : title, ...places].join("\n");
  });
  const incidents = [...alike.values()].map(([first, ...rest]) => ({
    ...first,
    repeats: rest.map(({ report }) => report),
  }));
  const lead =
    incidents.find(({ report }) => report.fatal) ??
    incidents.find(({ report }) => !["sysrq", "trace"].includes(report.kind));
  return lead ? [lead, ...incidents.filter((each) => each !== lead)] : incidents;
}

/** @param {Result} result */
export const verdictOf = ({ frames, warning }) =>
  !frames ? "unresolved" : warning ? "doubtful" : "resolved";

/** Such as "9 of 12 lines resolved, 1 doubtful, 2 unresolved". @param {Result[]} results */
export function tallyOf(results) {
  const verdicts = groupBy(results, verdictOf);
  const failings = /** @type {const} */ (["doubtful", "unresolved"]).flatMap((verdict) => {
    const amount = verdicts.get(verdict)?.length;
    return amount ? `${count(amount)} ${verdict}` : [];
  });
  const resolved = count(verdicts.get("resolved")?.length ?? 0);
  return [`${resolved} of ${plural(results.length, "line")} resolved`, ...failings].join(", ");
}

/** @param {import("./shapes.js").Place} place */
export const taskOf = ({ comm, pid }) =>
  [comm, pid !== null && `(pid ${pid})`].filter(Boolean).join(" ");

/** @param {import("./shapes.js").SourceFrame} frame */
export const functionOf = (frame) => frame.demangled ?? frame.function ?? "?";

/** @type {Record<string, string>} */
const PARTICIPLES = { read: "read", write: "written", update: "modified" };

/**
 * Why it faulted, as words and code in turn; or nothing.
 * @param {Report} report
 */
export function causeOf({ explanation }) {
  const pointer = explanation?.variables[0];
  if (!explanation?.direction || !pointer) return [];
  const { access, candidates = [], direction } = explanation;
  const reached = (access ? [access] : candidates).flatMap((each) => [" or ", each]).slice(1);
  return [
    "",
    pointer.name,
    " was ",
    pointer.text,
    ", and ",
    ...reached,
    ` was ${PARTICIPLES[direction]}.`,
  ];
}
