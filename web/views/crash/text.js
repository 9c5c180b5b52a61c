/** A decoded log as plain text, with all that is in doubt. */
import { sourcePlace } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { causeOf, functionOf, tallyOf } from "./reports.js";

/**
 * @param {import("./shapes.js").Resolved} result
 * @param {string} lead
 */
const frameLines = ({ frames = [] }, lead) =>
  frames.map((frame) => {
    const place = frame.file ? ` at ${sourcePlace(frame.file, frame.line)}` : "";
    return `    ${lead}${functionOf(frame)}${place}${frame.inlined ? " (inlined)" : ""}`;
  });

/** @param {import("./shapes.js").Result} result */
const resultLines = (result) => [
  result.text,
  ...frameLines(result, ""),
  result.error && `    unresolved: ${result.error}`,
  result.warning && `    doubtful: ${result.warning}`,
  ...(result.candidates ?? []).flatMap((each, index) =>
    frameLines(each, `candidate ${index + 1}: `),
  ),
];

/**
 * @param {import("./shapes.js").Answer} answer
 * @param {string[]} notices
 */
export function asText({ reports, results, warning }, notices) {
  const byReport = groupBy(results, (result) => result.report);
  const sections = reports.map((report, index) => {
    const own = byReport.get(index) ?? [];
    return [
      report.message,
      own[0]?.log_line !== report.log_line && report.title,
      report.warning && `warning: ${report.warning}`,
      causeOf(report).join(""),
      ...own.flatMap(resultLines),
      report.panic !== report.title && report.panic,
    ];
  });
  const preface = [tallyOf(results), ...notices, warning && `warning: ${warning}`];
  return [preface, ...sections].map((lines) => `${lines.filter(Boolean).join("\n")}\n`).join("\n");
}
