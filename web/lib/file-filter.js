/** Which files some typed words mean. */
import { buildOf, nameOf } from "./files.js";

/** Fewer would start too many build ids by chance. */
const FEWEST_ID_DIGITS = 4;

/** @param {string} name of a file, in which "-" and "_" are alike */
export const spelling = (name) => name.toLowerCase().replaceAll("-", "_");

/**
 * Whether each word is part of the file's name, kind, release or CPU, or starts its build id.
 * @param {import("./shapes.js").File} file
 * @param {string[]} words in lower case
 */
export function fileFits(file, words) {
  const name = nameOf(file) + (file.kind === "module" ? ".ko" : "");
  const text = spelling(`${name} ${buildOf(file)} ${file.kind}`);
  return words.every(
    (word) =>
      text.includes(spelling(word)) ||
      (word.length >= FEWEST_ID_DIGITS && file.build_id.startsWith(word)),
  );
}
