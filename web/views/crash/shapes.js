/**
 * The answer of /oops.
 *
 * @typedef {{
 *   function: string | null, file: string | null, line: number | null, inlined: boolean,
 *   demangled?: string,
 * }} SourceFrame
 * @typedef {{
 *   address: string | null, build_id: string | null, module?: string, symbol?: string,
 *   frames?: SourceFrame[], warning?: string, error?: string, demangled_symbol?: string,
 * }} Resolved
 * @typedef {{name: string, release: string | null, outcome: string}} SoughtFile
 * @typedef {Resolved & {
 *   text: string, log_line: number, report: number, reliable: boolean, return_address: boolean,
 *   candidates?: Resolved[], sought_file?: SoughtFile,
 * }} Result
 * @typedef {{
 *   title: string | null, comm: string | null, pid: number | null, cpu: number | null,
 *   log_line: number,
 * }} Place
 * @typedef {Place & {segments: {mark: string | null, results: number[]}[]}} Stack
 * @typedef {{
 *   offset: number, bytes: string, text: string | null, trapping: boolean, uncertain?: boolean,
 * }} Instruction
 * @typedef {{
 *   name: string, type: string, register: string, register_offset?: number, text: string,
 *   function: string | null,
 * }} Variable
 * @typedef {{
 *   variables: Variable[], access: string | null, candidates?: string[], direction?: string,
 *   note?: string,
 * }} Explanation
 * @typedef {Place & {
 *   kind: string, message: string | null, panic: string | null, warning?: string, fatal: boolean,
 *   release: string | null, build_id: string | null, arch: string | null, pc_result: number | null,
 *   registers: Record<string, string>, code?: Instruction[], code_note?: string,
 *   explanation?: Explanation, stacks: Stack[],
 * }} Report
 * @typedef {{
 *   release: string | null, results: Result[], reports: Report[], warning?: string,
 * }} Answer
 */
export {};
