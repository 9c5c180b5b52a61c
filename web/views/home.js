/** What the server has, what it is doing and how to use it. */
import { get, serverAddress, serverUrl, token } from "../lib/api.js";
import { div, fill, h, link, span } from "../lib/dom.js";
import { buildOf, nameOf } from "../lib/files.js";
import { bytes, count, plural, shortId } from "../lib/format.js";
import { getKernels, isOnlyModules, isUnread } from "../lib/kernels.js";
import { filesUrl, fileUrl } from "../lib/links.js";
import { badge, button } from "../widgets/controls.js";
import { keepFresh, refill } from "../widgets/live.js";
import { card, figure, meter, table } from "../widgets/panels.js";
import { empty, warningNote } from "../widgets/states.js";
import { commandLine } from "../widgets/transfer.js";
import { contents, kernelLink, shortcuts, stateBadge, stateTally } from "./kernels/parts.js";
import { problemList } from "./problems.js";
import { setupCard } from "./setup.js";

/** @typedef {import("../lib/shapes.js").Status} Status */
/** @typedef {import("../lib/shapes.js").Kernel} Kernel */

const PREVIEW = 8;

/** @param {Status} status */
function progress({ scanning, scan, repositories, background_jobs }) {
  const { wanted, unlearned, bytes_done, bytes_total } = repositories;
  if (wanted || unlearned) {
    const text = wanted
      ? `Fetching from the repositories: ${plural(wanted, "package")} left`
      : `Learning the kernels' build ids: ${plural(unlearned, "package")} left`;
    return div("note progress", text, meter(bytes_done / (bytes_total || 1)));
  }
  if (scanning) {
    const files = `${count(scan.files_done)} of ${plural(scan.files_total, "file")}`;
    const text = `Scanning: ${files}, ${bytes(scan.bytes_done)} of ${bytes(scan.bytes_total)}`;
    return div("note progress", text, meter(scan.bytes_done / scan.bytes_total));
  }
  if (!background_jobs) return null;
  return div("note", `Indexing names for the search box: ${plural(background_jobs, "job")} left`);
}

/**
 * A repository lists many. Those that can be used come first.
 * @param {Kernel[]} all
 * @param {AbortSignal} signal
 * @param {() => unknown} onFetch
 */
function kernelsCard(all, signal, onFetch) {
  const rank = (/** @type {Kernel} */ each) => (isOnlyModules(each) ? 2 : each.state === "listed");
  const first = all.toSorted((a, b) => Number(rank(a)) - Number(rank(b))).slice(0, PREVIEW);
  const rows = first.map((kernel) => [
    kernelLink(kernel),
    badge(kernel.arch),
    stateBadge(kernel),
    contents(kernel, signal, onFetch),
    kernel.build_id && span("mono dim", shortId(kernel.build_id)),
    kernel.build_id && !isUnread(kernel) && shortcuts(kernel.build_id),
  ]);
  const states = stateTally(all.filter((kernel) => !isOnlyModules(kernel)));
  return card(
    ["Kernels", span("dim", states), link("#/kernels", "See all")],
    table(["Release", "?CPU", "State", ">Modules", "?vmlinux", "?Start with"], rows),
  );
}

/** @param {import("../lib/shapes.js").File} file */
const fileRow = (file) => [
  h("a", { class: "mono", href: fileUrl(file.build_id) }, nameOf(file)),
  badge(file.kind),
  span("dim", buildOf(file)),
];

/** @type {(amount: number, noun: string, href?: string) => HTMLElement} */
const tally = (amount, noun, href) => figure(count(amount), amount === 1 ? noun : `${noun}s`, href);

const howToAdd = () =>
  h(
    "section",
    { class: "card" },
    empty(
      "Nothing is served yet",
      h("p", {}, "Start the server with a distribution's repositories:"),
      commandLine("relinfod --repository /etc/apt/sources.list.d/debian.sources"),
      h("p", {}, "Or with packages, or folders of packages and ELF files:"),
      commandLine("relinfod /path/to/packages /usr/lib/debug"),
      h("p", {}, "After adding to a folder that it already scans, make it look again:"),
      commandLine("pkill -USR1 -ox relinfod"),
    ),
  );

/**
 * @param {Status} status
 * @param {HTMLElement} setup
 * @param {AbortSignal} signal
 * @param {() => unknown} onFetch
 */
async function holdings({ counts, store, scanning }, setup, signal, onFetch) {
  const [kernels, files, problems] = await Promise.all([
    getKernels(signal),
    get("/files", { limit: PREVIEW }, signal),
    get("/problems", { limit: PREVIEW }, signal),
  ]);
  const failures =
    problems.items.length > 0 &&
    card(["Files that failed", link("#/problems", "See all")], problemList(problems.items));
  const note = warningNote(files.warning);
  if (!files.items.length && !kernels.length) return [note ?? (!scanning && howToAdd()), failures];
  return [
    note,
    div(
      "figures",
      tally(kernels.filter((kernel) => !isOnlyModules(kernel)).length, "kernel", "#/kernels"),
      counts.build_ids === undefined
        ? figure("…", "files", filesUrl())
        : tally(counts.build_ids, "file", filesUrl()),
      tally(counts.packages, "package"),
      figure(bytes(store.bytes), `stored, of ${bytes(store.limit)}`),
      figure(count(counts.problems), "failed", counts.problems ? "#/problems" : undefined),
    ),
    kernels.length > 0 && kernelsCard(kernels, signal, onFetch),
    div(
      "halves",
      div("stack", setup, hints()),
      div(
        "stack",
        files.items.length > 0 &&
          card(
            ["Files", link(filesUrl(), "See all")],
            table(["Name", "?Kind", "Build"], files.items.map(fileRow)),
          ),
        failures,
      ),
    ),
  ];
}

function hints() {
  const rows = [
    ["sk_buff", "a type, member, function or variable"],
    ["sock.sk_mark", "one member of a type"],
    ["inode+0x148", "what lies at an offset"],
    ["nf_conntrack", "a module, a release or a build id"],
  ].map(([example, meaning]) => [h("code", {}, example), span("dim", meaning)]);
  return card(["Press", h("kbd", {}, "/"), "to search"], table(["Type", "To find"], rows));
}

/** @param {Status} status */
const stateOf = ({ counts, scanning, repositories }) =>
  JSON.stringify([counts, scanning, repositories]);

/**
 * Build ids take time to count, so that is done only when files have changed and no scan runs.
 * @param {Status | null} last
 * @param {AbortSignal} signal
 */
async function getStatus(last, signal) {
  /** @type {Status} */
  const status = await get("/status", {}, signal);
  const { counts, scanning } = status;
  if (scanning) return status;
  const known = counts.elf_files === last?.counts.elf_files ? last.counts.build_ids : undefined;
  counts.build_ids =
    known ?? (await get("/status", { count: "build_ids" }, signal)).counts.build_ids;
  return status;
}

/** @type {import("../lib/router.js").View} */
export async function homeView({ signal }) {
  let status = await getStatus(null, signal);
  const activity = div("activity", progress(status));
  const setup = setupCard();
  const body = div("stack", await holdings(status, setup, signal, refresh));

  async function refresh() {
    const latest = await getStatus(status, signal);
    if (stateOf(latest) !== stateOf(status)) {
      refill(body, await holdings(latest, setup, signal, refresh));
    }
    status = latest;
    fill(activity, progress(status));
  }

  const signOut = () => {
    token.set(null);
    location.reload();
  };
  return {
    title: "",
    content: [
      div(
        "halves hero",
        div(
          "heading",
          h("h1", {}, "Kernel debuginfo, already relocated"),
          span("dim", "Browse its types here, or point gdb, pahole, drgn and perf at it."),
        ),
        commandLine(`export DEBUGINFOD_URLS=${serverAddress}`),
      ),
      keepFresh(signal, () => status.scanning || status.background_jobs, refresh),
      activity,
      body,
      h(
        "footer",
        { class: "cluster dim" },
        span("", `relinfod ${status.version}`),
        token.get()
          ? button("Forget the token", signOut)
          : ["·", link(new URL("api/v1/openapi.json", serverUrl).href, "JSON API")],
      ),
    ],
  };
}
