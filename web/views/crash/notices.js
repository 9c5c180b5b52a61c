/** What is wrong with many lines of a log at once: it is said once, with the next step. */
import { div, h, span } from "../../lib/dom.js";
import { kernelName } from "../../lib/files.js";
import { plural } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { getNearKernels, isOnlyModules, isUnread } from "../../lib/kernels.js";
import { scopeOf } from "../../lib/links.js";
import { button } from "../../widgets/controls.js";
import { fold } from "../../widgets/fold.js";

/** @typedef {import("./shapes.js").Result} Result */
/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */
/**
 * @typedef {object} Notice
 * @property {string} fact
 * @property {string} advice
 * @property {Result[]} results whose remarks it stands for
 * @property {import("../../lib/dom.js").Child} [ways]
 */
/**
 * @typedef {object} Setting
 * @property {Kernel[]} kernels
 * @property {import("../../lib/api.js").Query} scope that the reader has chosen
 * @property {(scope: import("../../lib/api.js").Query) => unknown} choose decodes with another
 * @property {AbortSignal} signal
 * @property {string[]} [cpus] that the log's reports tell of
 */

const KERNELS_OFFERED = 4;
const FEWEST_SHARING_A_REMARK = 3;
const MOST_REMARKS = 20;

/** @param {Result} result */
export const remarkOf = ({ error, warning }) => [error, warning].filter(Boolean).join("; ");

/**
 * Those of another CPU than the log's are of no use.
 * @param {Kernel[]} kernels
 * @param {Setting} setting
 */
const offers = (kernels, { choose, cpus = [] }) =>
  kernels
    .filter(({ arch }) => !cpus.length || cpus.includes(arch))
    .slice(0, KERNELS_OFFERED)
    .map((kernel) =>
      button([kernelName(kernel), isUnread(kernel) && span("dim", "fetches it")], () =>
        choose(scopeOf(kernel)),
      ),
    );

/** @param {Result[]} results */
const namesSought = (results) => [...new Set(results.map((each) => each.sought_file?.name))];

/**
 * @param {Result[]} results whose files, of this release, are not served
 * @param {string} release
 * @param {Setting} setting
 * @returns {Promise<Notice>}
 */
async function noticeOfAbsence(results, release, setting) {
  const names = namesSought(results);
  const lacksKernel = names.includes("vmlinux");
  const builds = setting.kernels.filter((each) => each.release === release);
  // Where the log gives a module's build id, no choice of kernel leads to another.
  const name = lacksKernel ? "vmlinux" : results.find((each) => !each.build_id)?.sought_file?.name;
  const near = name ? await getNearKernels(release, name, setting.signal) : [];
  const offered = lacksKernel ? near : near.filter((each) => each.release !== release);
  const ways = offers(offered, setting);
  const offer = ways.length ? " A near kernel gives lines that may be wrong:" : "";
  if (lacksKernel || !builds.length) {
    const subject = builds.every(isOnlyModules) ? "The kernel" : "The log's build of";
    const advice = `Give the server its debug package, or a repository that has it.${offer}`;
    return { fact: `${subject} ${release} is not served.`, advice, results, ways };
  }
  const [noun, verb] = names.length > 1 ? ["modules", "are"] : ["module", "is"];
  return {
    fact: `The ${noun} ${names.join(", ")} ${verb} not served for this kernel, ${release}.`,
    advice: `Give the server the debug package, or the .ko that was loaded, built with -g.${offer}`,
    results,
    ways,
  };
}

/**
 * @param {Result[]} results that seek files of this release
 * @param {string} release
 * @param {Setting} setting
 * @returns {Promise<Notice[]>}
 */
async function noticesOfRelease(results, release, setting) {
  const builds = setting.kernels.filter((each) => each.release === release && !isOnlyModules(each));
  const { absent = [], ambiguous = [] } = Object.fromEntries(
    groupBy(results, (each) => each.sought_file?.outcome),
  );
  const notices = absent.length ? [await noticeOfAbsence(absent, release, setting)] : [];
  if (ambiguous.length) {
    const canChoose = builds.length > 1 && !setting.scope.kernel;
    notices.push({
      fact: `Several builds of ${namesSought(ambiguous).join(", ")} fit this log of ${release}.`,
      advice: canChoose
        ? "Choose the kernel that printed it:"
        : "Each line shows what they would give.",
      results: ambiguous,
      ways: canChoose && offers(builds, setting),
    });
  }
  return notices;
}

/**
 * @param {import("./shapes.js").Answer} answer
 * @param {Setting} setting
 * @returns {Notice[]}
 */
function noticesOfOverride({ reports, results, release }, { scope, choose }) {
  if (!scope.kernel && !scope.release) return [];
  const chosenId = String(scope.kernel ?? "").toLowerCase();
  /** @param {import("./shapes.js").Report} report */
  const isOther = (report) =>
    (report.release && report.release !== release) ||
    (report.build_id && chosenId && !report.build_id.startsWith(chosenId));
  const logged = [...new Set(reports.filter(isOther).map((each) => each.release))];
  if (!logged.length) return [];
  const own = logged.map((each) => (each === release ? `another build of ${each}` : each));
  return [
    {
      fact: `This log is of ${own.join(" and ")}, but it is decoded with ${release}.`,
      advice: "Its lines may be wrong.",
      results: results.filter(
        (each) => each.frames && each.warning && isOther(reports[each.report]),
      ),
      ways: button("Use the log's own kernel", () => choose({})),
    },
  ];
}

/**
 * @param {import("./shapes.js").Answer} answer
 * @param {Setting} setting
 * @returns {Notice[]}
 */
function noticesOfNoRelease({ results, release }, setting) {
  const unsure = results.filter((each) =>
    each.sought_file ? !each.sought_file.release : !release && each.frames && each.warning,
  );
  if (!unsure.length) return [];
  const usable = setting.kernels.filter((each) => !isUnread(each));
  const isGuessed = unsure.some((each) => each.frames);
  return [
    {
      fact: "The log does not say which kernel printed it.",
      advice:
        (isGuessed ? "The only files that fit were used. " : "") +
        "Paste its “CPU:” or “Linux version” line too" +
        (setting.kernels.length ? ", or choose the kernel here or in the menu." : "."),
      results: unsure,
      ways: offers(
        usable.toSorted((a, b) => Number(isOnlyModules(a)) - Number(isOnlyModules(b))),
        setting,
      ),
    },
  ];
}

/**
 * @param {import("./shapes.js").Answer} answer
 * @param {Setting} setting
 */
export async function noticesOf(answer, setting) {
  setting = { ...setting, cpus: answer.reports.flatMap(({ arch }) => arch ?? []) };
  const sought = answer.results.filter((each) => each.sought_file?.release);
  const releases = [...groupBy(sought, (each) => String(each.sought_file?.release))];
  const notices = [
    ...noticesOfNoRelease(answer, setting),
    ...noticesOfOverride(answer, setting),
    ...(
      await Promise.all(releases.map(([name, some]) => noticesOfRelease(some, name, setting)))
    ).flat(),
  ];
  const covered = new Set(notices.flatMap(({ results }) => results));
  const rest = answer.results.filter((each) => each.frames && each.warning && !covered.has(each));
  for (const [remark, results] of groupBy(rest, remarkOf)) {
    if (results.length < FEWEST_SHARING_A_REMARK) continue;
    const advice = `${remark[0].toUpperCase()}${remark.slice(1)}.`;
    notices.push({ fact: `${plural(results.length, "line")} are in doubt.`, advice, results });
  }
  return notices;
}

/** @param {Notice} notice */
export function noticeNote({ fact, advice, results, ways }) {
  const remarks = [...new Set(results.map(remarkOf))];
  const items = () =>
    h(
      "ul",
      {},
      remarks.slice(0, MOST_REMARKS).map((text) => h("li", {}, text)),
    );
  return div(
    "note warn notice",
    h("p", {}, h("b", {}, fact), " ", advice),
    ways !== undefined && div("cluster", ways),
    ways !== undefined &&
      remarks.length > 0 &&
      fold("dim", `What the server says of ${plural(results.length, "line")}`, items),
  );
}
