// A table's options as files store them (`Options.as_dict`), checked before the kernel sees them.

import { choice, InputError, list, mapping, refuse, whole } from "./checks.js";
import { facts } from "./kernel.js";

/** @typedef {ReturnType<typeof parseOptions>} Options */

export const MAX_LATENCY_MS = 60_000;
const MAX_SIGHT_TICKS = 100;
const TEN_HOURS_MS = 36_000_000;

/** @param {unknown} stored */
export function parseOptions(stored) {
  const named = mapping("options", stored);
  /** @type {Record<string, any>} */
  const given = { ...facts.defaults, ...named };
  const seats = whole("num_players", given.num_players, 2, facts.maxSeats);
  const tickMs = whole("tick_ms", given.tick_ms, 1, 1000);
  /** @type {(name: string) => unknown[]} */
  const eachSeat = (name) =>
    Array.isArray(given[name]) ? list(name, given[name], seats) : Array(seats).fill(given[name]);
  const plainRanks = facts.ranks.slice(0, -1);
  const ranks = list("ranks", given.ranks).map((each) => choice("one of ranks", each, plainRanks));
  const ticks = named.max_cycles ?? Math.ceil(TEN_HOURS_MS / tickMs);
  const options = {
    num_players: seats,
    patterns: parsePatterns(given.patterns),
    chances: parseChances(given.chances),
    jokers: whole("jokers", given.jokers, 0, 2),
    burn: whole("burn", given.burn, 0, facts.maxCards),
    short_challenge: choice("short_challenge", given.short_challenge, ["pass_on", "forfeit"]),
    cardless_false_slap: choice("cardless_false_slap", given.cardless_false_slap, facts.penalties),
    slap_in: choice("slap_in", given.slap_in, [true, false]),
    tick_ms: tickMs,
    flip_ms: parseGap(given.flip_ms),
    flip: choice("flip", given.flip, ["auto", "manual"]),
    latency_ms: eachSeat("latency_ms").map(spellLatency),
    max_cycles: whole("max_cycles", ticks, 1, 1e15),
    ranks: plainRanks.filter((each) => ranks.includes(each)),
    suits: whole("suits", given.suits, 1, 4),
    sight_ms: eachSeat("sight_ms").map((ms) => whole("sight_ms", ms, 0, MAX_SIGHT_TICKS * tickMs)),
  };
  for (const name of Object.keys(given)) choice("an option's name", name, Object.keys(options));
  if (deckSize(options) < seats) {
    throw new InputError("ranks, suits and jokers must make a deck with a card for each seat");
  }
  return options;
}

/** @param {{ranks: string[], suits: number, jokers: number}} options */
export function deckSize({ ranks, suits, jokers }) {
  return ranks.length * suits + jokers;
}

/**
 * The options as files store them. Those added after 0.1 are left out at their defaults.
 * @param {Options} options
 */
export function storedOptions({ ranks, suits, sight_ms, ...first }) {
  const usual = parseOptions({});
  return {
    ...first,
    ...(ranks.length !== usual.ranks.length && { ranks }),
    ...(suits !== usual.suits && { suits }),
    ...(sight_ms.some(Boolean) && { sight_ms }),
  };
}

/**
 * Those of a table's patterns that are shapes, and not names.
 * @param {{patterns: string[]}} options
 */
export function shapesOf({ patterns }) {
  return patterns.filter((each) => !facts.patterns.includes(each));
}

/**
 * A measured latency's quantiles. An ex-Gaussian has none.
 * @param {unknown} value
 */
export function quantilesOf(value) {
  if (!String(value).startsWith("q:")) return [];
  const quantiles = numbersIn(String(value).slice(2));
  const rises = quantiles.every((ms, n) => ms >= (quantiles[n - 1] ?? 0) && ms <= MAX_LATENCY_MS);
  if (!rises || quantiles.length < 2 || quantiles.length > facts.maxQuantiles) {
    const form = `"q:" and 2 to ${facts.maxQuantiles} rising times from 0 to ${MAX_LATENCY_MS}`;
    throw refuse("a measured latency_ms", form, value);
  }
  return quantiles;
}

/**
 * An ex-Gaussian's mu, sigma and tau, or a measured latency's mean, deviation and 0.
 * @param {unknown} value
 */
export function parseLatency(value) {
  const text = String(value);
  const [first, ...later] = quantilesOf(text);
  if (later.length) {
    /** @type {(of: (low: number, high: number) => number) => number} */
    const average = (of) =>
      later.reduce((sum, high, n) => sum + of(later[n - 1] ?? first, high), 0) / later.length;
    const mean = average((low, high) => (low + high) / 2);
    const variance = average((low, high) => {
      const [a, b] = [low - mean, high - mean];
      return (a * a + a * b + b * b) / 3;
    });
    return [mean, Math.sqrt(variance), 0];
  }
  if (Object.hasOwn(facts.presets, text)) return facts.presets[text];
  const parts = numbersIn(text);
  if (![1, 3].includes(parts.length) || !parts.every((ms) => ms >= 0 && ms <= MAX_LATENCY_MS)) {
    const forms = `0 to ${MAX_LATENCY_MS}, three such numbers as "mu/sigma/tau", "q:…" or a preset`;
    throw refuse("latency_ms", forms, value);
  }
  return [...parts, 0, 0].slice(0, 3);
}

/** @param {unknown} value */
function spellLatency(value) {
  const quantiles = quantilesOf(value);
  return quantiles.length ? `q:${quantiles.join("/")}` : parseLatency(value).join("/");
}

/** @param {string} text */
function numbersIn(text) {
  return text.split("/").map((part) => (part.trim() ? Number(part) : Number.NaN));
}

/** @param {unknown} value */
function parsePatterns(value) {
  const patterns = [...new Set(list("patterns", value).map(String))];
  const shapes = shapesOf({ patterns }).sort();
  whole("the number of shapes", shapes.length, 0, facts.maxShapes);
  for (const shape of shapes) {
    const cards = shape.split("-");
    if (cards.length > 4 || !cards.every((card) => facts.shapeSigns.includes(card))) {
      throw refuse("one of patterns", `${facts.patterns.join(", ")} or a shape such as 6-9`, shape);
    }
  }
  return [...facts.patterns.filter((name) => patterns.includes(name)), ...shapes];
}

/**
 * @param {unknown} value
 * @returns {Record<string, number>}
 */
function parseChances(value) {
  return Object.fromEntries(
    Object.entries(mapping("chances", value)).map(([card, count]) => [
      choice("a letter card", card, facts.letters),
      whole(`chances of ${card}`, count, 1, 9),
    ]),
  );
}

/** @param {unknown} value */
function parseGap(value) {
  const [shortest, longest = shortest] = list("flip_ms", [value].flat(), 1, 2);
  whole("the shortest flip_ms", shortest, 1, MAX_LATENCY_MS);
  return [shortest, longest].map((ms) => whole("flip_ms", ms, shortest, MAX_LATENCY_MS));
}
