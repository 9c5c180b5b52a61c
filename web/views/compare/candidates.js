/** The files that some typed words may mean: by name, release, CPU or build id. */
import { get } from "../../lib/api.js";
import { fileFits } from "../../lib/file-filter.js";
import { buildOf, compareFiles } from "../../lib/files.js";
import { scopeOf } from "../../lib/links.js";

/** @typedef {import("../../lib/shapes.js").File} File */
/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */
/** @typedef {import("../../lib/api.js").Query} Query */

const MOST_FILES = 40;
const MOST_KERNELS = 12;
/** Asked for when other words will thin them out. */
const MOST_UNFILTERED = 400;

/**
 * The API takes part of a name or of a build id, but only a whole release or CPU. So words that
 * are part of a kernel's are turned into such kernels. A group is asked if the last gave none.
 * @param {string[]} words
 * @param {Kernel[]} kernels
 * @param {File | null} other
 * @returns {Query[][]}
 */
function questionsFor(words, kernels, other) {
  /** @type {(kernel: Kernel, word: string) => boolean} */
  const has = (kernel, word) => buildOf(kernel).toLowerCase().includes(word);
  const places = words.filter((word) => kernels.some((kernel) => has(kernel, word)));
  const names = words.filter((word) => !places.includes(word));
  const fitting = kernels.filter((kernel) => places.every((word) => has(kernel, word)));
  const scopes = [
    ...(places.length ? fitting.slice(0, MOST_KERNELS).map(scopeOf) : [{}]),
    ...(places.length === 1 ? [{ arch: places[0] }] : []),
  ];
  const guesses = [...(other?.name ? [{ name: other.name }] : []), { kind: "kernel" }, {}];
  const groups = (names.length ? names.map((q) => ({ q })) : guesses).map((wanted) =>
    scopes.map((scope) => ({ ...wanted, ...scope })),
  );
  // "cloud" may be the start of a name as well, and a CPU that of a file outside any kernel.
  if (places.length && !names.length) groups.forEach((group) => group.push({ q: places[0] }));
  return [...groups, names.map((arch) => ({ arch }))];
}

/**
 * With no name among the words: other builds of the other side, or else kernels, or else anything.
 * @param {string} text
 * @param {Kernel[]} kernels the newest first. To name one that is not read would have it fetched
 * @param {File | null} other
 * @param {AbortSignal} signal
 */
export async function candidates(text, kernels, other, signal) {
  const words = text.toLowerCase().split(/[\s·]+/).filter(Boolean);
  const limit = words.length > 1 ? MOST_UNFILTERED : MOST_FILES;
  for (const group of questionsFor(words, kernels, other)) {
    const pages = await Promise.all(group.map((q) => get("/files", { ...q, limit }, signal)));
    /** @type {File[]} */
    const files = pages.flatMap(({ items }) => items);
    const usable = [...new Map(files.map((file) => [file.build_id, file])).values()].filter(
      (file) => file.debuginfo?.dwarf && file.build_id !== other?.build_id && fileFits(file, words),
    );
    const isExact = (/** @type {File} */ file) => Number(words.includes(file.name ?? ""));
    usable.sort((a, b) => isExact(b) - isExact(a) || compareFiles(a, b));
    if (usable.length) return usable.slice(0, MOST_FILES);
  }
  return [];
}
