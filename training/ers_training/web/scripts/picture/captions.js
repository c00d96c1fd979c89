// A snapshot's facts in words, as in `ers_env.render.captions`.

import { rankOf } from "../engine/cards.js";
import { NOBODY } from "../engine/table.js";

/** @import {Snapshot} from "../engine/snapshot.js" */

/**
 * @param {number} count
 * @param {string} thing
 */
export function counted(count, thing) {
  return `${count} ${thing}${count === 1 ? "" : "s"}`;
}

/** @param {number} ms */
export function clock(ms) {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {string[]} patterns */
export function patternNames(patterns) {
  return patterns.join(" + ").replaceAll("_", " ");
}

/**
 * A title and its holders: who has won, or else who has the most cards.
 * @param {Snapshot} snapshot
 * @param {string[]} names
 */
export function standing({ winner, counts }, names) {
  if (winner !== NOBODY) return ["Winner", names[winner]];
  const most = Math.max(...counts);
  return [`Most cards (${most})`, names.filter((_, seat) => counts[seat] === most).join(", ")];
}

/**
 * How the last pile was won, to follow its winner's name.
 * @param {NonNullable<Snapshot["taken"]>} taken
 * @param {boolean} blind
 */
export function howTaken({ cards, patterns, marginMs }, blind) {
  const took = `took ${counted(cards, "card")}`;
  if (!patterns.length) return `${took} without a slap`;
  const race = marginMs === null ? "unopposed" : marginMs ? `by ${marginMs} ms` : "by lot";
  return `${took}: ${patternNames(patterns)}, ${blind ? "slapped blind, " : ""}${race}`;
}

/**
 * The picture's text, for those who cannot see it.
 * @param {number[]} pile
 */
export function pileInWords(pile) {
  return `Pile: ${pile.map(rankOf).join(" ") || "empty"}`;
}
