/** The listing and the picture of one type, kept in step with each other and with the URL. */
import { div, fill, h, isField, isModified } from "../../lib/dom.js";
import { button } from "../../widgets/controls.js";
import { Radix } from "../../widgets/radix.js";
import { notifying } from "../../widgets/toast.js";
import { Finder } from "./finder.js";
import { drawListing, typeColumnWidth } from "./listing.js";
import { Part } from "./part.js";
import { drawPicture, legend } from "./picture.js";
import { drawReadout } from "./readout.js";
import { Sheet } from "./sheet.js";

/**
 * @typedef {object} Drawing
 * @property {import("../../lib/shapes.js").Type} type
 * @property {Radix} radix
 * @property {(part: Part, element: HTMLElement) => void} register says what an element shows
 */

/** Between the pinned bar and a row that is scrolled to. */
const CLEARANCE_PX = 4;

export class Layout {
  /** @type {Part | null} */
  #chosen = null;
  /** @type {Map<Part, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<HTMLElement, Part>} */
  #pieces = new Map();
  /** @type {WeakMap<Element, Part>} */
  #parts = new WeakMap();
  #listing = h("div", {
    class: "listing mono", role: "treegrid", tabindex: 0, "aria-label": "Members",
  });
  #picture = h("div", { class: "picture", role: "img", "aria-label": "The members, to scale" });
  #sheets = { listing: new Sheet(this.#listing), picture: new Sheet(this.#picture) };
  #readout = div("readout mono");
  #pinned = div("pinned");

  /**
   * @param {import("../../lib/shapes.js").Type} type
   * @param {import("../../lib/router.js").Visit} visit
   */
  constructor(type, visit) {
    this.type = type;
    this.visit = visit;
    this.root = Part.root(type);
    this.radix = new Radix(visit, () => this.#changeBase());
    this.finder = new Finder(type, this.root, visit, this.radix, (part, isPicked) => {
      this.#showFound(part);
      if (isPicked) this.#focus(part);
    });
    this.finder.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.#focus(this.#chosen ?? this.root.visible[0]);
    });
    for (const side of [this.#listing, this.#picture]) {
      side.addEventListener("pointerover", ({ target }) => this.#point(this.#partOf(target), side));
      side.addEventListener("pointerleave", () => this.#point(null, side));
      side.addEventListener("click", (event) => this.#onClick(event));
    }
    this.#listing.addEventListener("focusin", ({ target }) => {
      const part = this.#partOf(target);
      this.#point(part);
      // Not after a click, which would move the row from under the pointer.
      if (/** @type {Element} */ (target).matches(":focus-visible")) this.#scrollTo(part);
    });
    this.#listing.addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("keydown", (event) => this.#onEscape(event), { signal: visit.signal });
    visit.signal.addEventListener("abort", () => {
      visit.memory.focused = this.#partOf(document.activeElement)?.address;
    });
  }

  /** Restores the state that the URL describes. */
  async #restore() {
    const { open, folded, member, offset } = this.visit.query;
    /** @type {(addresses: string | undefined, isOpen: boolean) => Promise<void>[]} */
    const setAll = (addresses, isOpen) =>
      (addresses?.split(",") ?? []).filter(Boolean).map((address) =>
        notifying(async () => {
          const part = await this.root.find(address);
          if (part?.canUnfold) part.open = (await part.load()) && isOpen;
        }),
      );
    await Promise.all([...setAll(open, true), ...setAll(folded, false)]);
    const chosen = (member && (await this.root.find(member).catch(() => null))) || null;
    chosen?.reveal();
    // The finder says where an element is, and why a member cannot be had.
    const question = offset || ((!chosen || member?.endsWith("]")) && member);
    if (question) await this.finder.restore(question, chosen);
    else this.#showFound(chosen);
  }

  async render() {
    await this.#restore();
    this.visit.whenShown(() => {
      const { focused } = this.visit.memory;
      const part = this.root.visible.find(({ address }) => address === focused) ?? this.#chosen;
      if (!isField(document.activeElement)) this.#focus(part);
      this.#scrollToChosen();
    });

    const tools = div(
      "toolbar",
      h("b", { class: "mono optional" }, this.type.name),
      this.finder.input,
      this.radix.buttons,
      button("Unfold a level", () => this.#unfoldLevel()),
      button("Fold", () => this.#foldAll()),
    );
    fill(this.#pinned, tools, this.finder.answer);
    return div(
      "layout",
      h("section", { class: "card" }, this.#pinned, this.#listing),
      h("aside", { class: "card" }, this.#readout, this.#picture, legend()),
    );
  }

  #draw() {
    const { type, radix, root } = this;
    const focused = this.#partOf(document.activeElement);
    /** @type {Drawing} */
    const drawing = { type, radix, register: (part, element) => this.#parts.set(element, part) };
    this.#listing.style.setProperty("--type-width", `${typeColumnWidth(root)}ch`);
    radix.fitColumns(this.#listing, root.visible.map((part) => part.extent));
    radix.fitColumns(this.#picture, [{ offset: root.member.size, size: 0 }]);
    this.#sheets.listing.show(drawListing(root, drawing));
    this.#sheets.picture.show(drawPicture(root, drawing));

    this.#rows.clear();
    this.#pieces.clear();
    for (const row of this.#listing.querySelectorAll("div")) {
      const part = this.#parts.get(row);
      if (part) this.#rows.set(part, row);
    }
    for (const piece of this.#picture.querySelectorAll("div")) {
      const part = this.#parts.get(piece);
      if (part) this.#pieces.set(piece, part);
    }
    this.#choose(this.#chosen);
    const row = focused && this.#rows.get(focused);
    if (row && !row.contains(document.activeElement)) row.focus({ preventScroll: true });
  }

  #changeBase() {
    for (const sheet of Object.values(this.#sheets)) sheet.expire();
    this.#draw();
    const { offset } = this.visit.query;
    if (offset) this.finder.restore(offset, this.#chosen);
  }

  /** @param {EventTarget | null} target */
  #partOf(target) {
    const element = target instanceof Element && target.closest(".row, .piece");
    return (element && this.#parts.get(element)) || null;
  }

  /**
   * @param {string} className
   * @param {Part | null} marked
   * @returns {HTMLElement | undefined} its first piece in the picture
   */
  #mark(className, marked) {
    let first;
    for (const [part, row] of this.#rows) row.classList.toggle(className, part === marked);
    for (const [piece, part] of this.#pieces) {
      const related = marked !== null && (marked.holds(part) || part.holds(marked));
      if (piece.classList.toggle(className, related)) first ??= piece;
    }
    return first;
  }

  /**
   * @param {Part | null} part
   * @param {HTMLElement} [side] that the pointer is in, which must not move under it
   */
  #point(part, side) {
    const piece = this.#mark("pointed", part);
    fill(this.#readout, drawReadout(part ?? this.#chosen, this.type));
    if (!piece || side === this.#picture) return;
    const [inner, outer] = [piece, this.#picture].map((e) => e.getBoundingClientRect());
    if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom) {
      this.#picture.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  }

  /** @param {Part | null} part */
  #choose(part) {
    this.#chosen = part;
    this.#mark("chosen", part);
    for (const [each, row] of this.#rows) row.ariaSelected = each === part ? "true" : null;
    this.#point(null);
  }

  /**
   * @param {Part | null} part
   * @param {ScrollLogicalPosition} block
   */
  #scrollTo(part, block = "nearest") {
    const row = part && this.#rows.get(part);
    if (!row) return;
    row.scrollIntoView({ block });
    const room = row.getBoundingClientRect().top - this.#pinned.getBoundingClientRect().bottom;
    if (room < CLEARANCE_PX) scrollBy(0, room - CLEARANCE_PX);
  }

  #scrollToChosen() {
    if (!this.#chosen) return;
    this.#scrollTo(this.#chosen, "center");
    this.#point(this.#chosen);
  }

  /** @param {Part | null | undefined} part */
  #focus(part) {
    if (!part) return;
    this.#rows.get(part)?.focus({ preventScroll: true });
    this.#scrollTo(part);
  }

  /** @param {Part | null} found */
  #showFound(found) {
    // What an earlier answer unfolded is folded again, or typing 1234 would open three others.
    const kept = this.visit.query.open?.split(",") ?? [];
    for (const part of this.root.visible) {
      part.open &&= Boolean(part.member.members) || kept.includes(part.elementAddress);
    }
    this.#record();
    found?.reveal();
    this.#chosen = found;
    this.visit.amend({ member: found?.address });
    this.#draw();
    this.#scrollToChosen();
  }

  /** Puts in the URL what the reader has unfolded and folded. */
  #record() {
    const { visible } = this.root;
    const addresses = (/** @type {Part[]} */ parts) => parts.map((p) => p.elementAddress).join(",");
    this.visit.amend({
      open: addresses(visible.filter(({ open, member }) => open && !member.members)),
      folded: addresses(visible.filter(({ open, member }) => !open && member.members)),
    });
  }

  /** A mark that is folded away goes, or a link to it would unfold it again. */
  #showFolding() {
    if (this.#chosen && !this.root.visible.includes(this.#chosen)) this.#keep(null);
    this.#record();
    this.#draw();
  }

  /**
   * @param {Part} part
   * @param {boolean} open
   */
  #setOpen(part, open) {
    return notifying(async () => {
      if (open) await part.load();
      part.open = open;
      this.#showFolding();
    });
  }

  async #unfoldLevel() {
    const folded = this.root.visible.filter((part) => part.canUnfold && !part.open);
    await Promise.all(folded.map((part) => part.load()));
    for (const part of folded) part.open = true;
    this.#showFolding();
  }

  #foldAll() {
    for (const part of this.root.visible) part.open = Boolean(part.member.members);
    this.#showFolding();
  }

  /** @param {Part | null} part */
  #keep(part) {
    this.finder.clear();
    for (const each of this.root.visible) if (!each.open) each.index = 0;
    this.#choose(part);
    this.#record();
    this.visit.amend({ member: part?.address });
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const target = /** @type {Element} */ (event.target);
    const part = this.#partOf(target);
    if (!part || target.closest("a")) return;
    if (target.matches(".fold")) return this.#setOpen(part, !part.open);
    this.#keep(part);
    if (this.#picture.contains(target)) this.#focus(part);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const part = this.#partOf(event.target);
    const parts = [...this.#rows.keys()];
    const index = part ? parts.indexOf(part) : -1;
    const step = (/** @type {number} */ rows) =>
      this.#focus(part ? parts[index + rows] : (this.#chosen ?? parts[0]));
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Home: () => this.#focus(parts[0]),
      End: () => this.#focus(parts.at(-1)),
      ArrowRight: () => part?.canUnfold && this.#setOpen(part, true),
      ArrowLeft: () => part && (part.open ? this.#setOpen(part, false) : this.#focus(part.parent)),
      Enter: () => {
        const target = /** @type {Element} */ (event.target);
        (target.closest("a") ?? (part && target.querySelector("a")))?.click();
      },
      " ": () => part && this.#keep(part),
    };
    if (!(event.key in actions) || isModified(event)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /** @param {KeyboardEvent} event */
  #onEscape({ key, target }) {
    if (key === "Escape" && (target === this.finder.input || !isField(target))) this.#keep(null);
  }
}
