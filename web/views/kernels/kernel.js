/** One kernel: its fetch if it has not been read, and then what it offers. */
import { apiRoute, getAll, isRefusal, path, serverAddress } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { downloadName, getFile, kernelName } from "../../lib/files.js";
import { bytes, count, plural, shellWord, shortId } from "../../lib/format.js";
import {
  getKernels,
  getNearKernels,
  isOnlyModules,
  isUnread,
  seriesOf,
} from "../../lib/kernels.js";
import { compareUrl, filesUrl, fileUrl, kernelUrl, scopeOf } from "../../lib/links.js";
import { badge, button } from "../../widgets/controls.js";
import { keepFresh, refill } from "../../widgets/live.js";
import { card, facts, figure, meter } from "../../widgets/panels.js";
import { empty } from "../../widgets/states.js";
import { commandLine, copyButton, downloadLink } from "../../widgets/transfer.js";
import { noDwarf } from "../file/absent.js";
import { problemList } from "../problems.js";
import { fetchedShare, kernelLink, shortcuts, startFetch, stateBadge } from "./parts.js";

/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */
/** @typedef {import("../../lib/shapes.js").File} File */

const NEAR_OFFERED = 4;

/** @param {Kernel[]} kernels */
const choices = (kernels) =>
  div(
    "cluster",
    kernels.map((k) => h("a", { class: "button", href: kernelUrl(k) }, kernelName(k))),
  );

/**
 * @param {string} release
 * @param {AbortSignal} signal
 */
async function notServed(release, signal) {
  const near = (await getNearKernels(release, "vmlinux", signal)).slice(0, NEAR_OFFERED);
  return empty(
    "This kernel is not served",
    h("p", {}, "Give the server its debug package, or a repository that has it."),
    near.length > 0 && [h("p", {}, "These are the nearest:"), choices(near)],
  );
}

/**
 * @param {Kernel} kernel
 * @param {string} refusal
 * @param {AbortSignal} signal
 * @param {() => unknown} onFetch
 */
async function fetchCard(kernel, refusal, signal, onFetch) {
  /** @type {import("../../lib/shapes.js").ScanProblem[]} */
  const problems = await getAll("/problems", {}, signal);
  const own = problems.filter((each) => each.path.includes(kernel.release));
  if (!kernel.progress) {
    const again = button("Try again", () => startFetch(kernel, signal).then(onFetch));
    const why = !own.length && (refusal || link("#/problems", "See what failed"));
    const ways = div("padded cluster", again, why);
    return card("Its fetch has failed", problemList(own), ways);
  }
  const { done, total } = kernel.progress;
  const share = fetchedShare(kernel);
  return card(
    "Fetching it from its repository",
    div(
      "padded progress",
      span("", `${Math.floor(100 * share)}%: ${bytes(done)} of ${bytes(total)}`),
      meter(share),
      span("dim", "Its packages are read as they arrive. That goes on if you leave this page."),
    ),
    own.length > 0 && [div("note warn", "The last try failed:"), problemList(own)],
  );
}

/** @param {File} vmlinux */
function downloads(vmlinux) {
  const route = path`/buildid/${vmlinux.build_id}`;
  /** @type {(label: string, name: string, suffix: string, purpose: string) => HTMLElement[]} */
  function madeFile(label, name, suffix, purpose) {
    const remark = div("remark");
    /** @param {Headers} headers */
    function onFetched(headers) {
      const warning = headers.get("X-Relinfod-Warning");
      fill(remark, warning && [badge("incomplete", "warn"), " ", warning]);
    }
    const saved = downloadName(vmlinux, suffix);
    const control = downloadLink(label, apiRoute(`${route}/${name}`), saved, onFetched);
    return [control, div("", span("dim", purpose), remark)];
  }
  const { debuginfo } = vmlinux;
  return card(
    "Downloads",
    div(
      "downloads",
      madeFile("BTF", "btf", ".btf", "For libbpf, bpftool and bpftrace"),
      debuginfo?.dwarf && [
        madeFile(
          "Volatility table",
          "isf.json.xz",
          ".json.xz",
          "For Volatility 3's symbols/linux/",
        ),
        downloadLink("vmlinux", `${route.slice(1)}/debuginfo`, downloadName(vmlinux, "")),
        span("dim", `With its DWARF; ${bytes(debuginfo.size)}`),
      ],
    ),
  );
}

/** @param {string} name of the kernel, as relinfo takes it */
function commands(name) {
  const rows = [
    ["Name this server", `export DEBUGINFOD_URLS=${serverAddress}`],
    ["Fetch vmlinux and all modules as a tree", `relinfo fetch ${name} -o debug`],
    ["Get its BTF", `relinfo btf ${name} -o vmlinux.btf`],
    [
      "Have Volatility find the table for an image",
      `vol --remote-isf-url ${serverAddress}/api/v1/isf/banners.json -f memory.elf linux.pslist`,
    ],
  ];
  const steps = rows.map(([purpose, command]) => [span("dim", purpose), commandLine(command)]);
  return card("From a shell", div("commands", steps));
}

/**
 * @param {Kernel} kernel
 * @param {Kernel | undefined} other
 * @param {boolean} isOlder
 */
function neighbour(kernel, other, isOlder) {
  if (!other) return null;
  const [from, to] = (isOlder ? [other, kernel] : [kernel, other]).map((each) => each.build_id);
  const isComparable = from && to && !isUnread(other);
  return div(
    "cluster",
    kernelLink(other),
    isComparable && "·",
    isComparable ? link(compareUrl({ from, to }), "Compare types") : stateBadge(other),
  );
}

/**
 * @param {Kernel} kernel
 * @param {string} id its build id
 * @param {AbortSignal} signal
 */
async function offerings(kernel, id, signal) {
  const [vmlinux, all] = await Promise.all([getFile(id, signal), getKernels(signal)]);
  const series = all.filter((each) => seriesOf(each) === seriesOf(kernel) && !isOnlyModules(each));
  const position = series.findIndex((each) => each.build_id === id);
  const isSoleBuild = all.filter((each) => each.release === kernel.release).length === 1;
  const hasDwarf = vmlinux.debuginfo?.dwarf;
  const identity = facts({
    "Build id": div(
      "cluster",
      h("code", {}, id),
      copyButton("Copy", () => id),
    ),
    From: kernel.path && span("mono", kernel.path),
    "Start with": hasDwarf && shortcuts(id),
    Newer: neighbour(kernel, series[position - 1], false),
    Older: neighbour(kernel, series[position + 1], true),
  });
  const modules = kernel.modules === 1 ? "module" : "modules";
  return [
    kernel.state === "gone" &&
      div("note warn", "Its repository has dropped it. Only what the server has stored is served."),
    div(
      "figures",
      figure("vmlinux", "sections, DWARF and origin", fileUrl(id)),
      figure(count(kernel.modules), modules, filesUrl(scopeOf(kernel))),
      hasDwarf && [
        figure("Types", "layouts, holes and cache lines", fileUrl(id, "types")),
        figure("Functions", "signatures and source", fileUrl(id, "functions")),
      ],
    ),
    div(
      "halves",
      div("stack", card("Identity", identity), downloads(vmlinux)),
      hasDwarf ? commands(isSoleBuild ? shellWord(kernel.release) : id) : noDwarf(vmlinux),
    ),
  ];
}

/** @param {Kernel} kernel */
const onlyModules = (kernel) =>
  empty(
    "Its vmlinux is not served",
    h(
      "p",
      {},
      "Give the server this release's debug package, for the kernel's own types and code.",
    ),
    link(filesUrl(scopeOf(kernel)), `See the ${plural(kernel.modules, "module")} here`),
  );

/** @type {import("../../lib/router.js").View} */
export async function kernelView({ params: { release }, query, signal }) {
  /** The builds that the address may mean. One that is not read may not know its id yet. */
  async function load() {
    /** @type {Kernel[]} */
    const all = await getAll("/kernels", { release, arch: query.arch }, signal);
    const named = all.filter((each) => each.build_id === query.kernel?.toLowerCase());
    return named.length ? named : all.filter((each) => !query.kernel || !each.build_id);
  }
  let builds = await load();
  const isOneFetch = () => builds.every((each) => isUnread(each) && each.arch === builds[0].arch);
  /** Why the server will not fetch it now, as when its last try has only just failed. */
  let refusal = "";
  if (builds[0]?.state === "listed" && isOneFetch()) {
    await startFetch(builds[0], signal).catch((error) => {
      if (!isRefusal(error, 503)) throw error;
      refusal = error.message;
    });
    builds = await load();
  }

  function describe() {
    const [kernel] = builds;
    if (!kernel) return notServed(release, signal);
    if (isOneFetch()) return fetchCard(kernel, refusal, signal, refresh);
    if (builds.length > 1) return empty("Several builds have this release", choices(builds));
    return kernel.build_id ? offerings(kernel, kernel.build_id, signal) : onlyModules(kernel);
  }
  const [badges, body] = [div("cluster"), div("stack")];
  let drawn = "";
  async function draw() {
    const content = await describe();
    const kernel = builds.length === 1 && builds[0];
    fill(badges, kernel && [badge(kernel.arch), stateBadge(kernel)]);
    if (!kernel && query.kernel) fill(badges, span("mono dim", shortId(query.kernel)));
    refill(body, content);
    drawn = JSON.stringify(builds);
  }
  async function refresh() {
    builds = await load();
    // A fetch can fail with no change here.
    if (builds.some(isUnread) || JSON.stringify(builds) !== drawn) await draw();
  }
  await draw();

  return {
    title: release,
    scope: builds.length === 1 ? scopeOf(builds[0]) : {},
    content: [
      div(
        "heading",
        h("nav", { class: "crumbs", "aria-label": "Place" }, link("#/kernels", "Kernels")),
        div("cluster", h("h1", { class: "mono" }, release), badges),
      ),
      keepFresh(signal, () => builds.some(({ state }) => state === "fetching"), refresh),
      body,
    ],
  };
}
