/** A pasted kernel log, as reports with the source lines of their traces. */
import { post } from "../../lib/api.js";
import { div, fill, h, span } from "../../lib/dom.js";
import { bytes, plural } from "../../lib/format.js";
import { getKernels, isUnread } from "../../lib/kernels.js";
import { crashUrl } from "../../lib/links.js";
import { button } from "../../widgets/controls.js";
import { inSteps } from "../../widgets/fold.js";
import { kernelMenu } from "../../widgets/kernel-menu.js";
import { keepFresh } from "../../widgets/live.js";
import { meter } from "../../widgets/panels.js";
import { deferred, empty, warningNote } from "../../widgets/states.js";
import { notifying } from "../../widgets/toast.js";
import { copyButton } from "../../widgets/transfer.js";
import { fetchedShare } from "../kernels/parts.js";
import { logOf, queryFor, sharingAdvice } from "./address.js";
import { noticeNote, noticesOf } from "./notices.js";
import { reportCard } from "./report.js";
import { incidentsOf, tallyOf } from "./reports.js";
import { asText } from "./text.js";

/** @typedef {import("../../lib/router.js").Visit} Visit */
/** @typedef {import("../../lib/api.js").Query} Query */
/** @typedef {import("./notices.js").Setting} Setting */

const EXAMPLE = `Paste an oops, a warning or a whole dmesg here:

[   12.345678] CPU: 1 PID: 812 Comm: cat Not tainted 6.1.0-50-amd64 #1
[   12.345679] Call Trace:
[   12.345680]  vfs_read+0x201/0x310
[   12.345681]  ksys_read+0x6b/0xf0`;

const REPORTS_AT_ONCE = 30;
/** Arrow keys choose each kernel that they pass, and decoding with a listed one fetches it. */
const MENU_SETTLES_MS = 400;
const NO_SCOPE = { kernel: null, release: null, arch: null };

/**
 * The leading report is open, unless the address says which are.
 * @param {import("./shapes.js").Answer} answer
 * @param {import("./trace.js").Covered} covered
 * @param {Visit} visit
 */
function reportCards(answer, covered, visit) {
  const incidents = incidentsOf(answer);
  const usual = String(incidents[0].index);
  const open = new Set((visit.query.open ?? usual).split(",").filter((index) => index !== "none"));
  return inSteps(incidents, REPORTS_AT_ONCE, (incident) => {
    const index = String(incident.index);
    const details = reportCard(incident, covered, open.has(index), visit.signal);
    details.addEventListener("toggle", () => {
      if (details.open) open.add(index);
      else open.delete(index);
      const list = [...open].join() || "none";
      visit.amend({ open: list === usual ? null : list });
    });
    return details;
  });
}

/**
 * @param {string} log
 * @param {Setting} setting
 * @param {Visit} visit
 */
async function decode(log, setting, visit) {
  /** @type {import("./shapes.js").Answer} */
  const answer = await post("/oops", { ...setting.scope, explain: 1 }, log, setting.signal);
  const { reports, results, warning } = answer;
  if (!reports.length) {
    return empty(
      "There is no trace in this text",
      h("p", {}, "A trace has lines such as ", h("code", {}, "vfs_read+0x201/0x310"), "."),
      warning && h("p", {}, `The server says: ${warning}`),
    );
  }
  const notices = await noticesOf(answer, setting);
  const covered = new Set(notices.flatMap((notice) => notice.results));
  const text = () => asText(answer, notices.map(({ fact }) => fact));
  return div(
    "stack",
    div(
      "cluster spread outcome",
      span("", h("b", {}, plural(reports.length, "report")), span("dim", " · ", tallyOf(results))),
      copyButton("Copy as text", text),
    ),
    warningNote(warning),
    notices.map(noticeNote),
    reportCards(answer, covered, visit),
  );
}

/**
 * What is shown meanwhile. The server may first have to fetch the log's kernel.
 * @param {Setting} setting
 */
function decoding({ kernels, signal }) {
  const status = div("progress", "Decoding…");
  async function refresh() {
    if (!status.isConnected) return;
    const fetches = (await getKernels(signal)).flatMap((kernel) =>
      kernel.progress
        ? [
            span("", `Fetching ${kernel.release}, ${bytes(kernel.progress.total)}`),
            meter(fetchedShare(kernel)),
          ]
        : [],
    );
    fill(status, fetches.length ? fetches : "Decoding…");
  }
  if (kernels.some(isUnread)) keepFresh(signal, () => true, refresh);
  return status;
}

/** @type {import("../../lib/router.js").View} */
export async function crashView(visit) {
  const [kernels, text] = await Promise.all([getKernels(visit.signal), logOf(visit.query)]);
  const { kernel, release, arch } = visit.query;
  /** @type {Query} for what is in the text area */
  let scope = { kernel, release, arch };
  const [menu, outcome, sharing] = [span("menu"), h("div"), span("dim sharing")];
  const area = h("textarea", {
    class: "mono",
    "aria-label": "Kernel log",
    placeholder: EXAMPLE,
    rows: text ? 3 : 18,
    wrap: "off",
    spellcheck: "false",
  });
  area.value = text ?? "";
  // A text area changes line ends.
  const shownLog = area.value;

  let superseded = new AbortController();
  function showOutcome() {
    superseded.abort();
    superseded = new AbortController();
    const signal = AbortSignal.any([visit.signal, superseded.signal]);
    const setting = { kernels, scope, choose, signal };
    fill(outcome, deferred(() => decode(shownLog, setting, visit), decoding(setting)));
    fill(sharing, sharingAdvice(visit.query));
  }

  async function submit() {
    if (!area.value.trim()) return area.focus();
    if (area.value === shownLog) {
      visit.amend({ ...NO_SCOPE, ...scope });
      return showOutcome();
    }
    const url = crashUrl({ ...scope, ...(await queryFor(area.value)) });
    if (!visit.signal.aborted) location.assign(url);
  }

  let pending = 0;
  /** @param {Query} chosen */
  function onMenu(chosen) {
    scope = chosen;
    isChosenForShownLog = area.value === shownLog;
    clearTimeout(pending);
    const decodeAgain = () => !visit.signal.aborted && area.value.trim() && notifying(submit);
    pending = setTimeout(decodeAgain, MENU_SETTLES_MS);
  }
  const drawMenu = () =>
    fill(menu, kernelMenu("The kernel that the log names", kernels, scope, onMenu));

  /** @param {Query} chosen */
  function choose(chosen) {
    scope = chosen;
    isChosenForShownLog = area.value === shownLog;
    drawMenu();
    return submit();
  }

  // A kernel that was chosen for one log says nothing of the next.
  let isChosenForShownLog = true;
  area.addEventListener("input", () => {
    if (!shownLog || !isChosenForShownLog) return;
    isChosenForShownLog = false;
    scope = {};
    drawMenu();
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) notifying(submit);
  });
  drawMenu();
  if (text) showOutcome();
  return {
    title: "Decode a crash",
    focus: text ? null : area,
    content: [
      h("h1", {}, "Decode a crash"),
      text === null &&
        div("note warn", "The log of this link was too long to be put in it. Paste it here."),
      area,
      div(
        "cluster",
        button("Decode", submit, { class: "button primary", title: "Ctrl+Enter" }),
        menu,
        sharing,
      ),
      outcome,
    ],
  };
}
