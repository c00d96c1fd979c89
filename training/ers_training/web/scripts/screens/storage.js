// What the browser keeps for the page. It is read anew for each use, so that all tabs agree.
// Each key ends in its format's version. A new version takes a new key, and reads the old one too.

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
 * Store a value. Once it is safely stored, delete `replacedKey`.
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
