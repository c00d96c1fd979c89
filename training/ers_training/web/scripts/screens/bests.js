// The best game that this browser has seen against each choice of rivals, at each length.

import { storedOptions } from "../engine/options.js";
import { store, stored } from "./storage.js";

/** @import {Lineup} from "./play.js" */
/** @typedef {{won: boolean, cards: number, ms: number}} Score */
/** @typedef {Score & {rivals: string, options: unknown, seconds: number | null}} Best */

const KEY = "ers-bests-1";

/**
 * The stored bests against these rivals at their table, one for each length of game.
 * @param {Lineup} lineup
 */
export function bestsAgainst({ id, options }, all = readAll()) {
  const table = JSON.stringify(storedOptions(options));
  return all.filter((best) => best.rivals === id && JSON.stringify(best.options) === table);
}

/**
 * Keep a score if it is the best: a win, then more cards, then the whole deck in less time.
 * @param {Lineup} lineup
 * @param {number | null} seconds
 * @param {Score} score
 */
export function noteScore(lineup, seconds, score) {
  const all = readAll();
  const before = bestsAgainst(lineup, all).find((best) => best.seconds === seconds);
  const lead = ({ won, cards, ms } = score) =>
    Number(score.won) - Number(won) || score.cards - cards || ms - score.ms;
  const isBest = score.cards > 0 && (!before || lead(before) > 0);
  const best = { rivals: lineup.id, options: storedOptions(lineup.options), seconds, ...score };
  if (isBest) store(KEY, [...all.filter((each) => each !== before), best]);
  return { before, isBest };
}

/** @returns {Best[]} */
function readAll() {
  const all = stored(KEY);
  return Array.isArray(all) ? all : [];
}
