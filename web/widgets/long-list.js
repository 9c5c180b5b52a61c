/** Lists of any length, which can be filtered and sorted. */
import { div, fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button, field } from "./controls.js";
import { RowWindow } from "./row-window.js";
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
 * @template Item
 * @param {Item[]} items
 * @param {string} name in lower case
 */
function exactFirst(items, name) {
  const isExact = (/** @type {any} */ item) => item.name?.toLowerCase() === name;
  return [...items.filter(isExact), ...items.filter((item) => !isExact(item))];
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
 * @param {(item: Item) => string} [list.text] what the filter's words are sought in
 * @param {(item: Item, words: string[]) => boolean} [list.fits] in place of that
 * @param {string} [list.order] until the user chooses one
 */
export function longList(visit, { noun, items, rest, columns, text, fits, order = "" }) {
  let filter = visit.query.q ?? "";
  let sort = visit.query.sort ?? order;
  let ordered = sorted(items, columns, sort);
  /** @type {import("./row-window.js").Place | null} where the reader was, before Back */
  let place = visit.memory.list;
  /** @type {HTMLElement | null} why the rest did not come */
  let shortfall = null;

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
      change({ sort });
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
  const tally = h("span", { class: "dim tally", role: "status" });
  const nothing = h("div");

  function update(hasGrown = false) {
    const words = filter.toLowerCase().split(/\s+/);
    const hasWords = (/** @type {string} */ line) => words.every((word) => line.includes(word));
    const isWanted = (/** @type {Item} */ item) =>
      text ? hasWords(text(item).toLowerCase()) : fits?.(item, words);
    const wanted = filter ? ordered.filter(isWanted) : ordered;
    const shown = filter && sort === order ? exactFirst(wanted, words.join(" ").trim()) : wanted;
    if (hasGrown && !sort && shown[0] === wanted[0]) rows.extend(shown);
    else rows.show(shown);
    if (place && !rest) rows.resume(place);
    const total = [filter && `${count(shown.length)} of `, `${count(items.length)} ${noun}`];
    fill(tally, rest ? "Loading the rest…" : [total, shortfall && "; the rest did not come"]);
    const absence = items.length ? `No ${noun} match` : `No ${noun}`;
    fill(nothing, shortfall ?? (!shown.length && (rest ? loading() : empty(absence))));
    for (const [index, heading] of headings.entries()) {
      if (!columns[index].key) continue;
      const name = columns[index].title.toLowerCase();
      heading.ariaSort = sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;
    }
  }

  /** @param {import("../lib/api.js").Query} changes that the reader has made */
  function change(changes) {
    place = null;
    visit.amend(changes);
    update();
  }

  /** @param {Item[]} more */
  function finish(more) {
    items = items.concat(more);
    ordered = sorted(items, columns, sort);
    rest = null;
    update(true);
  }

  const onFilter = (/** @type {string} */ q) => change({ q: (filter = q) });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    rows.focus(0);
  };
  const input = field(`Filter ${noun}`, filter, onFilter, { onkeydown, "data-key": "f" });
  const tracks = (/** @type {Column<Item>[]} */ some) => some.map(({ width }) => width).join(" ");
  update();
  rest?.then(finish, (error) => {
    shortfall = failure(error);
    finish([]);
  });
  visit.signal.addEventListener("abort", () => (visit.memory.list = rows.place));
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
