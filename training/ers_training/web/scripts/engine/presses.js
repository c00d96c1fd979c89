// What a person's presses were: reactions, blind slaps or mistakes, as in `human.presses`.

import { PERSON } from "./game.js";

/** @import {Match} from "./match.js" */
/** @typedef {{cardMs: number, reactionMs: number, won: boolean}} Reaction */

export const FASTEST_MS = 150; // nobody sees a card and answers sooner
export const SLOWEST_MS = 1500; // a later press does not answer that card

/**
 * A reaction is the first press after a pattern, whoever takes the pile.
 * @param {Match} match
 */
export function judgePresses({ game, presses }) {
  const reactions = /** @type {Reaction[]} */ ([]);
  const found = { reactions, patterns: 0, blind: 0, blindWon: 0, false: 0, remark: "", atMs: 0 };
  let cardMs = Number.NEGATIVE_INFINITY;
  let patternMs = Number.NEGATIVE_INFINITY; // of the latest, until it is answered
  const snapshots = new Map(game.timeline.snapshots.map((each) => [each.tick - 1, each]));
  const ticks = [...new Set([...snapshots.keys(), ...presses.keys()])].sort((a, b) => a - b);
  for (const tick of ticks.filter((each) => each < game.table.tick)) {
    const [snapshot, pressMs] = [snapshots.get(tick), presses.get(tick)];
    if (pressMs !== undefined) {
      const outcome = snapshot?.hands.find((hand) => hand.seat === PERSON)?.outcome;
      const [won, reactionMs] = [outcome === "won", pressMs - patternMs];
      if (reactionMs >= FASTEST_MS && reactionMs <= SLOWEST_MS) {
        reactions.push({ cardMs: patternMs, reactionMs, won });
        found.remark = `${reactionMs} ms${won ? "" : ", too late"}`;
      } else if (pressMs - cardMs < FASTEST_MS) {
        found.blind += 1;
        found.blindWon += Number(won);
        found.remark = `blind, ${pressMs - cardMs} ms`;
      } else {
        found.false += Number(outcome === "false");
        found.remark = "";
      }
      found.atMs = pressMs;
      patternMs = Number.NEGATIVE_INFINITY;
    }
    if (snapshot?.events.some((event) => event.kind === "flipped")) {
      cardMs = snapshot.timeMs;
      if (snapshot.patterns.length) [found.patterns, patternMs] = [found.patterns + 1, cardMs];
    }
  }
  return found;
}
