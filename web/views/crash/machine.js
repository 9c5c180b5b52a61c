/** What a report says of the CPU at the fault: variables, code and registers. */
import { div, fill, h, span } from "../../lib/dom.js";
import { hex, signed } from "../../lib/format.js";
import { button } from "../../widgets/controls.js";
import { table } from "../../widgets/panels.js";

/** @typedef {import("./shapes.js").Report} Report */

const INSTRUCTIONS_BEFORE = 7;
const INSTRUCTIONS_AFTER = 3;

/** @param {import("./shapes.js").Variable[]} variables */
export const variableTable = (variables) =>
  table(
    ["Variable", "Value", "Register", "?In"],
    variables.map(({ type, name, text, register, register_offset, function: owner }) => [
      h("code", { class: "wrap" }, span("dim", type, !type.endsWith("*") && " "), h("b", {}, name)),
      h("code", { class: "wrap" }, text),
      h("code", {}, register, register_offset ? signed(register_offset) : null),
      h("code", { class: "dim wrap" }, owner),
    ]),
  );

/** @param {import("./shapes.js").Instruction} instruction */
const instructionRow = ({ offset, bytes, text, trapping, uncertain }) =>
  h(
    "div",
    { class: uncertain && "dim", "aria-current": trapping && "true" },
    span("dim number", offset < 0 ? "−" : "+", hex(Math.abs(offset))),
    span(["dim", text && "optional"], bytes),
    span("", text, uncertain && " (perhaps)"),
  );

/**
 * What lies around the trapping instruction, and the rest on request.
 * @param {Report} report
 */
export function codeListing({ code = [], code_note }) {
  const at = code.findIndex(({ trapping }) => trapping);
  const near = code.filter(
    (each, i) =>
      at < 0 ||
      i === at ||
      (!each.uncertain && i >= at - INSTRUCTIONS_BEFORE && i <= at + INSTRUCTIONS_AFTER),
  );
  const listing = div("instructions mono", near.map(instructionRow));
  const more = button(
    `Show all ${code.length}`,
    () => {
      fill(listing, code.map(instructionRow));
      more.remove();
    },
    { class: "more" },
  );
  return [listing, near.length < code.length && more, code_note && div("remark padded", code_note)];
}

/**
 * Those that hold a variable say which.
 * @param {Report} report
 */
export function registerGrid({ registers, explanation }) {
  const cells = Object.entries(registers).map(([name, value]) => {
    const held = explanation?.variables.filter((v) => v.register === name && !v.register_offset);
    const names = [...new Set(held?.map((variable) => variable.name))].join(", ");
    return div("", h("dt", {}, name), h("dd", {}, value, names && span("scalar", " ", names)));
  });
  return h("dl", { class: "registers mono" }, cells);
}
