/** One type: what it is, what can be done with it, and its layout or its values. */
import { ApiError, apiRoute, isRefusal, request } from "../../lib/api.js";
import { div, h, link, span } from "../../lib/dom.js";
import { downloadName, getFile, nameOf, scopeOfFile } from "../../lib/files.js";
import { count, hex, plural, sourcePlace, typeName } from "../../lib/format.js";
import { compareUrl, fileUrl, searchUrl, typeUrl } from "../../lib/links.js";
import { getType, typeRoute } from "../../lib/types.js";
import { badge, buttonLink } from "../../widgets/controls.js";
import { declaration } from "../../widgets/declaration.js";
import { namesakes } from "../../widgets/fold.js";
import { historyLink } from "../../widgets/history-link.js";
import { card, facts } from "../../widgets/panels.js";
import { sourceLink } from "../../widgets/source-link.js";
import { failure, warningNote } from "../../widgets/states.js";
import { copyButton, downloadLink } from "../../widgets/transfer.js";
import { crumbs } from "../file/frame.js";
import { enumerators } from "./enumerators.js";
import { Layout } from "./layout.js";

/** @typedef {import("../../lib/shapes.js").Type} Type */
/** @typedef {import("../../lib/router.js").Visit} Visit */

/** @param {Type} type */
function statistics(type) {
  const { size, alignment, members, holes, bit_holes, padding, cache_lines, packed } = type;
  const lost = holes.reduce((sum, hole) => sum + hole.size, 0);
  const lostBits = bit_holes.reduce((sum, hole) => sum + hole.bit_size, 0);
  return div(
    "cluster statistics",
    size !== null && span("", h("b", {}, plural(size, "byte")), ` (${hex(size)})`),
    alignment ? span("", `aligned to ${alignment}`) : null,
    members.length > 0 && [
      span("", plural(members.length, "member")),
      span("", `${plural(cache_lines, "cache line")} of ${type.cache_line_size}`),
      holes.length
        ? badge(`${plural(lost, "byte")} in ${plural(holes.length, "hole")}`, "bad")
        : badge("no holes", "good"),
      lostBits > 0 && badge(`${plural(lostBits, "bit")} unused`, "warn"),
      padding > 0 && badge(`${plural(padding, "byte")} of padding`, "warn"),
      packed && badge("packed", "accent"),
    ],
    sourceLink(type.build_id, type.file, type.line),
  );
}

/**
 * @param {Type} type
 * @param {import("../../lib/shapes.js").File} file that has it
 */
function actions(type, file) {
  const { build_id, kind, name, id } = type;
  const route = (/** @type {string} */ format) => apiRoute(typeRoute(type), { id, format });
  const comparison = compareUrl({ from: build_id, type: `${kind}/${name}`, from_id: id });
  return div(
    "cluster",
    historyLink(file, type, type.alternatives.length ? type.file : null),
    name && buttonLink(comparison, "Compare with…"),
    copyButton("Copy as C", async () => (await request(route("c"))).text()),
    downloadLink("Download JSON", route("json"), downloadName(file, ".json", name ?? kind)),
  );
}

/** @param {Type} type */
function alternatives({ alternatives: others, build_id }) {
  const links = others.map((other) => {
    const place = sourcePlace(other.file ?? other.unit ?? "", other.line);
    const text = `${typeName(other)}, ${plural(other.size ?? 0, "byte")}, ${place}`;
    const units = span("dim", ` in ${plural(other.definitions, "unit")}`);
    return [link(typeUrl(build_id, other, { id: other.id }), text), units];
  });
  return namesakes("type", links);
}

/** What a typedef, a base type or an empty struct is. @param {Type} type */
function definition(type) {
  const { declaration: text, build_id, resolved, encoding, size } = type;
  const code = text && [span("keyword", "typedef "), declaration(text, build_id, type), ";"];
  return card(
    "Definition",
    facts({
      Declared: code && h("code", {}, code),
      "Stands for": resolved && resolved.type !== type.type && h("code", {}, resolved.type),
      Encoding: encoding,
      Size: size === null ? "none: it is incomplete, or a function" : `${count(size)} B`,
    }),
  );
}

/**
 * @param {ApiError} error
 * @param {Visit} visit
 */
function unknownType(error, { params }) {
  /** @type {{kind: string, name: string}[]} */
  const near = error.problem.suggestions ?? [];
  const links = near.map((type) => buttonLink(typeUrl(params.id, type), typeName(type)));
  const elsewhere = link(searchUrl({ q: params.name }), "Search the other files");
  return failure(error, div("cluster", links), elsewhere);
}

/** @type {import("../../lib/router.js").View} */
export async function typeView(visit) {
  const { id: build_id, kind, name } = visit.params;
  const [visited, type] = await Promise.all([
    getFile(build_id, visit.signal),
    getType({ build_id, kind, name, id: visit.query.id }).catch((error) => {
      if (isRefusal(error, 404)) return error;
      throw error;
    }),
  ]);
  const scope = scopeOfFile(visited);
  if (type instanceof ApiError) return { title: name, scope, content: unknownType(type, visit) };

  const isOwn = type.build_id === visited.build_id;
  const file = isOwn ? visited : await getFile(type.build_id, visit.signal);
  const hasBody = type.members.length > 0 || type.enumerators.length > 0;
  const title = [type.kind !== "base" && span("keyword", type.kind, " "), type.name ?? "{…}"];
  return {
    title: typeName(type),
    scope,
    content: [
      div(
        "heading",
        crumbs(
          file,
          link(fileUrl(file.build_id), nameOf(file)),
          link(fileUrl(file.build_id, "types"), "types"),
        ),
        div("cluster spread", h("h1", { class: "mono" }, title), actions(type, file)),
        statistics(type),
      ),
      warningNote(type.warning),
      alternatives(type),
      (!hasBody || type.kind === "typedef") && definition(type),
      type.members.length > 0 && (await new Layout(type, visit).render()),
      type.enumerators.length > 0 && enumerators(type, visit),
    ],
  };
}
