// What the browser keeps for the page. It is read anew for each use, so that all tabs agree.
// A format's version ends its key. A later one takes another key, and reads the earlier too.

/** @type {Map<string, string>} what the browser refused to keep, which lasts until a reload */
const unkept = new Map();

/**
 * The value under a key, or nothing if there is none that can be read.
 * @param {string} key
 */
export function stored(key) {
  try {
    return JSON.parse(unkept.get(key) ?? localStorage.getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

/**
 * Keep a value. If it takes the place of another key's, that one goes once this is safe.
 * @param {string} key
 * @param {unknown} value
 * @param {string} [replacedKey]
 */
export function store(key, value, replacedKey) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unkept.delete(key);
    if (replacedKey) localStorage.removeItem(replacedKey);
  } catch {
    unkept.set(key, JSON.stringify(value));
    if (replacedKey) unkept.set(replacedKey, "");
  }
}

/** @param {string} key */
export function isKept(key) {
  return !unkept.has(key);
}
