// How a game went for the person: their place, and the races that they lost by a hair.

import { PERSON } from "./game.js";

/** @import {Timeline} from "./timeline.js" */

/**
 * Each seat's cards and place. Of two with no cards, the one that had some later comes first.
 * @param {Timeline} timeline
 */
export function placings({ snapshots, last }) {
  const scores = last.counts.map((cards, seat) => {
    const lastHeld = snapshots.filter(({ counts }) => counts[seat]).at(-1);
    return cards || (lastHeld?.tick ?? -1) - last.tick - 1;
  });
  return scores.map((score, seat) => ({
    seat,
    cards: last.counts[seat],
    place: 1 + scores.filter((other) => other > score).length,
    shared: scores.filter((other) => other === score).length > 1,
  }));
}

/**
 * The piles that a rival won just before a press, closest first.
 * @param {Timeline} timeline
 */
export function closeRaces(timeline) {
  const races = timeline.snapshots.flatMap(({ hands, taken }) => {
    const winner = hands.find(({ outcome }) => outcome === "won");
    const own = winner && timeline.closeBehind(winner).find(({ seat }) => seat === PERSON);
    return taken && own ? [{ ...taken, pressMs: own.dueMs, lateMs: own.lateMs }] : [];
  });
  return races.sort((a, b) => a.lateMs - b.lateMs);
}
