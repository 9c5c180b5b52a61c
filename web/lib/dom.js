/** Building elements. A string is always text, never markup. */

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{length: number, [index: number]: Child}} Children */
/**
 * `onclick` and the like add listeners, `--name` sets a CSS variable, `class` may be a list, and
 * false or missing values are left out.
 * @typedef {Record<string, unknown>} Attributes
 */

/**
 * @param {Child} children
 * @returns {(Node | string)[]}
 */
function flatten(children) {
  if (Array.isArray(children)) return children.flatMap(flatten);
  if (children === false || children == null) return [];
  return [children instanceof Node ? children : String(children)];
}

/**
 * Replaces all that `parent` holds.
 * @template {Element} E
 * @param {E} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of flatten(children)) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/**
 * @param {HTMLElement} element
 * @param {Attributes} attributes
 */
function decorate(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (name.startsWith("--")) {
      element.style.setProperty(name, String(value));
    } else if (Array.isArray(value)) {
      element.setAttribute(name, value.filter(Boolean).join(" "));
    } else {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  decorate(element, attributes);
  return children.length ? fill(element, children) : element;
}

/**
 * @param {string | (string | false | null | undefined)[]} className
 * @param {Child[]} children
 */
export const span = (className, ...children) => h("span", { class: className }, children);

/**
 * @param {string | (string | false | null | undefined)[]} className
 * @param {Child[]} children
 */
export const div = (className, ...children) => h("div", { class: className }, children);

/**
 * @param {string} href
 * @param {Child[]} children
 */
export const link = (href, ...children) => h("a", { href }, children);

/** A command's flag, which must not break at its dashes. @param {string} text */
export const flag = (text) => h("code", { class: "flag" }, text);

/** @param {EventTarget | null} target */
export const isField = (target) =>
  target instanceof Element && target.matches("input, textarea, select");

/** Browsers give such clicks and keys meanings of their own. @param {UIEvent} event */
export function isModified(event) {
  const { altKey, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
  return altKey || ctrlKey || metaKey;
}

/**
 * `text`, with the first occurrence of `part` marked.
 * @param {string} text
 * @param {string} part
 * @returns {Child}
 */
export function marked(text, part) {
  const start = part ? text.toLowerCase().indexOf(part.toLowerCase()) : -1;
  if (start < 0) return text;
  const end = start + part.length;
  return [text.slice(0, start), h("mark", {}, text.slice(start, end)), text.slice(end)];
}
