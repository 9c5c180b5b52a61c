/** An element that is redrawn often, and keeps the children that have not changed. */

/**
 * `key` must tell apart all that `build` could make.
 * @typedef {{key: string, build: () => HTMLElement}} Entry
 */

export class Sheet {
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /** Makes the next show() build everything anew. */
  expire() {
    this.#shown = new Map([...this.#shown].map(([key, child]) => [`expired ${key}`, child]));
  }

  /** @param {Entry[]} entries */
  show(entries) {
    const wanted = new Map(entries.map(({ key, build }) => [key, this.#shown.get(key) ?? build()]));
    for (const [key, child] of this.#shown) if (!wanted.has(key)) child.remove();
    let next = this.element.firstElementChild;
    for (const child of wanted.values()) {
      if (child === next) next = child.nextElementSibling;
      else this.element.insertBefore(child, next);
    }
    this.#shown = wanted;
  }
}
