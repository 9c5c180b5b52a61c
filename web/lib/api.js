/** The server, as seen through its public routes. */
import { stored } from "./storage.js";

/** Where the server is, with any path prefix that a proxy adds. */
export const serverUrl = new URL("../../", import.meta.url);
/** The same, as other clients are given it. */
export const serverAddress = serverUrl.href.replace(/\/$/, "");

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** A refusal by the server. `problem` is its RFC 9457 document, if it sent one. */
export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer
   * @param {string} detail
   * @param {Record<string, any>} problem
   * @param {number | null} retryAfter seconds that the server asks for before another try
   */
  constructor(status, detail, problem = {}, retryAfter = null) {
    super(detail);
    this.status = status;
    this.problem = problem;
    this.retryAfter = retryAfter;
  }

  /** Whether the same request may succeed later, with nothing else changed. */
  get isPassing() {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 * @returns {error is ApiError}
 */
export const isRefusal = (error, status) => error instanceof ApiError && error.status === status;

/** The token lasts as long as the tab, and never enters a URL. */
export const token = stored("sessionStorage", `relinfod token ${serverUrl.pathname}`);

/**
 * "?a=1&b=2" or nothing. Empty values are left out.
 * @param {Query} query
 */
export function queryString(query) {
  const pairs = Object.entries(query)
    .filter(([, value]) => value != null && value !== "")
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value)).replaceAll("%2F", "/")}`);
  return pairs.length ? `?${pairs.join("&")}` : "";
}

/**
 * A template tag that escapes each value as one segment of a path.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @param {string | null} header a number of seconds, or from a proxy perhaps a date */
function retryDelay(header) {
  if (!header) return null;
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? null : Math.max(1, Math.ceil(seconds));
}

/**
 * A proxy's refusal may have any body, and HTTP/2 has no status text.
 * @param {Response} response
 */
async function refusalOf(response) {
  const { status, statusText, headers } = response;
  const type = headers.get("Content-Type") ?? "";
  const problem = type.includes("json") ? await response.json().catch(() => null) : null;
  const detail = type.startsWith("text/plain") ? await response.text() : problem?.detail;
  const message = (detail || `HTTP ${status} ${statusText}`).trim();
  return new ApiError(status, message, problem ?? {}, retryDelay(headers.get("Retry-After")));
}

/**
 * Resolves to a successful response, or throws an ApiError.
 * @param {string} route from the top of the server, without a leading slash
 * @param {RequestInit} [options]
 */
export async function request(route, options = {}) {
  const secret = token.get();
  /** @type {Record<string, string>} */
  const headers = secret ? { Authorization: `Bearer ${secret}` } : {};
  const response = await fetch(new URL(route, serverUrl), { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, "The server did not answer. It may be restarting.");
  });
  if (response.ok) return response;
  throw await refusalOf(response);
}

/**
 * @param {string} route under /api/v1
 * @param {Query} [query]
 */
export const apiRoute = (route, query = {}) => `api/v1${route}${queryString(query)}`;

/**
 * @param {string} route
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function requestJson(route, options) {
  return (await request(route, options)).json().catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, "The answer was cut short, or is not the server's.");
  });
}

/**
 * @param {string} route under /api/v1
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
export const get = (route, query, signal) => requestJson(apiRoute(route, query), { signal });

/**
 * @param {string} route under /api/v1
 * @param {Query} query
 * @param {string | null} body
 * @param {AbortSignal} [signal]
 */
export const post = (route, query, body, signal) =>
  requestJson(apiRoute(route, query), { method: "POST", body, signal });

/**
 * Every item of a list, over as many pages as it takes.
 * @param {string} route
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<{items: any[], warning?: string}>}
 */
export async function getList(route, query, signal) {
  const pages = [];
  let warning;
  let { cursor } = query;
  do {
    const page = await get(route, { ...query, limit: 100000, cursor }, signal);
    pages.push(page.items);
    warning ??= page.warning;
    cursor = page.next;
  } while (cursor);
  return { items: pages.flat(), warning };
}

/** @type {(route: string, query: Query, signal?: AbortSignal) => Promise<any[]>} */
export const getAll = async (route, query, signal) => (await getList(route, query, signal)).items;

const REMEMBERED_ANSWERS = 200;
/** @type {Map<string, Promise<any>>} */
const remembered = new Map();

/**
 * As get(), for answers that a build id fixes for good. Failures are not remembered, nor what has a
 * warning, as the files that it lacks may come.
 * @param {string} route
 * @param {Query} [query]
 */
export function getLasting(route, query) {
  const key = apiRoute(route, query);
  const answer = remembered.get(key) ?? get(route, query);
  remembered.delete(key);
  remembered.set(key, answer);
  const forget = () => remembered.delete(key);
  answer.then(({ warning }) => warning && forget(), forget);
  if (remembered.size > REMEMBERED_ANSWERS) remembered.delete([...remembered.keys()][0]);
  return answer;
}
