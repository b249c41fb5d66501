// What the browser keeps across reloads. Where storage is blocked or full, the test runs without.

const PREFIX = "earmark:";

/** @param {"localStorage" | "sessionStorage"} kind */
function memory(kind) {
  /**
   * @template T
   * @param {(storage: Storage) => T} use
   */
  const attempt = (use) => {
    try {
      return use(window[kind]);
    } catch {
      return undefined;
    }
  };
  return {
    /** @param {string} key */
    get: (key) => attempt((storage) => JSON.parse(storage.getItem(PREFIX + key) ?? "null")),
    /**
     * @param {string} key
     * @param {unknown} value
     */
    set: (key, value) => attempt((storage) => storage.setItem(PREFIX + key, JSON.stringify(value))),
    /** @param {string} key */
    remove: (key) => attempt((storage) => storage.removeItem(PREFIX + key)),
    /** @param {string} start */
    keys: (start) =>
      (attempt(Object.keys) ?? [])
        .filter((key) => key.startsWith(PREFIX + start))
        .map((key) => key.slice(PREFIX.length)),
  };
}

export const browserMemory = memory("localStorage");
export const tabMemory = memory("sessionStorage");
