/** One kernel: its fetch if it has not been read, and then what it offers. */
import { getAll, isRefusal } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { kernelName } from "../../lib/files.js";
import { bytes, plural, shortId } from "../../lib/format.js";
import { getNearKernels, isUnread } from "../../lib/kernels.js";
import { filesUrl, kernelUrl, scopeOf } from "../../lib/links.js";
import { badge, button, buttonLink } from "../../widgets/controls.js";
import { keepFresh, refill } from "../../widgets/live.js";
import { card, meter } from "../../widgets/panels.js";
import { empty } from "../../widgets/states.js";
import { problemList } from "../problems.js";
import { offerings } from "./offerings.js";
import { fetchedShare, startFetch, stateBadge } from "./parts.js";

/** @typedef {import("../../lib/shapes.js").Kernel} Kernel */

const NEAR_OFFERED = 4;

/** @param {Kernel[]} kernels */
const choices = (kernels) =>
  div("cluster", kernels.map((kernel) => buttonLink(kernelUrl(kernel), kernelName(kernel))));

/**
 * @param {string} release
 * @param {AbortSignal} signal
 */
async function notServed(release, signal) {
  const near = (await getNearKernels(release, "vmlinux", signal)).slice(0, NEAR_OFFERED);
  return empty(
    "This kernel is not served",
    h("p", {}, "Give the server its debug package, or a repository that has it."),
    near.length > 0 && [h("p", {}, "These are the nearest:"), choices(near)],
  );
}

/**
 * @param {Kernel} kernel
 * @param {string} refusal
 * @param {AbortSignal} signal
 * @param {() => unknown} onFetch
 */
async function fetchCard(kernel, refusal, signal, onFetch) {
  /** @type {import("../../lib/shapes.js").ScanProblem[]} */
  const problems = await getAll("/problems", {}, signal);
  const own = problems.filter((each) => each.path.includes(kernel.release));
  if (!kernel.progress) {
    const again = button("Try again", () => startFetch(kernel, signal).then(onFetch));
    const why = !own.length && (refusal || link("#/problems", "See what failed"));
    const ways = div("padded cluster", again, why);
    return card("Its fetch has failed", problemList(own), ways);
  }
  const { done, total } = kernel.progress;
  const share = fetchedShare(kernel);
  return card(
    "Fetching it from its repository",
    div(
      "padded progress",
      span("", `${Math.floor(100 * share)}%: ${bytes(done)} of ${bytes(total)}`),
      meter(share),
      span("dim", "Its packages are read as they arrive. That goes on if you leave this page."),
    ),
    own.length > 0 && [div("note warn", "The last try failed:"), problemList(own)],
  );
}

/** @param {Kernel} kernel */
const onlyModules = (kernel) =>
  empty(
    "Its vmlinux is not served",
    h(
      "p",
      {},
      "Give the server this release's debug package, for the kernel's own types and code.",
    ),
    link(filesUrl(scopeOf(kernel)), `See the ${plural(kernel.modules, "module")} here`),
  );

/** @type {import("../../lib/router.js").View} */
export async function kernelView({ params: { release }, query, signal }) {
  /** The builds that the address may mean. One that is not read may not know its id yet. */
  async function load() {
    /** @type {Kernel[]} */
    const all = await getAll("/kernels", { release, arch: query.arch }, signal);
    const named = all.filter((each) => each.build_id === query.kernel?.toLowerCase());
    return named.length ? named : all.filter((each) => !query.kernel || !each.build_id);
  }
  let builds = await load();
  const isOneFetch = () => builds.every((each) => isUnread(each) && each.arch === builds[0].arch);
  /** Why the server will not fetch it now, as when its last try has only just failed. */
  let refusal = "";
  if (builds[0]?.state === "listed" && isOneFetch()) {
    await startFetch(builds[0], signal).catch((error) => {
      if (!isRefusal(error, 503)) throw error;
      refusal = error.message;
    });
    builds = await load();
  }

  function describe() {
    const [kernel] = builds;
    if (!kernel) return notServed(release, signal);
    if (isOneFetch()) return fetchCard(kernel, refusal, signal, refresh);
    if (builds.length > 1) return empty("Several builds have this release", choices(builds));
    return kernel.build_id ? offerings(kernel, kernel.build_id, signal) : onlyModules(kernel);
  }
  const [badges, body] = [div("cluster"), div("stack")];
  let drawn = "";
  async function draw() {
    const content = await describe();
    const kernel = builds.length === 1 && builds[0];
    fill(badges, kernel && [badge(kernel.arch), stateBadge(kernel)]);
    if (!kernel && query.kernel) fill(badges, span("mono dim", shortId(query.kernel)));
    refill(body, content);
    drawn = JSON.stringify(builds);
  }
  async function refresh() {
    builds = await load();
    // A fetch can fail with no change here.
    if (builds.some(isUnread) || JSON.stringify(builds) !== drawn) await draw();
  }
  await draw();

  return {
    title: release,
    scope: builds.length === 1 ? scopeOf(builds[0]) : {},
    content: [
      div(
        "heading",
        h("nav", { class: "crumbs", "aria-label": "Place" }, link("#/kernels", "Kernels")),
        div("cluster", h("h1", { class: "mono" }, release), badges),
      ),
      keepFresh(signal, () => builds.some(({ state }) => state === "fetching"), refresh),
      body,
    ],
  };
}
