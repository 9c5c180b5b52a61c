/** Lists of any length: only the rows in sight are in the document. */
import { div, fill, h, span } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button, field } from "./controls.js";
import { empty, failure, loading } from "./states.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width a CSS grid track
 * @property {(item: Item, filter: string) => Child} cell
 * @property {(item: Item) => string | number} [key] to sort by
 * @property {boolean} [number] aligned right, and sorted with the largest first
 * @property {boolean} [optional] left out of narrow windows
 */

const ROW_HEIGHT = 28;
const SPARE_ROWS = 12;

/**
 * A column for one numeric field, which may be null.
 * @param {string} title
 * @param {string} name of the field
 * @param {Partial<Column<any>>} [overrides]
 * @returns {Column<any>}
 */
export const numberColumn = (title, name, overrides) => ({
  title,
  width: "68px",
  number: true,
  cell: (item) => item[name] !== null && count(item[name]),
  key: (item) => item[name] ?? -1,
  ...overrides,
});

/** @template Item */
class RowWindow {
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #body = h("div", { class: "list-body", role: "rowgroup" });

  /**
   * @param {HTMLElement} head
   * @param {(item: Item) => HTMLElement} drawRow
   */
  constructor(head, drawRow) {
    this.drawRow = drawRow;
    this.element = h(
      "div",
      { class: "long-list", role: "table", "--row": `${ROW_HEIGHT}px` },
      head,
      this.#body,
    );
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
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
    this.element.scrollTop = 0;
    this.extend(items);
  }

  /** Rows that stay are not touched, so that they keep the focus; all stay in order, for Tab. */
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
    (row?.querySelector("a") ?? row)?.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    /** @type {Record<string, number>} */
    const steps = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    const focused = [...this.#drawn].find(([, row]) => row.contains(document.activeElement));
    this.focus((focused?.[0] ?? -1) + steps[event.key]);
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {Column<Item>[]} columns
 * @param {string} order a column's title in lower case, after "-" for descending
 */
function sorted(items, columns, order) {
  const key = columns.find(({ title }) => title.toLowerCase() === order.replace(/^-/, ""))?.key;
  if (!key) return items;
  const sign = order.startsWith("-") ? -1 : 1;
  return items
    .map((item) => ({ item, value: key(item) }))
    .sort((a, b) => sign * (Number(a.value > b.value) - Number(a.value < b.value)))
    .map(({ item }) => item);
}

/**
 * A table that can be filtered and sorted. Its state is in the URL, as `q` and `sort`.
 * @template Item
 * @param {import("../lib/router.js").Visit} visit
 * @param {object} list
 * @param {string} list.noun in the plural
 * @param {Item[]} list.items
 * @param {Promise<Item[]> | null} [list.rest] more items, which are still on their way
 * @param {Column<Item>[]} list.columns
 * @param {(item: Item) => string} list.text what the filter's words are sought in
 * @param {string} [list.order] until the user chooses one
 */
export function longList(visit, { noun, items, rest, columns, text, order = "" }) {
  let filter = visit.query.q ?? "";
  let sort = visit.query.sort ?? order;
  let ordered = sorted(items, columns, sort);

  const classes = columns.map((column) => [
    column.number && "number",
    column.optional && "optional",
  ]);
  const headings = columns.map((column, index) => {
    const name = column.title.toLowerCase();
    const [first, second] = column.number ? [`-${name}`, name] : [name, `-${name}`];
    const resort = () => {
      sort = sort === first ? second : first;
      ordered = sorted(items, columns, sort);
      visit.amend({ sort });
      update();
    };
    const label = column.key ? button(column.title, resort, { class: "sort" }) : column.title;
    return h("div", { role: "columnheader", class: classes[index] }, label);
  });
  const drawRow = (/** @type {Item} */ item) => {
    const cells = columns.map(({ cell }, index) =>
      h("div", { role: "cell", class: classes[index] }, cell(item, filter)),
    );
    return h("div", { class: "list-row", role: "row", tabindex: -1 }, cells);
  };
  const head = h("div", { class: "list-row list-head", role: "row" }, headings);
  const rows = new RowWindow(head, drawRow);
  rows.element.ariaLabel = noun;
  const tally = span("dim tally");
  const nothing = h("div");

  function update(hasGrown = false) {
    const words = filter.toLowerCase().split(/\s+/);
    const fits = (/** @type {string} */ line) => words.every((word) => line.includes(word));
    const shown = filter ? ordered.filter((item) => fits(text(item).toLowerCase())) : ordered;
    if (hasGrown && !sort) rows.extend(shown);
    else rows.show(shown);
    const total = [filter && `${count(shown.length)} of `, `${count(items.length)} ${noun}`];
    fill(tally, rest ? "Loading the rest…" : total);
    const absence = items.length ? `No ${noun} match` : `No ${noun}`;
    fill(nothing, !shown.length && (rest ? loading() : empty(absence)));
    for (const [index, heading] of headings.entries()) {
      const name = columns[index].title.toLowerCase();
      heading.ariaSort = sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;
    }
  }

  const onFilter = (/** @type {string} */ q) => {
    filter = q;
    visit.amend({ q });
    update();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    rows.focus(0);
  };
  const input = field(`Filter ${noun}`, filter, onFilter, { onkeydown, "data-key": "f" });
  const tracks = (/** @type {Column<Item>[]} */ some) => some.map(({ width }) => width).join(" ");
  update();
  rest?.then(
    (more) => {
      items = items.concat(more);
      ordered = sorted(items, columns, sort);
      rest = null;
      update(true);
    },
    (error) => {
      fill(tally, "Incomplete");
      fill(nothing, failure(error));
    },
  );
  return h(
    "section",
    {
      class: "card",
      "--columns": tracks(columns),
      "--few-columns": tracks(columns.filter(({ optional }) => !optional)),
    },
    div("toolbar", input, tally),
    rows.element,
    nothing,
  );
}
