/**
 * The answer of /history.
 *
 * @typedef {{
 *   module?: string | null, file?: string | null, line?: number | null, size?: number | null,
 *   type?: string | null, offset?: number | null, bit_offset?: number, bit_size?: number,
 *   literal?: string, signature?: string | null, attach?: string | null, symbols?: string[],
 * }} Facts
 * @typedef {{name: string, from: Facts | null, to: Facts | null, differences: string[]}} Entry
 * @typedef {{
 *   differences: string[], added: Entry[], removed: Entry[], changed: Entry[], moved: Entry[],
 * }} Changes
 * @typedef {Facts & {
 *   arch: string, flavour: string | null, releases: string[], build_ids: (string | null)[],
 *   version_ranks: number[], present: boolean, alternatives: Facts[], changes: Changes | null,
 * }} Span
 * @typedef {{
 *   release: string, arch: string, build_id: string | null, state: string, reason: string,
 * }} LeftOut
 * @typedef {{searched: number, pending: number, skipped: number, left_out: LeftOut[]}} Coverage
 * @typedef {{kind: string, name: string, member: string | null}} Subject
 * @typedef {Subject & {items: Span[], kernels: Coverage, warning?: string}} History
 */
export {};
