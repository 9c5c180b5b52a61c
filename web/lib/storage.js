/** Settings that outlive the page, unless the browser denies this site storage. */

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 */
export function stored(storage, key) {
  /** @type {string | null} */
  let fallback = null;
  return {
    get() {
      try {
        return window[storage].getItem(key) ?? fallback;
      } catch {
        return fallback;
      }
    },
    /** @param {string | null} value null to forget it */
    set(value) {
      fallback = null;
      try {
        if (value === null) window[storage].removeItem(key);
        else window[storage].setItem(key, value);
      } catch {
        fallback = value;
      }
    },
  };
}
