/** Which lines of a source file a definition takes up. DWARF says only where it starts. */

/** @typedef {string[][][]} Lines each a list of [class, text] */
/** @typedef {{first: number, last: number | null}} Span `last` is null if the text does not tell */

const MOST_LINES_TO_LABEL = 60;
const ASSEMBLY_START = /^\s*(SYM_(FUNC|CODE)_START|ENTRY\b)/;
const ASSEMBLY_END = /^\s*(SYM_(FUNC|CODE)_END|END(PROC)?\b|\.size\b)/;

/** Without its comments and literals. @param {string[][]} pieces */
const codeOf = (pieces) =>
  pieces
    .map(([name, text]) => (name === "dim" ? "" : name === "scalar" ? "0" : text))
    .join("")
    .trimEnd();

/** @param {string} code */
const depthOf = (code) => code.split(/[({]/).length - code.split(/[)}]/).length;

/**
 * A body that opens in the first column also closes there. Counting braces would go astray in
 * one that has #if.
 * @param {Lines} lines
 * @param {number} first
 */
function endInC(lines, first) {
  let depth = 0;
  let isInBody = false;
  for (let number = first; number <= lines.length; number++) {
    const code = codeOf(lines[number - 1]);
    depth += depthOf(code);
    isInBody ||= code === "{";
    // What a macro defines may have neither a body nor a semicolon.
    const isWhole = !depth && (/[;}]$/.test(code) || !lines[number]?.length);
    if (isInBody ? code.startsWith("}") : isWhole) return number;
  }
  return null;
}

/**
 * @param {Lines} lines
 * @param {number} line of its first instruction
 * @param {string} name
 * @returns {Span}
 */
function spanInAssembly(lines, line, name) {
  const before = lines.slice(Math.max(line - MOST_LINES_TO_LABEL, 0), line).map(codeOf);
  const label = before.findLastIndex(
    (code) => code.startsWith(`${name}:`) || code.split(/[(,)]/)[1] === name,
  );
  if (label < 0) return { first: line, last: null };
  const after = lines.slice(line).map(codeOf);
  const end = after.findIndex((code) => ASSEMBLY_END.test(code) || ASSEMBLY_START.test(code));
  const isEnd = end >= 0 && ASSEMBLY_END.test(after[end]);
  return { first: line - before.length + label + 1, last: isEnd ? line + end + 1 : null };
}

/**
 * @param {Lines} lines
 * @param {{name: string, file: string, line: number}} definition
 * @returns {Span}
 */
export const spanOf = (lines, { name, file, line }) =>
  /\.s$/i.test(file)
    ? spanInAssembly(lines, line, name)
    : { first: line, last: endInC(lines, line) };
