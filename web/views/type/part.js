/** A type as a tree of its members and of the gaps between them, fetched as it is unfolded. */
import { getType } from "../../lib/types.js";

/** @typedef {import("../../lib/shapes.js").Member} Member */
/** @typedef {import("../../lib/shapes.js").Body} Body */
/** @typedef {import("../../lib/shapes.js").Extent} Extent */

const MOST_DEPTH = 40;
const MOST_MATCHES = 24;

const NO_MEMBER = {
  name: null, type: "", declaration: "", ref: null, embedded: false, aggregate: false,
};

/** @param {(string | null | undefined)[]} steps */
const joined = (...steps) => steps.filter(Boolean).join(".");

export class Part {
  static #count = 0;
  serial = Part.#count++;
  /** @type {Part[] | null} null until fetched */
  children = null;
  open = false;
  /** Of an array: the element that its children belong to, counting through all dimensions. */
  index = 0;

  /**
   * @param {Part | null} parent
   * @param {Member} member
   * @param {"hole" | "padding" | null} gap what it is, if it is not a member
   */
  constructor(parent, member, gap = null) {
    this.parent = parent;
    this.member = member;
    this.gap = gap;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** Of an array: the size of one element. */
    this.stride = member.dimensions ? (member.element_size ?? 0) : member.size;
    if (member.members) {
      this.#adopt(/** @type {Body} */ (member), (member.offset ?? 0) + this.stride);
      this.open = true;
    }
  }

  /** @param {import("../../lib/shapes.js").Type} type */
  static root({ members, holes, bit_holes, padding, size }) {
    const body = { members, holes, bit_holes, padding };
    return new Part(null, { ...NO_MEMBER, ...body, offset: 0, size: size ?? 0 });
  }

  /**
   * @param {Body} body
   * @param {number} end of the body, in its own offsets
   */
  #adopt({ members, holes = [], bit_holes = [], padding = 0 }, end) {
    /** @type {(kind: "hole" | "padding", extent: Extent) => Part} */
    const gap = (kind, extent) => new Part(this, { ...NO_MEMBER, ...extent }, kind);
    const storageOf = (/** @type {number} */ bit) =>
      members.findLast((each) => each.bit_size && (each.offset ?? 0) * 8 <= bit) ??
      { offset: Math.floor(bit / 8), size: 1 };
    this.children = [
      ...members.map((member) => new Part(this, member)),
      ...holes.map((hole) => gap("hole", hole)),
      ...bit_holes.map((bits) => {
        const { offset, size } = storageOf(bits.bit_offset);
        return gap("hole", { offset, size, ...bits });
      }),
      ...(padding ? [gap("padding", { offset: end - padding, size: padding })] : []),
    ].sort((a, b) => a.start - b.start);
  }

  /**
   * What to add to this member's own offsets. Those of an inline body count from the start of the
   * type that was fetched, and not from the member that has the body.
   * @returns {number}
   */
  get #shift() {
    const { parent } = this;
    if (!parent) return 0;
    const origin = parent.member.members ? parent.#shift : parent.offset;
    return origin + parent.index * parent.stride;
  }

  /** In bytes from the start of the outermost type. @returns {number} */
  get offset() {
    return this.#shift + (this.member.offset ?? 0);
  }

  /** Its first bit, from the start of the outermost type. */
  get start() {
    const { bit_offset } = this.member;
    return bit_offset === undefined ? this.offset * 8 : this.#shift * 8 + bit_offset;
  }

  get end() {
    return this.start + (this.member.bit_size ?? this.member.size * 8);
  }

  /** @returns {Extent} */
  get extent() {
    const { offset, size, bit_size } = this.member;
    const bit_offset = bit_size === undefined ? undefined : this.start;
    return { offset: offset === null ? null : this.offset, size, bit_offset, bit_size };
  }

  /** Such as "[2][0]". */
  get subscripts() {
    let rest = this.index;
    return (this.member.dimensions ?? []).reduceRight((/** @type {string} */ text, bound, i) => {
      const subscript = i && bound ? rest % bound : rest;
      rest = bound ? Math.floor(rest / bound) : 0;
      return `[${subscript}]${text}`;
    }, "");
  }

  /** How C reaches it, such as "se.avg.load_avg". @returns {string} */
  get path() {
    return joined(this.parent?.elementPath, this.member.name);
  }

  /** The path of an array's current element; of anything else, its own path. @returns {string} */
  get elementPath() {
    return this.path + this.subscripts;
  }

  /**
   * What names this part and no other in a URL. It is its path, but a step that C cannot write,
   * as to an anonymous union or a hole, is "~" and a position among the siblings.
   * @returns {string}
   */
  get address() {
    const { parent, member } = this;
    if (!parent) return "";
    let owner = parent;
    while (owner.parent && !owner.member.name) owner = owner.parent;
    return member.name && /^[\w$]+$/.test(member.name) && owner.#named(member.name) === this
      ? joined(owner.elementAddress, member.name)
      : joined(parent.elementAddress, `~${parent.children?.indexOf(this)}`);
  }

  /** @returns {string} */
  get elementAddress() {
    return this.address + this.subscripts;
  }

  /** Whether it has any number of elements. Older code ends a struct in [0] or [1] for that. */
  get #isUnbounded() {
    const { flexible, dimensions } = this.member;
    const isLast = () => this.parent?.children?.findLast(({ gap }) => !gap) === this;
    return flexible || (dimensions && (dimensions[0] ?? 0) <= 1 && isLast());
  }

  /** Whether its current element lies beyond the bound that such an array declares. */
  get isPastEnd() {
    const { flexible, size } = this.member;
    return !flexible && size > 0 && this.index * this.stride >= size;
  }

  /**
   * Turns an array to the element that subscripts name. It fails if there is none.
   * @param {number[]} subscripts
   */
  #turnTo(subscripts) {
    const { dimensions = [], type } = this.member;
    const fits = (/** @type {number} */ subscript, /** @type {number} */ i) =>
      Number.isSafeInteger(subscript) &&
      subscript >= 0 &&
      (subscript < (dimensions[i] ?? 0) || (i === 0 && this.#isUnbounded));
    if (!subscripts.every(fits)) throw new Error(`${this.path} has no such element: ${type}.`);
    this.index = dimensions.reduce(
      (/** @type {number} */ sum, bound, i) => sum * (bound ?? 0) + (subscripts[i] ?? 0),
      0,
    );
  }

  get elementOffset() {
    return Math.floor(this.start / 8) + this.index * this.stride;
  }

  get canUnfold() {
    const { aggregate, members, offset } = this.member;
    return Boolean(aggregate || members) && offset !== null && this.depth < MOST_DEPTH;
  }

  /** @param {Part} other @returns {boolean} whether `other` is this part or lies inside it */
  holds(other) {
    return other === this || (other.parent !== null && this.holds(other.parent));
  }

  /** @param {AbortSignal} [signal] of a look-up, which must change nothing once overtaken */
  async load(signal) {
    const { ref } = this.member;
    if (!this.children && this.canUnfold && ref) {
      const type = await getType(ref);
      if (!this.children) this.#adopt(type, type.size ?? 0);
    }
    signal?.throwIfAborted();
    return this.children ?? [];
  }

  reveal() {
    for (let part = this.parent; part; part = part.parent) part.open = true;
  }

  /** The parts inside it that are in sight, depth first. @returns {Part[]} */
  get visible() {
    return this.open ? (this.children ?? []).flatMap((child) => [child, ...child.visible]) : [];
  }

  /**
   * The innermost parts that cover a byte; there are several in unions and among bit fields.
   * Arrays on the way are turned to the element that has it.
   * @param {number} offset
   * @param {AbortSignal} signal
   * @param {Part[]} found
   */
  async partsAt(offset, signal, found = []) {
    for (const child of await this.load(signal)) {
      const { flexible, dimensions } = child.member;
      const goesOn = flexible || (offset >= this.elementOffset + this.stride && child.#isUnbounded);
      const covers = child.start < (offset + 1) * 8 && (goesOn || child.end > offset * 8);
      if (!covers || found.length >= MOST_MATCHES) continue;
      if (dimensions && child.stride) {
        child.index = Math.floor((offset - child.offset) / child.stride);
      }
      const before = found.length;
      await child.partsAt(offset, signal, found);
      if (found.length === before) found.push(child);
    }
    return found;
  }

  /**
   * A member by its name, also inside anonymous types.
   * @param {string} name
   * @returns {Part | undefined}
   */
  #named(name) {
    /** @type {Part[]} */
    const children = this.children ?? [];
    const inline = children.filter(({ member }) => member.members);
    inline.sort((a, b) => Number(Boolean(a.member.name)) - Number(Boolean(b.member.name)));
    return (
      children.find(({ member }) => member.name === name) ??
      inline.map((part) => part.#named(name)).find(Boolean)
    );
  }

  /**
   * The inverse of `path` and of `address`.
   * @param {string} path
   * @param {AbortSignal} [signal]
   */
  async find(path, signal) {
    /** @type {Part | undefined} */
    let part = this;
    for (const step of path.split(".")) {
      const [name, ...subscripts] = step.replaceAll("]", "").split("[");
      await part.load(signal);
      part = /^~\d+$/.test(name) ? part.children?.[Number(name.slice(1))] : part.#named(name);
      if (!part) return undefined;
      if (subscripts.length) part.#turnTo(subscripts.map(Number));
    }
    return part;
  }
}
