/** Numbers and names as people read them. */

const grouped = new Intl.NumberFormat("en-US");

/** @param {number} number */
export const count = (number) => grouped.format(number);

/**
 * @param {number} number
 * @param {string} noun
 */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} number */
export const hex = (number) => `0x${number.toString(16)}`;

/** @param {number} number */
export const signed = (number) => (number < 0 ? `−${count(-number)}` : `+${count(number)}`);

/** @param {number} size */
export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), units.length - 1);
  return `${power ? (size / 1024 ** power).toFixed(1) : size} ${units[power]}`;
}

/** @param {string} buildId */
export const shortId = (buildId) => buildId.slice(0, 12);

/** The top of a kernel's source tree, or the folder that Debian builds it in. */
const KERNEL_TREE = /^(.*\/)?(linux-(source-)?\d[^/]*|debian\/build\/[^/]+)\//;

/**
 * A source path without what the build put before it.
 * @param {string} path
 */
export function shortPath(path) {
  /** @type {string[]} */
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  return kept.join("/").replace(KERNEL_TREE, "");
}

/** A source's folder and name, which are the same wherever it was built. @param {string} path */
export const pathEnding = (path) => shortPath(path).split("/").slice(-2).join("/");

/** Text from a file, as one word of a shell's command. @param {string} text */
export const shellWord = (text) =>
  /^\w[\w.+~-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/**
 * @param {string} path
 * @param {number | null} [line]
 */
export const sourcePlace = (path, line) => shortPath(path) + (line ? `:${line}` : "");

/**
 * Where code or data lies: its address, or in a module its section and offset.
 * @param {{address: string | null, section: string | null, offset: number | null}} item
 */
export const placeOf = ({ address, section, offset }) =>
  address ?? (section ? `${section}+${hex(offset ?? 0)}` : "");

/** A key that sorts by placeOf(). @param {Parameters<typeof placeOf>[0]} item */
export const placeOrder = ({ address, section, offset }) =>
  address?.padStart(18) ?? `${section} ${String(offset).padStart(20)}`;

/** @param {{kind: string, name: string | null}} type */
export const typeName = ({ kind, name }) =>
  kind === "base" && name ? name : `${kind} ${name ?? "(anonymous)"}`;
