// A game's past, from which any moment of it can be drawn.

import { takeSnapshot } from "./snapshot.js";

/** @import {Hand, Snapshot} from "./snapshot.js" */
/** @import {Table} from "./table.js" */

/** @typedef {{seat: number, cards: number[], hand?: Hand, taken?: Snapshot["taken"]}} News */

const HAIR_MS = 100;

/** @param {Hand} hand */
function isJudged({ outcome }) {
  return outcome === "won" || outcome === "false";
}

export class Timeline {
  /** @param {Table} table at its deal */
  constructor(table) {
    this.tickMs = table.options.tick_ms;
    /** There is a snapshot of the deal, and of each tick in which something happened. */
    this.snapshots = [takeSnapshot(table)];
  }

  get last() {
    return this.snapshots[this.snapshots.length - 1];
  }

  /** @param {Table} table after a tick */
  note(table) {
    if (table.over || table.record.get("event_count")) this.snapshots.push(takeSnapshot(table));
  }

  /** @param {number} tick */
  forgetAfter(tick) {
    while (this.last.tick > tick) this.snapshots.pop();
  }

  /** @param {number} timeMs */
  at(timeMs) {
    return this.snapshots[this.#indexAt(timeMs)];
  }

  /**
   * The hands that are on their way at `nowMs`, or stopped at most `lingerMs` before it.
   * @param {number} nowMs
   * @param {number} lingerMs
   */
  hands(nowMs, lingerMs) {
    // A hand leaves and lands between two ticks, so the next tick's snapshot counts too.
    const [first, last] = [this.#indexAt(nowMs - lingerMs), this.#indexAt(nowMs + this.tickMs)];
    /** @type {Map<string, Hand>} */
    const latest = new Map();
    for (const snapshot of this.snapshots.slice(first, last + 1)) {
      for (const hand of snapshot.hands) latest.set(`${hand.seat} ${hand.sentMs}`, hand);
    }
    const shows = (/** @type {Hand} */ hand) =>
      hand.sentMs <= nowMs && nowMs - hand.stopMs < lingerMs;
    return [...latest.values()].filter(shows);
  }

  /**
   * The hand that won the last pile that `snapshot` knows of, if that was slapped.
   * @param {Snapshot} snapshot
   */
  winningHand({ taken }) {
    return taken ? this.at(taken.timeMs).hands.find((hand) => hand.outcome === "won") : undefined;
  }

  /**
   * The latest pile that was taken, or false slap, by `nowMs`. A hand lands between two ticks, so
   * its news is in the next tick's snapshot.
   * @param {number} nowMs
   * @returns {News | undefined}
   */
  news(nowMs) {
    for (let index = this.#indexAt(nowMs + this.tickMs); index > 0; index--) {
      const { hands, taken, timeMs } = this.snapshots[index];
      const hand = hands
        .filter((each) => isJudged(each) && each.stopMs <= Math.round(nowMs))
        .at(-1);
      if (taken && hand?.outcome === "won") {
        const margins = [taken.marginMs ?? [], this.closeBehind(hand).map(({ lateMs }) => lateMs)];
        const [marginMs = null] = margins.flat().sort((a, b) => a - b);
        return { seat: hand.seat, cards: taken.top, hand, taken: { ...taken, marginMs } };
      }
      if (taken?.timeMs === timeMs && timeMs <= nowMs) {
        return { seat: taken.seat, cards: taken.top, taken };
      }
      if (hand) return { seat: hand.seat, cards: this.snapshots[index - 1].pile.slice(-4), hand };
    }
  }

  /**
   * The hands that lost a pile by a hair. A person's hand is sent only in the tick in which it
   * lands, which may be after the pile was taken, so later ticks are searched too.
   * @param {Hand} winner
   */
  closeBehind({ seat, stopMs }) {
    const [first, last] = [stopMs, stopMs + HAIR_MS + this.tickMs].map((ms) => this.#indexAt(ms));
    return this.snapshots
      .slice(first, last + 1)
      .flatMap(({ hands }) => hands)
      .filter((hand) => hand.seat !== seat && ["withdrawn", "empty"].includes(hand.outcome))
      .map((hand) => ({ ...hand, lateMs: hand.dueMs - stopMs }))
      .filter(({ lateMs }) => lateMs >= 0 && lateMs <= HAIR_MS);
  }

  /** Every hand that won a pile or was false, in order. */
  get slaps() {
    return this.snapshots.flatMap(({ hands }) => hands.filter(isJudged));
  }

  /** @param {number} timeMs */
  #indexAt(timeMs) {
    let [low, high] = [0, this.snapshots.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.snapshots[middle].timeMs <= timeMs) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
