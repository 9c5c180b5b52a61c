/** Offsets as people type them, and as they paste them from a crash log or a disassembly. */

/**
 * `other` is what the digits would be in the other base, if nothing in the text settles the base.
 * `bit` counts from the byte, as in a listing.
 * @typedef {{value: number, isHex: boolean, other?: number, bit?: number}} Offset
 */

const NUMBER = String.raw`[+-]?\s*(?:0x[\da-f]+|\d[\da-f]*h|\d+)`;
/** As in 0x148(%rdi) and 328(a0). */
const BEFORE_REGISTER = new RegExp(
  String.raw`(?:^|[\s,*:])(${NUMBER})?\(\s*(?:[%$]?[a-z]\w*|\d+)?\s*(?:,[^)]*)?\)`,
);
/** As in [rdi+0x148], [rdi+rax*8+0x148] and [x0, #328]. */
const AFTER_REGISTER = new RegExp(
  String.raw`(?:^|[\s,:])\[\s*[a-z]\w*(?:\s*\+\s*[a-z]\w*(?:\*\d)?)?` +
    String.raw`\s*(?:(?:,\s*#?|(?=[+-]))(${NUMBER}))?\s*\]`,
);
/** A log's label, as in "CR2: " and "at virtual address ", or a type's name, as in "inode+". */
const LEAD = /^(?:.*\b[a-z]\w*(?::\s*|\s+(?=\d))|[a-z_][\w ]*(?=\+))/;

/**
 * @param {string} text
 * @param {boolean | null} prefersHex for bare digits; null where a tool has written decimal
 * @returns {Offset | null}
 */
function parseNumber(text, prefersHex) {
  const [, sign, prefix, digits, suffix] = /^([+-]?)\s*(0x)?([\da-f]+)(h?)$/.exec(text) ?? [];
  if (!digits) return null;
  const inBase = (/** @type {number} */ base) => (sign === "-" ? -1 : 1) * parseInt(digits, base);
  // Only hexadecimal is padded with zeros.
  if (prefix || suffix || /^0.|[a-f]/.test(digits)) return { value: inBase(16), isHex: true };
  if (prefersHex === null || digits.length === 1) return { value: inBase(10), isHex: false };
  const [base, otherBase] = prefersHex ? [16, 10] : [10, 16];
  return { value: inBase(base), isHex: prefersHex, other: inBase(otherBase) };
}

/**
 * @param {string} typed
 * @param {boolean} prefersHex
 * @returns {Offset | null} null if it holds no offset
 */
export function parseOffset(typed, prefersHex) {
  const text = typed.trim().toLowerCase();
  const operand = BEFORE_REGISTER.exec(text) ?? AFTER_REGISTER.exec(text);
  if (operand) return parseNumber(operand[1]?.trim() ?? "0", null);
  const [, byte, bit] = /^(\d\w*):(\d+)$/.exec(text) ?? [];
  const offset = parseNumber(byte ?? text.replace(LEAD, "").trim(), prefersHex);
  return offset && bit ? { ...offset, bit: Number(bit) } : offset;
}
