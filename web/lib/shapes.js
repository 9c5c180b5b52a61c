/**
 * The parts of the API's answers that the explorer reads; /api/v1/openapi.json describes them.
 *
 * @typedef {{path: string, member: string | null, size: number}} Origin
 * @typedef {{
 *   build_id: string, name: string | null, kind: string, arch: string, bits: number,
 *   endian: string, release: string | null, kernel?: string | null,
 *   relocations: {resolved: number, kept: number, unsupported: number},
 *   debuginfo: Origin & {dwarf: boolean} | null, executable: Origin & {signed: boolean} | null,
 * }} File
 * @typedef {{
 *   release: string, arch: string, flavour?: string | null, build_id: string | null,
 *   path: string | null, modules: number, state: string, progress?: {done: number, total: number},
 * }} Kernel
 * @typedef {{path: string, member: string | null, reason: string}} ScanProblem
 * @typedef {{
 *   version: string, scanning: boolean, background_jobs: number,
 *   scan: {files_total: number, files_done: number, bytes_total: number, bytes_done: number},
 *   repositories: {wanted: number, unlearned: number, bytes_total: number, bytes_done: number},
 *   counts: {packages: number, elf_files: number, problems: number, build_ids?: number},
 *   store: {bytes: number, limit: number},
 * }} Status
 * @typedef {{
 *   index: number, name: string, type: string, flags: string[], address: string | null,
 *   size: number,
 * }} Section
 * @typedef {{
 *   kind: string, name: string, match: string, build_id: string, file: string | null,
 *   release: string | null, arch: string, id?: string, size?: number, inlined?: true,
 *   nested?: true, offset?: number, bit_offset?: number,
 *   parent?: {kind: string, name: string | null, id: string},
 * }} Hit
 *
 * @typedef {{build_id: string, kind: string, name: string | null, id: string}} TypeRef
 * @typedef {{
 *   offset: number | null, size: number, bit_offset?: number, bit_size?: number,
 * }} Extent
 * @typedef {{
 *   members: Member[], holes: Extent[], bit_holes: {bit_offset: number, bit_size: number}[],
 *   padding: number,
 * }} Body
 * @typedef {Extent & Partial<Body> & {
 *   name: string | null, type: string, declaration: string, ref: TypeRef | null,
 *   embedded: boolean, aggregate: boolean, dimensions?: (number | null)[], flexible?: boolean,
 *   element_size?: number | null, alignment?: number, role?: string,
 * }} Member
 * @typedef {Extent & {
 *   path: string, match: string, parent: TypeRef, member: string, offset: number,
 * }} FoundMember
 * @typedef {{name: string, literal: string}} Enumerator
 * @typedef {{
 *   kind: string, name: string, id: string, size: number | null, file: string | null,
 *   line: number | null, unit: string | null, definitions: number,
 * }} Alternative
 * @typedef {TypeRef & Body & {
 *   size: number | null, alignment: number | null, packed: boolean, endian: string,
 *   file: string | null, line: number | null, type?: string, declaration?: string,
 *   ref?: TypeRef | null, resolved?: {type: string}, encoding?: string, cache_line_size: number,
 *   cache_lines: number, enumerators: Enumerator[], alternatives: Alternative[], warning?: string,
 * }} Type
 * @typedef {{
 *   name: string, signature?: string, declaration?: string, ref?: TypeRef | null,
 *   file: string | null, line: number | null, section: string | null, offset: number | null,
 *   address: string | null, size: number | null, external: boolean, unit: string | null,
 *   code?: string, same_as?: string,
 * }} Definition a function or a variable
 * @typedef {{
 *   kind: string, name: string, status: string, from_id: string | null, to_id: string | null,
 *   from_size: number | null, to_size: number | null, added: number, removed: number,
 *   changed: number, moved: number, reason?: Reason, from_file?: string | null,
 *   to_file?: string | null, from_module?: string, to_module?: string, from_build_id?: string,
 *   to_build_id?: string, from_line?: number | null, to_line?: number | null,
 * }} DifferingType
 * @typedef {{aspect: string, from: string | number | null, to: string | number | null}} Reason
 *
 * @typedef {{base: string, offset: number, indirect: boolean, text: string}} SframeRule
 * @typedef {{
 *   offset: number, cfa: SframeRule | null, fp: SframeRule | null, ra: SframeRule | null,
 *   ra_signed: boolean, outermost: boolean,
 * }} SframeRow
 * @typedef {{
 *   name: string | null, section: string | null, offset: number | null, address: string | null,
 *   size: number,
 * }} Code
 * @typedef {Code & {
 *   index: number, row_count: number, frame_size: number, frame_size_exact: boolean,
 *   repeat_size: number | null, signal_frame: boolean, rows?: SframeRow[],
 * }} SframeFunction
 * @typedef {{
 *   id: number, kind: string | null, name: string | null, flags: number | null,
 *   symbol: string | null,
 * }} BtfId
 * @typedef {{
 *   name: string | null, kind: string, entries: BtfId[], problems: {detail: string}[],
 * }} BtfIdGroup
 */
export {};
