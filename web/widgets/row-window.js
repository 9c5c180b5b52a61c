/** A scrolling table of any length: only the rows in sight are in the document. */
import { h, isModified } from "../lib/dom.js";

/** @typedef {{scrollTop: number, focused: number | null}} Place */

const ROW_HEIGHT = 28;
const SPARE_ROWS = 12;

/** @template Item */
export class RowWindow {
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  /** Tab visits the links of this row alone, or it would never leave the table. */
  #current = 0;
  #body = h("div", { class: "list-body", role: "rowgroup" });

  /**
   * @param {HTMLElement} head
   * @param {(item: Item) => HTMLElement} drawRow
   */
  constructor(head, drawRow) {
    this.drawRow = drawRow;
    this.element = h(
      "div",
      { class: "long-list", role: "table", tabindex: 0, "--row": `${ROW_HEIGHT}px` },
      head,
      this.#body,
    );
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.#body.addEventListener("focusin", () => {
      this.#current = this.#focused ?? 0;
      for (const [index, row] of this.#drawn) this.#offerLinks(index, row);
    });
  }

  get #focused() {
    return [...this.#drawn].find(([, row]) => row.contains(document.activeElement))?.[0] ?? null;
  }

  /** @returns {Place} */
  get place() {
    return { scrollTop: this.element.scrollTop, focused: this.#focused };
  }

  /**
   * Returns to an earlier place as soon as the table is laid out, unless the reader has moved on.
   * @param {Place} place
   */
  resume({ scrollTop, focused }) {
    const observer = new ResizeObserver(() => {
      if (!this.element.isConnected) return;
      observer.disconnect();
      if (this.element.scrollTop) return;
      this.element.scrollTop = scrollTop;
      this.#draw();
      if (focused !== null && document.activeElement?.contains(this.element)) this.focus(focused);
    });
    observer.observe(this.element);
  }

  /**
   * Adds to the end of what is shown, without disturbing the reader.
   * @param {Item[]} items the old ones, then more
   */
  extend(items) {
    this.#items = items;
    this.#body.style.height = `${items.length * ROW_HEIGHT}px`;
    this.element.ariaRowCount = String(items.length + 1);
    this.#draw();
  }

  /** @param {Item[]} items */
  show(items) {
    this.#drawn.clear();
    this.#body.replaceChildren();
    this.#current = 0;
    this.element.scrollTop = 0;
    this.extend(items);
  }

  /**
   * @param {number} index
   * @param {HTMLElement} row
   */
  #offerLinks(index, row) {
    for (const link of row.querySelectorAll("a")) {
      if (index === this.#current) link.removeAttribute("tabindex");
      else link.tabIndex = -1;
    }
  }

  /** Rows that stay are not touched, so that they keep the focus. */
  #draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const room = Math.ceil(Math.max(innerHeight, screen.height) / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const end = Math.min(this.#items.length, first + room);
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.#drawn.has(index)) continue;
      const row = this.drawRow(this.#items[index]);
      row.style.top = `${index * ROW_HEIGHT}px`;
      row.ariaRowIndex = String(index + 2);
      this.#offerLinks(index, row);
      this.#body.insertBefore(row, this.#drawn.get(index + 1) ?? null);
      this.#drawn.set(index, row);
    }
  }

  /** @param {number} wanted */
  focus(wanted) {
    const index = Math.max(0, Math.min(wanted, this.#items.length - 1));
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    const lowest = top + 2 * ROW_HEIGHT - clientHeight;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, lowest));
    this.#draw();
    const row = this.#drawn.get(index);
    /** @type {HTMLElement | undefined} */ (row?.querySelector("a[href]") ?? row)?.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    /** @type {Record<string, number>} */
    const steps = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    };
    if (!(event.key in steps) || isModified(event)) return;
    event.preventDefault();
    const from = this.#focused ?? Math.ceil(this.element.scrollTop / ROW_HEIGHT) - 1;
    this.focus(from + steps[event.key]);
  }
}
