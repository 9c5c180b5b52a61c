/** What the page of a kernel offers once it has been read. */
import { apiRoute, path, serverAddress } from "../../lib/api.js";
import { div, fill, link, span } from "../../lib/dom.js";
import { downloadName, getFile } from "../../lib/files.js";
import { bytes, count, shellWord } from "../../lib/format.js";
import { getKernels, isOnlyModules, isUnread, seriesOf } from "../../lib/kernels.js";
import { compareUrl, filesUrl, fileUrl, scopeOf } from "../../lib/links.js";
import { badge } from "../../widgets/controls.js";
import { card, facts, figure } from "../../widgets/panels.js";
import { commandSteps, copyable, downloadLink } from "../../widgets/transfer.js";
import { noDwarf } from "../file/absent.js";
import { kernelLink, shortcuts, stateBadge } from "./parts.js";

/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */
/** @typedef {import("../../lib/shapes.js").File} File */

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
        madeFile("Volatility table", "isf.json.xz", ".json.xz", "For its symbols/linux/ folder"),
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
  return card("From a shell", div("commands", commandSteps(rows)));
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
export async function offerings(kernel, id, signal) {
  const [vmlinux, all] = await Promise.all([getFile(id, signal), getKernels(signal)]);
  const series = all.filter((each) => seriesOf(each) === seriesOf(kernel) && !isOnlyModules(each));
  const position = series.findIndex((each) => each.build_id === id);
  const isSoleBuild = all.filter((each) => each.release === kernel.release).length === 1;
  const hasDwarf = vmlinux.debuginfo?.dwarf;
  const identity = facts({
    "Build id": copyable(id),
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
