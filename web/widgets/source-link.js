/** A place in the source, which is a link if the server has that file. */
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sourcePlace } from "../lib/format.js";
import { sourceUrl } from "../lib/links.js";

/**
 * @param {string} buildId
 * @param {string} file
 * @returns {Promise<boolean>}
 */
export const isSourceServed = async (buildId, file) =>
  (await get(path`/buildid/${buildId}/source`, { path: file })).served;

/** @type {WeakMap<Element, () => Promise<void>>} */
const checks = new WeakMap();
let queue = Promise.resolve();

// A list can name thousands of files. Only those in sight are asked about, and one at a time.
const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    queue = queue.then(() => (target.isConnected ? checks.get(target)?.() : undefined));
  }
});

/**
 * @param {string} buildId
 * @param {string | null | undefined} file
 * @param {number | null} [line]
 */
export function sourceLink(buildId, file, line) {
  if (!file) return null;
  const place = h("a", { class: "mono place", title: file }, sourcePlace(file, line));
  checks.set(place, async () => {
    // Without an answer it is a link, to a page that will say what is wrong.
    const isServed = await isSourceServed(buildId, file).catch(() => true);
    if (isServed) place.href = sourceUrl(buildId, file, line);
    else place.title = `${file} is not served`;
  });
  observer.observe(place);
  return place;
}
