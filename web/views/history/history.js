/** In which kernels a type, member, function or variable differs. */
import { get, isRefusal, path } from "../../lib/api.js";
import { div, fill, h, link, span } from "../../lib/dom.js";
import { count, plural } from "../../lib/format.js";
import { groupBy } from "../../lib/groups.js";
import { historyUrl, kernelUrl, searchUrl } from "../../lib/links.js";
import { buttonLink, field } from "../../widgets/controls.js";
import { fold } from "../../widgets/fold.js";
import { card } from "../../widgets/panels.js";
import { deferred, empty, retryButton, warningNote } from "../../widgets/states.js";
import { spanCard } from "./span.js";
import { timeline } from "./timeline.js";

/** @typedef {import("./shapes.js").Span} Span */
/** @typedef {import("../../lib/router.js").Visit} Visit */

/** The parameters of /history, and what their fields are called. */
const FILTERS = {
  member: "Member",
  arch: "CPU",
  flavour: "Flavour",
  from: "From version",
  to: "To version",
  module: "Module",
  file: "Source file",
};

/** The parts of the answer's `warning` that the page tells of in its own words. */
const RETOLD = /^\d+ kernels? (is|are) (pending|skipped) |^several things have this name/;
/** One between brackets is within a part. */
const WARNING_SEPARATOR = /; (?![^(]*\))/;

/** @param {string} [warning] of the answer */
const untoldNote = (warning) =>
  warningNote(warning?.split(WARNING_SEPARATOR).filter((part) => !RETOLD.test(part)).join("; "));

/** @param {Visit} visit */
function filterForm({ params, query, urlWith }) {
  const hasMembers = !["function", "variable", "base"].includes(params.kind);
  /** @type {import("../../lib/api.js").Query} */
  const changes = { at: null };
  const fields = Object.entries(FILTERS)
    .filter(([name]) => hasMembers || name !== "member")
    .map(([name, label], index) => {
      const onInput = (/** @type {string} */ text) => (changes[name] = text);
      const attributes = {
        placeholder: name === "member" ? "all" : "any",
        "data-key": !index && "f",
      };
      return h(
        "label",
        { class: name },
        span("dim", label),
        field(label, query[name], onInput, attributes),
      );
    });
  function onsubmit(/** @type {Event} */ event) {
    event.preventDefault();
    location.assign(urlWith(changes));
  }
  return h(
    "form",
    { class: "history-filters", onsubmit },
    fields,
    h("button", { class: "button" }, "Show"),
  );
}

/** @param {import("./shapes.js").Coverage} [coverage] */
function leftOut(coverage) {
  if (!coverage?.left_out.length) return null;
  const { left_out, pending } = coverage;
  const reasons = () =>
    div(
      "stack omissions",
      [...groupBy(left_out, (kernel) => kernel.reason)].map(([reason, kernels]) =>
        div(
          "",
          h("b", {}, `${count(kernels.length)}: ${reason}`),
          div(
            "cluster mono releases",
            kernels.map((k) => link(kernelUrl(k), k.release)),
          ),
        ),
      ),
      pending > 0 &&
        div(
          "cluster",
          retryButton("Look again"),
          span("dim", "Opening a listed kernel fetches it."),
        ),
    );
  const amount = plural(left_out.length, "kernel");
  return fold("note warn", `${amount} could not be searched, so changes may be missing`, reasons);
}

/**
 * @param {import("../../lib/api.js").ApiError} error
 * @param {Visit} visit
 */
function nowhere(error, { params, query, urlWith }) {
  /** @type {{kind: string, name: string}[]} */
  const near = error.problem.suggestions ?? [];
  const links = near.map((each) => {
    const isPart = Boolean(query.member) && ["member", "enumerator"].includes(each.kind);
    const href = isPart ? urlWith({ member: each.name }) : historyUrl(each);
    return buttonLink(href, `${each.kind} ${each.name}`);
  });
  const isFiltered = Object.keys(FILTERS).some((name) => name !== "member" && query[name]);
  const subject = [params.name, query.member].filter(Boolean).join(".");
  const searched = plural(error.problem.kernels?.searched ?? 0, "kernel");
  const unfiltered = historyUrl({ kind: params.kind, name: params.name }, { member: query.member });
  return [
    leftOut(error.problem.kernels),
    untoldNote(error.problem.warning),
    empty(
      `${params.kind} ${subject} is not in the ${searched} searched`,
      query.member
        ? h("p", {}, `The server says: ${error.message}`)
        : h("p", {}, "A history covers kernels and their modules, and no other file."),
      links.length > 0 && [h("p", {}, "Near names:"), div("cluster", links)],
      isFiltered && link(unfiltered, "Look in all kernels and files"),
      link(searchUrl({ q: params.name }), "Search for the name"),
    ),
  ];
}

/**
 * The span that the address names by one of its kernels, or else the last of the first row.
 * @param {Span[]} spans
 * @param {string | undefined} at a build id, or a release
 */
function startingSpan(spans, at = "") {
  const named = spans.find(
    ({ releases, build_ids }) => build_ids.includes(at) || releases.includes(at),
  );
  const nextRow = spans.findIndex(({ changes }, index) => index > 0 && !changes);
  return named ?? spans[(nextRow < 0 ? spans.length : nextRow) - 1];
}

/** @param {Visit} visit */
async function findings(visit) {
  const {
    params: { kind, name },
    query,
    signal,
  } = visit;
  const filters = Object.fromEntries(Object.keys(FILTERS).map((key) => [key, query[key]]));
  /** @type {import("./shapes.js").History} */
  let history;
  try {
    history = await get(path`/history/${kind}/${name}`, filters, signal);
  } catch (error) {
    if (isRefusal(error, 404)) return div("stack", nowhere(error, visit));
    throw error;
  }
  const { items, kernels, warning } = history;
  const notes = [
    leftOut(kernels),
    items.some(({ alternatives }) => alternatives.length) &&
      div("note", "Several things have this name. This follows one; a span links to the others."),
    untoldNote(warning),
  ];
  if (!items.length) {
    return div(
      "stack",
      notes,
      empty("No kernel was searched", link("#/kernels", "See the kernels")),
    );
  }

  const panel = div("span-panel");
  /** @param {Span} shape */
  function show(shape) {
    const before = shape.changes && items[items.indexOf(shape) - 1];
    fill(panel, spanCard(history, shape, before, visit));
  }
  /** @param {Span} shape */
  function choose(shape) {
    visit.amend({ at: shape.build_ids[0] ?? shape.releases[0] });
    show(shape);
    panel.querySelector("h2")?.scrollIntoView({ block: "nearest" });
  }
  const first = startingSpan(items, query.at);
  show(first);
  const changes = items.filter((shape) => shape.changes).length;
  const tally = changes ? plural(changes, "change") : "no change";
  const searched = plural(kernels.searched, "kernel");
  const heading = ["Timeline", span("dim", `${tally} in ${searched}, the oldest first`)];
  return div("stack", notes, card(heading, timeline(items, first, choose)), panel);
}

/** @type {import("../../lib/router.js").View} */
export async function historyView(visit) {
  const {
    params: { kind, name },
    query: { member },
  } = visit;
  const whole = member ? link(visit.urlWith({ member: null }), name) : name;
  const subject = span("mono inherit", span("keyword", kind, " "), whole, member && `.${member}`);
  return {
    title: `History of ${name}${member ? `.${member}` : ""}`,
    content: [
      h("h1", {}, "History of ", subject),
      filterForm(visit),
      deferred(() => findings(visit), "Looking through the kernels…"),
    ],
  };
}
