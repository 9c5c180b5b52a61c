/** The field that finds a member by its offset, its path or part of its name. */
import { getAll } from "../../lib/api.js";
import { fill, h, span } from "../../lib/dom.js";
import { hex, plural, typeName } from "../../lib/format.js";
import { memberUrl } from "../../lib/links.js";
import { parseOffset } from "../../lib/offset.js";
import { typeRoute } from "../../lib/types.js";
import { button, buttonLink, field } from "../../widgets/controls.js";
import { messageOf } from "../../widgets/states.js";
import { describeGap } from "./listing.js";

/** @typedef {import("./part.js").Part} Part */
/** @typedef {import("../../lib/offset.js").Offset} Offset */
/** @typedef {import("../../widgets/radix.js").Radix} Radix */
/** @typedef {import("../../lib/types.js").Wanted} Wanted */
/** @typedef {{part: Part, label: string}} Match */

const MOST_NAME_MATCHES = 24;
const C_PATH = /^[a-z_]\w*(\[\d+\])*(\.[a-z_]\w*(\[\d+\])*)*$/i;
const PATH = /^[a-z_~][\w.~[\]]*$/i;

/**
 * @param {Part} part
 * @param {number} offset of a byte in it
 * @param {Radix} radix
 */
function describeByte(part, offset, radix) {
  if (part.gap) return describeGap(part) + (part.path && ` in ${part.path}`);
  const into = offset - part.elementOffset;
  return part.elementPath + (into > 0 ? ` + ${radix.format(into)}` : "");
}

/**
 * @param {Part} root
 * @param {string} text
 * @param {Radix} radix
 * @param {AbortSignal} signal
 * @returns {Promise<Match[]>}
 */
async function matchName(root, text, radix, signal) {
  const exact = await root.find(text, signal);
  if (exact && text.endsWith("]")) {
    return [{ part: exact, label: `${exact.elementPath} at ${radix.format(exact.elementOffset)}` }];
  }
  const similar = root.visible.filter(
    (part) => part !== exact && part.member.name?.toLowerCase().includes(text.toLowerCase()),
  );
  const parts = [...(exact ? [exact] : []), ...similar].slice(0, MOST_NAME_MATCHES);
  return parts.map((part) => ({ part, label: part.path }));
}

/**
 * What only the server knows: members of nested types that are still folded, and as links those
 * that lie beyond a pointer.
 * @param {Wanted} type
 * @param {Part} root
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function matchNested(type, root, text, signal) {
  /** @type {import("../../lib/shapes.js").FoundMember[]} */
  const found = await getAll(`${typeRoute(type)}/members`, { id: type.id, q: text }, signal);
  /** @type {Match[]} */
  const matches = [];
  const links = [];
  for (const each of found.slice(0, MOST_NAME_MATCHES)) {
    const { path, member, parent } = each;
    const part = path === member && (await root.find(path, signal));
    if (part) matches.push({ part, label: path });
    if (path !== member) links.push(buttonLink(memberUrl(each), `${path} in ${typeName(parent)}`));
  }
  return { matches, links };
}

/**
 * It fails if nothing is there.
 * @param {Part} root
 * @param {Offset} offset
 * @param {Radix} radix
 * @param {AbortSignal} signal
 * @returns {Promise<Match[]>}
 */
async function matchOffset(root, { value, bit }, radix, signal) {
  if (value < 0) throw new Error("That is before the start of the type.");
  const byte = value + Math.floor((bit ?? 0) / 8);
  const covering = Number.isSafeInteger(byte * 8) ? await root.partsAt(byte, signal) : [];
  const parts = covering.filter(
    ({ member, start, end }) =>
      bit === undefined || !member.bit_size || (start <= value * 8 + bit && value * 8 + bit < end),
  );
  if (!parts.length) {
    const { size } = root.member;
    throw new Error(`Nothing is there: the type has ${plural(size, "byte")} (${hex(size)}).`);
  }
  return parts.map((part) => ({ part, label: describeByte(part, byte, radix) }));
}

/** @param {Part | null} part @returns {boolean} */
const isPastEnd = (part) => part !== null && (part.isPastEnd || isPastEnd(part.parent));

/**
 * @param {string} number
 * @param {Offset} offset
 */
const withBit = (number, { bit }) => (bit === undefined ? number : `${number}:${bit}`);

export class Finder {
  #asking = new AbortController();
  input = field("Offset or member", "", (text) => this.ask(text), { "data-key": "f" });
  answer = h("div", { class: "answer", role: "status" });

  /**
   * @param {Wanted} type
   * @param {Part} root
   * @param {import("../../lib/router.js").Visit} visit
   * @param {Radix} radix
   * @param {(part: Part | null, isPicked: boolean) => void} onFound `isPicked` if the reader has
   *   chosen it among the answers
   */
  constructor(type, root, visit, radix, onFound) {
    this.type = type;
    this.root = root;
    this.visit = visit;
    this.radix = radix;
    this.onFound = onFound;
  }

  clear() {
    this.#asking.abort();
    this.input.value = "";
    fill(this.answer);
    this.visit.amend({ offset: null });
  }

  /**
   * Asks what the URL holds. Bare digits are decimal there, whatever base is shown.
   * @param {string} text
   * @param {Part | null} chosen among the answers
   */
  restore(text, chosen) {
    const offset = parseOffset(text, false);
    const isMisread = this.radix.isHex && offset?.other !== undefined;
    return this.#enter(isMisread ? withBit(hex(offset.value), offset) : text, chosen);
  }

  /**
   * @param {string} text
   * @param {Part | null} [chosen]
   */
  #enter(text, chosen) {
    this.input.value = text;
    return this.ask(text, chosen);
  }

  /** Says which base was taken, and offers the other. @param {Offset} offset */
  #reading(offset) {
    const { value, isHex, other } = offset;
    if (other === undefined) return span("dim reading", `${hex(value)} = ${value}`);
    const turn = () => {
      if (!isHex) return this.#enter(withBit(hex(other), offset));
      this.radix.choose(false);
      return this.#enter(withBit(String(other), offset));
    };
    const text = isHex ? `Read as hex: ${value} in decimal.` : `Read as decimal: ${hex(value)}.`;
    return span("dim reading", text, button(`Read as ${isHex ? "decimal" : "hex"}`, turn));
  }

  /**
   * @param {Match[]} matches
   * @param {Part} chosen
   */
  #buttons(matches, chosen) {
    const buttons = matches.map(({ part, label }, index) => {
      const pick = () => {
        buttons.forEach((each, other) => (each.ariaPressed = String(other === index)));
        this.onFound(part, true);
      };
      return button([label, isPastEnd(part) && ", past the declared end"], pick, {
        "aria-pressed": String(part === chosen),
      });
    });
    return buttons;
  }

  /**
   * @param {string} text
   * @param {Part | null} [chosen] among the answers; otherwise the first is
   */
  async ask(text, chosen) {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    const { root, radix } = this;
    const name = text.replaceAll("->", ".").replace(/^\.|;$|\s+(?=[.[\]])|(?<=[.[])\s+/g, "");
    const offset = parseOffset(text, radix.isHex);
    const isBareHex = offset?.isHex && offset.other !== undefined;
    this.visit.amend({ offset: isBareHex ? withBit(hex(offset.value), offset) : text });
    let reading = null;
    try {
      // "face" and "dead" are names first, and numbers only if no member is called so.
      let matches = name && !/^\d/.test(name) ? await matchName(root, name, radix, signal) : [];
      if (offset && !matches.length) {
        const isPlain = offset.value < 10 || !Number.isSafeInteger(offset.value);
        reading = !isPlain && this.#reading(offset);
        matches = await matchOffset(root, offset, radix, signal);
      }
      /** @type {HTMLElement[]} */
      let links = [];
      if (!matches.length && C_PATH.test(name)) {
        ({ matches, links } = await matchNested(this.type, root, name, signal));
      }
      if (text && !matches.length && !links.length) {
        throw new Error(
          PATH.test(name)
            ? "No member is named like that."
            : "That is no offset or member. Try 328, 0x148, 0x148(%rdi) or a name.",
        );
      }
      const found = chosen ?? matches[0]?.part ?? null;
      fill(this.answer, found && this.#buttons(matches, found), links, reading);
      this.onFound(found, false);
    } catch (error) {
      if (signal.aborted) return;
      fill(this.answer, span("dim", messageOf(error)), reading);
      this.onFound(null, false);
    }
  }
}
