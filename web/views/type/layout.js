/** The listing and the picture of one type, kept in step with each other and with the URL. */
import { div, fill, h, span } from "../../lib/dom.js";
import { hex, parseOffset, plural } from "../../lib/format.js";
import { Radix } from "../../lib/types.js";
import { button, field, radixChoice } from "../../widgets/controls.js";
import { messageOf, notify } from "../../widgets/states.js";
import { describeGap, drawListing, typeColumnWidth } from "./listing.js";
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

const MOST_NAME_MATCHES = 24;

export class Layout {
  /** @type {Part | null} */
  #chosen = null;
  /** @type {Map<Part, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<HTMLElement, Part>} */
  #pieces = new Map();
  /** @type {WeakMap<Element, Part>} */
  #parts = new WeakMap();
  #question = "";
  #listing = h("section", { class: "listing mono", tabindex: 0, "aria-label": "Members" });
  #picture = h("div", { class: "picture", "aria-hidden": "true" });
  #sheets = { listing: new Sheet(this.#listing), picture: new Sheet(this.#picture) };
  #readout = div("readout mono");
  #answer = h("div", { class: "answer", role: "status" });

  /**
   * @param {import("../../lib/shapes.js").Type} type
   * @param {import("../../lib/router.js").Visit} visit
   */
  constructor(type, visit) {
    this.type = type;
    this.visit = visit;
    this.root = Part.root(type);
    this.radix = new Radix(visit);
    this.finder = field("Offset or member", visit.query.offset, (text) => this.#ask(text), {
      "data-key": "f",
      onkeydown: (/** @type {KeyboardEvent} */ { key }) => {
        if (key === "Enter" && this.#chosen) this.#rows.get(this.#chosen)?.focus();
      },
    });
    for (const side of [this.#listing, this.#picture]) {
      side.addEventListener("pointerover", (event) => this.#point(this.#partOf(event), side));
      side.addEventListener("pointerleave", () => this.#point(null, side));
      side.addEventListener("click", (event) => this.#onClick(event));
    }
    this.#listing.addEventListener("focusin", (e) => this.#point(this.#partOf(e), this.#listing));
    this.#listing.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Restores the state that the URL describes. */
  async render() {
    const { open, member, offset } = this.visit.query;
    const unfold = async (/** @type {string} */ path) => {
      const part = await this.root.find(path);
      if (part?.canUnfold) part.open = Boolean(await part.load());
    };
    await Promise.allSettled(open?.split(",").map(unfold) ?? []);
    this.#draw();
    if (offset) await this.#ask(offset);
    else if (member) await this.#restore(member);
    this.visit.whenShown(() => this.#scrollToChosen());

    const tools = div(
      "toolbar",
      h("b", { class: "mono optional" }, this.type.name),
      this.finder,
      radixChoice(this.radix, () => this.#drawAfresh()),
      button("Unfold a level", () => this.#unfoldLevel()),
      button("Fold", () => this.#foldAll()),
    );
    const headings = div("row headings", span("offset", "Offset"), span("size", "Size"));
    return div(
      "layout",
      h("section", { class: "card" }, div("pinned", tools, this.#answer), headings, this.#listing),
      h("aside", { class: "card" }, this.#readout, this.#picture, legend()),
    );
  }

  /** @param {string} path */
  async #restore(path) {
    const part = await this.root.find(path).catch(() => undefined);
    if (part) return this.#show(part);
    this.finder.value = path;
    return this.#ask(path);
  }

  #draw() {
    const { type, radix, root } = this;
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
  }

  #drawAfresh() {
    for (const sheet of Object.values(this.#sheets)) sheet.expire();
    this.#draw();
  }

  /** @param {Event} event */
  #partOf({ target }) {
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
    this.#point(null);
  }

  #scrollToChosen() {
    if (!this.#chosen) return;
    this.#rows.get(this.#chosen)?.scrollIntoView({ block: "center" });
    this.#point(this.#chosen);
  }

  /** @param {Part} part */
  #show(part) {
    part.reveal();
    this.#chosen = part;
    this.#draw();
    this.#scrollToChosen();
  }

  #recordUnfolded() {
    const unfolded = this.root.visible.filter(({ open, member }) => open && !member.members);
    this.visit.amend({ open: unfolded.map((part) => part.path + part.subscripts).join(",") });
  }

  /**
   * @param {Part} part
   * @param {boolean} open
   */
  async #setOpen(part, open) {
    try {
      if (open) await part.load();
    } catch (error) {
      return notify(messageOf(error));
    }
    part.open = open;
    this.#recordUnfolded();
    this.#draw();
    this.#rows.get(part)?.focus({ preventScroll: true });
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
    this.finder.value = "";
    fill(this.#answer);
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
    const part = this.#partOf(event);
    const target = /** @type {Element} */ (event.target);
    if (!part || target.closest("a")) return;
    if (target.matches(".fold")) return this.#setOpen(part, !part.open);
    this.#keep(part);
    if (this.#picture.contains(target)) this.#rows.get(part)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const part = this.#partOf(event);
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
    if (!(event.key in actions) || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * The parts that an offset or a name stands for, each with its label.
   * @param {string} text
   * @returns {Promise<{part: Part, label: string}[]>}
   */
  async #lookUp(text) {
    const exact = await this.root.find(text);
    const named = this.root.visible.filter(
      (part) => part !== exact && part.member.name?.toLowerCase().includes(text.toLowerCase()),
    );
    // "face" and "dead" are names first, and numbers only if no member is called so.
    const offset = /^[+\d]/.test(text) || !(exact || named.length) ? parseOffset(text) : null;
    if (offset === null) {
      const parts = [...(exact ? [exact] : []), ...named].slice(0, MOST_NAME_MATCHES);
      return parts.map((part) => ({ part, label: part.path }));
    }
    return (await this.root.partsAt(offset)).map((part) => {
      const into = offset - Math.floor(part.start / 8) - part.index * part.stride;
      const label = part.gap
        ? describeGap(part) + (part.path && ` in ${part.path}`)
        : part.path + (part.stride ? part.subscripts : "") + (into > 0 ? ` + ${into}` : "");
      return { part, label };
    });
  }

  /** @param {string} text */
  async #ask(text) {
    this.#question = text;
    this.visit.amend({ offset: text, member: null });
    const matches = await (text ? this.#lookUp(text) : Promise.resolve([])).catch(messageOf);
    if (this.#question !== text) return;
    // What an earlier answer unfolded is folded again, or typing 1234 would open three others.
    const kept = this.visit.query.open?.split(",") ?? [];
    for (const part of this.root.visible) {
      part.open &&= Boolean(part.member.members) || kept.includes(part.path + part.subscripts);
    }
    if (typeof matches === "string" || !matches.length) {
      const size = this.type.size ?? 0;
      const reason = /^[+\d]/.test(text)
        ? `Nothing is there: the type has ${plural(size, "byte")} (${hex(size)}).`
        : "No member in sight is named like that.";
      fill(this.#answer, text ? span("dim", typeof matches === "string" ? matches : reason) : null);
      this.#chosen = null;
      return this.#draw();
    }
    const choices = matches.map(({ part, label }) => button(label, () => this.#show(part)));
    fill(this.#answer, choices);
    this.#show(matches[0].part);
  }
}
