/** How a log travels in the page's address, and what that address is then good for. */
import { count } from "../../lib/format.js";
import { pack, unpack } from "../../lib/packing.js";
import { stored } from "../../lib/storage.js";

/** What mail and chat programs can be trusted to leave whole. */
const SHAREABLE_LENGTH = 8000;
/** Firefox takes no address of over 1 MiB. */
const MOST_PACKED_LENGTH = 500_000;
const MOST_TEXT_LENGTH = 4 << 20;

/** The latest log that no address could hold, after the key that its address has instead. */
const keptLog = stored("sessionStorage", "relinfod long log");

/**
 * The parameters that stand for a log.
 * @param {string} text
 */
export async function queryFor(text) {
  const log = text.length <= MOST_TEXT_LENGTH ? await pack(text) : null;
  if (log && log.length <= MOST_PACKED_LENGTH) return { log };
  const kept = Math.random().toString(36).slice(2);
  keptLog.set(null);
  keptLog.set(`${kept} ${text}`);
  return { kept };
}

/**
 * Null if the address is of a log that this tab does not have.
 * @param {Record<string, string | undefined>} query
 */
export async function logOf({ log, kept }) {
  if (!kept) return log ? unpack(log) : "";
  const entry = keptLog.get();
  return entry?.startsWith(`${kept} `) ? entry.slice(kept.length + 1) : null;
}

/** @param {Record<string, string | undefined>} query */
export function sharingAdvice({ log, kept }) {
  const instead = "Share the text, or paste only the report that matters.";
  if (kept) return `This log is too long for an address, so a link will not show it. ${instead}`;
  if (!log) return null;
  if (location.href.length <= SHAREABLE_LENGTH)
    return "This page's address holds the log, so it can be shared.";
  const length = count(location.href.length);
  return `With ${length} characters, this page's address may be cut in mail or chat. ${instead}`;
}
