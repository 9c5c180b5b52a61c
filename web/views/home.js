/** What the server has, what it is doing and how to use it. */
import { apiRoute, get, getAll, request, serverUrl, token } from "../lib/api.js";
import { div, fill, h, link, span } from "../lib/dom.js";
import { buildOf, nameOf } from "../lib/files.js";
import { bytes, count, plural, shortId } from "../lib/format.js";
import { filesUrl, fileUrl, scopeOf, typeUrl } from "../lib/links.js";
import { badge, button } from "../widgets/controls.js";
import { card, figure, meter, table } from "../widgets/panels.js";
import { empty, messageOf, notify, notifying, warningNote } from "../widgets/states.js";
import { commandLine } from "../widgets/transfer.js";
import { problemList } from "./problems.js";

/** @typedef {import("../lib/shapes.js").Status} Status */
/** @typedef {import("../lib/shapes.js").Kernel} Kernel */

const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 4000;
const PREVIEW = 8;
const WELL_KNOWN_STRUCTS = ["task_struct", "page", "sk_buff", "inode"];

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

/** What stands for the files of a kernel that has not been read. @param {Kernel} kernel */
function fetchControl({ release, arch, progress: fetched }) {
  if (fetched) return span("dim", `fetching, ${Math.floor((100 * fetched.done) / fetched.total)}%`);
  const start = async () => {
    await request(apiRoute("/kernels/fetch", { release, arch }), { method: "POST" });
    notify(`Fetching ${release}`);
  };
  return button("Fetch", () => notifying(start));
}

/** @param {Kernel} kernel */
function kernelRow(kernel) {
  const { release, arch, build_id, modules, state } = kernel;
  if (state === "listed" || state === "fetching") {
    const id = build_id ? span("mono dim", shortId(build_id)) : span("dim", "not known yet");
    return [span("mono", release), badge(arch), fetchControl(kernel), id, null];
  }
  const files = filesUrl(scopeOf(kernel));
  const shortcuts = (/** @type {string} */ id) =>
    WELL_KNOWN_STRUCTS.map((name) => link(typeUrl(id, { kind: "struct", name }), name));
  return [
    h("a", { class: "mono strong", href: build_id ? fileUrl(build_id) : files }, release),
    [badge(arch), state === "gone" && [" ", badge("gone")]],
    link(files, plural(modules, "module")),
    build_id ? span("mono dim", shortId(build_id)) : span("dim", "not served"),
    build_id && div("cluster mono shortcuts", shortcuts(build_id)),
  ];
}

/**
 * A repository lists many. Those that are read come first, and then the newest.
 * @param {Kernel[]} all
 */
function usableFirst(all) {
  const listed = all.filter(({ state }) => state === "listed");
  listed.sort((a, b) => b.release.localeCompare(a.release, "en", { numeric: true }));
  return [...all.filter(({ state }) => state !== "listed"), ...listed];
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
  h("section", { class: "card" }, empty(
    "Nothing is served yet",
    h("p", {}, "Start the server with a distribution's repositories:"),
    commandLine("relinfod --repository /etc/apt/sources.list.d/debian.sources"),
    h("p", {}, "Or with packages, or folders of packages and ELF files:"),
    commandLine("relinfod /path/to/packages /usr/lib/debug"),
    h("p", {}, "After adding to a folder that it already scans, make it look again:"),
    commandLine("pkill -USR1 -ox relinfod"),
  ));

/**
 * @param {Status} status
 * @param {AbortSignal} signal
 */
async function holdings({ counts, store, scanning }, signal) {
  const [kernels, files, problems] = await Promise.all([
    getAll("/kernels", {}, signal).then(usableFirst),
    get("/files", { limit: PREVIEW }, signal),
    get("/problems", { limit: PREVIEW }, signal),
  ]);
  const failures =
    problems.items.length > 0 &&
    card(
      ["Files that failed", link("#/problems", "See all")],
      problemList(problems.items),
    );
  const note = warningNote(files.warning);
  if (!files.items.length && !kernels.length) return [note ?? (!scanning && howToAdd()), failures];
  return [
    note,
    div(
      "figures",
      tally(kernels.length, "kernel"),
      tally(counts.elf_files, "ELF file", filesUrl()),
      tally(counts.packages, "package"),
      figure(bytes(store.bytes), `stored, of ${bytes(store.limit)}`),
      figure(count(counts.problems), "failed", counts.problems ? "#/problems" : undefined),
    ),
    kernels.length > 0 &&
      card(
        "Kernels",
        table(["Release", "CPU", ">Modules", "?vmlinux", "?Start with"], kernels.map(kernelRow)),
      ),
    div(
      "halves",
      files.items.length > 0 &&
        card(
          ["Files", link(filesUrl(), "See all")],
          table(["Name", "?Kind", "Build"], files.items.map(fileRow)),
        ),
      div("stack", failures, hints()),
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

/**
 * As fill(), but a link that had the focus keeps it: a scan changes the page every second.
 * @param {HTMLElement} parent
 * @param {import("../lib/dom.js").Child} content
 */
function refill(parent, content) {
  const focused = parent.querySelector("a:focus")?.getAttribute("href");
  const links = [...fill(parent, content).querySelectorAll("a")];
  links.find((each) => each.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

/** @param {Status} status */
const stateOf = ({ counts, scanning, repositories }) =>
  JSON.stringify([counts, scanning, repositories]);

/** @type {import("../lib/router.js").View} */
export async function homeView({ signal }) {
  /** @type {Status} */
  let status = await get("/status", {}, signal);
  const activity = div("activity", progress(status));
  const body = div("stack", await holdings(status, signal));

  async function refresh() {
    try {
      const latest = await get("/status", {}, signal);
      if (stateOf(latest) !== stateOf(status)) refill(body, await holdings(latest, signal));
      status = latest;
      fill(activity, progress(status));
    } catch (error) {
      fill(activity, div("note warn", `This page is out of date: ${messageOf(error)}`));
    }
    schedule();
  }
  function schedule() {
    const busy = status.scanning || status.background_jobs;
    if (!signal.aborted) setTimeout(refresh, busy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
  schedule();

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
        commandLine(`export DEBUGINFOD_URLS=${serverUrl.href.replace(/\/$/, "")}`),
      ),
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
