/** Offsets and sizes, in the base that the reader has chosen. */
import { hex } from "../lib/format.js";
import { stored } from "../lib/storage.js";
import { choice } from "./controls.js";

const lastChoice = stored("localStorage", "relinfod radix");
/** @type {string | undefined} so that a link's base lasts beyond its first page */
let lastShown;

/** The base is that of the URL, or of the last page, or the one last chosen in this browser. */
export class Radix {
  /**
   * @param {import("../lib/router.js").Visit} visit
   * @param {() => void} redraw
   */
  constructor(visit, redraw) {
    lastShown = visit.query.radix ?? lastShown;
    const shown = (lastShown ?? lastChoice.get()) === "hex" ? "hex" : "dec";
    this.isHex = shown === "hex";
    if (this.isHex) visit.amend({ radix: shown });
    this.buttons = choice("Base", [["dec", "Dec"], ["hex", "Hex"]], shown, (radix) => {
      this.isHex = radix === "hex";
      visit.amend({ radix });
      lastChoice.set((lastShown = radix));
      redraw();
    });
  }

  /** @param {boolean} isHex */
  choose(isHex) {
    this.buttons.querySelectorAll("button")[Number(isHex)].click();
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

  /**
   * Tells the style sheet how many characters the longest offset and size have.
   * @param {HTMLElement} table
   * @param {import("../lib/shapes.js").Extent[]} extents
   */
  fitColumns(table, extents) {
    for (const column of /** @type {const} */ (["offset", "size"])) {
      const longest = extents.reduce((most, each) => Math.max(most, this[column](each).length), 0);
      table.style.setProperty(`--${column}-length`, String(longest));
    }
  }
}
