// A game in real time, in which a person's hand lands at the moment of their press.

import { facts } from "./kernel.js";
import { FASTEST_MS } from "./presses.js";
import { datePress, STALL_MS } from "./stamps.js";

/** @import {Game} from "./game.js" */

/**
 * Times called `stamp` are the browser's, as in events. A tick is run once its time is over, with
 * any press in it as the latency of a hand sent at its start.
 */
export class Match {
  /** @type {number | null} the stamp of the game's time 0; null while the clock stands */
  #zero = null;
  /** @type {{tick: number, goBack: () => void}[]} from before each of the latest ticks */
  #bookmarks = [];
  /** @type {Set<number>} the ticks in which the person asked to flip */
  #flipTicks = new Set();
  #resumedMs = 0;
  #lastStamp = Number.NaN;
  #pressStamp = Number.NEGATIVE_INFINITY;

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    this.tickMs = game.table.options.tick_ms;
    this.nowMs = 0;
    /** What is left of the person's time to get ready. The clock stands, and no press counts. */
    this.readyInMs = 0;
    /** The clock waits here. */
    this.limitMs = Number.POSITIVE_INFINITY;
    /** While this holds, the clock runs but no tick does. */
    this.frozen = false;
    /** @type {Map<number, number>} the time of the press in each tick that has one */
    this.presses = new Map();
  }

  /** Hold the clock until the next call of `advance`, and for `readyInMs` after it. */
  pause(readyInMs = 0) {
    [this.#zero, this.readyInMs] = [null, readyInMs];
  }

  /** @param {number} stamp */
  advance(stamp) {
    if (this.#zero === null || stamp - this.#lastStamp > STALL_MS) {
      this.#zero = stamp + this.readyInMs - this.nowMs;
      this.#resumedMs = this.nowMs;
    }
    this.#lastStamp = Math.max(stamp, this.#lastStamp || stamp);
    this.readyInMs = Math.max(0, Math.min(this.readyInMs, this.#zero + this.nowMs - stamp));
    this.nowMs = Math.max(this.nowMs, stamp - this.#zero);
    if (this.nowMs >= this.limitMs) {
      this.nowMs = this.limitMs;
      this.pause();
    }
    this.#runTicks();
  }

  /**
   * An event can arrive after its tick has run. Then that tick is taken back, and run again.
   * Returns whether the press counts.
   * @param {number} eventStamp
   */
  press(eventStamp) {
    const stamp = datePress(eventStamp, this.#lastStamp);
    // So soon after another, it is a second finger of the same hand.
    if (!(stamp - this.#pressStamp >= FASTEST_MS)) return false;
    this.advance(stamp);
    const sinceZeroMs = this.#zero === null ? this.nowMs : stamp - this.#zero;
    const atMs = Math.round(Math.max(sinceZeroMs, this.#resumedMs, this.nowMs - STALL_MS));
    const tick = Math.floor(Math.min(atMs, this.nowMs) / this.tickMs);
    const place = this.#bookmarks.findIndex((bookmark) => bookmark.tick === tick);
    const tooLate = this.game.table.over && place < 0;
    if (this.readyInMs || tooLate || this.presses.has(tick)) return false; // one hand a tick
    this.#pressStamp = stamp;
    this.presses.set(tick, atMs);
    if (place >= 0) this.#bookmarks.splice(place)[0].goBack();
    this.#runTicks();
    return true;
  }

  /** Turn the person's card as soon as the table allows, in this gap. */
  flip() {
    this.#flipTicks.add(this.game.table.tick);
  }

  /** When the person pressed, if the tick that judges that press has yet to run. */
  get pendingMs() {
    return this.game.table.over ? undefined : this.presses.get(this.game.table.tick);
  }

  #runTicks() {
    const { game, tickMs } = this;
    while (!this.frozen && !game.table.over && game.timeMs + tickMs <= this.nowMs) {
      const { tick } = game.table;
      this.#bookmarks.push({ tick, goBack: game.bookmark() });
      if (this.#bookmarks.length > STALL_MS / tickMs + 2) this.#bookmarks.shift();
      const pressMs = this.presses.get(tick);
      const flips = this.#flipTicks.has(tick);
      if (pressMs !== undefined) game.step(facts.actions.slap, pressMs - game.timeMs);
      else game.step(flips ? facts.actions.flip : facts.actions.wait);
      if (flips && game.table.record.get("age") > 0) this.#flipTicks.add(tick + 1);
    }
  }
}
