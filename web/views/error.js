/** What stands in for a view that failed, with a way forward. */
import { isRefusal } from "../lib/api.js";
import { link } from "../lib/dom.js";
import { getFile, kernelName } from "../lib/files.js";
import { deferred, failure, retryButton } from "../widgets/states.js";
import { noDwarf } from "./file/absent.js";
import { tokenPage } from "./token.js";

/**
 * @param {unknown} error
 * @param {import("../lib/router.js").Visit} visit
 */
function explanation(error, visit) {
  /** @type {import("../lib/shapes.js").Kernel[]} */
  const kernels = (isRefusal(error, 409) && error.problem.candidates) || [];
  const choices = kernels.map((each) =>
    link(visit.urlWith({ kernel: each.build_id, release: null, arch: null }), kernelName(each)),
  );
  // A scan may yet bring what is missing.
  const again = isRefusal(error, 404) && retryButton("Try again");
  return failure(error, choices, again, link("#/", "Go to the home page"));
}

/**
 * @param {unknown} error
 * @param {import("../lib/router.js").Visit} visit
 * @param {() => void} retry
 * @returns {import("../lib/router.js").Page}
 */
export function errorPage(error, visit, retry) {
  if (isRefusal(error, 401)) return tokenPage(retry);
  const { id, name } = visit.params;
  const mayLackDwarf = id && name && (isRefusal(error, 404) || isRefusal(error, 422));
  if (!mayLackDwarf) return { title: "Error", content: explanation(error, visit) };
  const content = getFile(id, visit.signal)
    .catch(() => null)
    .then((file) => (file && !file.debuginfo?.dwarf ? noDwarf(file) : explanation(error, visit)));
  return { title: "Error", content: deferred(content) };
}
