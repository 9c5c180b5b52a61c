/** A pasted kernel log, with the source lines of its traces. The log travels in the URL. */
import { apiRoute, getAll, path, request } from "../lib/api.js";
import { div, fill, h, link, span } from "../lib/dom.js";
import { plural, shortPath } from "../lib/format.js";
import { crashUrl, fileUrl } from "../lib/links.js";
import { pack, unpack } from "../lib/packing.js";
import { badge, button, kernelMenu } from "../widgets/controls.js";
import { card } from "../widgets/panels.js";
import { sourceLink } from "../widgets/source-link.js";
import { deferred, empty, notifying, warningNote } from "../widgets/states.js";
import { copyButton } from "../widgets/transfer.js";

/** @typedef {import("../lib/shapes.js").TraceLine} TraceLine */

const EXAMPLE = `Paste an oops, a warning or a whole dmesg here:

[   12.345678] CPU: 1 PID: 812 Comm: cat Not tainted 6.1.0-50-amd64 #1
[   12.345679] Call Trace:
[   12.345680]  vfs_read+0x201/0x310
[   12.345681]  ksys_read+0x6b/0xf0`;

/** @param {import("../lib/shapes.js").Resolved} result */
function frames({ build_id, frames: chain = [] }) {
  if (!build_id) return null;
  return chain.map(({ function: name, demangled, file, line, inlined }) =>
    div(
      ["frame", inlined && "inlined"],
      span(
        "mono",
        name && !inlined && !demangled
          ? link(fileUrl(build_id, path`functions/${name}`), name)
          : demangled ?? name ?? "?",
        inlined && [" ", badge("inlined")],
      ),
      sourceLink(build_id, file, line),
    ),
  );
}

/** @param {TraceLine} result */
function traceLine(result) {
  const { text, module, build_id, reliable, error, warning, candidates = [] } = result;
  const [, name, offsets] = /([\w.$]+)(\+0x[\da-f]+\/0x[\da-f]+)/i.exec(text) ?? [];
  const symbol = name ? (result.demangled_symbol ?? name) + offsets : text;
  const isModule = Boolean(module) && module !== "vmlinux";
  return h(
    "li",
    { class: !reliable && "guess" },
    div(
      "cluster",
      h("code", { title: text }, symbol),
      build_id && isModule && link(fileUrl(build_id), badge(module, "accent")),
      !reliable && badge("? guess"),
    ),
    h(
      "div",
      {},
      frames(result),
      (error || warning) && div("remark", badge(error ? "unresolved" : "doubtful", "warn"), " ",
        error ?? warning),
      candidates.map((candidate) => div("candidate", frames(candidate))),
    ),
  );
}

/** @param {TraceLine[]} results */
const asText = (results) =>
  results
    .flatMap(({ text, frames: chain = [], error, warning }) => [
      text,
      ...[error, warning].filter(Boolean).map((remark) => `    ${remark}`),
      ...chain.map(({ function: name, demangled, file, line, inlined }) => {
        const place = file ? ` at ${shortPath(file)}:${line ?? "?"}` : "";
        return `    ${demangled ?? name ?? "?"}${place}${inlined ? " (inlined)" : ""}`;
      }),
    ])
    .join("\n");

/**
 * @param {string} body
 * @param {import("../lib/router.js").Visit} visit
 */
async function decode(body, { query, signal }) {
  const { kernel, release, arch } = query;
  const route = apiRoute("/oops", { kernel, release, arch });
  /** @type {{release: string | null, results: TraceLine[], warning?: string}} */
  const answer = await (await request(route, { method: "POST", body, signal })).json();
  const { results } = answer;
  if (!results.length) {
    const advice = ["A trace has lines such as ", h("code", {}, "vfs_read+0x201/0x310"), "."];
    return empty("There is no trace in this text", h("p", {}, advice));
  }
  const resolved = results.filter((result) => result.frames).length;
  return card(
    [
      answer.release ?? "Trace",
      span("dim", `${resolved} of ${plural(results.length, "line")} resolved, innermost first`),
      copyButton("Copy as text", () => asText(results)),
    ],
    warningNote(answer.warning),
    h("ol", { class: "trace" }, results.map(traceLine)),
  );
}

/** @type {import("../lib/router.js").View} */
export async function crashView(visit) {
  const { log, kernel, release, arch } = visit.query;
  const kernels = await getAll("/kernels", {}, visit.signal);
  const text = log ? await unpack(log) : "";
  /** @type {import("../lib/api.js").Query} */
  let scope = { kernel, release, arch };
  const chooser = kernelMenu("The kernel that the log names", kernels, scope, (s) => (scope = s));
  const area = h("textarea", {
    class: "mono",
    "aria-label": "Kernel log",
    placeholder: EXAMPLE,
    rows: text ? 6 : 18,
    wrap: "off",
    spellcheck: "false",
  });
  area.value = text;
  const outcome = h("div", {}, text && deferred(decode(text, visit), "Decoding…"));

  async function submit() {
    if (!area.value.trim()) return area.focus();
    const url = crashUrl({ ...scope, log: await pack(area.value) });
    if (visit.signal.aborted) return;
    if (url === location.hash) fill(outcome, deferred(decode(area.value, visit), "Decoding…"));
    else location.assign(url);
  }
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) notifying(submit);
  });
  return {
    title: "Decode a crash",
    focus: text ? null : area,
    content: [
      h("h1", {}, "Decode a crash"),
      area,
      div(
        "cluster",
        button("Decode", submit, { class: "button primary", title: "Ctrl+Enter" }),
        chooser,
        text && span("dim", "This page's address holds the log, so it can be shared."),
      ),
      outcome,
    ],
  };
}
