/** Fetching types, and showing their offsets. */
import { getLasting, path } from "./api.js";
import { hex } from "./format.js";

/** @typedef {{build_id: string, kind: string, name: string | null, id?: string}} Wanted */

/** @param {Wanted} type */
export const typeRoute = ({ build_id, kind, name }) =>
  path`/buildid/${build_id}/types/${kind}/${name ?? "-"}`;

/**
 * @param {Wanted} type
 * @returns {Promise<import("./shapes.js").Type>}
 */
export const getType = (type) => getLasting(typeRoute(type), { id: type.id });

const RADIX_KEY = "relinfod radix";

/** The base of offsets and sizes: that of the URL, or else the one last chosen in this browser. */
export class Radix {
  /** @param {import("./router.js").Visit} visit */
  constructor(visit) {
    this.visit = visit;
    try {
      this.name = visit.query.radix ?? localStorage.getItem(RADIX_KEY) ?? "dec";
    } catch {
      this.name = "dec"; // The browser denies this site storage.
    }
  }

  /** @param {string} name "dec" or "hex" */
  choose(name) {
    this.name = name;
    this.visit.amend({ radix: name });
    try {
      localStorage.setItem(RADIX_KEY, name);
    } catch {
      // The URL still has it.
    }
  }

  /** @param {number} number */
  format(number) {
    return this.name === "hex" ? hex(number) : String(number);
  }

  /**
   * A bit field's is the offset of its storage, then the bit in that, as pahole has it.
   * @param {import("./shapes.js").Extent} extent
   */
  offset({ offset, bit_offset }) {
    if (offset === null) return "";
    return this.format(offset) + (bit_offset === undefined ? "" : `:${bit_offset - offset * 8}`);
  }

  /** @param {import("./shapes.js").Extent} extent */
  size({ size, bit_size }) {
    return bit_size === undefined ? this.format(size) : `${bit_size}b`;
  }
}
