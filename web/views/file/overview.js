/** What a file is, where it came from, and how to get it. */
import { getLasting, path } from "../../lib/api.js";
import { div, h, link, span } from "../../lib/dom.js";
import { downloadName, scopeOfFile } from "../../lib/files.js";
import { bytes, count, plural } from "../../lib/format.js";
import { compareUrl, filesUrl, fileUrl, kernelUrl } from "../../lib/links.js";
import { badge } from "../../widgets/controls.js";
import { card, facts, figure, meter, table } from "../../widgets/panels.js";
import { deferred, warningNote } from "../../widgets/states.js";
import { copyable, downloadLink } from "../../widgets/transfer.js";
import { noDwarf } from "./absent.js";
import { fileTab, getSections } from "./frame.js";

/** @typedef {import("../../lib/shapes.js").File} File */
/** @typedef {import("../../lib/dom.js").Child} Child */

/** @param {import("../../lib/shapes.js").Origin | null} origin */
const originOf = (origin) =>
  origin
    ? div("mono", origin.path, origin.member && div("dim", origin.member))
    : span("dim", "not served");

/**
 * Which kinds of debugging data it has, and which not.
 * @param {File} file
 */
function contents(file) {
  /** @type {(name: string, present: unknown) => HTMLElement} */
  const mark = (name, present) => (present ? badge(name, "good") : badge(`no ${name}`));
  const marks = div("cluster", mark("DWARF", file.debuginfo?.dwarf));
  getSections(file).then(
    (sections) => marks.append(mark("SFrame", sections.some(({ name }) => name === ".sframe"))),
    () => {}, // Its Sections tab says what is wrong.
  );
  return marks;
}

/** @param {File} file */
function identity(file) {
  const { build_id, release, arch, kernel, kind } = file;
  const vmlinux = kind === "kernel" ? build_id : kernel;
  return card(
    ["Identity", file.debuginfo?.dwarf && link(compareUrl({ from: build_id }), "Compare with…")],
    facts({
      "Build id": copyable(build_id),
      CPU: `${file.arch}, ${file.bits}-bit, ${file.endian}-endian`,
      Release:
        release &&
        div(
          "cluster",
          link(kernelUrl({ release, arch, build_id: vmlinux ?? null }), release),
          "·",
          link(filesUrl(scopeOfFile(file)), "its files"),
        ),
      Kernel: kind === "module" && kernel && link(fileUrl(kernel), "vmlinux"),
      Has: contents(file),
      Debuginfo: originOf(file.debuginfo),
      Executable: [originOf(file.executable), file.executable?.signed && badge("signed", "good")],
    }),
  );
}

/** @param {File} file */
function relocations({ relocations: { resolved, kept, unsupported } }) {
  const total = resolved + kept + unsupported;
  if (!total) return card("Relocations", h("p", { class: "dim" }, "Its debug sections have none."));
  /** @type {(label: string, amount: number, meaning: string) => Child[]} */
  const row = (label, amount, meaning) =>
    [label, count(amount), meter(amount / total), span("dim", meaning)];
  return card(
    "Relocations",
    table(
      ["State", ">Count", "?", ""],
      [
        row("Resolved", resolved, "applied by the server"),
        row("Kept", kept, "depend on where it is loaded"),
        row("Unsupported", unsupported, "of a type that is not known"),
      ],
    ),
  );
}

/** @param {File} file */
function downloads(file) {
  const { build_id, debuginfo, executable, kind } = file;
  const route = path`buildid/${build_id}/`;
  /** @type {(view: string, label: string, purpose: string) => Child[]} */
  const row = (view, label, purpose) => [
    downloadLink(label, `${view}/${route}debuginfo`, downloadName(file, `.${view}.debug`)),
    span("dim", purpose),
  ];
  const isRelocatable = kind === "module" || kind === "object";
  const suffix = kind === "module" ? ".ko" : "";
  const code = executable && [
    downloadLink("Executable", `${route}executable`, downloadName(file, suffix)),
    span("dim", `Code as packaged; ${bytes(executable.size)}`),
  ];
  const rows = [
    debuginfo && isRelocatable && row("portable", "Portable", "Relocated, for debuggers"),
    debuginfo && isRelocatable && row("linked", "Linked", "Placed at 0, with no relocations left"),
    debuginfo && row("original", "Original", `Debuginfo as packaged; ${bytes(debuginfo.size)}`),
    code,
  ];
  return card("Downloads", div("downloads", rows));
}

/** @param {string} buildId */
async function dwarfSummary(buildId) {
  const dwarf = await getLasting(path`/buildid/${buildId}/dwarf`);
  /** @param {{name: string, units: number}[]} tallies */
  const tallied = (tallies) =>
    tallies.map(({ name, units }) => div("", name, span("dim", ` in ${plural(units, "unit")}`)));
  /** @type {{name: string, size: number}[]} */
  const sections = [...dwarf.sections].sort((a, b) => b.size - a.size);
  const totals = { ...dwarf, functions: dwarf.functions + dwarf.inlined_functions };
  const counts = ["types", "functions", "variables", "units"].map((noun) =>
    figure(count(totals[noun]), noun, fileUrl(buildId, noun)),
  );
  const rows = sections.map(({ name, size }) => [
    h("code", {}, name),
    bytes(size),
    meter(size / sections[0].size),
  ]);
  const summary = facts({
    Version: dwarf.versions.join(", "),
    Producers: tallied(dwarf.producers),
    Languages: tallied(dwarf.languages),
    Supplement: dwarf.supplement && link(fileUrl(dwarf.supplement), dwarf.supplement),
    "Split units": dwarf.split_units > 0 && `${count(dwarf.split_units)}, in .dwo files not read`,
  });
  return div(
    "stack",
    warningNote(dwarf.warning),
    div("figures", counts),
    card("DWARF", summary, table(["Section", ">Size", ""], rows)),
  );
}

export const overviewView = fileTab("", async (file) =>
  div(
    "halves",
    div("stack", identity(file), file.debuginfo && relocations(file), downloads(file)),
    file.debuginfo?.dwarf
      ? deferred(() => dwarfSummary(file.build_id), "Reading its DWARF…")
      : noDwarf(file),
  ),
);
