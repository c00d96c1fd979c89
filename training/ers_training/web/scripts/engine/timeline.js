// A game's past, from which any moment of it can be drawn.

import { takeSnapshot } from "./snapshot.js";

/** @import {Hand, Snapshot} from "./snapshot.js" */
/** @import {Table} from "./table.js" */

export class Timeline {
  /** @param {Table} table at its deal */
  constructor(table) {
    this.tickMs = table.options.tick_ms;
    /** Of the deal, and of each tick in which something happened. */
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
