// A snapshot's facts in words, as in `ers_env.render.captions`.

import { rankOf } from "../engine/cards.js";
import { NOBODY } from "../engine/table.js";

/** @import {Snapshot} from "../engine/snapshot.js" */
/** @import {News} from "../engine/timeline.js" */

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
 * Add the seat's number to each name that would look like another once it is shortened.
 * @param {string[]} names
 */
export function tellApart(names) {
  const ends = names.map((name) => shortened(name, 9));
  const isShared = (/** @type {string} */ each) => ends.indexOf(each) !== ends.lastIndexOf(each);
  return names.map((name, seat) => (isShared(ends[seat]) ? `${name} #${seat}` : name));
}

/**
 * Cut the middle out of a name that has more than `most` letters.
 * @param {string} name
 * @param {number} most
 */
export function shortened(name, most) {
  const [letters, kept] = [[...name], most >> 1];
  if (letters.length <= most) return name;
  return [...letters.slice(0, kept), "…", ...letters.slice(-kept)].join("");
}

/**
 * A title and its holders: who has won, or else who has the most cards.
 * @param {Snapshot} snapshot
 * @param {string[]} names
 */
export function standing({ winner, counts }, names) {
  if (winner !== NOBODY) return ["Winner", names[winner]];
  const most = Math.max(...counts);
  const holders = names.filter((_, seat) => counts[seat] === most);
  return [
    holders.length > 1 ? `A tie, at ${counted(most, "card")}` : `Most cards (${most})`,
    ...holders,
  ];
}

/**
 * What a seat did, to follow its name.
 * @param {News} news
 */
export function deed({ taken, hand }) {
  if (!taken) return hand?.blind ? "made a false slap, blind" : "made a false slap";
  const { cards, patterns, marginMs } = taken;
  const took = `took ${counted(cards, "card")}`;
  if (!patterns.length) return `${took} without a slap`;
  const race = marginMs === null ? "unopposed" : marginMs ? `by ${marginMs} ms` : "by lot";
  return `${took}: ${patternNames(patterns)}, ${hand?.blind ? "slapped blind, " : ""}${race}`;
}

/**
 * The picture's text, for those who cannot see it.
 * @param {number[]} pile
 */
export function pileInWords(pile) {
  return `Pile: ${pile.map(rankOf).join(" ") || "empty"}`;
}
