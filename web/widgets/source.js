/** Source files, with their syntax coloured. */
import { path, request } from "../lib/api.js";
import { div, flag, h, span } from "../lib/dom.js";

const COMMENT = String.raw`/\*[^]*?(?:\*/|$)|//.*`;
const LITERAL = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\b\d\w*`;
const KEYWORDS =
  "break case const continue default do else enum extern for goto if inline return sizeof " +
  "static struct switch typedef union volatile while";
const KEYWORD = String.raw`(?<=^|\n)#\s*\w+|\b(?:${KEYWORDS.replaceAll(" ", "|")})\b`;
const TOKEN = new RegExp(`(${COMMENT})|(${LITERAL})|(${KEYWORD})`);
/** For what String.split() gives with TOKEN: the text between tokens, then each group. */
const TOKEN_CLASSES = ["", "dim", "scalar", "keyword"];

/**
 * A source file, as lines of [class, text] pieces.
 * @param {string} buildId
 * @param {string} file
 * @param {AbortSignal} signal
 */
export async function getSource(buildId, file, signal) {
  // As one segment, since browsers would resolve a "..".
  const response = await request(path`buildid/${buildId}/source/${file}`, { signal });
  /** @type {string[][][]} */
  const lines = [[]];
  (await response.text()).replace(/\n$/, "").split(TOKEN).forEach((token, index) => {
    token?.split("\n").forEach((text, part) => {
      if (part) lines.push([]);
      if (text) lines[lines.length - 1].push([TOKEN_CLASSES[index % TOKEN_CLASSES.length], text]);
    });
  });
  return lines;
}

/** What stands in for a source file that the server does not have. */
export const unservedSource = () =>
  div(
    "padded dim",
    "Its source is not served. Give the server the source package of the same version, ",
    ["or name the tree with ", flag("--source-root"), "."],
  );

const LINES_PER_BLOCK = 100;

/**
 * @param {string[][][]} lines
 * @param {number} chosen the number of the line to mark
 * @param {number} [first]
 * @param {number} [last]
 */
export function sourceListing(lines, chosen, first = 1, last = lines.length) {
  const listing = div("source mono");
  let block = listing;
  for (let number = Math.max(first, 1); number <= Math.min(last, lines.length); number++) {
    // Browsers skip the layout of whole blocks that are out of sight.
    if (block === listing || block.childElementCount === LINES_PER_BLOCK) {
      block = listing.appendChild(div("block"));
    }
    const pieces = lines[number - 1].map(([name, text]) => (name ? span(name, text) : text));
    const attributes = { "data-line": number, "aria-current": number === chosen && "true" };
    block.append(h("div", attributes, span("", pieces)));
  }
  return listing;
}
