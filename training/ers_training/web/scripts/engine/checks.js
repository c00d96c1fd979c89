// Checks of what users' files hold. Each refusal names the cause and what is allowed.

/** A fault in a user's file, told in words for that user. */
export class InputError extends Error {}

/**
 * @param {string} name
 * @param {string} allowed
 * @param {unknown} value
 */
export function refuse(name, allowed, value) {
  const shown = (JSON.stringify(value) ?? "nothing").slice(0, 60);
  return new InputError(`${name} must be ${allowed}, not ${shown}`);
}

/**
 * @param {string} name
 * @param {any} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function whole(name, value, low, high) {
  if (Number.isInteger(value) && low <= value && value <= high) return value;
  throw refuse(name, `a whole number from ${low} to ${high}`, value);
}

/**
 * @template T
 * @param {string} name
 * @param {any} value
 * @param {T[]} allowed
 * @returns {T}
 */
export function choice(name, value, allowed) {
  if (allowed.includes(value)) return value;
  throw refuse(name, allowed.length > 1 ? `one of ${allowed.join(", ")}` : `${allowed[0]}`, value);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {number[]} lengths those that are allowed, if not all are
 * @returns {any[]}
 */
export function list(name, value, ...lengths) {
  if (Array.isArray(value) && (!lengths.length || lengths.includes(value.length))) return value;
  throw refuse(name, lengths.length ? `a list of ${lengths.join(" or ")}` : "a list", value);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {Record<string, any>}
 */
export function mapping(name, value) {
  if (value && typeof value === "object" && !Array.isArray(value)) return value;
  throw refuse(name, "names with values", value);
}

/**
 * The JSON object of one of our stored formats.
 * @param {string} text
 * @param {string} kind
 * @param {number} newest
 * @returns {Record<string, any>}
 */
export function parseStamped(text, kind, newest) {
  let content;
  try {
    content = JSON.parse(text);
  } catch {
    if (text.trimStart().startsWith("{")) throw new InputError("it is cut short or damaged");
  }
  if (content?.format !== `ers-${kind}`) throw new InputError(`it is not an ers ${kind} file`);
  if (Number.isInteger(content.version) && content.version > newest) {
    throw new InputError(
      `it is from a newer version of ers-env (${kind} format ${content.version}; this page ` +
        `reads up to ${newest}). Write the page again with that version`,
    );
  }
  whole("its format version", content.version, 1, newest);
  return content;
}
