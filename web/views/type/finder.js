/** The field that finds a member by its offset, its path or part of its name. */
import { fill, h, span } from "../../lib/dom.js";
import { hex, parseOffset, plural } from "../../lib/format.js";
import { button, field } from "../../widgets/controls.js";
import { messageOf } from "../../widgets/states.js";
import { describeGap } from "./listing.js";

/** @typedef {import("./part.js").Part} Part */

const MOST_NAME_MATCHES = 24;
const NUMERIC = /^[+\d]/;

/**
 * @param {Part} part
 * @param {number} offset of a byte in it
 */
function describeByte(part, offset) {
  if (part.gap) return describeGap(part) + (part.path && ` in ${part.path}`);
  const into = offset - part.elementOffset;
  return (part.stride ? part.elementPath : part.path) + (into > 0 ? ` + ${into}` : "");
}

/**
 * The parts that an offset or a name stands for, each with its label. It fails if there are none.
 * @param {Part} root
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<{part: Part, label: string}[]>}
 */
async function lookUp(root, text, signal) {
  const exact = await root.find(text, signal);
  if (exact?.stride && text.endsWith("]")) {
    return [{ part: exact, label: `${exact.elementPath} at ${exact.elementOffset}` }];
  }
  const similar = root.visible.filter(
    (part) => part !== exact && part.member.name?.toLowerCase().includes(text.toLowerCase()),
  );
  const named = [...(exact ? [exact] : []), ...similar].slice(0, MOST_NAME_MATCHES);
  // "face" and "dead" are names first, and numbers only if no member is called so.
  const offset = NUMERIC.test(text) || !named.length ? parseOffset(text) : null;
  const parts = offset === null ? named : await root.partsAt(offset, signal);
  if (!parts.length) {
    if (!NUMERIC.test(text)) throw new Error("No member in sight is named like that.");
    const { size } = root.member;
    throw new Error(`Nothing is there: the type has ${plural(size, "byte")} (${hex(size)}).`);
  }
  return parts.map((part) => ({
    part,
    label: offset === null ? part.path : describeByte(part, offset),
  }));
}

export class Finder {
  #asking = new AbortController();
  input = field("Offset or member", "", (text) => this.ask(text), { "data-key": "f" });
  answer = h("div", { class: "answer", role: "status" });

  /**
   * @param {Part} root
   * @param {import("../../lib/router.js").Visit} visit
   * @param {(part: Part | null) => void} onFound
   */
  constructor(root, visit, onFound) {
    this.root = root;
    this.visit = visit;
    this.onFound = onFound;
  }

  clear() {
    this.#asking.abort();
    this.input.value = "";
    fill(this.answer);
  }

  /** @param {string} text */
  async ask(text) {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    this.visit.amend({ offset: text, member: null });
    try {
      const matches = text ? await lookUp(this.root, text, signal) : [];
      fill(this.answer, matches.map(({ part, label }) => button(label, () => this.onFound(part))));
      this.onFound(matches[0]?.part ?? null);
    } catch (error) {
      if (signal.aborted) return;
      fill(this.answer, span("dim", messageOf(error)));
      this.onFound(null);
    }
  }
}
