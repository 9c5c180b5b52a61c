/** The values of an enum. */
import { div, marked, span } from "../../lib/dom.js";
import { longList } from "../../widgets/long-list.js";

/**
 * @param {import("../../lib/shapes.js").Type} type
 * @param {import("../../lib/router.js").Visit} visit
 */
export function enumerators(type, visit) {
  if (visit.query.member) visit.amend({ q: visit.query.member, member: null });
  const inHex = (/** @type {string} */ literal) =>
    `0x${BigInt.asUintN((type.size || 8) * 8, BigInt(literal)).toString(16)}`;
  const list = longList(visit, {
    noun: "enumerators",
    items: type.enumerators,
    text: ({ name, literal }) => `${name} ${literal} ${inHex(literal)}`,
    columns: [
      {
        title: "Name",
        width: "minmax(0, 3fr)",
        cell: ({ name }, filter) => marked(name, filter),
        key: ({ name }) => name,
      },
      {
        title: "Value",
        width: "minmax(0, 1fr)",
        cell: ({ literal }) => literal,
        key: ({ literal }) => Number(literal),
        number: true,
      },
      {
        title: "Hex",
        width: "minmax(0, 1fr)",
        cell: ({ literal }) => span("dim", inHex(literal)),
        number: true,
        optional: true,
      },
    ],
  });
  return div("narrow", list);
}
