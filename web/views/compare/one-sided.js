/** What stands in for the comparison of a type that a side lacks. */
import { get, isRefusal } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { buildOf, nameOf, scopeOfFile } from "../../lib/files.js";
import { shortId, typeName } from "../../lib/format.js";
import { compareUrl, searchUrl, typeUrl } from "../../lib/links.js";
import { buttonLink } from "../../widgets/controls.js";
import { empty } from "../../widgets/states.js";

/** @typedef {import("../../lib/shapes.js").File} File */

/**
 * Null if both sides have the type after all.
 * @param {File[]} files
 * @param {import("../../lib/api.js").Query} question that was refused
 * @param {AbortSignal} signal
 */
export async function oneSided(files, question, signal) {
  const { from, to, type, modules } = question;
  // A file is compared with itself, as that looks in its modules too.
  const sides = await Promise.all(
    files.map(({ build_id }, index) => {
      const from_id = index ? question.to_id : question.from_id;
      return get("/diff", { from: build_id, to: build_id, type, modules, from_id }, signal).then(
        (diff) => ({ found: diff.from, near: [] }),
        (error) => {
          if (!isRefusal(error, 404)) throw error;
          return { found: null, near: error.problem.suggestions ?? [] };
        },
      );
    }),
  );
  if (sides.every(({ found }) => found)) return null;

  const areAlike = buildOf(files[0]) === buildOf(files[1]);
  const names = files.map((file) => {
    const build = areAlike ? shortId(file.build_id) : buildOf(file);
    return modules ? `${build} with its modules` : `${nameOf(file)} of ${build}`;
  });
  const subject = String(type).replace("/", " ");
  const name = String(type).replace(/^\w+\//, "");
  const having = sides.findIndex(({ found }) => found);
  const lacking = having === 0 ? 1 : 0;
  const all = buttonLink(compareUrl({ from, to }), "List the types that differ");
  const near = sides[lacking].near.map((/** @type {{kind: string, name: string}} */ other) => {
    const comparison = compareUrl({ from, to, type: `${other.kind}/${other.name}` });
    const url = having < 0 ? comparison : typeUrl(files[lacking].build_id, other);
    return buttonLink(url, typeName(other));
  });
  const nearNames = near.length > 0 && [
    h("p", {}, `Near names in ${names[lacking]}:`),
    div("cluster", near),
  ];
  if (having < 0) {
    const search = buttonLink(searchUrl({ q: name }), "Search all files");
    return empty(`Neither side has ${subject}`, div("cluster", search, all), nearNames);
  }

  const { found } = sides[having];
  const elsewhere = searchUrl({ q: name, ...scopeOfFile(files[lacking]) });
  return empty(
    `Only “${having ? "After" : "Before"}” has ${subject}`,
    h("p", {}, `${names[lacking]} does not define it. It may have another name, or be elsewhere.`),
    div(
      "cluster",
      buttonLink(typeUrl(found.build_id, found, { id: found.id }), "Show it"),
      buttonLink(elsewhere, "Search for it"),
      all,
    ),
    nearNames,
  );
}
