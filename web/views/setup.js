/** How to point each tool at this server. */
import { token } from "../lib/api.js";
import { div, fill, span } from "../lib/dom.js";
import { choice } from "../widgets/controls.js";
import { card } from "../widgets/panels.js";
import { commandSteps } from "../widgets/transfer.js";

/** @type {Record<string, [purpose: string, command: string][]>} */
const STEPS = {
  gdb: [
    ["Let it download without asking", "echo 'set debuginfod enabled on' >> ~/.gdbinit"],
    ["A stripped module then has its types and lines", "gdb nf_conntrack.ko"],
    ["A crash dump, with its modules in place", "relinfo debug --with gdb vmcore"],
  ],
  pahole: [
    [
      "Without -F dwarf, it would read the module's BTF",
      "pahole -F dwarf -C nf_conn nf_conntrack.ko",
    ],
  ],
  drgn: [
    ["A crash dump, with its modules in place", "relinfo debug --with drgn vmcore"],
    [
      "For this machine, put its kernel where drgn looks",
      'relinfo fetch "$(uname -r)" -o /usr/lib/debug',
    ],
  ],
  relinfo: [
    ["List the kernels", "relinfo kernels"],
    ["Decode this machine's log", "dmesg | relinfo oops"],
    ["See in which kernels a type differs", "relinfo history struct sk_buff"],
  ],
};

export function setupCard() {
  const steps = div("commands");
  /** @param {string} tool */
  const show = (tool) =>
    fill(
      steps,
      commandSteps(STEPS[tool]),
      token.get() &&
        span(
          "dim",
          "Each needs the token too: put the line “Authorization: Bearer TOKEN” in a ",
          "file, and name that file in DEBUGINFOD_HEADERS_FILE.",
        ),
    );
  show("gdb");
  const tools = choice(
    "Tool",
    Object.keys(STEPS).map((tool) => [tool, tool]),
    "gdb",
    show,
  );
  return card(["Set up", span("dim", "after the export above"), tools], steps);
}
