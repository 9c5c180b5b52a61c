/** The listing and the picture of one type, kept in step with each other and with the URL. */
import { div, fill, h, isModified } from "../../lib/dom.js";
import { button } from "../../widgets/controls.js";
import { Radix } from "../../widgets/radix.js";
import { notifying } from "../../widgets/states.js";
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

  /**
   * @param {import("../../lib/shapes.js").Type} type
   * @param {import("../../lib/router.js").Visit} visit
   */
  constructor(type, visit) {
    this.type = type;
    this.visit = visit;
    this.root = Part.root(type);
    this.radix = new Radix(visit);
    this.finder = new Finder(this.root, visit, (part) => this.#showFound(part));
    this.finder.input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && this.#chosen) this.#rows.get(this.#chosen)?.focus();
    });
    for (const side of [this.#listing, this.#picture]) {
      side.addEventListener("pointerover", ({ target }) => this.#point(this.#partOf(target), side));
      side.addEventListener("pointerleave", () => this.#point(null, side));
      side.addEventListener("click", (event) => this.#onClick(event));
    }
    this.#listing.addEventListener("focusin", ({ target }) => this.#point(this.#partOf(target)));
    this.#listing.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Restores the state that the URL describes. */
  async render() {
    const { open, member, offset } = this.visit.query;
    const unfold = async (/** @type {string} */ path) => {
      const part = await this.root.find(path);
      if (part?.canUnfold) part.open = Boolean(await part.load());
    };
    await Promise.all(open?.split(",").map((path) => notifying(() => unfold(path))) ?? []);
    // A member that cannot be had goes to the finder, which says why.
    const kept = !offset && member && (await this.root.find(member).catch(() => null));
    if (kept) this.#showFound(kept);
    else this.#draw();
    const question = offset || (!kept && member);
    if (question) {
      this.finder.input.value = question;
      await this.finder.ask(question);
    }
    this.visit.whenShown(() => this.#scrollToChosen());

    const tools = div(
      "toolbar",
      h("b", { class: "mono optional" }, this.type.name),
      this.finder.input,
      this.radix.buttons(() => this.#drawAfresh()),
      button("Unfold a level", () => this.#unfoldLevel()),
      button("Fold", () => this.#foldAll()),
    );
    return div(
      "layout",
      h("section", { class: "card" }, div("pinned", tools, this.finder.answer), this.#listing),
      h("aside", { class: "card" }, this.#readout, this.#picture, legend()),
    );
  }

  #draw() {
    const { type, radix, root } = this;
    const focused = this.#partOf(document.activeElement);
    /** @type {Drawing} */
    const drawing = { type, radix, register: (part, element) => this.#parts.set(element, part) };
    this.#listing.style.setProperty("--type-width", `${typeColumnWidth(root)}ch`);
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

  #drawAfresh() {
    for (const sheet of Object.values(this.#sheets)) sheet.expire();
    this.#draw();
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

  #scrollToChosen() {
    if (!this.#chosen) return;
    this.#rows.get(this.#chosen)?.scrollIntoView({ block: "center" });
    this.#point(this.#chosen);
  }

  /** @param {Part | null} found */
  #showFound(found) {
    // What an earlier answer unfolded is folded again, or typing 1234 would open three others.
    const kept = this.visit.query.open?.split(",") ?? [];
    for (const part of this.root.visible) {
      part.open &&= Boolean(part.member.members) || kept.includes(part.elementPath);
    }
    found?.reveal();
    this.#chosen = found;
    this.#draw();
    this.#scrollToChosen();
  }

  #recordUnfolded() {
    const unfolded = this.root.visible.filter(({ open, member }) => open && !member.members);
    this.visit.amend({ open: unfolded.map((part) => part.elementPath).join(",") });
  }

  /**
   * @param {Part} part
   * @param {boolean} open
   */
  #setOpen(part, open) {
    return notifying(async () => {
      if (open) await part.load();
      part.open = open;
      this.#recordUnfolded();
      this.#draw();
    });
  }

  async #unfoldLevel() {
    const folded = this.root.visible.filter((part) => part.canUnfold && !part.open);
    await Promise.all(folded.map((part) => part.load()));
    for (const part of folded) part.open = true;
    this.#recordUnfolded();
    this.#draw();
  }

  #foldAll() {
    for (const part of this.root.visible) part.open = Boolean(part.member.members);
    this.#recordUnfolded();
    this.#draw();
  }

  /** @param {Part} part */
  #keep(part) {
    this.finder.clear();
    this.#choose(part);
    this.#recordUnfolded();
    const isNamed = Boolean(part.member.name);
    this.visit.amend({
      member: isNamed ? part.path : null,
      offset: isNamed ? null : Math.floor(part.start / 8),
    });
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const target = /** @type {Element} */ (event.target);
    const part = this.#partOf(target);
    if (!part || target.closest("a")) return;
    if (target.matches(".fold")) return this.#setOpen(part, !part.open);
    this.#keep(part);
    if (this.#picture.contains(target)) this.#rows.get(part)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const part = this.#partOf(event.target);
    const parts = [...this.#rows.keys()];
    const index = part ? parts.indexOf(part) : -1;
    const focus = (/** @type {Part | null} */ next) => next && this.#rows.get(next)?.focus();
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowDown: () => focus(parts[index + 1]),
      ArrowUp: () => focus(parts[index - 1]),
      ArrowRight: () => part?.canUnfold && this.#setOpen(part, true),
      ArrowLeft: () => part && (part.open ? this.#setOpen(part, false) : focus(part.parent)),
      " ": () => part && this.#keep(part),
    };
    if (!(event.key in actions) || isModified(event)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
