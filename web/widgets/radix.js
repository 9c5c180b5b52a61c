/** Offsets and sizes, in the base that the reader has chosen. */
import { hex } from "../lib/format.js";
import { stored } from "../lib/storage.js";
import { choice } from "./controls.js";

const lastChoice = stored("localStorage", "relinfod radix");

/** The base is that of the URL, or else the one last chosen in this browser. */
export class Radix {
  /** @param {import("../lib/router.js").Visit} visit */
  constructor(visit) {
    this.visit = visit;
    this.isHex = (visit.query.radix ?? lastChoice.get()) === "hex";
  }

  /** @param {() => void} redraw */
  buttons(redraw) {
    return choice("Base", [["dec", "Dec"], ["hex", "Hex"]], this.isHex ? "hex" : "dec", (radix) => {
      this.isHex = radix === "hex";
      this.visit.amend({ radix });
      lastChoice.set(radix);
      redraw();
    });
  }

  /** @param {number} number */
  format(number) {
    return this.isHex ? hex(number) : String(number);
  }

  /**
   * A bit field's is the offset of its storage, then the bit in that, as pahole has it.
   * @param {import("../lib/shapes.js").Extent} extent
   */
  offset({ offset, bit_offset }) {
    if (offset === null) return "";
    return this.format(offset) + (bit_offset === undefined ? "" : `:${bit_offset - offset * 8}`);
  }

  /** @param {import("../lib/shapes.js").Extent} extent */
  size({ size, bit_size }) {
    return bit_size === undefined ? this.format(size) : `${bit_size}b`;
  }
}
