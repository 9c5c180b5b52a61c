/** What stands in for a view that failed, with a way forward. */
import { isRefusal } from "../lib/api.js";
import { link } from "../lib/dom.js";
import { kernelName } from "../lib/files.js";
import { button } from "../widgets/controls.js";
import { failure } from "../widgets/states.js";
import { tokenPage } from "./token.js";

/**
 * @param {unknown} error
 * @param {import("../lib/router.js").Visit} visit
 * @param {() => void} retry
 * @returns {import("../lib/router.js").Page}
 */
export function errorPage(error, visit, retry) {
  if (isRefusal(error, 401)) return tokenPage(retry);
  /** @type {import("../lib/shapes.js").Kernel[]} */
  const kernels = (isRefusal(error, 409) && error.problem.candidates) || [];
  const choices = kernels.map((each) =>
    link(visit.urlWith({ kernel: each.build_id, release: null, arch: null }), kernelName(each)),
  );
  const ways = choices.length ? choices : button("Try again", retry);
  return { title: "Error", content: failure(error, ways, link("#/", "Go to the home page")) };
}
